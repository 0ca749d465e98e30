//! What every stage of one run goes by.

use proofmill_device::{Arg, Buffer, Kernel, Result, Stream, args};

use crate::plan::{Job, Schedule, Sizes};

pub(super) struct Stage<'a> {
    pub job: Job<'a>,
    pub schedule: Schedule,
    pub sizes: Sizes,
}

/// A chunk of scalars on the device, and the bases that they go with.
pub(super) struct Chunk<'a> {
    pub scalars: &'a Buffer,
    pub first_scalar: usize,
    /// Terms in each of the schedule's vectors.
    pub terms: usize,
    pub first_base: usize,
    pub indices: Option<&'a Buffer>,
    pub slots: Option<&'a Buffer>,
}

/// A kernel's struct of `u32`s.
pub(super) fn words(values: &[usize]) -> Vec<u8> {
    values
        .iter()
        .flat_map(|value| (*value as u32).to_le_bytes())
        .collect()
}

impl Chunk<'_> {
    /// Launches a kernel that takes the `CHUNK_PARAMETERS` of `kernels/scalars.cl`, and then `more`.
    pub fn launch(
        &self,
        stream: &Stream,
        stage: &Stage<'_>,
        kernel: &Kernel,
        threads: usize,
        more: &[Arg<'_>],
    ) -> Result<()> {
        let schedule = &stage.schedule;
        let recoding = words(&[
            self.terms,
            schedule.vectors,
            self.first_scalar,
            self.first_base,
            self.indices.is_some().into(),
            self.slots.is_some().into(),
            stage.job.kept,
            schedule.layout.stride,
            schedule.window,
            schedule.sets(),
            schedule.set_bits,
        ]);
        // The kernels do not read a list that the flags say is absent.
        let [indices, slots] = [self.indices, self.slots].map(|list| list.unwrap_or(self.scalars));
        let own: &[_] = args![self.scalars, indices, slots, &recoding[..]];
        stream.launch(kernel, threads, &[own, more].concat())
    }
}
