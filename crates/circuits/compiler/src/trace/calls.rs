//! Tracing calls: of subcomponents, of the code that creates them, and of functions.

use super::control::cells_after;
use super::memory::lost;
use super::tracer::{Activation, Budget, Flow, Halt, Run, Tracer};
use crate::error::{Result, unsupported};
use crate::lift::{Address, Base, Callee, Expression};

/// A function that makes a larger graph than this in one call is kept as a procedure.
const LARGEST_CALL: usize = 1 << 16;
/// So is one that takes more statements than this.
const LONGEST_CALL: u64 = 1 << 25;
/// And one that is called deeper than this.
const DEEPEST: usize = 64;
/// The word of a component's record that has the address of its first signal.
pub(super) const SIGNALS_WORD: usize = 1;

impl Tracer<'_> {
    /// Ends in `Flow::Return` or `Flow::Fail`.
    pub(super) fn call(&mut self, callee: &Callee, arguments: &[Expression]) -> Result<Flow, Halt> {
        let function = match callee {
            Callee::Function(function) => *function,
            Callee::Table(place) => self.source.table_entry(self.integer(place)?)?,
        };
        let mut values = Vec::new();
        for argument in arguments {
            values.push(self.evaluate(argument)?);
        }
        match values[..] {
            [record] if self.source.is_template(function) => {
                self.call_template(function, record)?
            }
            [_] if self.depth < DEEPEST => return self.inline(function, &values, None),
            [result, count] => {
                let count = count.as_integer().and_then(|it| it.try_into().ok());
                return self.call_function(function, result, count.ok_or_else(lost)?);
            }
            _ => return unsupported("it makes a call that circom does not"),
        }
        Ok(succeeded())
    }

    fn call_template(&mut self, template: u32, record: Address) -> Result<()> {
        let signals = self.load(record.base.plus(record.offset + 4 * SIGNALS_WORD as i64))?;
        let is_from_template = signals.base == Base::Signals && self.activation.budget.is_none();
        let first_signal = signals
            .cell()
            .filter(|_| is_from_template)
            .ok_or_else(lost)?;
        self.run_component(Run {
            template,
            first_signal,
        });
        self.forget_above_top()
    }

    fn inline(
        &mut self,
        function: u32,
        arguments: &[Address],
        budget: Option<Budget>,
    ) -> Result<Flow, Halt> {
        let body = self.source.body(function)?;
        let mut locals = Vec::from_iter(arguments.iter().copied().map(Some));
        locals.resize(body.locals, Some(Address::absolute(0)));
        let caller = std::mem::replace(&mut self.activation, Activation { locals, budget });
        let top = self.stack_top;
        self.depth += 1;
        let flow = self.block(&body.statements);
        self.depth -= 1;
        self.stack_top = top;
        self.activation = caller;
        flow
    }

    /// The arguments lie above the top of the stack, where the function's frame will start.
    fn call_function(&mut self, function: u32, result: Address, count: u32) -> Result<Flow, Halt> {
        let top = self.top_cell()?;
        let arguments = self.stack.get(top..).unwrap_or_default().to_vec();
        let mut inputs = Vec::new();
        for cell in 0..count {
            inputs.push(self.read(cells_after(result, cell))?);
        }
        let is_constant = arguments.iter().all(|value| value.node().is_none());
        let is_hopeless = self.depth >= DEEPEST
            || self.shared.long_functions.contains(&function)
            || (!is_constant && self.shared.dynamic_functions.contains(&function));

        if !is_hopeless {
            let mark = self.builder.graph.mark();
            let budget = Budget {
                last_step: self.shared.effort.steps + LONGEST_CALL,
                largest_graph: self.builder.graph.size() + LARGEST_CALL,
            };
            let flow = self.inline(
                function,
                &[result, Address::absolute(count.into())],
                Some(budget),
            );
            match flow {
                Err(Halt::Dynamic) => self.shared.dynamic_functions.insert(function),
                Err(Halt::TooLong) => self.shared.long_functions.insert(function),
                flow => return self.forget_above_top().map_err(Halt::from).and(flow),
            };
            self.builder.graph.rewind(mark);
            self.epoch += 1;
        }

        let translations = &mut self.shared.translations;
        let entry =
            translations.function_entry(self.source, function, count, arguments.len() as u32)?;
        inputs.extend(arguments);
        let call = self.builder.call(entry, self.path, &inputs);
        for (cell, output) in (0..).zip(self.builder.outputs(call, count)) {
            self.write(cells_after(result, cell), output)?;
        }
        self.forget_above_top()?;
        Ok(succeeded())
    }
}

/// A template or a function gives 0 unless it has reported a failure.
fn succeeded() -> Flow {
    Flow::Return(Some(Address::absolute(0)))
}
