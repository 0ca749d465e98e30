//! The transform on a GPU. Only uploading a table knows the field's type.

use proofmill_arith::{FieldSpec, Scalar, as_bytes};
use proofmill_device::{
    Buffer, Gpu, GpuInfo, Module, Program, Reservation, Result, Stream, args, footprint,
};

use crate::ntt::plan::{Pass, Tuning};
use crate::ntt::powers::{Powers, Shape};
use crate::ntt::{Domain, Order, Transform};

const KERNELS: &str = concat!(
    include_str!("../../kernels/butterflies.cl"),
    include_str!("../../kernels/ntt.cl")
);

/// The values of `scaling` in `ntt.cl`.
const SCALE_NEVER: u32 = 0;
const SCALE_BEFORE: u32 = 1;
const SCALE_AFTER: u32 = 2;

pub(crate) fn program(info: &GpuInfo, field: FieldSpec, tuning: Tuning) -> Program {
    let tuning = tuning.fitted(info, &field);
    let resident = (tuning.resident * 8 / field.limbs().max(8)).max(1);
    let name = format!("ntt {}", field.name());
    let body = move || {
        format!(
            "#define LOG_TILE {}u\n{}{KERNELS}",
            tuning.log_tile,
            field.source("fe")
        )
    };
    Program::new(name, tuning.group(), body).resident(resident)
}

/// What a table takes from a device's budget.
pub(crate) fn table_bytes(field: &FieldSpec, shape: Shape) -> usize {
    footprint(shape.entries() * field.bytes())
}

/// How an expanded table holds each power, as the number of field elements that it takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Element = 1,
    /// Prepared for products, as `fe_factor`.
    Factor = 2,
}

/// What a table takes once expanded, with the two parts that it is built from.
pub(crate) fn expanded_bytes(field: &FieldSpec, bits: u32, form: Form) -> usize {
    let whole = Shape::whole(bits).entries() * form as usize * field.bytes();
    footprint(whole) + table_bytes(field, Shape::halved(bits))
}

/// [`Powers`] on a GPU.
pub(crate) struct Table {
    entries: Buffer,
    shape: Shape,
}

impl Table {
    pub fn upload<F: Scalar>(stream: &Stream, powers: &Powers<F>) -> Result<Self> {
        let bytes = as_bytes(&powers.entries);
        let entries = stream.gpu().resident(bytes.len())?;
        let shape = powers.shape;
        stream.upload(bytes, &entries, 0)?;
        Ok(Self { entries, shape })
    }

    /// The table with every power written out, so that a look-up needs no multiplication.
    fn expanded(&self, stream: &Stream, module: &Module, form: Form) -> Result<Self> {
        let shape = Shape::whole(self.shape.bits());
        let entry_bytes = self.entries.size() / self.shape.entries() * form as usize;
        let entries = stream.gpu().resident(shape.entries() * entry_bytes)?;
        stream.launch(
            &module.kernel("ntt_expand")?,
            shape.entries(),
            args![
                &entries,
                &self.entries,
                self.shape_struct().as_flattened(),
                form == Form::Factor
            ],
        )?;
        Ok(Self { entries, shape })
    }

    /// A `table_shape` of `ntt.cl`.
    fn shape_struct(&self) -> [[u8; 4]; 2] {
        [self.shape.log_low, self.shape.log_high].map(u32::to_le_bytes)
    }
}

/// A domain's kernels and twiddles on one GPU. Its methods enqueue work on a stream of that GPU,
/// over buffers that hold `count` elements: a whole number of transforms, and below 2^32.
pub(crate) struct Butterflies {
    pub gpu: Gpu,
    module: Module,
    log_size: u32,
    tuning: Tuning,
    passes: Vec<Pass>,
    twiddles: Table,
}

impl Butterflies {
    /// Usable once `stream` has been synchronised.
    pub fn new<F: Scalar>(stream: &Stream, domain: &Domain<F>, tuning: Tuning) -> Result<Self> {
        let gpu = stream.gpu().clone();
        let field = FieldSpec::of::<F>();
        let tuning = tuning.fitted(gpu.info(), &field);
        let module = gpu.module(&program(gpu.info(), field, tuning))?;
        Ok(Self {
            twiddles: Table::upload(stream, &domain.twiddles())?.expanded(
                stream,
                &module,
                Form::Factor,
            )?,
            passes: tuning.passes(domain.log_size()),
            log_size: domain.log_size(),
            gpu,
            module,
            tuning,
        })
    }

    pub fn resident_bytes(field: &FieldSpec, log_size: u32) -> usize {
        expanded_bytes(field, log_size.saturating_sub(1), Form::Factor)
    }

    pub fn runs_on(&self, stream: &Stream) -> bool {
        stream.gpu().owns(&self.twiddles.entries)
    }

    pub fn expand(&self, stream: &Stream, table: &Table) -> Result<Table> {
        table.expanded(stream, &self.module, Form::Element)
    }

