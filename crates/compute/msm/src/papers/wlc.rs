//! WLC (Chen et al., sections 3 and 5): odd digits over a table of doublings, a load-balanced
//! accumulation through a buffer, and a layered reduction.

use proofmill_arith::{FieldSpec, GroupSpec, Products};
use proofmill_device::{Buffer, GpuInfo, Program, Result, args};

use super::reduction::{self, Steps};
use crate::schedule::{Pass, Schedule, resident_xyzz_groups};
use crate::settings::Addition;
use crate::stages::Chunk;
use crate::stages::accumulate::{AccumulationStage, ColumnChunk};
use crate::stages::programs::{on_points, texts, xyzz_products};
use crate::stages::reduce::{FilledBuckets, ReductionStage};
use crate::stages::sort::{Recoding, Sorter};
use crate::sums::Weighting;

/// The paper's window.
pub(super) const WINDOW: usize = 16;
/// The paper's τ: how many doublings of each base are stored.
pub(super) const TAU: usize = 6;

/// Section 3.1: a signed digit is o 2^h with o odd, which leaves a quarter of the buckets.
pub(super) const ODD_DIGITS: Recoding = Recoding {
    name: "odd",
    text: concat!(
        "#define DIGITS_UNSIGNED 0\n#define DIGITS_ODD 1\n#define ADD_UNIFORM 0\n",
        texts!("papers/recode")
    ),
    saved_bits: 2,
};

/// Section 5: the same, but a zero digit makes an entry too, so that all scalars make as many.
pub(super) const ODD_AND_ZERO_DIGITS: Recoding = Recoding {
    name: "odd and zero",
    text: concat!(
        "#define DIGITS_UNSIGNED 0\n#define DIGITS_ODD 1\n#define ADD_UNIFORM 1\n",
        texts!("papers/recode")
    ),
    saved_bits: 2,
};

/// Section 3.3: threads write their parts of buckets to a buffer, from which they are gathered.
#[derive(Clone, Copy)]
pub(super) struct Buffered {
    pub inlined: Products,
    /// The coordinates of section 3.2, or the uniform addition of section 5.
    pub addition: Addition,
    pub has_odd_digits: bool,
    /// Whether segments end only at the edges of buckets.
    pub is_snapped: bool,
}

/// These additions keep more points alive than the default's, so fewer work-groups fit.
fn resident_groups(group: &GroupSpec) -> usize {
    (resident_xyzz_groups(group) - 1).max(2)
}

impl Buffered {
    fn is_uniform(&self) -> bool {
        self.addition == Addition::Uniform
    }

    fn program(self, info: &GpuInfo, group: &GroupSpec) -> Program {
        let is_homogeneous = self.addition == Addition::Homogeneous;
        let text = move |group: &GroupSpec| {
            let switches = format!(
                "#define DIGITS_ODD {}\n#define ADD_HOMOGENEOUS {}\n#define ADD_UNIFORM {}\n",
                u8::from(self.has_odd_digits),
                u8::from(is_homogeneous),
                u8::from(self.is_uniform()),
            );
            let addition = if is_homogeneous {
                group.thrice_b_source() + texts!("papers/homogeneous")
            } else {
                texts!("papers/addition").into()
            };
            [&switches, &addition, texts!("papers/buffer")].concat()
        };
        let name = format!("buffer {} {}", self.has_odd_digits, self.addition);
        on_points(info, group, &name, xyzz_products(group, self.inlined), text)
            .resident(resident_groups(group))
    }
}

impl AccumulationStage for Buffered {
    fn programs(&self, info: &GpuInfo, _: &FieldSpec, group: &GroupSpec) -> Vec<Program> {
        vec![
            self.program(info, group),
            reduction::tail(info, group, self.is_uniform()),
        ]
    }

    /// The buffer, in which thread t's part of bucket b lies at t + b, and each thread's first bucket.
    fn scratch_bytes(&self, pass: Pass<'_>, group: &GroupSpec, _: usize) -> Vec<usize> {
        let threads = self.threads(pass, group, 0);
        vec![
            (threads + pass.schedule.buckets()) * group.xyzz_bytes(),
            4 * threads,
        ]
    }

    fn accumulate(&self, work: &ColumnChunk<'_>) -> Result<()> {
        let ColumnChunk {
            group,
            points,
            buckets,
            ..
        } = *work;
        let Chunk { pass, stream, .. } = *work.chunk;
        let Sorter {
            entries, offsets, ..
        } = work.sorted();
        let [buffer, firsts] = work.scratch();
        let count = pass.schedule.buckets();
        let threads = self.threads(pass, group, 0);

        let fill = work.kernel(&self.program(pass.job.info, group), "fill_buffer")?;
        let kept = pass.job.kept;
        let stored = pass.schedule.table.copies() * kept;
        let snapped = self.is_snapped;
        let arguments = args![
            points, kept, stored, entries, offsets, count, snapped, buffer, firsts
        ];
        stream.launch(&fill, threads, arguments)?;

        let tail = reduction::tail(pass.job.info, group, self.is_uniform());
        if self.is_uniform() {
            // Gathering takes longer for a fuller bucket, so its parts are first merged in rounds.
            let merge = work.kernel(&tail, "merge_segments")?;
            let mut span = 1;
            while span < threads {
                let arguments = args![buffer, offsets, count, firsts, threads, span];
                stream.launch(&merge, threads.div_ceil(2 * span), arguments)?;
                span *= 2;
            }
        }
        let is_whole = snapped || self.is_uniform();
        let arguments = args![buffer, offsets, count, threads, is_whole, buckets];
        stream.launch(&work.kernel(&tail, "gather_buckets")?, count, arguments)
    }

    /// A single wave, since the parts of a bucket are gathered one after another. As in the default
    /// accumulation, an item is four points.
    fn threads(&self, pass: Pass<'_>, group: &GroupSpec, _: usize) -> usize {
        const LEAST_ITEMS: usize = 4;
        const NEVER_PLENTY: usize = 1 << 31;
        pass.fixed_threads().unwrap_or_else(|| {
            let items = pass.points_after(0) / 4.0;
            pass.threads(items, LEAST_ITEMS, NEVER_PLENTY, resident_groups(group))
        })
    }
}

/// Section 3.4: layers of additions turn each bucket into a suffix sum X_i. The set then stands for
/// X_0 + 2^`step_bits` (X_1 + X_2 + ...).
pub(super) struct Layers {
    pub step_bits: usize,
    pub is_uniform: bool,
}

impl ReductionStage for Layers {
    fn programs(&self, info: &GpuInfo, group: &GroupSpec) -> Vec<Program> {
        vec![reduction::tail(info, group, self.is_uniform)]
    }

    fn weighting(&self, schedule: &Schedule) -> Weighting {
        Weighting {
            window: schedule.window,
            points: 2,
            first_weight: self.step_bits,
        }
    }

    fn reduce(&self, filled: &FilledBuckets<'_>, outputs: &[Buffer]) -> Result<()> {
        let schedule = filled.pass.schedule;
        let steps = Steps {
            filled,
            is_uniform: self.is_uniform,
        };
        let add = steps.kernel("add_suffixes")?;
        let additions = schedule.buckets() / 2;
        for layer in 0..schedule.sets.bits {
            filled
                .stream
                .launch(&add, additions, args![filled.buckets, layer, additions])?;
        }
        steps.take_firsts(0, 2, &outputs[0])?;
        steps.sum_sets(0)?;
        steps.take_firsts(1, 2, &outputs[0])
    }
}
