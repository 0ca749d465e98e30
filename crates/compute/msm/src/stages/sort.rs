//! Stage 1: recoding the scalars, and sorting their digits by bucket (`kernels/recode.cl`,
//! `kernels/sort.cl`).
//!
//! It is a radix sort in two passes. The first puts each entry in a bin, by the high bits of its
//! bucket's number, and the second sorts each bin by the low bits.

use proofmill_arith::FieldSpec;
use proofmill_device::{Buffer, GpuInfo, Module, Program, Result, Stream, args};

use super::chunk::{Chunk, words};
use super::programs::texts;
use crate::schedule::{COUNTED_STAGES, HELD, Pass, sort_counters, sort_group};

/// An entry with its bucket, as the first pass writes it.
pub(crate) const KEYED_ENTRY_BYTES: usize = 8;

/// A way to write scalars as digits.
#[derive(Clone, Copy)]
pub(crate) struct Recoding {
    pub name: &'static str,
    /// Kernel text that defines `digits_of`, `has_digits` and `next_digit`.
    pub text: &'static str,
    /// A window of w bits needs 2^(w − `saved_bits`) buckets.
    pub saved_bits: usize,
}

/// Digits in (−2^(w−1), 2^(w−1)]. Negating a point is free, so d and −d share a bucket.
pub(crate) const SIGNED_DIGITS: Recoding = Recoding {
    name: "signed",
    text: texts!("recode"),
    saved_bits: 1,
};

/// The first pass of the sort. The provided methods suit one that needs nothing of its own.
pub(crate) trait Binning: Sync {
    fn name(&self) -> &'static str;

    /// Leaves the chunk's entries in `sorter.binned`, as `sorter.bin_starts` divides it.
    fn fill_bins(&self, sorter: &Sorter, chunk: &Chunk<'_>) -> Result<()>;

    /// Kernels that follow those of `kernels/sort.cl`.
    fn text(&self) -> &'static str {
        ""
    }

    /// The keyed entries that `sorter.binned` must hold.
    fn capacity(&self, pass: Pass<'_>) -> usize {
        pass.most_entries()
    }

    /// The sizes of `sorter.scratch`.
    fn scratch_bytes(&self, _pass: Pass<'_>) -> Vec<usize> {
        Vec::new()
    }
}

/// Recodes each scalar twice, to count its digits and then to place them, and so stores none.
pub(crate) struct CountingSort;

impl Binning for CountingSort {
    fn name(&self) -> &'static str {
        "sort"
    }

    fn fill_bins(&self, sorter: &Sorter, chunk: &Chunk<'_>) -> Result<()> {
        let Sorter {
            module,
            bin_counts,
            bin_starts,
            binned,
            ..
        } = sorter;
        let bins = &sorter.bins_argument[..];
        let count = module.kernel("count_bins")?;
        chunk.launch(&count, counting_threads(chunk), args![bins, bin_counts])?;
        sorter.scan(chunk.stream, bin_counts, 1, bin_starts)?;
        let place = module.kernel("place_in_bins")?;
        let scalars = chunk.terms * chunk.pass.schedule.vectors;
        chunk.launch(&place, scalars, args![bins, bin_counts, bin_starts, binned])
    }
}

/// Each work-group that counts ends by adding to the device's counts, so there are few of them.
pub(crate) fn counting_threads(chunk: &Chunk<'_>) -> usize {
    let Pass { job, schedule } = chunk.pass;
    (chunk.terms * schedule.vectors).min(4 * job.info.units * sort_group(job.info))
}

/// The entries that a work-group places at a time.
pub(crate) fn tile_length(info: &GpuInfo) -> usize {
    HELD * sort_group(info)
}

/// The number of bins, and the log of the buckets in each.
fn bins(pass: Pass<'_>) -> (usize, usize) {
    let buckets = pass.schedule.buckets();
    let bits = buckets.next_power_of_two().ilog2() as usize;
    // Both passes write the longest runs when they have as many keys, but the first needs a counter
    // in shared memory for each bin.
    let least_bin_bits = bits.saturating_sub(sort_counters(pass.job.info).ilog2() as usize);
    let bin_bits = bits.div_ceil(2).max(least_bin_bits);
    (buckets.div_ceil(1 << bin_bits), bin_bits)
}

/// The algorithms of the stage.
#[derive(Clone, Copy)]
pub(crate) struct SortStage {
    pub recoding: Recoding,
    pub binning: &'static dyn Binning,
}

impl SortStage {
    pub const DEFAULT: Self = Self {
        recoding: SIGNED_DIGITS,
        binning: &CountingSort,
    };

    pub fn program(self, info: &GpuInfo, scalar: &FieldSpec) -> Program {
        let Self { recoding, binning } = self;
        let name = format!("msm {} {} {}", binning.name(), recoding.name, scalar.name());
        let scalar = scalar.clone();
        let counters = sort_counters(info);
        let text = move || {
            let sizes = format!(
                "#define COUNTERS {counters}\n#define HELD {HELD}\n#define COUNTED_STAGES {COUNTED_STAGES}\n"
            );
            [
                &sizes,
                &scalar.source("fr"),
                texts!("entry", "scalars", "digits"),
                recoding.text,
                texts!("sample", "sort", "scan"),
                binning.text(),
            ]
            .concat()
        };
        Program::new(name, sort_group(info), text).resident(2)
    }

