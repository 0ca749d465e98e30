//! Launches the stage that adds points into buckets, in each of its forms.

use proofmill_device::{Buffer, Result, Stream, args};

use super::kernels;
use super::sort::Sorter;
use super::stage::{Chunk, Stage};
use crate::plan::Launches;
use crate::settings::{Accumulation, Addition};

/// The buckets of every column of a family, and the scratch that the columns use in turn.
pub(super) struct Buckets {
    pub buckets: Vec<Buffer>,
    pair_sums: [Buffer; 2],
    /// Threads' parts of buckets, and a word for each thread.
    carries: Buffer,
    carry_buckets: Buffer,
    /// Counters, and the list that they divide: of rows by class, or of non-zero terms.
    counters: Buffer,
    list: Buffer,
}

/// One column's share of one chunk.
pub(super) struct Turn<'a> {
    pub stream: &'a Stream,
    pub stage: &'a Stage<'a>,
    pub column: usize,
    pub points: &'a Buffer,
    /// Whether the buckets hold earlier chunks.
    pub resume: bool,
}

impl Turn<'_> {
    fn kernel(&self, name: &'static str) -> Result<proofmill_device::Kernel> {
        let Stage { job, schedule, .. } = self.stage;
        let program = kernels::accumulate(
            job.info,
            job.scalar,
            &job.groups[self.column],
            schedule.stages,
            schedule.window,
        );
        self.stream.gpu().module(&program)?.kernel(name)
    }

    fn launches(&self) -> Launches<'_> {
        Launches {
            job: &self.stage.job,
            schedule: &self.stage.schedule,
        }
    }
}

impl Buckets {
    pub fn new(stream: &Stream, stage: &Stage<'_>) -> Result<Self> {
        let (gpu, sizes) = (stream.gpu(), &stage.sizes);
        let cleared = |bytes| {
            let buffer = gpu.scratch(bytes)?;
            stream.zero(&buffer, 0..bytes).map(|()| buffer)
        };
        let [
            first_pairs,
            second_pairs,
            carries,
            carry_buckets,
            counters,
            list,
        ] = sizes.accumulation_bytes.map(|bytes| gpu.scratch(bytes));
        Ok(Self {
            buckets: (stage.job.groups.iter())
                .map(|group| cleared(sizes.buckets * group.xyzz_bytes()))
                .collect::<Result<_>>()?,
            pair_sums: [first_pairs?, second_pairs?],
            carries: carries?,
            carry_buckets: carry_buckets?,
            counters: counters?,
            list: list?,
        })
    }

    /// Adds a chunk, which `sorted` holds if the stages sort, to the buckets of one column.
    pub fn accumulate(
        &self,
        turn: &Turn<'_>,
        chunk: &Chunk<'_>,
        sorted: Option<&Sorter>,
    ) -> Result<()> {
        match (turn.stage.schedule.stages.accumulate, sorted) {
            (Accumulation::Segments, Some(sorted)) => self.by_segments(turn, sorted),
            (Accumulation::Rows, Some(sorted)) => self.by_rows(turn, sorted),
            (_, Some(sorted)) => self.through_buffer(turn, sorted),
            (_, None) => self.directly(turn, chunk),
        }
    }

    fn by_segments(&self, turn: &Turn<'_>, sorted: &Sorter) -> Result<()> {
        let (
            Stage {
                job,
                schedule,
                sizes,
            },
            stream,
        ) = (turn.stage, turn.stream);
        let (group, rounds) = (&job.groups[turn.column], schedule.rounds[turn.column]);
        let (entries, offsets) = (&sorted.entries, &sorted.offsets);
        let (mut terms, mut y_offset) = (turn.points, 0);
        for round in 1..=rounds {
            let add_pairs = stream
                .gpu()
                .module(&kernels::pairs(job.info, group))?
                .kernel("add_pairs")?;
            let (sums, capacity) = (
                &self.pair_sums[(round - 1) % 2],
                sizes.padded_entries >> round,
            );
            let arguments = args![
                terms,
                entries,
                y_offset,
                offsets,
                sizes.buckets,
                round,
                sums,
                capacity
            ];
            stream.launch(
                &add_pairs,
                turn.launches().pair_threads(group, round),
                arguments,
            )?;
            (terms, y_offset) = (sums, capacity);
        }
        let threads = turn.launches().accumulate_threads(group, rounds);
        let (buckets, carries, owners) = (
            &self.buckets[turn.column],
            &self.carries,
            &self.carry_buckets,
        );
        let arguments = args![
            terms,
            entries,
            y_offset,
            offsets,
            sizes.buckets,
            rounds,
            turn.resume,
            buckets,
            carries,
            owners
        ];
        stream.launch(&turn.kernel("accumulate")?, threads, arguments)?;
        self.merge_carries(turn, threads)
    }

