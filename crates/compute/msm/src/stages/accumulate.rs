//! Stage 2: adding the points of each bucket (`kernels/batch.cl`, `kernels/pairs.cl`,
//! `kernels/accumulate.cl`, `kernels/merge.cl`).
//!
//! Rounds of batched affine addition first halve the sorted list. Every thread then takes an equal
//! segment of what is left, so the work is balanced whatever the scalars. A thread that starts
//! inside a bucket leaves its part of it as a carry, and the carries are merged last.

use std::ops::RangeInclusive;

use proofmill_arith::{FieldSpec, GroupSpec, Products};
use proofmill_device::{Buffer, GpuInfo, Kernel, Program, Result, args};

use super::chunk::Chunk;
use super::programs;
use super::sort::Sorter;
use crate::schedule::{BucketSets, Job, Pass, resident_pair_groups};

/// Where work-groups of pairs come in waves, the first gets this many 256ths more than the mean and
/// the last as many fewer. They are then soon out of step, and the last to start are the quickest.
const TAPER: usize = 128;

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
        vec![
            programs::segments(info, group, self.inlined),
            programs::pairs(info, group),
            programs::tail(info, group),
        ]
    }

    /// The sums of the odd and of the even rounds, each thread's carry, and the carry's bucket.
    fn scratch_bytes(&self, pass: Pass<'_>, group: &GroupSpec, rounds: usize) -> Vec<usize> {
        let entries = pass.most_padded_entries();
        let threads = self.threads(pass, group, rounds);
        let sums = |round| usize::from(rounds >= round) * (entries >> round) * group.affine_bytes();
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
        let most_entries = pass.most_padded_entries();
        for (first, last) in Pass::pair_launches(rounds).map(RangeInclusive::into_inner) {
            let add_pairs = work.kernel(&programs::pairs(pass.job.info, group), "add_pairs")?;
            let threads = pass.pair_threads(group, last);
            let at_once = pass.job.info.units * resident_pair_groups(group) * add_pairs.group();
            let taper = if threads > at_once { TAPER } else { 0 };
            let arguments = args![
                work.points,
                entries,
                offsets,
                count,
                first,
                last,
                taper,
                odd_sums,
                even_sums,
                most_entries
            ];
            stream.launch(&add_pairs, threads, arguments)?;
            points = [even_sums, odd_sums][last % 2];
            y_offset = most_entries >> last;
        }

        let program = programs::segments(pass.job.info, group, self.inlined);
        let threads = self.threads(pass, group, rounds);
        let arguments = args![
            points, entries, y_offset, offsets, count, rounds, resume, buckets, carries, owners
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
