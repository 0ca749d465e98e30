//! The programs of the pipeline. Each stage is its own, so they compile in parallel, and a method
//! compiles only its own.

use proofmill_arith::{FieldSpec, GroupSpec, Products};
use proofmill_device::{GpuInfo, Program};

use crate::Options;
use crate::plan::{
    COUNTED_STAGES, HELD, Stages, point_group, resident_buffer_groups, resident_pair_groups,
    resident_xyzz_groups, sort_counters, sort_group,
};
use crate::settings::{Accumulation, Addition, Digits, Finish, Grouping, Lazy, Reduction};

/// The texts of files in `kernels/`, end to end.
macro_rules! texts {
    ($($file:literal),*) => { concat!($(include_str!(concat!("../../kernels/", $file, ".cl"))),*) };
}

/// Products are in line for points of up to this many bytes. With larger ones a whole XYZZ
/// addition overflows the instruction cache, and takes long to compile.
const INLINE_XYZZ: usize = 96;
const INLINE_PAIRS: usize = 192;

/// The options that some kernels test, as macros.
fn switches(stages: &Stages) -> String {
    let switches = [
        ("DIGITS_UNSIGNED", stages.digits == Digits::Unsigned),
        ("DIGITS_ODD", stages.digits == Digits::Odd),
        ("ADD_HOMOGENEOUS", stages.add == Addition::Homogeneous),
        ("ADD_UNIFORM", stages.add == Addition::Uniform),
    ];
    switches
        .map(|(name, is_on)| format!("#define {name} {}\n", u8::from(is_on)))
        .concat()
}

pub(super) fn sort(info: &GpuInfo, scalar: &FieldSpec, stages: Stages) -> Program {
    let (scalar, counters) = (scalar.clone(), sort_counters(info));
    let is_uniform = stages.add == Addition::Uniform;
    let name = format!(
        "msm {} {} {is_uniform} {}",
        stages.group,
        stages.digits,
        scalar.name()
    );
    let text = move || {
        let sizes = format!(
            "#define COUNTERS {counters}\n#define HELD {HELD}\n#define COUNTED_STAGES {COUNTED_STAGES}\n"
        );
        let transpose = if stages.group == Grouping::Transpose {
            texts!("transpose")
        } else {
            ""
        };
        let common = texts!("entry", "scalars", "recode", "sort", "scan");
        // Only uniformity matters here, so that the other additions share one program.
        let stages = Stages {
            add: if is_uniform {
                Addition::Uniform
            } else {
                Addition::Xyzz
            },
            ..stages
        };
        [
            &switches(&stages),
            &sizes,
            &scalar.source("fr"),
            common,
            transpose,
        ]
        .concat()
    };
    Program::new(name, sort_group(info), text).resident(2)
}

/// A stage on points. `stage` tells it from every other whose `text` differs.
fn on_points(
    info: &GpuInfo,
    group: &GroupSpec,
    stage: &str,
    products: Products,
    text: impl Fn(&GroupSpec) -> String + Send + Sync + 'static,
) -> Program {
    let (name, resident) = (
        format!("msm {stage} {products:?} {}", group.name()),
        resident_xyzz_groups(group),
    );
    let group = group.clone();
    let text = move || [&group.source(products), texts!("entry"), &text(&group)].concat();
    Program::new(name, point_group(info), text).resident(resident)
}

fn products(group: &GroupSpec, inline_up_to: usize, lazy: Lazy) -> Products {
    match lazy {
        _ if group.affine_bytes() > inline_up_to => Products::Called,
        Lazy::Yes => Products::Inlined,
        Lazy::No => Products::InlinedApart,
    }
}

pub(super) fn pairs(info: &GpuInfo, group: &GroupSpec) -> Program {
    let products = products(group, INLINE_PAIRS, Lazy::Yes);
    on_points(info, group, "pairs", products, |_| {
        texts!("terms", "pairs").into()
    })
    .resident(resident_pair_groups(group))
}

/// The kernels of `text`, compiled as the accumulation is.
pub fn program_like_accumulation(
    info: &GpuInfo,
    group: &GroupSpec,
    stage: &str,
    text: String,
) -> Program {
    on_points(
        info,
        group,
        stage,
        products(group, INLINE_XYZZ, Lazy::Yes),
        move |_| text.clone(),
    )
}

