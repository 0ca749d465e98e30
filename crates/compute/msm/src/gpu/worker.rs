//! Taking each chunk through the stages, for the base vectors that share one sort.

use std::ops::Range;

use proofmill_device::{Buffer, Stream};

use super::prepared::{Prepared, PreparedSort};
use super::upload::{Scalars, UploadBuffers};
use crate::error::Result;
use crate::schedule::{Input, Job, Pass, Schedule};
use crate::stages::accumulate::ColumnChunk;
use crate::stages::reduce::FilledBuckets;
use crate::stages::sort::Sorter;
use crate::stages::{Chunk, Pipeline};
use crate::sums::Weighting;

/// What the reduction leaves of one base vector, for every scalar vector in turn.
pub(super) struct Output {
    pub column: usize,
    pub stream: Stream,
    pub weighting: Weighting,
    pub points: Buffer,
}

/// The stream and the buffers of the base vectors that share one sort.
pub(super) struct Worker<'a> {
    sort: &'a PreparedSort,
    pipeline: &'a Pipeline,
    job: Job<'a>,
    schedule: Schedule,
    pub stream: Stream,
    sorter: Option<Sorter>,
    /// The buckets of each base vector.
    buckets: Vec<Buffer>,
    /// The accumulation's buffers.
    scratch: Vec<Buffer>,
}

impl<'a> Worker<'a> {
    pub fn new(
        prepared: &'a Prepared<'_>,
        sort: &'a PreparedSort,
        input: Input,
        schedule: Schedule,
    ) -> Result<Self> {
        let Prepared { gpu, pipeline, .. } = prepared;
        let job = prepared.job(sort, input);
        let pass = Pass {
            job: &job,
            schedule: &schedule,
        };
        let stream = gpu.stream()?;
        let sorter = pipeline
            .sort
            .map(|stage| Sorter::new(stage, &stream, pass))
            .transpose()?;
        let mut scratch = Vec::new();
        for bytes in pipeline.accumulation_bytes(pass) {
            scratch.push(gpu.scratch(bytes)?);
        }
        let mut buckets = Vec::new();
        for group in job.groups {
            let buffer = gpu.scratch(schedule.buckets() * group.xyzz_bytes())?;
            stream.zero(&buffer, 0..buffer.size())?;
            buckets.push(buffer);
        }
        Ok(Self {
            sort,
            pipeline,
            job,
            schedule,
            stream,
            sorter,
            buckets,
            scratch,
        })
    }

    fn pass(&self) -> Pass<'_> {
        Pass {
            job: &self.job,
            schedule: &self.schedule,
        }
    }

    /// Sorts and accumulates `terms`. For the last chunk there are `outputs`, and each base vector's
    /// buckets are reduced as soon as they are complete.
    pub fn add_chunk(
        &self,
        scalars: Scalars<'_>,
        terms: Range<usize>,
        uploaded: &UploadBuffers,
        mut outputs: Option<&mut Vec<Output>>,
    ) -> Result<()> {
        let table = self.sort.table.as_ref();
        let (scalars, first_scalar, vector_gap) = match scalars {
            Scalars::Device { buffer, layout, .. } => (
                buffer,
                layout.first + terms.start,
                layout.stride.saturating_sub(terms.len()),
            ),
            Scalars::Host { .. } => (
                uploaded
                    .scalars
                    .as_ref()
                    .expect("host scalars are uploaded"),
                0,
                0,
            ),
        };
        let chunk = Chunk {
            pass: self.pass(),
            stream: &self.stream,
            scalars,
            first_scalar,
            vector_gap,
            terms: terms.len(),
            first_base: if table.is_some() { terms.start } else { 0 },
            indices: uploaded.indices.as_ref(),
            slots: table.and_then(|table| table.slots.as_ref()),
        };
        if let Some(sorter) = &self.sorter {
            sorter.sort(&chunk)?;
        }
        let points = table.map_or(&uploaded.points, |table| &table.points);
        for (member, points) in points.iter().enumerate() {
            self.pipeline.accumulation.accumulate(&ColumnChunk {
                chunk: &chunk,
                sorter: self.sorter.as_ref(),
                group: &self.job.groups[member],
                rounds: self.schedule.rounds[member],
                points,
                buckets: &self.buckets[member],
                resume: terms.start > 0,
                scratch: &self.scratch,
            })?;
            if let Some(outputs) = &mut outputs {
                outputs.push(self.reduce(member)?);
            }
        }
        Ok(())
    }

    /// Reduces the buckets of one base vector. That goes on a stream of its own, where its short
    /// serial steps do not hold up the accumulation of the next vector.
    fn reduce(&self, member: usize) -> Result<Output> {
        let reduction = &self.pipeline.reduction;
        let group = &self.job.groups[member];
        let gpu = self.stream.gpu();
        let stream = gpu.stream()?;
        stream.wait_for(&self.stream.record()?)?;
        let mut buffers = Vec::new();
        for points in reduction.output_points(&self.schedule) {
            buffers.push(gpu.scratch(points * group.xyzz_bytes())?);
        }
        let filled = FilledBuckets {
            pass: self.pass(),
            stream: &stream,
            group,
            buckets: &self.buckets[member],
        };
        reduction.reduce(&filled, &buffers)?;
        Ok(Output {
            column: self.sort.columns[member],
            stream,
            weighting: reduction.weighting(&self.schedule),
            points: buffers.pop().expect("a reduction has an output"),
        })
    }
}
