//! Integers, words and cells while tracing.

use super::tracer::{Halt, Tracer, Word};
use crate::error::{Result, Unsupported, unsupported};
use crate::graph::{Node, Value};
use crate::lift::{Address, Atom, Base, Expression, STACK_POINTER};
use crate::procedure::Cell;

/// The cells of a stack, and the words of a record, that tracing keeps.
pub(super) const MOST_CELLS: u32 = 1 << 24;
/// An index that strays further than this above the stack may leave the memory of the `.wasm`.
const STRAY_BYTES: i64 = 1 << 16;

impl Tracer<'_> {
    pub(super) fn evaluate(&mut self, expression: &Expression) -> Result<Address, Halt> {
        let mut sum = Address::absolute(expression.constant);
        for (factor, atom) in &expression.terms {
            let term = match atom {
                Atom::Local(local) => self.activation.locals[*local as usize].ok_or_else(lost)?,
                Atom::Index(cell) => {
                    let cell = self.evaluate(cell)?;
                    let value = self.read(cell)?;
                    // A procedure stops on an index that is undefined or huge, if it ever gets there.
                    let index = value.as_small().filter(|&index| index >= 0);
                    Address::absolute(index.ok_or(Halt::Dynamic)?.into())
                }
                Atom::Load(address) => {
                    let address = self.evaluate(address)?;
                    self.load(address)?
                }
                Atom::Product(factors) => {
                    let factor = self.integer(&factors[0])?;
                    let product =
                        Address::absolute(0).add_scaled(factor, self.evaluate(&factors[1])?);
                    product.ok_or_else(lost)?
                }
            };
            sum = sum.add_scaled(*factor, term).ok_or_else(lost)?;
        }
        let is_indexed = || (expression.terms.iter()).any(|it| matches!(it.1, Atom::Index(_)));
        if sum.base == Base::Stack && sum.offset > self.stack_top + STRAY_BYTES && is_indexed() {
            return unsupported("it has an index far past its array");
        }
        Ok(sum)
    }

    pub(super) fn integer(&mut self, expression: &Expression) -> Result<i64, Halt> {
        Ok(self.evaluate(expression)?.as_integer().ok_or_else(lost)?)
    }

    /// The 32-bit word at `address`.
    pub(super) fn load(&self, address: Address) -> Result<Address> {
        match (address.base, address.offset) {
            (Base::Absolute, STACK_POINTER) => Ok(Base::Stack.plus(self.stack_top)),
            (Base::Absolute, at) if at == self.source.layout.next_record => {
                Ok(Base::Record(self.records.len() as u32 - 1).plus(0))
            }
            (Base::Absolute, at) => self.source.constant_word(at).map(Address::absolute),
            (Base::Record(record), at) => {
                let word = self.records[record as usize].get(word_number(at)?);
                word.copied().flatten().ok_or_else(lost)
            }
            _ => Err(lost()),
        }
    }

    pub(super) fn store(&mut self, address: Address, value: Address) -> Result<()> {
        match (address.base, address.offset) {
            (Base::Absolute, STACK_POINTER) if value.base == Base::Stack => {
                self.stack_top = value.offset
            }
            // The last record is the one that is not yet taken.
            (Base::Absolute, at)
                if at == self.source.layout.next_record && self.branch.is_none() =>
            {
                self.records.push(Vec::new());
            }
            (Base::Record(record), at) => {
                self.store_word((record as usize, word_number(at)?), Some(value))
            }
            _ => return Err(lost()),
        }
        Ok(())
    }

    pub(super) fn store_word(&mut self, (record, word): Word, value: Option<Address>) {
        let words = &mut self.records[record];
        words.resize(words.len().max(word + 1), None);
        let old = std::mem::replace(&mut words[word], value);
        if let Some(branch) = &mut self.branch {
            branch.words.push(((record, word), old));
        }
    }

    pub(super) fn read(&mut self, address: Address) -> Result<Value> {
        let Some(at) = address.as_integer() else {
            return self.read_cell(cell_at(address)?);
        };
        if let Some(&value) = self.shared.constant_cells.get(&at) {
            return Ok(value);
        }
        let value = self
            .builder
            .constants
            .intern(self.source.constant_cell(at)?);
        self.shared.constant_cells.insert(at, value);
        Ok(value)
    }

    pub(super) fn write(&mut self, address: Address, value: Value) -> Result<()> {
        self.write_cell(cell_at(address)?, value)
    }

    pub(super) fn read_cell(&mut self, cell: Cell) -> Result<Value> {
        let signal = match cell {
            Cell::Stack(cell) => return Ok(self.read_stack(cell)),
            Cell::Signal(signal) if signal >= self.first_unready => {
                return unsupported("it uses a component in the branch on signals that runs it");
            }
            Cell::Signal(signal) => signal,
        };
        Ok(match self.signals.get(&signal) {
            Some(&(epoch, value)) if epoch == self.epoch => value,
            _ => {
                let value = self.builder.graph.push(Node::Load(signal));
                self.signals.insert(signal, (self.epoch, value));
                value
            }
        })
    }

    /// In a branch on signals, a signal is selected at once. The stack is only merged at the end, so
    /// that the counters of loops inside the branch stay constants.
    pub(super) fn write_cell(&mut self, cell: Cell, mut value: Value) -> Result<()> {
        match cell {
            Cell::Stack(cell) => self.write_stack(cell, value),
            Cell::Signal(signal) => {
                if self.branch.is_some() {
                    let old = self.read_cell(cell)?;
                    value = self.builder.select(self.path, value, old);
                }
                self.builder.graph.push(Node::Store(signal, value));
                self.signals.insert(signal, (self.epoch, value));
            }
        }
        Ok(())
    }

    pub(super) fn read_stack(&self, cell: u32) -> Value {
        self.stack
            .get(cell as usize)
            .copied()
            .unwrap_or(Value::UNDEFINED)
    }

    pub(super) fn write_stack(&mut self, cell: u32, value: Value) {
        if cell as usize >= self.stack.len() {
            self.stack.resize(cell as usize + 1, Value::UNDEFINED);
        }
        let old = std::mem::replace(&mut self.stack[cell as usize], value);
        if let Some(branch) = &mut self.branch {
            branch.cells.push((cell, old));
        }
    }

    /// The top of the stack, in cells.
    pub(super) fn top_cell(&self) -> Result<usize> {
        Ok(Base::Stack.plus(self.stack_top).cell().ok_or_else(lost)? as usize)
    }

    /// Code that was not traced here has used the stack above its top.
    pub(super) fn forget_above_top(&mut self) -> Result<()> {
        self.stack.truncate(self.top_cell()?);
        Ok(())
    }
}

fn cell_at(address: Address) -> Result<Cell> {
    match (address.base, address.cell()) {
        (Base::Stack, Some(cell)) if cell < MOST_CELLS => Ok(Cell::Stack(cell)),
        (Base::Signals, Some(signal)) => Ok(Cell::Signal(signal)),
        _ => Err(lost()),
    }
}

fn word_number(offset: i64) -> Result<usize> {
    let is_word = offset % 4 == 0 && (0..MOST_CELLS.into()).contains(&(offset / 4));
    is_word.then_some(offset as usize / 4).ok_or_else(lost)
}

pub(super) fn lost() -> Unsupported {
    Unsupported::new("it computes an address in a way that cannot be followed")
}
