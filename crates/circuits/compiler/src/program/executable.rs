//! A program as it is stored and run: registers have become slots in two arrays.
//!
//! The wide slots start with the witness itself, so a wire is computed where the prover reads it. The
//! inputs, the constants and the temporaries follow. The word slots start with their constants.

use serde::{Deserialize, Serialize};

use super::ir::{Op, Table};
use crate::field::Wide;

/// Neighbouring instructions of one kind, which are dispatched once.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Batch {
    pub op: Op,
    /// How many operands they have in all.
    pub operands: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Code {
    pub batches: Vec<Batch>,
    pub operands: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Executable {
    /// The tasks of one stage may run at once: none writes a slot that another reads or writes.
    pub(super) stages: Vec<Vec<Code>>,
    pub(super) tables: Vec<Table>,
    pub(super) word_constants: Vec<i64>,
    pub(super) wide_constants: Vec<Wide>,
    pub(super) wires: usize,
    pub(super) word_slots: usize,
    pub wide_slots: usize,
    /// Rough nanoseconds on one core, and with a core for every task.
    pub serial_cost: u64,
    pub parallel_cost: u64,
}

impl Executable {
    /// The bytes that it takes in memory.
    pub fn bytes(&self) -> usize {
        let tasks = self.stages.iter().flatten();
        let code = tasks.map(|it| size_of_val(&it.batches[..]) + size_of_val(&it.operands[..]));
        code.sum::<usize>()
            + size_of_val(&self.tables[..])
            + size_of_val(&self.word_constants[..])
            + size_of_val(&self.wide_constants[..])
    }
}
