//! The product on a GPU, which sees the field only as a description and bytes.

use bytemuck::cast_slice;
use proofmill_arith::FieldSpec;
use proofmill_device::{
    Arg, Buffer, Gpu, GpuInfo, Module, Program, Result, Stream, args, footprint,
};

use crate::sparse::Method;
use crate::sparse::csr::{FIRST_IN_TABLE, MINUS_ONE, Term};
use crate::sparse::plan::{LOG_PIECE_TEAM, LongRows, RowLengths, SHORT_ROW, Span, TO_PARTIALS};

const GROUP: usize = 128;

pub(crate) fn program(info: &GpuInfo, field: FieldSpec) -> Program {
    let name = format!("sparse {}", field.name());
    Program::new(name, info.group_size(GROUP), move || {
        format!(
            "#define MINUS_ONE {MINUS_ONE}u\n#define FIRST_IN_TABLE {FIRST_IN_TABLE}u\n#define TO_PARTIALS {TO_PARTIALS}u\n{}{}",
            field.source("fe"),
            include_str!("../../kernels/sparse.cl")
        )
    })
}

pub(crate) fn resident_bytes(
    field: &FieldSpec,
    rows: usize,
    entries: usize,
    table_len: usize,
) -> usize {
    let [pieces, cut_rows, _] = LongRows::bounds(entries);
    let buffers = [
        (rows + 1) * size_of::<u32>(),
        entries * size_of::<Term>(),
        table_len * field.bytes(),
        pieces * size_of::<Span>(),
        cut_rows * size_of::<Span>(),
    ];
    buffers.into_iter().map(footprint).sum()
}

pub(crate) fn scratch_bytes(field: &FieldSpec, entries: usize) -> usize {
    let [.., partials] = LongRows::bounds(entries);
    footprint(partials * field.bytes())
}

/// A matrix in a GPU's memory.
pub(crate) struct Resident {
    pub gpu: Gpu,
    module: Module,
    rows: usize,
    element_bytes: usize,
    row_starts: Buffer,
    terms: Buffer,
    table: Buffer,
    schedule: PreparedMethod,
}

/// A [`Method`] with what it needs.
enum PreparedMethod {
    Scalar,
    Vector {
        log_team: u32,
    },
    Balanced {
        pieces: Buffer,
        cut_rows: Buffer,
        /// The partial sums of one vector.
        partials: usize,
    },
}

impl Resident {
    /// Uploads the arrays of a `Csr`, and waits for them to arrive.
    pub fn new(
        gpu: &Gpu,
        field: FieldSpec,
        row_starts: &[u32],
        terms: &[Term],
        table: &[u8],
        forced: Option<Method>,
    ) -> Result<Self> {
        let stream = gpu.stream()?;
        let upload = |bytes: &[u8]| {
            let buffer = gpu.resident(bytes.len())?;
            stream.upload(bytes, &buffer, 0).map(|()| buffer)
        };
        let rows = row_starts.len() - 1;
        let lengths = RowLengths::of(row_starts);
        let method = forced.unwrap_or(lengths.method());
        log::debug!(
            "{method:?} kernels for a matrix of {rows} rows: mean length {:.1}, deviation {:.1}, longest {}",
            lengths.mean,
            lengths.deviation,
            lengths.longest
        );
        let schedule = match method {
            Method::Scalar => PreparedMethod::Scalar,
            Method::Vector => PreparedMethod::Vector {
                log_team: lengths.log_team(),
            },
            Method::Balanced => {
                let long = LongRows::of(row_starts);
                PreparedMethod::Balanced {
                    pieces: upload(cast_slice(&long.pieces))?,
                    cut_rows: upload(cast_slice(&long.cut_rows))?,
                    partials: long.partials as usize,
                }
            }
        };
        let resident = Self {
            gpu: gpu.clone(),
            rows,
            element_bytes: field.bytes(),
            row_starts: upload(cast_slice(row_starts))?,
            terms: upload(cast_slice(terms))?,
            table: upload(table)?,
            schedule,
            module: gpu.module(&program(gpu.info(), field))?,
        };
        stream.synchronize()?;
        Ok(resident)
    }

    pub fn runs_on(&self, stream: &Stream) -> bool {
        stream.gpu().owns(&self.terms)
    }

    /// Enqueues the products with `vectors` inputs of `columns` values each. The caller has checked
    /// the buffers' sizes.
    pub fn multiply(
        &self,
        stream: &Stream,
        input: &Buffer,
        [vectors, columns]: [usize; 2],
        output: &Buffer,
        offset: usize,
    ) -> Result<()> {
        let rows = self.rows;
        let partials = match self.schedule {
            PreparedMethod::Balanced { partials, .. } => partials,
            _ => 0,
        };
        let batch = [vectors, columns, rows, partials, offset].map(|count| count as u32);
        let batch: &[u8] = cast_slice(&batch);
        let launch = |name, threads: usize, more: &[Arg<'_>]| {
            let operands: &[Arg<'_>] = args![&self.terms, &self.table, input, output, batch];
            let kernel = self.module.kernel(name)?;
            let groups = vectors * threads.div_ceil(kernel.group());
            stream.launch_groups(&kernel, groups, &[operands, more].concat())
        };
        let within_group = |log_team: u32| log_team.min(self.gpu.info().group_size(GROUP).ilog2());
        let starts = &self.row_starts;
        match &self.schedule {
            PreparedMethod::Scalar => launch("sparse_scalar", rows, args![starts, u32::MAX]),
            PreparedMethod::Vector { log_team } => {
                let log_team = within_group(*log_team);
                launch("sparse_vector", rows << log_team, args![starts, log_team])
            }
            PreparedMethod::Balanced {
                pieces, cut_rows, ..
            } => {
                let spans = |buffer: &Buffer| buffer.size() / size_of::<Span>();
                let count = spans(pieces);
                let log_team = within_group(LOG_PIECE_TEAM);
                let partials = self.gpu.scratch(vectors * partials * self.element_bytes)?;
                launch("sparse_scalar", rows, args![starts, SHORT_ROW])?;
                launch(
                    "sparse_balanced",
                    count << log_team,
                    args![pieces, count, log_team, &partials],
                )?;
                let join = self.module.kernel("sparse_join")?;
                let arguments = args![&partials, cut_rows, output, batch];
                stream.launch_groups(&join, vectors * spans(cut_rows), arguments)
            }
        }
    }
}
