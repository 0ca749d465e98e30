//! Launches the recoding and sorting of `kernels/sort.cl`, or the transposition of `kernels/transpose.cl`.

use proofmill_device::{Buffer, Module, Result, Stream, args};

use super::kernels;
use super::stage::{Chunk, Stage, words};
use crate::plan::{COUNTED_STAGES, HELD, Launches};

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
    /// The CSR list, the lengths of its rows, and their starts.
    matrix: Option<[Buffer; 3]>,
}

impl Sorter {
    /// `None` if the stages do not sort.
    pub fn new(stream: &Stream, stage: &Stage<'_>) -> Result<Option<Self>> {
        let (gpu, job) = (stream.gpu(), &stage.job);
        let Some(bytes) = stage.sizes.sort_bytes else {
            return Ok(None);
        };
        let [
            bin_counts,
            bin_starts,
            binned,
            counts,
            offsets,
            entries,
            span_sums,
        ] = bytes.map(|bytes| gpu.scratch(bytes));
        let matrix = match stage
            .sizes
            .transpose_bytes
            .map(|all| all.map(|bytes| gpu.scratch(bytes)))
        {
            Some([csr, lengths, starts]) => Some([csr?, lengths?, starts?]),
            None => None,
        };
        let sorter = Self {
            module: gpu.module(&kernels::sort(job.info, job.scalar, stage.schedule.stages))?,
            bin_counts: bin_counts?,
            bin_starts: bin_starts?,
            binned: binned?,
            counts: counts?,
            offsets: offsets?,
            entries: entries?,
            span_sums: span_sums?,
            matrix,
        };
        // Each sort leaves the counts cleared for the next.
        stream.zero(&sorter.bin_counts, 0..sorter.bin_counts.size())?;
        stream.zero(&sorter.counts, 0..sorter.counts.size())?;
        Ok(Some(sorter))
    }

    pub fn sort(&self, stream: &Stream, stage: &Stage<'_>, chunk: &Chunk<'_>) -> Result<()> {
        let Stage {
            job,
            schedule,
            sizes,
        } = stage;
        let kernel = |name| self.module.kernel(name);
        let binning = &words(&[sizes.bins, sizes.bin_bits])[..];
        let (binned, bin_counts, bin_starts) = (&self.binned, &self.bin_counts, &self.bin_starts);
        let (terms, group) = (
            chunk.terms * schedule.vectors,
            kernel("count_bins")?.group(),
        );
        // Each work-group that counts ends by adding to the device's counts, so there are few.
        let (counting, staged) = (terms.min(4 * job.info.units * group), HELD * group);

        if let Some([csr, row_lengths, row_starts]) = &self.matrix {
            let rows = Launches { job, schedule }.ell_rows();
            chunk.launch(
                stream,
                stage,
                &kernel("fill_ell")?,
                rows,
                args![rows, binned, row_lengths],
            )?;
            self.scan(stream, row_lengths, 1, row_starts)?;
            stream.launch(
                &kernel("pack_csr")?,
                rows,
                args![binned, row_starts, rows, csr],
            )?;
            stream.launch(
                &kernel("count_columns")?,
                counting,
                args![csr, row_starts, rows, binning, bin_counts],
            )?;
            self.scan(stream, bin_counts, 1, bin_starts)?;
            let arguments = args![
                csr, row_starts, rows, binning, bin_counts, bin_starts, binned
            ];
            stream.launch_groups(
                &kernel("place_columns")?,
                sizes.entries.div_ceil(staged),
                arguments,
            )?;
        } else {
            chunk.launch(
                stream,
                stage,
                &kernel("count_bins")?,
                counting,
                args![binning, bin_counts],
            )?;
            self.scan(stream, bin_counts, 1, bin_starts)?;
            let arguments = args![binning, bin_counts, bin_starts, binned];
            chunk.launch(stream, stage, &kernel("place_in_bins")?, terms, arguments)?;
        }

        let tiles = |length: usize| sizes.bins + sizes.entries / length;
        let arguments = args![binned, bin_starts, binning, &self.counts];
        stream.launch_groups(
            &kernel("count_buckets")?,
            tiles(COUNTED_STAGES * staged),
            arguments,
        )?;
        self.scan(stream, &self.counts, schedule.multiple(), &self.offsets)?;
        let arguments = args![
            binned,
            bin_starts,
            binning,
            &self.counts,
            &self.offsets,
            &self.entries
        ];
        stream.launch_groups(&kernel("place_in_buckets")?, tiles(staged), arguments)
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
