//! Translating statements and their control flow.

use super::code::{Place, Step, ZERO_REGISTER};
use super::region::Cell;
use super::sweep::Sweep;
use super::translate::Translator;
use crate::error::{Result, Unsupported, unsupported};
use crate::lift::{Address, Base, Callee, Condition, Expression, STACK_POINTER, Statement, Test};

/// The target of a jump until it is known.
const LATER: u32 = u32::MAX;

impl Translator<'_> {
    /// Says whether control can reach the end of `statements`.
    pub(super) fn block(&mut self, statements: &[Statement]) -> Result<bool> {
        for statement in statements {
            if !self.statement(statement)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn statement(&mut self, statement: &Statement) -> Result<bool> {
        match statement {
            Statement::Set(local, value) => {
                self.locals[*local as usize] = Some(self.lasting(value)?)
            }
            Statement::Forget(local) => self.locals[*local as usize] = None,
            Statement::Store { address, value } => {
                let top = self.known(value)?;
                if address.as_constant() != Some(STACK_POINTER) || top.base != Base::Stack {
                    return Err(sets_component());
                }
                self.stack_top = top.offset;
                self.procedure.cells = self.procedure.cells.max(self.stack_cells()?);
            }
            Statement::Copy { to, from, count } => {
                let count = self.count(count)?;
                let to = self.place(to, count, true)?;
                let from = self.place(from, count, false)?;
                self.copy(to, from, count);
            }
            &Statement::Apply {
                operator,
                ref out,
                ref operands,
            } => {
                let out = self.place(out, 1, true)?;
                let a = self.place(&operands[0], 1, false)?;
                let b = self.place(&operands[1], 1, false)?;
                if out == a || out == b {
                    return unsupported("it computes a value in place");
                }
                self.procedure.steps.push(Step::Apply {
                    operator,
                    out,
                    copy: out,
                    a,
                    b,
                });
            }
            Statement::Log(cell) => {
                self.source.has_log.set(true);
                // Copying it onto itself stops the run where reading it could crash the generator.
                if let Some(cell) = cell {
                    let from = self.place(cell, 1, false)?;
                    self.copy(from, from, 1);
                }
            }
            Statement::Call {
                callee,
                arguments,
                result,
            } => {
                self.call(callee, arguments)?;
                if let Some(local) = result {
                    self.locals[*local as usize] = Some(Address::absolute(0).into());
                }
            }
            Statement::If {
                condition,
                then,
                otherwise,
            } => return self.branch(condition, then, otherwise),
            Statement::Loop(body) => self.repeat(body, 0)?,
            Statement::Break => {
                self.breaks.push(self.procedure.steps.len());
                return self.leave(Step::Jump(LATER));
            }
            Statement::Return(status) => {
                let status = status.as_ref().map(|it| self.count(it)).transpose()?;
                if self.region.is_some() || self.stack_top != 0 || status.is_some_and(|it| it != 0)
                {
                    return unsupported("it returns in a way that circom does not");
                }
                return self.leave(Step::Return);
            }
            Statement::Fail => return self.leave(Step::Fail),
        }
        Ok(true)
    }

    fn leave(&mut self, step: Step) -> Result<bool> {
        self.procedure.steps.push(step);
        Ok(false)
    }

    /// Fuses a copy with the operation whose result it takes, or with copies of the same constant.
    fn copy(&mut self, to: Place, from: Place, count: u32) {
        let is_constant = from.register == ZERO_REGISTER;
        match self.procedure.steps[self.last_label..].last_mut() {
            Some(Step::Apply { out, copy, .. }) if count == 1 && *out == from && copy == out => {
                *copy = to
            }
            Some(
                last @ &mut (Step::Copy {
                    to: first,
                    from: value,
                    count: filled @ 1,
                }
                | Step::Fill {
                    to: first,
                    from: value,
                    count: filled,
                }),
            ) if is_constant
                && count == 1
                && value == from
                && (first.register, first.offset + filled) == (to.register, to.offset) =>
            {
                *last = Step::Fill {
                    to: first,
                    from,
                    count: filled + 1,
                };
            }
            _ => self.procedure.steps.push(Step::Copy { to, from, count }),
        }
    }

    fn call(&mut self, callee: &Callee, arguments: &[Expression]) -> Result<()> {
        let (&Callee::Function(function), [result, count]) = (callee, arguments) else {
            return Err(sets_component());
        };
        let count = self.count(count)?;
        let frame = self.stack_cells()?;
        // The template may have put some of the arguments in place before the region starts.
        if let Some(region) = &mut self.region {
            let end = region.surroundings.stack_cells().max(frame);
            region.footprint.note(Cell::Stack(frame), end, false);
        }
        let step = Step::Call {
            result: self.place(result, count, true)?,
            procedure: self.all.function(function, count),
            frame,
        };
        self.procedure.steps.push(step);
        Ok(())
    }

    fn branch(
        &mut self,
        condition: &Condition,
        then: &[Statement],
        otherwise: &[Statement],
    ) -> Result<bool> {
        let cell = match &condition.test {
            Test::Cell(cell) => self.place(cell, 1, false)?,
            Test::Integer(integer) => {
                let holds = (self.count(integer)? != 0) != condition.is_negated;
                return self.block(if holds { then } else { otherwise });
            }
            Test::Below([a, b]) => {
                let holds = (self.count(a)? < self.count(b)?) != condition.is_negated;
                return self.block(if holds { then } else { otherwise });
            }
        };
        if then == [Statement::Break] {
            let test = self.jump_if(cell, !condition.is_negated);
            self.breaks.push(test);
            return self.block(otherwise);
        }
        let test = self.jump_if(cell, condition.is_negated);

        let top_before = self.stack_top;
        let locals_before = self.locals.clone();
        let then_ends = self.block(then)?;
        let then_top = std::mem::replace(&mut self.stack_top, top_before);
        let then_locals = std::mem::replace(&mut self.locals, locals_before);
        let skip = (then_ends && !otherwise.is_empty()).then(|| {
            self.procedure.steps.push(Step::Jump(LATER));
            self.procedure.steps.len() - 1
        });
        self.land(&[test]);
        let otherwise_ends = self.block(otherwise)?;
        self.land(skip.as_slice());

        if then_ends && otherwise_ends {
            self.require_top(then_top)?;
            for (local, other) in self.locals.iter_mut().zip(then_locals) {
                local.take_if(|local| Some(&*local) != other.as_ref());
            }
        } else if then_ends {
            self.stack_top = then_top;
            self.locals = then_locals;
        }
        Ok(then_ends || otherwise_ends)
    }

    /// Adds a branch, fused with the operation whose result it tests, and gives the number of its step.
    fn jump_if(&mut self, cell: Place, when: bool) -> usize {
        let target = LATER;
        match self.procedure.steps[self.last_label..].last_mut() {
            Some(
                last @ &mut Step::Apply {
                    operator,
                    out,
                    copy,
                    a,
                    b,
                },
            ) if out == cell && copy == cell => {
                *last = Step::Test {
                    operator,
                    out,
                    a,
                    b,
                    when,
                    target,
                };
            }
            _ => (self.procedure.steps).push(Step::Branch { cell, when, target }),
        }
        self.procedure.steps.len() - 1
    }

    /// A loop that is entered at the statement `start` of its body.
    pub(super) fn repeat(&mut self, body: &[Statement], start: usize) -> Result<()> {
        let outer_breaks = std::mem::take(&mut self.breaks);
        let top = self.stack_top;
        let entry = (start > 0).then(|| {
            self.procedure.steps.push(Step::Jump(LATER));
            self.procedure.steps.len() - 1
        });
        let head = self.procedure.steps.len() as u32;
        self.land(&[]);
        self.forget_assigned(body);
        self.block(&body[..start])?;
        self.land(entry.as_slice());
        self.forget_assigned(body);
        if self.block(&body[start..])? {
            self.require_top(top)?;
            let steps = &mut self.procedure.steps;
            let is_sweep =
                self.breaks == [head as usize] && Sweep::of(&steps[head as usize..]).is_some();
            steps.push(if is_sweep {
                Step::Sweep(head)
            } else {
                Step::Jump(head)
            });
        }
        let breaks = std::mem::replace(&mut self.breaks, outer_breaks);
        self.land(&breaks);
        self.forget_assigned(body);
        self.stack_top = top;
        Ok(())
    }

    /// A function only gives its frame back just before it returns, and never inside a loop.
    fn require_top(&self, top: i64) -> Result<()> {
        if self.stack_top != top {
            return unsupported("the size of its frame depends on signals");
        }
        Ok(())
    }

    /// Every assignment in a loop may have run any number of times. A way out that ends in a return,
    /// which alone counts down the result's size, never comes round again.
    fn forget_assigned(&mut self, body: &[Statement]) {
        if matches!(body.last(), Some(Statement::Return(_) | Statement::Fail)) {
            return;
        }
        for statement in body {
            match statement {
                Statement::If {
                    then, otherwise, ..
                } => {
                    self.forget_assigned(then);
                    self.forget_assigned(otherwise);
                }
                Statement::Loop(inner) => self.forget_assigned(inner),
                _ => statement
                    .assigned()
                    .into_iter()
                    .for_each(|it| self.locals[it as usize] = None),
            }
        }
    }

    /// Makes the next step the target of `jumps`.
    fn land(&mut self, jumps: &[usize]) {
        self.last_label = self.procedure.steps.len();
        for &jump in jumps {
            if let Step::Jump(target) | Step::Branch { target, .. } | Step::Test { target, .. } =
                &mut self.procedure.steps[jump]
            {
                *target = self.last_label as u32;
            }
        }
    }
}

fn sets_component() -> Unsupported {
    Unsupported::new("it gives a component its inputs in a loop on signals")
}
