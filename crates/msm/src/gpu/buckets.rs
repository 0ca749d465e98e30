//! Launches the stages on points: pairs, accumulation, the merge and the reduction.

use proofmill_device::{Buffer, Result, Stream, args};

use super::kernels;
use super::sort::Sorter;
use crate::plan::{Job, Launches, Schedule, Sizes};

/// The buckets of every column of a family, and the scratch that the columns use in turn.
pub(super) struct Buckets {
    buckets: Vec<Buffer>,
    pair_sums: [Buffer; 2],
    carries: Buffer,
    carry_buckets: Buffer,
}

/// What all stages of one run go by.
pub(super) struct Stage<'a> {
    pub job: Job<'a>,
    pub schedule: Schedule,
    pub sizes: Sizes,
}

impl Buckets {
    pub fn new(stream: &Stream, stage: &Stage<'_>) -> Result<Self> {
        let (gpu, sizes) = (stream.gpu(), &stage.sizes);
        let cleared = |bytes| {
            let buffer = gpu.scratch(bytes)?;
            stream.zero(&buffer, 0..bytes).map(|()| buffer)
        };
        Ok(Self {
            buckets: stage
                .job
                .groups
                .iter()
                .map(|group| cleared(sizes.buckets * group.xyzz_bytes()))
                .collect::<Result<_>>()?,
            pair_sums: [
                gpu.scratch(sizes.pair_bytes[0])?,
                gpu.scratch(sizes.pair_bytes[1])?,
            ],
            carries: gpu.scratch(sizes.carry_bytes)?,
            carry_buckets: gpu.scratch(4 * sizes.carries)?,
        })
    }

    /// Adds a sorted chunk of `points` to the buckets of `column`. With `resume`, they hold earlier chunks.
    pub fn accumulate(
        &self,
        stream: &Stream,
        stage: &Stage<'_>,
        column: usize,
        points: &Buffer,
        sorted: &Sorter,
        resume: bool,
    ) -> Result<()> {
        let Stage {
            job,
            schedule,
            sizes,
        } = stage;
        let (gpu, group, rounds) = (stream.gpu(), &job.groups[column], schedule.rounds[column]);
        let (launches, buckets) = (Launches { job, schedule }, &self.buckets[column]);

        let (mut terms, mut y_offset) = (points, 0);
        for round in 1..=rounds {
            let add_pairs = gpu
                .module(&kernels::pairs(job.info, group))?
                .kernel("add_pairs")?;
            let (sums, capacity) = (
                &self.pair_sums[(round - 1) % 2],
                sizes.padded_entries >> round,
            );
            let arguments = args![
                terms,
                &sorted.entries,
                y_offset,
                &sorted.offsets,
                sizes.buckets,
                round,
                sums,
                capacity
            ];
            stream.launch(&add_pairs, launches.pair_threads(group, round), arguments)?;
            (terms, y_offset) = (sums, capacity);
        }

        let accumulate = gpu
            .module(&kernels::accumulate(job.info, group))?
            .kernel("accumulate")?;
        let threads = launches.accumulate_threads(group, rounds);
        let (carries, carry_buckets) = (&self.carries, &self.carry_buckets);
        let arguments = args![
            terms,
            &sorted.entries,
            y_offset,
            &sorted.offsets,
            sizes.buckets,
            rounds,
            resume,
            buckets,
            carries,
            carry_buckets
        ];
        stream.launch(&accumulate, threads, arguments)?;

        let merge = gpu
            .module(&kernels::tail(job.info, group))?
            .kernel("merge_carries")?;
        // The first thread never has a carry, so one place left means none.
        let mut spacing = 1;
        while spacing < threads {
            let count = threads.div_ceil(spacing);
            stream.launch(
                &merge,
                count,
                args![carries, carry_buckets, count, spacing, buckets],
            )?;
            spacing *= merge.group();
        }
        Ok(())
    }

    /// Weighs the buckets of `column`, and returns the points for the host to finish.
    pub fn reduce(&self, stream: &Stream, stage: &Stage<'_>, column: usize) -> Result<Buffer> {
        let (gpu, group, buckets) = (
            stream.gpu(),
            &stage.job.groups[column],
            &self.buckets[column],
        );
        let (window, sizes) = (stage.schedule.window, &stage.sizes);
        let tail = gpu.module(&kernels::tail(stage.job.info, group))?;
        let join = tail.kernel("join_blocks")?;
        for level in 0..window - 1 {
            let additions = (sizes.buckets >> (level + 1)) * (level + 1);
            stream.launch(&join, additions, args![buckets, level, additions])?;
        }
        let sums = gpu.scratch(sizes.sums * group.xyzz_bytes())?;
        stream.launch(
            &tail.kernel("collect_sums")?,
            sizes.sums,
            args![buckets, window, sizes.sums, &sums],
        )?;
        Ok(sums)
    }
}