    /// Transforms each vector, and multiplies its coefficients by `factors`. A domain of one point
    /// has no passes, and rightly so: its only factor is one.
    pub fn transform(
        &self,
        stream: &Stream,
        transform: Transform,
        factors: Option<&Table>,
        values: &Buffer,
        count: usize,
    ) -> Result<()> {
        let mut passes = self.passes.clone();
        let kernel = match transform.input {
            Order::Natural => {
                passes.reverse();
                "ntt_split"
            }
            Order::BitReversed => "ntt_merge",
        };
        let reorders = transform.input == transform.output && self.log_size > 1;
        let detour = (reorders && transform.input == Order::Natural && passes.len() > 1)
            .then(|| self.spare_copy(values))
            .flatten();
        let mut launch = Launch::new(self, stream, values, count);
        for (number, pass) in passes.iter().enumerate() {
            let left = passes.len() - 1 - number;
            let when = if transform.is_inverse {
                (left == 0).then_some(SCALE_AFTER)
            } else {
                (number == 0).then_some(SCALE_BEFORE)
            };
            match (&detour, left) {
                (Some((detour, _)), 1) => launch.target = detour,
                (Some((detour, _)), 0) => {
                    (launch.values, launch.target) = (detour, values);
                    launch.reversed_rows = self.log_size - pass.stages;
                }
                _ => {}
            }
            let scaling = factors.zip(when);
            launch.pass(kernel, pass, transform.is_inverse, scaling)?;
        }
        if reorders && detour.is_none() {
            let log_run = self.tuning.log_run.min(self.log_size / 2);
            stream.launch(
                &self.module.kernel("ntt_reverse")?,
                count,
                args![values, count, self.log_size, log_run],
            )?;
        }
        Ok(())
    }

    /// A buffer as large as `values`, if memory is plentiful. A pass that reads from another buffer than
    /// it writes to can reverse the order on the way, which saves a pass.
    fn spare_copy(&self, values: &Buffer) -> Option<(Buffer, Reservation)> {
        let bytes = footprint(values.size());
        let is_plentiful = bytes <= self.gpu.unreserved() / 4;
        let claim = is_plentiful.then(|| self.gpu.reserve(bytes))?.ok()?;
        Some((self.gpu.scratch(values.size()).ok()?, claim))
    }

    /// Given a | b | room for c, each of `size` elements, writes a b - c on the coset that `factors`
    /// lead to.
    pub fn numerator(
        &self,
        stream: &Stream,
        factors: &Table,
        values: &Buffer,
        numerator: &Buffer,
        size: usize,
    ) -> Result<()> {
        let launch = Launch::new(self, stream, values, 3 * size);
        stream.launch(
            &self.module.kernel("ntt_product")?,
            size,
            args![values, size],
        )?;
        if let Some((lowest, strided)) = self.passes.split_first() {
            for pass in strided.iter().rev() {
                launch.pass("ntt_split", pass, true, None)?;
            }
            launch.turn(lowest, factors)?;
            for pass in strided {
                launch.pass("ntt_merge", pass, false, None)?;
            }
        }
        let kernel = self.module.kernel("ntt_numerator")?;
        stream.launch(&kernel, size, args![numerator, values, size])
    }
}

/// Where passes read and write, which is in place unless it is changed.
struct Launch<'a> {
    butterflies: &'a Butterflies,
    stream: &'a Stream,
    values: &'a Buffer,
    target: &'a Buffer,
    reversed_rows: u32,
    count: u32,
    tiles: usize,
}

impl<'a> Launch<'a> {
    fn new(
        butterflies: &'a Butterflies,
        stream: &'a Stream,
        values: &'a Buffer,
        count: usize,
    ) -> Self {
        Self {
            butterflies,
            stream,
            values,
            target: values,
            reversed_rows: 0,
            count: count as u32,
            tiles: count.div_ceil(1 << butterflies.tuning.log_tile),
        }
    }

    /// A `pass` of `butterflies.cl`.
    fn pass_struct(&self, pass: &Pass) -> [[u8; 4]; 6] {
        let log_size = self.butterflies.log_size;
        [
            self.count,
            log_size,
            pass.first_bit,
            pass.stages,
            pass.log_columns,
            self.reversed_rows,
        ]
        .map(u32::to_le_bytes)
    }

    fn pass(
        &self,
        kernel: &'static str,
        pass: &Pass,
        is_inverse: bool,
        scaling: Option<(&Table, u32)>,
    ) -> Result<()> {
        let twiddles = &self.butterflies.twiddles;
        // The kernel needs some table even when it reads none.
        let (factors, scaling) = scaling.unwrap_or((twiddles, SCALE_NEVER));
        self.stream.launch_groups(
            &self.butterflies.module.kernel(kernel)?,
            self.tiles,
            args![
                self.values,
                self.target,
                &twiddles.entries,
                self.pass_struct(pass).as_flattened(),
                is_inverse,
                &factors.entries,
                factors.shape_struct().as_flattened(),
                scaling,
            ],
        )
    }

    fn turn(&self, pass: &Pass, factors: &Table) -> Result<()> {
        self.stream.launch_groups(
            &self.butterflies.module.kernel("ntt_turn")?,
            self.tiles,
            args![
                self.values,
                &self.butterflies.twiddles.entries,
                self.pass_struct(pass).as_flattened(),
                &factors.entries,
                factors.shape_struct().as_flattened(),
            ],
        )
    }
}
