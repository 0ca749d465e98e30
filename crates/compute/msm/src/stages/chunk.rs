//! The terms that go through the stages together.

use proofmill_device::{Arg, Buffer, Kernel, Result, Stream, args};

use crate::schedule::Pass;

/// A chunk of scalars on the device, and the bases that they go with.
pub(crate) struct Chunk<'a> {
    pub pass: Pass<'a>,
    /// Where its kernels are launched.
    pub stream: &'a Stream,
    pub scalars: &'a Buffer,
    pub first_scalar: usize,
    /// Scalars to skip between one vector and the next.
    pub vector_gap: usize,
    /// Terms in each of the schedule's vectors.
    pub terms: usize,
    pub first_base: usize,
    /// The base of each term, if the terms do not go with consecutive bases.
    pub indices: Option<&'a Buffer>,
    /// Each base's place in the table, if any was dropped.
    pub slots: Option<&'a Buffer>,
}

/// The bytes of a kernel's struct of `u32`s.
pub(super) fn words(values: &[usize]) -> Vec<u8> {
    values
        .iter()
        .flat_map(|value| (*value as u32).to_le_bytes())
        .collect()
}

impl Chunk<'_> {
    /// Launches a kernel that takes the `CHUNK_PARAMETERS` of `kernels/scalars.cl`, and then `more`.
    pub fn launch(&self, kernel: &Kernel, threads: usize, more: &[Arg<'_>]) -> Result<()> {
        let Pass { job, schedule } = self.pass;
        let recoding = words(&[
            self.terms,
            schedule.vectors,
            self.first_scalar,
            self.vector_gap,
            self.first_base,
            self.indices.is_some().into(),
            self.slots.is_some().into(),
            job.kept,
            schedule.table.stride,
            schedule.window,
            schedule.sets.count,
            schedule.sets.bits,
        ]);
        // The kernels do not read a list that the flags say is absent, so any buffer will do.
        let indices = self.indices.unwrap_or(self.scalars);
        let slots = self.slots.unwrap_or(self.scalars);
        let own: &[_] = args![self.scalars, indices, slots, &recoding[..]];
        self.stream.launch(kernel, threads, &[own, more].concat())
    }
}
