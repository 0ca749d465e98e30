//! The programs of the pipeline. Each stage is its own, so they compile in parallel.

use proofmill_arith::{FieldSpec, GroupSpec, Products};
use proofmill_device::{GpuInfo, Program};

use crate::Options;
use crate::plan::{
    COUNTED_STAGES, HELD, point_group, resident_pair_groups, resident_xyzz_groups, sort_counters,
    sort_group,
};

const ENTRY: &str = include_str!("../../kernels/entry.cl");
const TERMS: &str = include_str!("../../kernels/terms.cl");

pub(super) fn sort(info: &GpuInfo, scalar: &FieldSpec) -> Program {
    let (scalar, counters) = (scalar.clone(), sort_counters(info));
    Program::new(
        format!("msm sort {}", scalar.name()),
        sort_group(info),
        move || {
            let definitions =
                format!("#define COUNTERS {counters}\n#define HELD {HELD}\n#define COUNTED_STAGES {COUNTED_STAGES}\n");
            [
                &definitions,
                &scalar.source("fr"),
                ENTRY,
                include_str!("../../kernels/recode.cl"),
                include_str!("../../kernels/sort.cl"),
                include_str!("../../kernels/scan.cl"),
            ]
            .concat()
        },
    )
    .resident(2)
}

/// A stage on points, with its products in line if the points are at most `inline_up_to` bytes.
/// Larger ones would overflow the instruction cache and take long to compile.
fn on_points(
    info: &GpuInfo,
    group: &GroupSpec,
    stage: &str,
    inline_up_to: usize,
    texts: [impl AsRef<str> + Send + Sync + 'static; 2],
) -> Program {
    let group = group.clone();
    let products = if group.affine_bytes() <= inline_up_to {
        Products::Inlined
    } else {
        Products::Called
    };
    Program::new(
        format!("msm {stage} {}", group.name()),
        point_group(info),
        move || {
            [
                &group.source(products),
                ENTRY,
                texts[0].as_ref(),
                texts[1].as_ref(),
            ]
            .concat()
        },
    )
}

pub(super) fn pairs(info: &GpuInfo, group: &GroupSpec) -> Program {
    on_points(
        info,
        group,
        "pairs",
        192,
        [TERMS, include_str!("../../kernels/pairs.cl")],
    )
    .resident(resident_pair_groups(group))
}

pub(super) fn accumulate(info: &GpuInfo, group: &GroupSpec) -> Program {
    program_like_accumulation(
        info,
        group,
        "accumulate",
        include_str!("../../kernels/accumulate.cl"),
    )
}

/// The kernels of `text`, compiled as the accumulation is.
pub fn program_like_accumulation<T>(
    info: &GpuInfo,
    group: &GroupSpec,
    stage: &str,
    text: T,
) -> Program
where
    T: AsRef<str> + From<&'static str> + Send + Sync + 'static,
{
    on_points(info, group, stage, 96, [TERMS.into(), text]).resident(resident_xyzz_groups(group))
}

/// The merge and the reduction.
pub(super) fn tail(info: &GpuInfo, group: &GroupSpec) -> Program {
    let texts = [
        include_str!("../../kernels/merge.cl"),
        include_str!("../../kernels/reduce.cl"),
    ];
    on_points(info, group, "tail", 96, texts).resident(resident_xyzz_groups(group))
}

pub(super) fn table(info: &GpuInfo, group: &GroupSpec) -> Program {
    on_points(
        info,
        group,
        "table",
        0,
        ["", include_str!("../../kernels/table.cl")],
    )
    .resident(resident_xyzz_groups(group))
}

/// Every program that sums over these groups may need.
pub fn programs(
    info: &GpuInfo,
    scalar: &FieldSpec,
    groups: &[GroupSpec],
    options: &Options,
) -> Vec<Program> {
    let mut programs = vec![sort(info, scalar)];
    for group in groups {
        programs.extend([
            pairs(info, group),
            accumulate(info, group),
            tail(info, group),
        ]);
        if options.allows_table() {
            programs.push(table(info, group));
        }
    }
    programs
}
