//! cuZK (Lu et al., sections 3.2 and 4.1): an MSM as operations on a sparse matrix.
//!
//! The digits form a matrix of point indices, with a row for each thread and a column for each
//! bucket. Transposing it groups the points by bucket, and the buckets are then its row sums.

use proofmill_arith::{FieldSpec, GroupSpec, Products};
use proofmill_device::{Buffer, GpuInfo, Program, Result, args};

use super::reduction::{self, Steps};
use crate::schedule::{Job, MOST_BUCKETS, Pass, Schedule, point_group, sort_group};
use crate::settings::{Plan, WIDEST_WINDOW};
use crate::stages::Chunk;
use crate::stages::accumulate::{AccumulationStage, ColumnChunk, merge_carries};
use crate::stages::programs::{self, on_points, texts, xyzz_products};
use crate::stages::reduce::{FilledBuckets, ReductionStage};
use crate::stages::sort::{
    Binning, KEYED_ENTRY_BYTES, Recoding, Sorter, counting_threads, tile_length,
};
use crate::sums::Weighting;

/// `CLASSES` and `WARP` of `kernels/papers/rows.cl`.
const ROW_CLASSES: usize = 256;
const WARP: usize = 32;

/// Plain digits in [0, 2^w).
pub(super) const UNSIGNED_DIGITS: Recoding = Recoding {
    name: "unsigned",
    text: concat!(
        "#define DIGITS_UNSIGNED 1\n#define DIGITS_ODD 0\n#define ADD_UNIFORM 0\n",
        texts!("papers/recode")
    ),
    saved_bits: 0,
};

/// The paper's window, for a thread on each core unless `plan` gives their number.
pub(super) fn window(job: &Job<'_>, plan: &Plan) -> usize {
    const CORES_IN_A_UNIT: usize = 128;
    let threads = plan.threads.unwrap_or(CORES_IN_A_UNIT * job.info.units);
    cheapest_window(job.scalar.bits(), job.input.terms, threads)
}

/// The s that minimises the paper's count for each of t threads: ceil(bits / s) (n + 2^(s+1)) / t + s
/// additions and s doublings, beside terms that do not depend on s.
fn cheapest_window(bits: usize, terms: usize, threads: usize) -> usize {
    let cost = |s: &usize| bits.div_ceil(*s) * (terms + (2 << s)) + 2 * s * threads;
    let fits = |s: &usize| bits.div_ceil(*s) << s <= MOST_BUCKETS;
    (1..=WIDEST_WINDOW)
        .filter(fits)
        .min_by_key(cost)
        .unwrap_or(1)
}

/// Fills the matrix in ELL form, packs it into CSR, and transposes it (Algorithm 3).
pub(super) struct Transposition;

/// Rows of the ELL matrix, one for each thread that fills it.
fn ell_rows(Pass { job, schedule }: Pass<'_>) -> usize {
    (schedule.chunk * schedule.vectors).min(4 * job.info.units * sort_group(job.info))
}

impl Binning for Transposition {
    fn name(&self) -> &'static str {
        "transpose"
    }

    fn fill_bins(&self, sorter: &Sorter, chunk: &Chunk<'_>) -> Result<()> {
        let Chunk { pass, stream, .. } = *chunk;
        let Sorter {
            module,
            bin_counts,
            bin_starts,
            binned,
            ..
        } = sorter;
        let [csr, row_lengths, row_starts] = &sorter.scratch[..] else {
            unreachable!("the stage gets the buffers that it asked for")
        };
        let bins = &sorter.bins_argument[..];
        let rows = ell_rows(pass);

        chunk.launch(
            &module.kernel("fill_ell")?,
            rows,
            args![rows, binned, row_lengths],
        )?;
        sorter.scan(stream, row_lengths, 1, row_starts)?;
        stream.launch(
            &module.kernel("pack_csr")?,
            rows,
            args![binned, row_starts, rows, csr],
        )?;

        let arguments = args![csr, row_starts, rows, bins, bin_counts];
        stream.launch(
            &module.kernel("count_columns")?,
            counting_threads(chunk),
            arguments,
        )?;
        sorter.scan(stream, bin_counts, 1, bin_starts)?;
        let tiles = pass.most_entries().div_ceil(tile_length(pass.job.info));
        let arguments = args![csr, row_starts, rows, bins, bin_counts, bin_starts, binned];
        stream.launch_groups(&module.kernel("place_columns")?, tiles, arguments)
    }

    fn text(&self) -> &'static str {
        texts!("papers/transpose")
    }

    /// The ELL matrix lies in the same buffer until it is packed.
    fn capacity(&self, pass: Pass<'_>) -> usize {
        let scalars = pass.schedule.vectors * pass.schedule.chunk;
        scalars.next_multiple_of(ell_rows(pass)) * pass.digits()
    }

    /// The CSR list, the lengths of its rows, and their starts.
    fn scratch_bytes(&self, pass: Pass<'_>) -> Vec<usize> {
        let rows = ell_rows(pass);
        vec![
            KEYED_ENTRY_BYTES * pass.most_entries(),
            4 * rows,
            4 * (rows + 1),
        ]
    }
}