    fn by_rows(&self, turn: &Turn<'_>, sorted: &Sorter) -> Result<()> {
        let (stream, rows, offsets) = (turn.stream, turn.stage.sizes.buckets, &sorted.offsets);
        let group = &turn.stage.job.groups[turn.column];
        let (wanted, threads) = (
            turn.launches().accumulate_threads(group, 0),
            turn.launches().carries(group, 0),
        );
        let (classify, classes, order) =
            (turn.kernel("classify_rows")?, &self.counters, &self.list);
        stream.zero(classes, 0..classes.size())?;
        stream.launch(&classify, rows, args![offsets, rows, false, classes, order])?;
        stream.launch(
            &turn.kernel("share_threads")?,
            1,
            args![offsets, rows, wanted, classes],
        )?;
        stream.launch(&classify, rows, args![offsets, rows, true, classes, order])?;
        let (buckets, carries, owners) = (
            &self.buckets[turn.column],
            &self.carries,
            &self.carry_buckets,
        );
        let arguments = args![
            turn.points,
            &sorted.entries,
            offsets,
            rows,
            wanted,
            classes,
            order,
            turn.resume,
            buckets,
            carries,
            owners
        ];
        stream.launch(&turn.kernel("accumulate_rows")?, threads, arguments)?;
        self.merge_carries(turn, threads)
    }

    fn merge_carries(&self, turn: &Turn<'_>, threads: usize) -> Result<()> {
        let (job, stream) = (&turn.stage.job, turn.stream);
        let merge = stream
            .gpu()
            .module(&kernels::tail(job.info, &job.groups[turn.column]))?
            .kernel("merge_carries")?;
        // The first thread never has a carry, so one place left means none.
        let mut spacing = 1;
        while spacing < threads {
            let count = threads.div_ceil(spacing);
            let arguments = args![
                &self.carries,
                &self.carry_buckets,
                count,
                spacing,
                &self.buckets[turn.column]
            ];
            stream.launch(&merge, count, arguments)?;
            spacing *= merge.group();
        }
        Ok(())
    }

    fn through_buffer(&self, turn: &Turn<'_>, sorted: &Sorter) -> Result<()> {
        let (
            Stage {
                job,
                schedule,
                sizes,
            },
            stream,
        ) = (turn.stage, turn.stream);
        let (group, stages) = (&job.groups[turn.column], schedule.stages);
        let (offsets, count, buffer, firsts) = (
            &sorted.offsets,
            sizes.buckets,
            &self.carries,
            &self.carry_buckets,
        );
        let threads = turn.launches().accumulate_threads(group, 0);
        let (is_snapped, is_merged) = (
            stages.accumulate == Accumulation::Snapped,
            stages.add == Addition::Uniform,
        );
        let table_points = schedule.layout.copies() * job.kept;
        let arguments = args![
            turn.points,
            job.kept,
            table_points,
            &sorted.entries,
            offsets,
            count,
            is_snapped,
            buffer,
            firsts
        ];
        stream.launch(&turn.kernel("fill_buffer")?, threads, arguments)?;

        let tail = stream
            .gpu()
            .module(&kernels::other_tail(job.info, group, stages))?;
        let spans = std::iter::successors(Some(1), |span| Some(2 * span));
        for span in spans.take_while(|span| is_merged && *span < threads) {
            let arguments = args![buffer, offsets, count, firsts, threads, span];
            stream.launch(
                &tail.kernel("merge_segments")?,
                threads.div_ceil(2 * span),
                arguments,
            )?;
        }
        let arguments = args![
            buffer,
            offsets,
            count,
            threads,
            is_snapped || is_merged,
            &self.buckets[turn.column]
        ];
        stream.launch(&tail.kernel("gather_buckets")?, count, arguments)
    }

    fn directly(&self, turn: &Turn<'_>, chunk: &Chunk<'_>) -> Result<()> {
        let (stream, places, option) = (
            turn.stream,
            &self.buckets[turn.column],
            turn.stage.schedule.stages.accumulate,
        );
        let launch = |kernel, threads, more: &[_]| {
            chunk.launch(stream, turn.stage, &turn.kernel(kernel)?, threads, more)
        };
        if option == Accumulation::Scan {
            return launch(
                "scan_segments",
                turn.stage.sizes.buckets,
                args![turn.points, &self.carries, places],
            );
        }
        let (count, list) = (&self.counters, &self.list);
        stream.zero(count, 0..count.size())?;
        launch("list_terms", chunk.terms, args![count, list])?;
        launch(
            kernels::per_term_kernel(option),
            chunk.terms,
            args![count, list, turn.points, places],
        )
    }
}
