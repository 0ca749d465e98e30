//! One pass through the pipeline. Chunks are uploaded on one stream while each sort works on
//! another, and the host waits for nothing until it asks for the sums.

use proofmill_arith::Secret;
use proofmill_device::{Buffer, Reservation, Stream, args};

use super::prepared::Prepared;
use super::upload::{Scalars, UploadBuffers};
use super::worker::{Output, Worker};
use crate::error::Result;
use crate::scalars::{Profile, SAMPLES};
use crate::schedule::{Input, Schedule};
use crate::stages::sort::SortStage;
use crate::sums::{Partial, Sums};

/// Work in flight.
#[derive(Default)]
pub(crate) struct Running {
    outputs: Vec<Output>,
    /// Scalar vectors that the pass took.
    pub vectors: usize,
    /// These are held until the work is done, so that nothing else is put behind it.
    streams: Vec<Stream>,
    borrowed_memory: Vec<Reservation>,
}

impl Running {
    /// Waits, and adds each vector's results to its `sums`.
    pub fn finish(self, sums: &mut [Sums]) -> Result<()> {
        for output in &self.outputs {
            let mut bytes = Secret::from(vec![0; output.points.size()]);
            output.stream.download(&output.points, 0, &mut bytes)?;
            for (sums, bytes) in sums
                .iter_mut()
                .zip(bytes.chunks(bytes.len() / self.vectors))
            {
                let partial = Partial {
                    weighting: output.weighting,
                    bytes: bytes.to_vec().into(),
                };
                sums.add(output.column, partial);
            }
        }
        Ok(())
    }
}

impl Prepared<'_> {
    /// Fetches [`SAMPLES`] of the scalars that start at element `first`.
    pub fn sample(&self, scalars: &Buffer, first: usize) -> Result<Secret<u8>> {
        let mut samples = Secret::from(vec![0; SAMPLES * self.scalar.bytes()]);
        let stream = self.gpu.stream()?;
        let buffer = self.gpu.scratch(samples.len())?;
        // The kernel is part of every sort's program.
        let sort = self.pipeline.sort.unwrap_or(SortStage::DEFAULT);
        let module = self
            .gpu
            .module(&sort.program(self.gpu.info(), self.scalar))?;
        let arguments = args![scalars, first, self.bases, &buffer, SAMPLES];
        stream.launch(&module.kernel("sample_scalars")?, SAMPLES, arguments)?;
        stream.download(&buffer, 0, &mut samples)?;
        Ok(samples)
    }

    /// Enqueues the sums of the first vectors of `scalars`, as many as go together. There is at
    /// least one term.
    pub fn start(&self, mut scalars: Scalars<'_>, profile: Profile) -> Result<Running> {
        let input = self.input(scalars, profile);
        let mut running = Running {
            vectors: input.vectors,
            ..Running::default()
        };
        if self.sorts.is_empty() {
            // Every base is the identity.
            return Ok(running);
        }

        // The sorts share the uploads, so all go at the pace of the one with the least room.
        let mut chunk = input.terms;
        let mut schedules = Vec::new();
        for sort in &self.sorts {
            let (schedule, borrowed) = self.schedule(sort, input)?;
            chunk = chunk.min(schedule.chunk);
            running.vectors = running.vectors.min(schedule.vectors);
            running.borrowed_memory.extend(borrowed);
            schedules.push(schedule);
        }
        let vectors = running.vectors;
        if let Scalars::Host { vectors: all, .. } = &mut scalars {
            *all = &all[..vectors];
        }
        let mut workers = Vec::new();
        // The dearest goes first, since a small job lasts as long as its longest chain of kernels.
        for (sort, schedule) in self.sorts.iter().zip(schedules).rev() {
            let worker = Worker::new(
                self,
                sort,
                input,
                Schedule {
                    chunk,
                    vectors,
                    ..schedule
                },
            )?;
            if let Scalars::Device {
                ready: Some(ready), ..
            } = scalars
            {
                worker.stream.wait_for(ready)?;
            }
            workers.push(worker);
        }

        let uploading = self.gpu.stream()?;
        let mut uploads = Vec::new();
        for _ in 0..input.terms.div_ceil(chunk).min(2) {
            uploads.push(UploadBuffers::new(self, &input, chunk, vectors)?);
        }
        for (index, first) in (0..input.terms).step_by(chunk).enumerate() {
            let terms = first..input.terms.min(first + chunk);
            let is_last = terms.end == input.terms;
            let uploaded = &mut uploads[index % 2];
            let arrival = uploaded.fill(&uploading, self, scalars, terms.clone())?;
            for worker in &workers {
                if let Some(arrival) = &arrival {
                    worker.stream.wait_for(arrival)?;
                }
                let outputs = is_last.then_some(&mut running.outputs);
                worker.add_chunk(scalars, terms.clone(), uploaded, outputs)?;
                if arrival.is_some() && !is_last {
                    uploaded.readers.push(worker.stream.record()?);
                }
            }
        }
        running
            .streams
            .extend(workers.into_iter().map(|worker| worker.stream));
        running.streams.push(uploading);
        Ok(running)
    }

    fn input(&self, scalars: Scalars<'_>, profile: Profile) -> Input {
        let profile = if self.pipeline.heeds_profile {
            profile
        } else {
            Profile::DENSE
        };
        match scalars {
            Scalars::Host { vectors, indices } => Input {
                terms: vectors[0].len() / self.scalar.bytes(),
                vectors: vectors.len(),
                from_host: true,
                indexed: indices.is_some(),
                profile,
            },
            Scalars::Device { layout, .. } => Input {
                vectors: layout.vectors,
                profile,
                ..Input::dense(self.bases, false)
            },
        }
    }
}