/// The accumulation. `window` matters only to a scan.
pub(super) fn accumulate(
    info: &GpuInfo,
    scalar: &FieldSpec,
    group: &GroupSpec,
    stages: Stages,
    window: usize,
) -> Program {
    let products = products(group, INLINE_XYZZ, stages.lazy);
    match stages.accumulate {
        Accumulation::Segments => on_points(info, group, "segments", products, |_| {
            texts!("terms", "accumulate").into()
        }),
        Accumulation::Rows => on_points(info, group, "rows", products, |_| {
            texts!("terms", "rows").into()
        }),
        Accumulation::Snapped | Accumulation::Buffer => {
            let text = move |group: &GroupSpec| {
                let addition = match stages.add {
                    Addition::Homogeneous => group.thrice_b_source() + texts!("homogeneous"),
                    _ => texts!("addition").into(),
                };
                [&switches(&stages), &addition, texts!("buffer")].concat()
            };
            on_points(
                info,
                group,
                &format!("buffer {} {}", stages.digits, stages.add),
                products,
                text,
            )
            .resident(resident_buffer_groups(group))
        }
        direct => {
            let (scalar, window) = (
                scalar.clone(),
                if direct == Accumulation::Scan {
                    window
                } else {
                    0
                },
            );
            let stage = format!("{direct} {window} {}", scalar.name());
            let text = move |_: &GroupSpec| {
                let option = direct.to_string().to_uppercase();
                let options = format!(
                    "#define ACCUMULATE_{option} 1\n#define WINDOW {window}\n#define MULTIPLY_TERMS {}\n",
                    per_term_kernel(direct)
                );
                let chain = if direct == Accumulation::Chain {
                    texts!("chain")
                } else {
                    ""
                };
                [
                    &options,
                    &scalar.source("fr"),
                    texts!("scalars", "addition"),
                    chain,
                    texts!("direct"),
                ]
                .concat()
            };
            on_points(info, group, &stage, products, text).resident(2)
        }
    }
}

/// Each has its own name, which timelines show.
pub(super) fn per_term_kernel(accumulation: Accumulation) -> &'static str {
    match accumulation {
        Accumulation::Binary => "multiply_binary",
        Accumulation::Window => "multiply_windowed",
        _ => "multiply_chains",
    }
}

/// The merge of carries, and the tree reduction.
pub(super) fn tail(info: &GpuInfo, group: &GroupSpec) -> Program {
    on_points(
        info,
        group,
        "tail",
        products(group, INLINE_XYZZ, Lazy::Yes),
        |_| texts!("merge", "reduce").into(),
    )
}

/// The gathering of a buffer, and the other reductions.
pub(super) fn other_tail(info: &GpuInfo, group: &GroupSpec, stages: Stages) -> Program {
    let is_uniform = u8::from(stages.add == Addition::Uniform);
    let text = move |_: &GroupSpec| {
        format!(
            "#define ADD_UNIFORM {is_uniform}\n{}",
            texts!("addition", "gather", "weigh")
        )
    };
    on_points(
        info,
        group,
        &format!("other tail {is_uniform}"),
        Products::Called,
        text,
    )
    .resident(2)
}

pub(super) fn table(info: &GpuInfo, group: &GroupSpec) -> Program {
    on_points(info, group, "table", Products::Called, |_| {
        texts!("table").into()
    })
}

/// Every program that sums over these groups may need.
pub fn programs(
    info: &GpuInfo,
    scalar: &FieldSpec,
    groups: &[GroupSpec],
    options: &Options,
) -> Vec<Program> {
    let (stages, plan) = (options.stages(), &options.plan);
    let window = stages.window(plan, info, scalar.bits(), 1).unwrap_or(0);
    let has_carries = stages.sorts() && !stages.has_buffer();
    let is_tree = stages.reduce == Reduction::Tree;
    let has_table =
        options.allows_table() && plan.levels != Some(1) || stages.doublings(options) > 0;
    let mut programs = Vec::from_iter(stages.sorts().then(|| sort(info, scalar, stages)));
    for group in groups {
        programs.push(accumulate(info, scalar, group, stages, window));
        programs.extend((stages.accumulate == Accumulation::Segments).then(|| pairs(info, group)));
        programs.extend((has_carries || is_tree).then(|| tail(info, group)));
        let needs_other = stages.has_buffer() || !is_tree || stages.finish == Finish::Device;
        programs.extend(needs_other.then(|| other_tail(info, group, stages)));
        programs.extend(has_table.then(|| table(info, group)));
    }
    programs
}
