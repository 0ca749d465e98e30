//! Tracing statements and loops.

use super::memory::{MOST_CELLS, lost};
use super::tracer::{Flow, Halt, Tracer};
use crate::error::{Result, unsupported};
use crate::field::{Operator, integer};
use crate::graph::Value;
use crate::lift::{Address, CELL_BYTES, Condition, Expression, Statement, Test};

/// The statements traced in all templates together: some ten seconds' worth.
const MOST_STEPS: u64 = 1 << 29;
/// The size of one template's graph, and the number of large constants.
const LARGEST: usize = 1 << 26;

impl Tracer<'_> {
    pub(super) fn block(&mut self, statements: &[Statement]) -> Result<Flow, Halt> {
        self.run(statements, false)
    }

    fn run(&mut self, statements: &[Statement], is_loop: bool) -> Result<Flow, Halt> {
        let mut next = 0;
        while let Some(statement) = statements.get(next) {
            self.shared.effort.steps += 1;
            match self.statement(statement) {
                Ok(Flow::Next) => next += 1,
                Err(Halt::Dynamic) if self.activation.budget.is_none() => {
                    if is_loop && statement.can_leave() {
                        self.outline_loop(statements, next)?;
                        return Ok(Flow::Break);
                    }
                    next += self.outline(&statements[next..])?;
                }
                other => return other,
            }
        }
        Ok(Flow::Next)
    }

    fn statement(&mut self, statement: &Statement) -> Result<Flow, Halt> {
        match statement {
            Statement::Set(local, value) => {
                self.activation.locals[*local as usize] = Some(self.evaluate(value)?)
            }
            Statement::Forget(local) => self.activation.locals[*local as usize] = None,
            Statement::Store { address, value } => {
                let address = self.evaluate(address)?;
                let value = self.evaluate(value)?;
                self.store(address, value)?;
            }
            Statement::Copy { to, from, count } => {
                let to = self.evaluate(to)?;
                let from = self.evaluate(from)?;
                let count = self.integer(count)?;
                let count = u32::try_from(count).ok().filter(|&it| it <= MOST_CELLS);
                for cell in 0..count.ok_or_else(lost)? {
                    let value = self.read(cells_after(from, cell))?;
                    self.write(cells_after(to, cell), value)?;
                }
            }
            Statement::Apply {
                operator,
                out,
                operands,
            } => self.apply(*operator, out, operands)?,
            Statement::Log(cell) => {
                self.source.has_log.set(true);
                if let Some(cell) = cell {
                    let cell = self.evaluate(cell)?;
                    self.read(cell)?;
                }
            }
            Statement::Call {
                callee,
                arguments,
                result,
            } => {
                let Flow::Return(value) = self.call(callee, arguments)? else {
                    return Ok(Flow::Fail);
                };
                if let Some(local) = result {
                    self.activation.locals[*local as usize] = value;
                }
                self.check_budget()?;
            }
            Statement::If {
                condition,
                then,
                otherwise,
            } => {
                let condition = self.condition(condition)?;
                return match condition {
                    Value::ZERO => self.block(otherwise),
                    Value::ONE => self.block(then),
                    _ if condition == Value::UNDEFINED || statement.can_leave() => {
                        Err(Halt::Dynamic)
                    }
                    _ => self.both_ways(condition, then, otherwise),
                };
            }
            Statement::Loop(body) => return self.repeat(body),
            Statement::Break => return Ok(Flow::Break),
            Statement::Return(value) => {
                return Ok(Flow::Return(
                    value.as_ref().map(|it| self.evaluate(it)).transpose()?,
                ));
            }
            Statement::Fail => {
                self.require(Value::ZERO);
                return Ok(Flow::Fail);
            }
        }
        Ok(Flow::Next)
    }

    fn repeat(&mut self, body: &[Statement]) -> Result<Flow, Halt> {
        let start = self.shared.effort;
        loop {
            match self.run(body, true)? {
                Flow::Next => self.check_budget()?,
                Flow::Break => return Ok(Flow::Next),
                flow => return Ok(flow),
            }
            if self.roll_up(body, start)? {
                return Ok(Flow::Next);
            }
        }
    }

    fn apply(
        &mut self,
        operator: Operator,
        out: &Expression,
        operands: &[Expression; 2],
    ) -> Result<(), Halt> {
        let out = self.evaluate(out)?;
        let first = self.evaluate(&operands[0])?;
        let second = self.evaluate(&operands[1])?;
        if out == first || out == second {
            return unsupported("it computes a value in place");
        }
        let mut a = self.read(first)?;
        let b = self.read(second)?;
        if operator.traps_on_zero() {
            self.require(b);
        }
        if operator == Operator::Power && first == second {
            let factor = self.source.field.aliased_base(&integer::from_limb(1));
            let factor = self.builder.constants.intern(factor);
            a = self.builder.apply(Operator::Multiply, a, factor);
        }
        let value = self.builder.apply(operator, a, b);
        Ok(self.write(out, value)?)
    }

    /// 1 where it holds, and otherwise 0.
    fn condition(&mut self, condition: &Condition) -> Result<Value, Halt> {
        let value = match &condition.test {
            Test::Cell(cell) => {
                let cell = self.evaluate(cell)?;
                self.read(cell)?
            }
            Test::Integer(integer) => Value::small((self.integer(integer)? != 0).into()),
            Test::Below([a, b]) => {
                Value::small(((self.integer(a)? as u32) < self.integer(b)? as u32).into())
            }
        };
        Ok(if condition.is_negated {
            self.builder.not(value)
        } else {
            self.builder.truth(value)
        })
    }

    fn check_budget(&self) -> Result<(), Halt> {
        let size = self.builder.graph.size();
        if self.shared.effort.steps > MOST_STEPS
            || size.max(self.builder.constants.pooled()) > LARGEST
        {
            return unsupported("its loops are too long to unroll");
        }
        match self.activation.budget {
            Some(budget) if self.shared.effort.steps > budget.last_step => Err(Halt::TooLong),
            Some(budget) if size > budget.largest_graph => Err(Halt::Dynamic),
            _ => Ok(()),
        }
    }
}

pub(super) fn cells_after(first: Address, cells: u32) -> Address {
    first
        .base
        .plus(first.offset + CELL_BYTES * i64::from(cells))
}
