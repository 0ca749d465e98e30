//! Branches on signals. Both arms are traced, each under the condition that leads to it, and what they
//! leave in the frame is then selected.

use super::tracer::{Branch, Flow, Halt, Run, Tracer, Word};
use crate::error::unsupported;
use crate::field::Operator;
use crate::graph::{Node, Value};
use crate::lift::{Address, Statement};

/// What an arm would leave behind.
#[derive(Clone)]
struct Changes {
    /// The new value of each cell of the stack that was written, in order.
    cells: Vec<(u32, Value)>,
    /// Likewise for the words of records.
    words: Vec<(Word, Option<Address>)>,
    runs: Vec<Run>,
    locals: Vec<Option<Address>>,
}

impl Tracer<'_> {
    /// Asserts that `value` is not 0 wherever the current statement is reached.
    pub(super) fn require(&mut self, value: Value) {
        let value = if value == Value::UNDEFINED {
            Value::ZERO
        } else {
            value
        };
        let is_elsewhere = self.builder.not(self.path);
        let condition = self.builder.apply(Operator::Or, is_elsewhere, value);
        self.builder.assert(condition);
    }

    /// Runs a subcomponent, or in a branch notes that it is to be run.
    pub(super) fn run_component(&mut self, run: Run) {
        if let Some(branch) = &mut self.branch {
            branch.runs.push(run);
            self.first_unready = self.first_unready.min(run.first_signal);
        } else {
            // The node names the template by its function until all the templates have been traced.
            self.builder.graph.push(Node::Run {
                template: run.template,
                signals: run.first_signal,
            });
            self.epoch += 1;
        }
    }

    pub(super) fn both_ways(
        &mut self,
        condition: Value,
        then: &[Statement],
        otherwise: &[Statement],
    ) -> Result<Flow, Halt> {
        let opposite = self.builder.not(condition);
        if then == [Statement::Fail] {
            self.require(opposite);
            return self.block(otherwise);
        }
        let [first, second] = match [self.arm(condition, then)?, self.arm(opposite, otherwise)?] {
            [None, None] => return Ok(Flow::Fail),
            [Some(only), None] | [None, Some(only)] => [only.clone(), only],
            [Some(first), Some(second)] => [first, second],
        };
        if first.words != second.words || first.runs != second.runs {
            return unsupported("whether it gives a component an input depends on signals");
        }
        let mut cells = Vec::from_iter(first.cells.iter().chain(&second.cells).map(|it| it.0));
        cells.sort_unstable();
        cells.dedup();
        for cell in cells {
            let [a, b] = [&first, &second].map(|arm| {
                let found = arm.cells.binary_search_by_key(&cell, |it| it.0);
                found.map_or(self.read_stack(cell), |place| arm.cells[place].1)
            });
            let merged = self.builder.select(condition, a, b);
            self.write_stack(cell, merged);
        }
        first
            .words
            .into_iter()
            .for_each(|(word, value)| self.store_word(word, value));
        first
            .runs
            .into_iter()
            .for_each(|run| self.run_component(run));
        let locals = first.locals.into_iter().zip(second.locals);
        self.activation.locals = locals.map(|(a, b)| a.filter(|_| a == b)).collect();
        Ok(Flow::Next)
    }

    /// What `statements` would change, or `None` if they always fail. All but signals is left as it was.
    fn arm(&mut self, condition: Value, statements: &[Statement]) -> Result<Option<Changes>, Halt> {
        let inner_path = self.builder.apply(Operator::And, self.path, condition);
        let path = std::mem::replace(&mut self.path, inner_path);
        let outer = self.branch.replace(Branch::default());
        let locals = self.activation.locals.clone();
        let top = self.stack_top;
        let first_unready = self.first_unready;

        let flow = self.block(statements);

        self.path = path;
        self.first_unready = first_unready;
        let branch = std::mem::replace(&mut self.branch, outer).unwrap_or_default();
        let locals = std::mem::replace(&mut self.activation.locals, locals);
        let has_moved_top = std::mem::replace(&mut self.stack_top, top) != top;
        self.forget_above_top()?;
        let in_frame = branch
            .cells
            .into_iter()
            .filter(|it| (it.0 as usize) < self.stack.len())
            .collect();
        let changes = Changes {
            cells: undo(in_frame, |cell, old| {
                std::mem::replace(&mut self.stack[cell as usize], old)
            }),
            words: undo(branch.words, |(record, word), old| {
                std::mem::replace(&mut self.records[record][word], old)
            }),
            runs: branch.runs,
            locals,
        };
        match flow? {
            Flow::Fail => Ok(None),
            _ if has_moved_top => unsupported("the size of its frame depends on signals"),
            _ => Ok(Some(changes)),
        }
    }
}

/// Puts the oldest value of each place back through `swap`, and gives their newest values in order.
fn undo<P: Copy + Ord, V: Copy>(
    mut journal: Vec<(P, V)>,
    mut swap: impl FnMut(P, V) -> V,
) -> Vec<(P, V)> {
    journal.sort_by_key(|entry| entry.0);
    journal.dedup_by_key(|entry| entry.0);
    journal
        .into_iter()
        .map(|(place, old)| (place, swap(place, old)))
        .collect()
}