/// CSR-Balanced (section 4.1): rows of like length are grouped, and each group gets threads in
/// proportion to its entries.
pub(super) struct BalancedRows {
    pub inlined: Products,
}

impl BalancedRows {
    fn program(&self, info: &GpuInfo, group: &GroupSpec) -> Program {
        let products = xyzz_products(group, self.inlined);
        on_points(info, group, "rows", products, |_| {
            texts!("terms", "papers/rows").into()
        })
    }

    /// Rounding takes up to 2.25 times the threads that are asked for, and a warp for each class.
    fn launched_threads(&self, pass: Pass<'_>, group: &GroupSpec) -> usize {
        let most = self.threads(pass, group, 0) * 9 / 4 + WARP * ROW_CLASSES;
        most.next_multiple_of(point_group(pass.job.info))
    }
}

impl AccumulationStage for BalancedRows {
    fn programs(&self, info: &GpuInfo, _: &FieldSpec, group: &GroupSpec) -> Vec<Program> {
        vec![self.program(info, group), programs::tail(info, group)]
    }

    /// Each thread's carry and its bucket, four words for each class, and the rows by class.
    fn scratch_bytes(&self, pass: Pass<'_>, group: &GroupSpec, _: usize) -> Vec<usize> {
        let threads = self.launched_threads(pass, group);
        let rows = pass.schedule.buckets();
        vec![
            threads * group.xyzz_bytes(),
            4 * threads,
            16 * ROW_CLASSES,
            4 * rows,
        ]
    }

    fn accumulate(&self, work: &ColumnChunk<'_>) -> Result<()> {
        let ColumnChunk {
            group,
            points,
            resume,
            buckets,
            ..
        } = *work;
        let Chunk { pass, stream, .. } = *work.chunk;
        let Sorter {
            entries, offsets, ..
        } = work.sorted();
        let [carries, owners, classes, order] = work.scratch();
        let program = self.program(pass.job.info, group);
        let rows = pass.schedule.buckets();
        let wanted = self.threads(pass, group, 0);

        let classify = work.kernel(&program, "classify_rows")?;
        let share = work.kernel(&program, "share_threads")?;
        stream.zero(classes, 0..classes.size())?;
        stream.launch(&classify, rows, args![offsets, rows, false, classes, order])?;
        stream.launch(&share, 1, args![offsets, rows, wanted, classes])?;
        stream.launch(&classify, rows, args![offsets, rows, true, classes, order])?;

        let threads = self.launched_threads(pass, group);
        let arguments = args![
            points, entries, offsets, rows, wanted, classes, order, resume, buckets, carries,
            owners
        ];
        stream.launch(
            &work.kernel(&program, "accumulate_rows")?,
            threads,
            arguments,
        )?;
        merge_carries(work, carries, owners, threads)
    }
}

/// Algorithm 4: each thread reduces a range of buckets with a running sum.
pub(super) struct RunningSums;

impl ReductionStage for RunningSums {
    fn programs(&self, info: &GpuInfo, group: &GroupSpec) -> Vec<Program> {
        vec![reduction::tail(info, group, false)]
    }

    fn weighting(&self, schedule: &Schedule) -> Weighting {
        Weighting::one_point_a_set(schedule.window)
    }

    fn reduce(&self, filled: &FilledBuckets<'_>, outputs: &[Buffer]) -> Result<()> {
        let Pass { job, schedule } = filled.pass;
        let threads = schedule
            .threads
            .unwrap_or(2 * job.info.units * point_group(job.info));
        // A range's length is rounded up to a power of two, so that the ranges cover every bucket.
        let length = schedule.buckets().div_ceil(threads).next_power_of_two();
        let range_bits = (length.ilog2() as usize).min(schedule.sets.bits);
        let ranges = schedule.buckets() >> range_bits;

        let steps = Steps {
            filled,
            is_uniform: false,
        };
        let arguments = args![filled.buckets, schedule.sets.bits, range_bits, ranges];
        filled
            .stream
            .launch(&steps.kernel("weigh_ranges")?, ranges, arguments)?;
        steps.sum_sets(range_bits)?;
        steps.take_firsts(0, 1, &outputs[0])
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_window_formula_gives_the_papers_own_example() {
        assert_eq!(super::cheapest_window(255, 1 << 20, 5120), 16);
    }
}
