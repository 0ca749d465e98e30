//! Accumulations that sort nothing: those of the OpenCL thesis (Tešić, section 5.2.2) and of DBC
//! (Wen et al., section 4.2). Each thread adds its result to a place of its own.

use proofmill_arith::{FieldSpec, GroupSpec, Products};
use proofmill_device::{GpuInfo, Program, Result, args};

use crate::schedule::{BucketSets, Job, Pass};
use crate::stages::accumulate::{AccumulationStage, ColumnChunk};
use crate::stages::programs::{on_points, texts, xyzz_products};

/// The widest window for which every thread can have buckets of its own.
pub(super) const WIDEST_WINDOW: usize = 4;

/// `kernels/papers/direct.cl`, after `prelude` has chosen among its parts.
fn program(
    info: &GpuInfo,
    scalar: &FieldSpec,
    group: &GroupSpec,
    inlined: Products,
    name: &str,
    prelude: String,
) -> Program {
    let name = format!("{name} {}", scalar.name());
    let scalar = scalar.clone();
    let text = move |_: &GroupSpec| {
        let common = texts!("scalars", "papers/addition");
        [
            &scalar.source("fr"),
            common,
            &prelude,
            texts!("papers/direct"),
        ]
        .concat()
    };
    on_points(info, group, &name, xyzz_products(group, inlined), text).resident(2)
}

/// `count` sets of at least `places` places.
fn sets_of_places(count: usize, places: usize) -> Option<BucketSets> {
    let bits = places.next_power_of_two().ilog2() as usize;
    Some(BucketSets { count, bits })
}

/// The thesis's one-bit and four-bit Pippenger: a thread takes one window of a segment of the terms.
pub(super) struct PrivateBuckets {
    pub inlined: Products,
    pub window: usize,
    /// Whether a work-group joins the windows of its segment, and leaves one point for it.
    pub joins_locally: bool,
}

/// The threads that take one segment if they join its windows: one for each four bits of a scalar of
/// 256, unless local memory cannot hold a point for every second one.
fn team(info: &GpuInfo, group: &GroupSpec) -> usize {
    let fitting = 2 * info.shared_memory / group.xyzz_bytes();
    info.group_size(64).min(1 << fitting.ilog2())
}

impl PrivateBuckets {
    fn program(&self, info: &GpuInfo, scalar: &FieldSpec, group: &GroupSpec) -> Program {
        let window = self.window;
        let local = u8::from(self.joins_locally);
        let prelude = format!(
            "#define ACCUMULATE_SCAN 1\n#define WINDOW {window}\n#define JOINS_LOCALLY {local}\n"
        );
        let name = format!("scan {window} {local}");
        let program = program(info, scalar, group, self.inlined, &name, prelude);
        if self.joins_locally {
            program.in_groups_of(team(info, group))
        } else {
            program
        }
    }

    /// The threads that have buckets of their own.
    fn scanning_threads(&self, pass: Pass<'_>, group: &GroupSpec) -> usize {
        let places = pass.schedule.buckets();
        if self.joins_locally {
            places * team(pass.job.info, group)
        } else {
            places
        }
    }
}

impl AccumulationStage for PrivateBuckets {
    fn programs(&self, info: &GpuInfo, scalar: &FieldSpec, group: &GroupSpec) -> Vec<Program> {
        vec![self.program(info, scalar, group)]
    }

    /// The threads' own buckets.
    fn scratch_bytes(&self, pass: Pass<'_>, group: &GroupSpec, _: usize) -> Vec<usize> {
        vec![self.scanning_threads(pass, group) * ((1 << self.window) - 1) * group.xyzz_bytes()]
    }

    fn accumulate(&self, work: &ColumnChunk<'_>) -> Result<()> {
        let pass = work.chunk.pass;
        let [own_buckets] = work.scratch();
        let program = self.program(pass.job.info, pass.job.scalar, work.group);
        let name = ["scan_segments", "scan_and_join"][usize::from(self.joins_locally)];
        let threads = self.scanning_threads(pass, work.group);
        let arguments = args![work.points, own_buckets, work.buckets];
        (work.chunk).launch(&work.kernel(&program, name)?, threads, arguments)
    }

    fn own_buckets(
        &self,
        job: &Job<'_>,
        chunk: usize,
        threads: Option<usize>,
    ) -> Option<BucketSets> {
        const THREADS_IN_A_UNIT: usize = 512;
        /// With fewer terms for each bucket, a thread would spend its time on reducing them.
        const TERMS_PER_BUCKET: usize = 4;
        let windows = job.scalar.bits().div_ceil(self.window);
        let threads = threads.unwrap_or(THREADS_IN_A_UNIT * job.info.units);
        let segments = (threads / windows).min(chunk / (TERMS_PER_BUCKET << self.window));
        sets_of_places(if self.joins_locally { 1 } else { windows }, segments)
    }
}

/// A way to multiply one point by one scalar in a kernel.
#[derive(Clone, Copy)]
pub(super) struct Multiplier {
    /// Each has its own name, which timelines show.
    kernel: &'static str,
    text: &'static str,
}

/// The thesis's Algorithm 2.
pub(super) const DOUBLE_AND_ADD: Multiplier = Multiplier {
    kernel: "multiply_binary",
    text: "#define ACCUMULATE_BINARY 1\n",
};

/// The thesis's Algorithm 3, with a window of four bits.
pub(super) const FIXED_WINDOW: Multiplier = Multiplier {
    kernel: "multiply_windowed",
    text: "#define ACCUMULATE_WINDOW 1\n",
};

/// DBC's 1-suboptimal chain (section 3.3).
pub(super) const DOUBLE_BASE_CHAIN: Multiplier = Multiplier {
    kernel: "multiply_chains",
    text: texts!("papers/chain"),
};

/// A thread for each term that is not zero.
pub(super) struct PerTerm {
    pub inlined: Products,
    pub multiplier: Multiplier,
}

impl PerTerm {
    fn program(&self, info: &GpuInfo, scalar: &FieldSpec, group: &GroupSpec) -> Program {
        let Multiplier { kernel, text } = self.multiplier;
        let prelude = format!("#define MULTIPLY_TERMS {kernel}\n{text}");
        program(info, scalar, group, self.inlined, kernel, prelude)
    }
}

impl AccumulationStage for PerTerm {
    fn programs(&self, info: &GpuInfo, scalar: &FieldSpec, group: &GroupSpec) -> Vec<Program> {
        vec![self.program(info, scalar, group)]
    }

    /// The count of the terms that are not zero, and their list.
    fn scratch_bytes(&self, pass: Pass<'_>, _: &GroupSpec, _: usize) -> Vec<usize> {
        vec![4, 4 * pass.schedule.chunk]
    }

    fn accumulate(&self, work: &ColumnChunk<'_>) -> Result<()> {
        let chunk = work.chunk;
        let [count, list] = work.scratch();
        let program = self.program(chunk.pass.job.info, chunk.pass.job.scalar, work.group);
        chunk.stream.zero(count, 0..count.size())?;
        chunk.launch(
            &work.kernel(&program, "list_terms")?,
            chunk.terms,
            args![count, list],
        )?;
        let multiply = work.kernel(&program, self.multiplier.kernel)?;
        chunk.launch(
            &multiply,
            chunk.terms,
            args![count, list, work.points, work.buckets],
        )
    }

    fn own_buckets(&self, _: &Job<'_>, chunk: usize, _: Option<usize>) -> Option<BucketSets> {
        sets_of_places(1, chunk)
    }

    fn is_per_term(&self) -> bool {
        true
    }
}
