//! Launches the recoding and sorting of `kernels/sort.cl`.

use proofmill_device::{Buffer, Module, Result, Stream, args};

use super::kernels;
use crate::plan::{COUNTED_STAGES, HELD, Job, Schedule, Sizes};

/// A chunk of scalars on the device, and the bases that they go with.
pub(super) struct Chunk<'a> {
    pub scalars: &'a Buffer,
    pub first_scalar: usize,
    /// Terms in each of `vectors` vectors.
    pub terms: usize,
    pub vectors: usize,
    pub first_base: usize,
    pub indices: Option<&'a Buffer>,
    pub slots: Option<&'a Buffer>,
}

/// The sort's buffers, reused by every chunk of a run.
pub(super) struct Sorter {
    module: Module,
    bin_counts: Buffer,
    bin_starts: Buffer,
    binned: Buffer,
    counts: Buffer,
    /// Where each bucket starts in `entries`, and where the last ends.
    pub offsets: Buffer,
    pub entries: Buffer,
    span_sums: Buffer,
}

impl Sorter {
    pub fn new(stream: &Stream, job: &Job<'_>, sizes: &Sizes) -> Result<Self> {
        let gpu = stream.gpu();
        let [
            bin_counts,
            bin_starts,
            binned,
            counts,
            offsets,
            entries,
            span_sums,
        ] = sizes.sort_bytes(job.info).map(|bytes| gpu.scratch(bytes));
        let sorter = Self {
            module: gpu.module(&kernels::sort(job.info, job.scalar))?,
            bin_counts: bin_counts?,
            bin_starts: bin_starts?,
            binned: binned?,
            counts: counts?,
            offsets: offsets?,
            entries: entries?,
            span_sums: span_sums?,
        };
        // Each sort leaves the counts cleared for the next.
        stream.zero(&sorter.bin_counts, 0..sorter.bin_counts.size())?;
        stream.zero(&sorter.counts, 0..sorter.counts.size())?;
        Ok(sorter)
    }

    pub fn sort(
        &self,
        stream: &Stream,
        job: &Job<'_>,
        schedule: &Schedule,
        sizes: &Sizes,
        chunk: &Chunk<'_>,
    ) -> Result<()> {
        let words = |values: &[usize]| -> Vec<u8> {
            values
                .iter()
                .flat_map(|value| (*value as u32).to_le_bytes())
                .collect()
        };
        let recoding = words(&[
            chunk.terms,
            chunk.vectors,
            chunk.first_scalar,
            chunk.first_base,
            chunk.indices.is_some().into(),
            chunk.slots.is_some().into(),
            job.kept,
            schedule.layout.stride,
            schedule.window,
            schedule.vector_buckets(),
        ]);
        let binning = words(&[sizes.bins, sizes.bin_bits]);
        // The kernels do not read a list that the flags say is absent.
        let (scalars, indices, slots) = (
            chunk.scalars,
            chunk.indices.unwrap_or(chunk.scalars),
            chunk.slots.unwrap_or(chunk.scalars),
        );
        let kernel = |name| self.module.kernel(name);
        let (count_bins, terms) = (kernel("count_bins")?, chunk.terms * chunk.vectors);
        // Each work-group ends by adding its counts to the device's, so there are few of them.
        stream.launch(
            &count_bins,
            terms.min(4 * job.info.units * count_bins.group()),
            args![
                scalars,
                indices,
                slots,
                &recoding[..],
                &binning[..],
                &self.bin_counts
            ],
        )?;
        self.scan(stream, &self.bin_counts, 1, &self.bin_starts)?;
        stream.launch(
            &kernel("place_in_bins")?,
            terms,
            args![
                scalars,
                indices,
                slots,
                &recoding[..],
                &binning[..],
                &self.bin_counts,
                &self.bin_starts,
                &self.binned
            ],
        )?;

        let staged = HELD * count_bins.group();
        stream.launch_groups(
            &kernel("count_buckets")?,
            sizes.bins + sizes.entries / (COUNTED_STAGES * staged),
            args![&self.binned, &self.bin_starts, &binning[..], &self.counts],
        )?;
        self.scan(stream, &self.counts, schedule.multiple(), &self.offsets)?;
        stream.launch_groups(
            &kernel("place_in_buckets")?,
            sizes.bins + sizes.entries / staged,
            args![
                &self.binned,
                &self.bin_starts,
                &binning[..],
                &self.counts,
                &self.offsets,
                &self.entries
            ],
        )
    }

    /// The offsets of runs of these lengths, each padded to a multiple of `multiple`.
    fn scan(
        &self,
        stream: &Stream,
        counts: &Buffer,
        multiple: usize,
        offsets: &Buffer,
    ) -> Result<()> {
        let scan = self.module.kernel("scan_spans")?;
        let (length, group, padding) = (counts.size() / 4, scan.group(), multiple - 1);
        let span = length
            .div_ceil(group)
            .max(4 * group)
            .next_multiple_of(group);
        let spans = length.div_ceil(span);
        // No span needs the last one's sum.
        stream.launch_groups(
            &self.module.kernel("sum_spans")?,
            spans - 1,
            args![counts, length, span, padding, &self.span_sums],
        )?;
        stream.launch_groups(
            &scan,
            spans,
            args![
                counts,
                length,
                span,
                padding,
                &self.span_sums,
                offsets,
                &self.entries
            ],
        )
    }
}
