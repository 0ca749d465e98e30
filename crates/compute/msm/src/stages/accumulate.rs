//! Stage 2: adding the points of each bucket (`kernels/batch.cl`, `kernels/pairs.cl`,
//! `kernels/accumulate.cl`, `kernels/merge.cl`).
//!
//! Rounds of batched affine addition first halve the sorted list. Every thread then takes an equal
//! segment of what is left, so the work is balanced whatever the scalars. A thread that starts
//! inside a bucket leaves its part of it as a carry, and the carries are merged last.

use proofmill_arith::{FieldSpec, GroupSpec, Products};
use proofmill_device::{Buffer, GpuInfo, Kernel, Program, Result, args};

use super::chunk::Chunk;
use super::programs;
use super::sort::Sorter;
use crate::schedule::{BucketSets, Job, Pass, fuses_last_round};

/// One chunk of terms over one base vector.
pub(crate) struct ColumnChunk<'a> {
    pub chunk: &'a Chunk<'a>,
    /// The chunk's entries, if the pipeline has a sort.
    pub sorter: Option<&'a Sorter>,
    pub group: &'a GroupSpec,
    /// Rounds of batched affine addition.
    pub rounds: usize,
    /// The table, or the streamed bases.
    pub points: &'a Buffer,
    pub buckets: &'a Buffer,
    /// Whether the buckets hold earlier chunks.
    pub resume: bool,
    /// The buffers of [`AccumulationStage::scratch_bytes`], which the base vectors use in turn.
    pub scratch: &'a [Buffer],
}

impl ColumnChunk<'_> {
    pub fn kernel(&self, program: &Program, name: &'static str) -> Result<Kernel> {
        self.chunk.stream.gpu().module(program)?.kernel(name)
    }

    pub fn sorted(&self) -> &Sorter {
        self.sorter
            .expect("the pipeline of this accumulation has a sort")
    }

    pub fn scratch<const N: usize>(&self) -> &[Buffer; N] {
        (self.scratch.try_into()).expect("the stage gets the buffers that it asked for")
    }
}

/// An algorithm that adds points into buckets.
pub(crate) trait AccumulationStage: Send + Sync {
    /// Every program that it may launch.
    fn programs(&self, info: &GpuInfo, scalar: &FieldSpec, group: &GroupSpec) -> Vec<Program>;

    /// The sizes of its buffers for one base vector. Their number never changes.
    fn scratch_bytes(&self, pass: Pass<'_>, group: &GroupSpec, rounds: usize) -> Vec<usize>;

    /// Adds the chunk's terms to the buckets.
    fn accumulate(&self, work: &ColumnChunk<'_>) -> Result<()>;

    /// The threads among which it divides the sorted list.
    fn threads(&self, pass: Pass<'_>, group: &GroupSpec, rounds: usize) -> usize {
        pass.segment_threads(group, rounds)
    }

    /// Whether rounds of batched affine addition may come first.
    fn takes_rounds(&self) -> bool {
        false
    }

    /// For one that needs no sort: the places that its threads add to, which stand in for buckets.
    fn own_buckets(
        &self,
        _job: &Job<'_>,
        _chunk: usize,
        _threads: Option<usize>,
    ) -> Option<BucketSets> {
        None
    }

    /// Whether a thread multiplies a whole term by itself, which the cost model prices differently.
    fn is_per_term(&self) -> bool {
        false
    }
}

/// Equal segments of the sorted list.
pub(crate) struct Segments {
    /// How field products are compiled where they are inlined.
    pub inlined: Products,
}

impl AccumulationStage for Segments {
    fn programs(&self, info: &GpuInfo, _: &FieldSpec, group: &GroupSpec) -> Vec<Program> {
        let mut all = vec![
            programs::segments(info, group, self.inlined),
            programs::pairs(info, group),
            programs::tail(info, group),
        ];
        if fuses_last_round(group) {
            all.push(programs::paired_segments(info, group, self.inlined));
        }
        all
    }

    /// The sums of the odd and of the even rounds, each thread's carry, and the carry's bucket.
    fn scratch_bytes(&self, pass: Pass<'_>, group: &GroupSpec, rounds: usize) -> Vec<usize> {
        let entries = pass.most_padded_entries();
        let threads = self.threads(pass, group, rounds);
        let written = |round: usize| {
            if round == rounds && fuses_last_round(group) {
                // It keeps one coordinate for each place in a segment, and writes no sum.
                (entries >> round).next_multiple_of(threads) * group.affine_bytes() / 2
            } else {
                (entries >> round) * group.affine_bytes()
            }
        };
        let sums = |first| (first..=rounds).step_by(2).map(written).max().unwrap_or(0);
        vec![sums(1), sums(2), threads * group.xyzz_bytes(), 4 * threads]
    }

    fn accumulate(&self, work: &ColumnChunk<'_>) -> Result<()> {
        let ColumnChunk {
            group,
            rounds,
            resume,
            buckets,
            ..
        } = *work;
        let Chunk { pass, stream, .. } = *work.chunk;
        let Sorter {
            entries, offsets, ..
        } = work.sorted();
        let [odd_sums, even_sums, carries, owners] = work.scratch();
        let count = pass.schedule.buckets();

        // Each round's sums are the next round's points, as `kernels/terms.cl` lays them out.
        let mut points = work.points;
        let mut y_offset = 0;
        let sums_of = |round: usize| [even_sums, odd_sums][round % 2];
        let is_fused = rounds > 0 && fuses_last_round(group);
        for round in 1..=rounds - usize::from(is_fused) {
            let add_pairs = work.kernel(&programs::pairs(pass.job.info, group), "add_pairs")?;
            let sums = sums_of(round);
            let capacity = pass.most_padded_entries() >> round;
            let arguments = args![
                points, entries, y_offset, offsets, count, round, sums, capacity
            ];
            stream.launch(&add_pairs, pass.pair_threads(group, round), arguments)?;
            points = sums;
            y_offset = capacity;
        }

        let program = if is_fused {
            programs::paired_segments(pass.job.info, group, self.inlined)
        } else {
            programs::segments(pass.job.info, group, self.inlined)
        };
        let kept = sums_of(rounds + usize::from(!is_fused));
        let threads = self.threads(pass, group, rounds);
        let arguments = args![
            points, entries, y_offset, offsets, count, rounds, resume, buckets, carries, owners,
            kept
        ];
        stream.launch(&work.kernel(&program, "accumulate")?, threads, arguments)?;
        merge_carries(work, carries, owners, threads)
    }

    fn takes_rounds(&self) -> bool {
        true
    }
}

/// Adds the carry of each of `threads` threads to the bucket that `owners` names for it.
pub(crate) fn merge_carries(
    work: &ColumnChunk<'_>,
    carries: &Buffer,
    owners: &Buffer,
    threads: usize,
) -> Result<()> {
    let Chunk { pass, stream, .. } = *work.chunk;
    let merge = work.kernel(&programs::tail(pass.job.info, work.group), "merge_carries")?;
    // A launch leaves at most one carry for each work-group. The first thread never has a carry, so
    // one place left means none.
    let mut spacing = 1;
    while spacing < threads {
        let count = threads.div_ceil(spacing);
        stream.launch(
            &merge,
            count,
            args![carries, owners, count, spacing, work.buckets],
        )?;
        spacing *= merge.group();
    }
    Ok(())
}
