//! The programs of the default stages. Each stage is a program of its own, so that they compile in
//! parallel, and a method compiles only those that it runs.

use proofmill_arith::{GroupSpec, Products};
use proofmill_device::{GpuInfo, Program};

use crate::schedule::{point_group, resident_pair_groups, resident_xyzz_groups};

/// The texts of files in `kernels/`, end to end.
macro_rules! texts {
    ($($file:literal),*) => {
        concat!($(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/kernels/", $file, ".cl"))),*)
    };
}
pub(crate) use texts;

/// Field products are inlined in XYZZ additions for affine points of up to this many bytes. With
/// larger ones a whole addition overflows the instruction cache, and takes long to compile.
const INLINE_XYZZ: usize = 96;
/// The corresponding limit for affine additions, which have half as many products.
const INLINE_PAIRS: usize = 192;

/// A program whose kernels work on points. `stage` tells it from every other whose `text` differs.
pub(crate) fn on_points(
    info: &GpuInfo,
    group: &GroupSpec,
    stage: &str,
    products: Products,
    text: impl Fn(&GroupSpec) -> String + Send + Sync + 'static,
) -> Program {
    let name = format!("msm {stage} {products:?} {}", group.name());
    let resident = resident_xyzz_groups(group);
    let group = group.clone();
    let text = move || [&group.source(products), texts!("entry"), &text(&group)].concat();
    Program::new(name, point_group(info), text).resident(resident)
}

/// How XYZZ additions multiply: as `inlined` says, unless the points are too large for it.
pub(crate) fn xyzz_products(group: &GroupSpec, inlined: Products) -> Products {
    if group.affine_bytes() <= INLINE_XYZZ {
        inlined
    } else {
        Products::Called
    }
}

/// Rounds of batched affine addition.
pub(crate) fn pairs(info: &GpuInfo, group: &GroupSpec) -> Program {
    let products = if group.affine_bytes() <= INLINE_PAIRS {
        Products::Inlined
    } else {
        Products::Called
    };
    on_points(info, group, "pairs", products, |_| {
        texts!("terms", "batch", "pairs").into()
    })
    .resident(resident_pair_groups(group))
}

/// The accumulation in equal segments.
pub(crate) fn segments(info: &GpuInfo, group: &GroupSpec, inlined: Products) -> Program {
    let products = xyzz_products(group, inlined);
    on_points(info, group, "segments", products, |_| {
        texts!("terms", "accumulate").into()
    })
}

/// The merge of carries and the tree reduction, which both add one XYZZ point to another.
pub(crate) fn tail(info: &GpuInfo, group: &GroupSpec) -> Program {
    let products = xyzz_products(group, Products::Inlined);
    on_points(info, group, "tail", products, |_| {
        texts!("merge", "reduce").into()
    })
}

/// The filling of a table of multiples.
pub(crate) fn table(info: &GpuInfo, group: &GroupSpec) -> Program {
    on_points(info, group, "table", Products::Called, |_| {
        texts!("table").into()
    })
}

/// The kernels of `text`, compiled as the accumulation is, so that a benchmark can time its parts.
pub fn program_like_accumulation(
    info: &GpuInfo,
    group: &GroupSpec,
    stage: &str,
    text: String,
) -> Program {
    let products = xyzz_products(group, Products::Inlined);
    on_points(info, group, stage, products, move |_| text.clone())
}
