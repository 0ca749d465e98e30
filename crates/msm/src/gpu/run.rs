//! One pass through the pipeline: chunks are uploaded on one stream while each family works on
//! another, and the host waits for nothing until it asks for the sums.

use std::ops::Range;

use proofmill_arith::Secret;
use proofmill_device::{Buffer, Event, Stream, args};

use super::accumulate::{Buckets, Turn};
use super::reduce::reduce;
use super::sort::Sorter;
use super::stage::{Chunk, Stage};
use super::{Prepared, PreparedFamily, kernels, table};
use crate::Result;
use crate::plan::{Input, Profile, SAMPLES, Sizes, Stages};
use crate::sums::{Partial, Shape, Sums};

/// The scalars of a run, as bytes.
#[derive(Clone, Copy)]
pub(crate) enum Scalars<'a> {
    /// Vectors of one length. With indices there is one vector, and term i goes with base `indices[i]`.
    Host(&'a [&'a [u8]], Option<&'a [u32]>),
    /// One scalar for each base, from this element on, complete once the event has passed.
    Device(&'a Buffer, usize, Option<&'a Event>),
}

/// Work in flight.
pub(crate) struct Running {
    /// For each column: its position, its stream, and its points for the host with their shape.
    results: Vec<(usize, Stream, Shape, Buffer)>,
    /// Vectors that the run took.
    pub vectors: usize,
    _streams: Vec<Stream>,
}

impl Running {
    /// Waits, and adds each vector's results to its `sums`.
    pub fn finish(self, sums: &mut [Sums]) -> Result<()> {
        for (column, stream, shape, buffer) in &self.results {
            let mut bytes = Secret::from(vec![0; buffer.size()]);
            stream.download(buffer, 0, &mut bytes)?;
            for (sums, bytes) in sums
                .iter_mut()
                .zip(bytes.chunks(bytes.len() / self.vectors))
            {
                sums.add(
                    *column,
                    Partial {
                        shape: *shape,
                        bytes: bytes.to_vec().into(),
                    },
                );
            }
        }
        Ok(())
    }
}

/// One family's part of a run.
struct Worker<'a> {
    family: &'a PreparedFamily,
    stage: Stage<'a>,
    stream: Stream,
    sorter: Option<Sorter>,
    buckets: Buckets,
}

/// Device buffers for the host data of one chunk.
struct Inbox {
    scalars: Option<Buffer>,
    indices: Option<Buffer>,
    points: Vec<Buffer>,
    /// The ends of the work that reads them.
    readers: Vec<Event>,
}