    /// The sizes of a [`Sorter`]'s buffers, in the order of its fields.
    pub fn buffer_bytes(self, pass: Pass<'_>) -> Vec<usize> {
        let (bins, _) = bins(pass);
        let buckets = pass.schedule.buckets();
        let mut sizes = vec![
            4 * bins,
            4 * (bins + 1),
            KEYED_ENTRY_BYTES * self.binning.capacity(pass),
            4 * buckets,
            4 * (buckets + 1),
            4 * pass.most_padded_entries(),
            4 * sort_group(pass.job.info),
        ];
        sizes.extend(self.binning.scratch_bytes(pass));
        sizes
    }
}

/// The sort's kernels and buffers, which every chunk of a pass reuses.
pub(crate) struct Sorter {
    binning: &'static dyn Binning,
    pub module: Module,
    /// The `binning` struct of `kernels/sort.cl`.
    pub bins_argument: Vec<u8>,
    pub bin_counts: Buffer,
    pub bin_starts: Buffer,
    pub binned: Buffer,
    bucket_counts: Buffer,
    /// Where each bucket starts in `entries`, and where the last ends.
    pub offsets: Buffer,
    /// The result: signed indices of points, in the order of their buckets.
    pub entries: Buffer,
    span_sums: Buffer,
    pub scratch: Vec<Buffer>,
}

impl Sorter {
    pub fn new(stage: SortStage, stream: &Stream, pass: Pass<'_>) -> Result<Self> {
        let gpu = stream.gpu();
        let (bins, bin_bits) = bins(pass);
        let mut buffers = stage
            .buffer_bytes(pass)
            .into_iter()
            .map(|bytes| gpu.scratch(bytes));
        let mut next = || buffers.next().expect("each buffer has a size");
        let sorter = Self {
            binning: stage.binning,
            module: gpu.module(&stage.program(pass.job.info, pass.job.scalar))?,
            bins_argument: words(&[bins, bin_bits]),
            bin_counts: next()?,
            bin_starts: next()?,
            binned: next()?,
            bucket_counts: next()?,
            offsets: next()?,
            entries: next()?,
            span_sums: next()?,
            scratch: buffers.collect::<Result<_>>()?,
        };
        // Each sort leaves the counts cleared for the next.
        stream.zero(&sorter.bin_counts, 0..sorter.bin_counts.size())?;
        stream.zero(&sorter.bucket_counts, 0..sorter.bucket_counts.size())?;
        Ok(sorter)
    }

    /// Fills `offsets` and `entries` for `chunk`.
    pub fn sort(&self, chunk: &Chunk<'_>) -> Result<()> {
        self.binning.fill_bins(self, chunk)?;

        let Chunk { pass, stream, .. } = *chunk;
        let Self {
            binned,
            bin_starts,
            bucket_counts,
            offsets,
            entries,
            ..
        } = self;
        // A bin is cut into tiles, one for each work-group, and its last tile may be short.
        let tile = tile_length(pass.job.info);
        let tiles = |length: usize| bins(pass).0 + pass.most_entries() / length;
        let bins = &self.bins_argument[..];

        let count = self.module.kernel("count_buckets")?;
        let arguments = args![binned, bin_starts, bins, bucket_counts];
        stream.launch_groups(&count, tiles(COUNTED_STAGES * tile), arguments)?;
        self.scan(stream, bucket_counts, pass.schedule.padding_unit(), offsets)?;
        let place = self.module.kernel("place_in_buckets")?;
        let arguments = args![binned, bin_starts, bins, bucket_counts, offsets, entries];
        stream.launch_groups(&place, tiles(tile), arguments)
    }

    /// Writes the offsets of runs whose lengths are `counts`, each padded to a multiple of `unit`.
    pub fn scan(
        &self,
        stream: &Stream,
        counts: &Buffer,
        unit: usize,
        offsets: &Buffer,
    ) -> Result<()> {
        let sum = self.module.kernel("sum_spans")?;
        let scan = self.module.kernel("scan_spans")?;
        let length = counts.size() / 4;
        let group = scan.group();
        let padding = unit - 1;
        let span = length
            .div_ceil(group)
            .max(4 * group)
            .next_multiple_of(group);
        let spans = length.div_ceil(span);
        let span_sums = &self.span_sums;
        // No span needs the last one's sum.
        stream.launch_groups(
            &sum,
            spans - 1,
            args![counts, length, span, padding, span_sums],
        )?;
        let arguments = args![
            counts,
            length,
            span,
            padding,
            span_sums,
            offsets,
            &self.entries
        ];
        stream.launch_groups(&scan, spans, arguments)
    }
}
