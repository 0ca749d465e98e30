//! The hand-written kernels, and the ceilings that they are judged by.

use ark_bn254::Fr;
use proofmill_arith::VectorExt;
use proofmill_arith::{FieldSpec, Vector, as_bytes, as_bytes_mut};
use proofmill_device::{Gpu, Kernel, Program, Result, Stream, args};
use proofmill_loops::LoopsExt;

use super::trial::Trial;

pub(super) struct Kernels {
    stream: Stream,
    round: Kernel,
    finish: Kernel,
    rows: Kernel,
}

impl Kernels {
    /// The compiled kernels, or `None` on the CPU, which has no kernels.
    pub fn of(trial: &Trial) -> Result<Option<Self>> {
        trial.on.device().gpu().map(Self::on).transpose()
    }

    fn on(gpu: &Gpu) -> Result<Self> {
        let module = |group: usize| {
            let text =
                || FieldSpec::of::<Fr>().source("fe") + include_str!("../../kernels/loops.cl");
            let program = Program::new("loops by hand", gpu.info().group_size(group), text);
            gpu.module(&program.resident(512 / group))
        };
        let wide = module(256)?;
        let narrow = module(128)?;
        Ok(Self {
            stream: gpu.stream()?,
            round: wide.kernel("cubic_round")?,
            finish: wide.kernel("finish_round")?,
            rows: narrow.kernel("combine_rows")?,
        })
    }

    pub fn cubic_round(
        &self,
        tables: &Vector<Fr>,
        r: Fr,
        folded: &mut Vector<Fr>,
    ) -> Result<[Fr; 3]> {
        let stream = &self.stream;
        let gpu = self.stream.gpu();
        let quarter = tables.len() / 12;
        let groups = quarter
            .div_ceil(self.round.group())
            .min(2 * gpu.info().units);
        let mut sums = [Fr::default(); 3];
        let partial = gpu.scratch(groups * size_of_val(&sums))?;
        let totals = gpu.scratch(size_of_val(&sums))?;
        let tables = tables.buffer_for(gpu)?;
        let folded = folded.buffer_for(gpu)?;
        let r = [r];
        stream.launch_groups(
            &self.round,
            groups,
            args![&tables, &folded, quarter, as_bytes(&r), &partial],
        )?;
        stream.launch_groups(&self.finish, 1, args![&partial, groups, &totals])?;
        stream.download(&totals, 0, as_bytes_mut(&mut sums))?;
        Ok(sums)
    }

    pub fn combine_rows(
        &self,
        matrix: &Vector<Fr>,
        weights: &Vector<Fr>,
        combined: &mut Vector<Fr>,
    ) -> Result<()> {
        let gpu = self.stream.gpu();
        let rows = weights.len();
        let columns = combined.len();
        let matrix = matrix.buffer_for(gpu)?;
        let weights = weights.buffer_for(gpu)?;
        let combined = combined.buffer_for(gpu)?;
        (self.stream).launch(
            &self.rows,
            columns,
            args![&matrix, &weights, rows, columns, &combined],
        )?;
        self.stream.synchronize()
    }

    /// The least time for so many products and so many loads and stores of an element, at the card's
    /// nominal clock and bandwidth. A processor behind OpenCL has no such figures.
    pub fn floor_ms(&self, products: usize, moves: usize) -> Option<f64> {
        let info = self.stream.gpu().info();
        let field = FieldSpec::of::<Fr>();
        let multiplying =
            products as f64 * field.multiplies_per_product() / info.multiplies_per_second;
        let moving = (moves * field.bytes()) as f64 / info.bandwidth;
        (!info.is_cpu).then_some(multiplying.max(moving) * 1e3)
    }
}