impl Prepared<'_> {
    /// Fetches [`SAMPLES`] of the scalars that start at element `first`.
    pub fn sample(&self, scalars: &Buffer, first: usize, samples: &mut [u8]) -> Result<()> {
        let (stream, buffer) = (self.gpu.stream()?, self.gpu.scratch(samples.len())?);
        let stages = Some(self.options.stages())
            .filter(Stages::sorts)
            .unwrap_or_default();
        let kernel = self
            .gpu
            .module(&kernels::sort(self.gpu.info(), &self.scalar, stages))?
            .kernel("sample_scalars")?;
        stream.launch(
            &kernel,
            SAMPLES,
            args![scalars, first, self.bases, &buffer, SAMPLES],
        )?;
        Ok(stream.download(&buffer, 0, samples)?)
    }

    /// Enqueues the sums of the first vectors of `scalars`, as many as go together. There is at
    /// least one term.
    pub fn start(&self, scalars: Scalars<'_>, profile: Profile) -> Result<Running> {
        let profile = if self.heeds_profile() {
            profile
        } else {
            Profile::DENSE
        };
        let input = match scalars {
            Scalars::Host(vectors, indices) => Input {
                terms: vectors[0].len() / self.scalar.bytes(),
                vectors: vectors.len(),
                from_host: true,
                indexed: indices.is_some(),
                profile,
            },
            Scalars::Device(..) => Input {
                terms: self.bases,
                vectors: 1,
                from_host: false,
                indexed: false,
                profile,
            },
        };
        let schedules = self
            .families
            .iter()
            .map(|family| self.schedule(family, input))
            .collect::<Result<Vec<_>>>()?;
        // Families share the uploads, so all go at the pace of the one with the least room.
        let chunk = schedules
            .iter()
            .map(|schedule| schedule.chunk)
            .min()
            .unwrap_or(input.terms);
        let vectors = schedules
            .iter()
            .map(|schedule| schedule.vectors)
            .min()
            .unwrap_or(input.vectors);
        let mut running = Running {
            results: Vec::new(),
            vectors,
            _streams: Vec::new(),
        };
        if self.families.is_empty() {
            return Ok(running);
        }

        let mut workers = Vec::new();
        for (family, mut schedule) in self.families.iter().zip(schedules) {
            (schedule.chunk, schedule.vectors) = (chunk, vectors);
            let (job, stream) = (self.job(family, input), self.gpu.stream()?);
            let stage = Stage {
                sizes: Sizes::of(&job, &schedule),
                job,
                schedule,
            };
            let (sorter, buckets) = (
                Sorter::new(&stream, &stage)?,
                Buckets::new(&stream, &stage)?,
            );
            if let Scalars::Device(_, _, Some(ready)) = scalars {
                stream.wait_for(ready)?;
            }
            workers.push(Worker {
                family,
                stage,
                stream,
                sorter,
                buckets,
            });
        }

        let uploads = self.gpu.stream()?;
        let mut inboxes = (0..input.terms.div_ceil(chunk).min(2))
            .map(|_| self.inbox(&input, chunk, vectors))
            .collect::<Result<Vec<_>>>()?;
        for (turn, first) in (0..input.terms).step_by(chunk).enumerate() {
            let (terms, inbox) = (
                first..input.terms.min(first + chunk),
                &mut inboxes[turn % 2],
            );
            let arrived = self.upload(&uploads, scalars, vectors, terms.clone(), inbox)?;
            for worker in &workers {
                arrived
                    .as_ref()
                    .map_or(Ok(()), |arrived| worker.stream.wait_for(arrived))?;
                let is_last = terms.end == input.terms;
                worker.add_chunk(
                    scalars,
                    terms.clone(),
                    inbox,
                    is_last.then_some(&mut running),
                )?;
                if arrived.is_some() && !is_last {
                    inbox.readers.push(worker.stream.record()?);
                }
            }
        }
        running._streams = workers
            .into_iter()
            .map(|worker| worker.stream)
            .chain([uploads])
            .collect();
        Ok(running)
    }

    fn inbox(&self, input: &Input, chunk: usize, vectors: usize) -> Result<Inbox> {
        let buffer =
            |wanted: bool, bytes: usize| wanted.then(|| self.gpu.scratch(bytes)).transpose();
        let points = self
            .streamed
            .iter()
            .map(|column| self.gpu.scratch(chunk * column.group.affine_bytes()));
        Ok(Inbox {
            scalars: buffer(input.from_host, chunk * vectors * self.scalar.bytes())?,
            indices: buffer(input.indexed && self.streamed.is_empty(), 4 * chunk)?,
            points: points.collect::<proofmill_device::Result<_>>()?,
            readers: Vec::new(),
        })
    }

    /// Fills `inbox` for `terms`, and returns the end of the uploads if there were any.
    fn upload(
        &self,
        stream: &Stream,
        scalars: Scalars<'_>,
        vectors: usize,
        terms: Range<usize>,
        inbox: &mut Inbox,
    ) -> Result<Option<Event>> {
        if inbox.scalars.is_none() && inbox.points.is_empty() {
            return Ok(None);
        }
        inbox
            .readers
            .drain(..)
            .try_for_each(|reader| stream.wait_for(&reader))?;
        let mut bases = None;
        if let (Scalars::Host(all, indices), Some(target)) = (scalars, &inbox.scalars) {
            let bytes = terms.start * self.scalar.bytes()..terms.end * self.scalar.bytes();
            for (position, vector) in all[..vectors].iter().enumerate() {
                stream.upload(&vector[bytes.clone()], target, position * bytes.len())?;
            }
            bases = indices.map(|indices| &indices[terms.clone()]);
        }
        if let (Some(bases), Some(target)) = (bases, &inbox.indices) {
            stream.upload(bytemuck::cast_slice(bases), target, 0)?;
        }
        for (column, target) in self.streamed.iter().zip(&inbox.points) {
            match bases {
                Some(bases) => table::upload_chosen(stream, column, bases, target)?,
                None => table::upload_range(stream, column, terms.clone(), target)?,
            }
        }
        Ok(Some(stream.record()?))
    }
}

impl Worker<'_> {
    /// Sorts and accumulates `terms`. After the last chunk, each column's reduction goes on a
    /// stream of its own, where its short serial steps do not hold up the next column.
    fn add_chunk(
        &self,
        scalars: Scalars<'_>,
        terms: Range<usize>,
        inbox: &Inbox,
        mut finishing: Option<&mut Running>,
    ) -> Result<()> {
        let (stage, table) = (&self.stage, self.family.table.as_ref());
        let (scalars, first_scalar) = match (scalars, &inbox.scalars) {
            (Scalars::Device(buffer, first, _), _) => (buffer, first + terms.start),
            (Scalars::Host(..), uploaded) => {
                (uploaded.as_ref().expect("host scalars have an inbox"), 0)
            }
        };
        let chunk = Chunk {
            scalars,
            first_scalar,
            terms: terms.len(),
            first_base: if table.is_some() { terms.start } else { 0 },
            indices: inbox.indices.as_ref(),
            slots: table.and_then(|table| table.slots.as_ref()),
        };
        if let Some(sorter) = &self.sorter {
            sorter.sort(&self.stream, stage, &chunk)?;
        }
        for (member, points) in table
            .map_or(&inbox.points, |table| &table.points)
            .iter()
            .enumerate()
        {
            let turn = Turn {
                stream: &self.stream,
                stage,
                column: member,
                points,
                resume: terms.start > 0,
            };
            self.buckets
                .accumulate(&turn, &chunk, self.sorter.as_ref())?;
            if let Some(running) = &mut finishing {
                let stream = self.stream.gpu().stream()?;
                stream.wait_for(&self.stream.record()?)?;
                let (shape, sums) = reduce(
                    &stream,
                    stage,
                    &stage.job.groups[member],
                    &self.buckets.buckets[member],
                )?;
                running
                    .results
                    .push((self.family.columns[member], stream, shape, sums));
            }
        }
        Ok(())
    }
}
