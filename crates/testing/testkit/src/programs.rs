//! Kernels that exist only to be tested.

use proofmill_arith::{Curve, GroupSpec, Products};
use proofmill_device::Program;

/// The kernels of `kernels/arithmetic.cl` for one group, in work-groups of `threads`.
pub fn arithmetic_program<C: Curve>(threads: usize) -> Program {
    let group = GroupSpec::of::<C>();
    let products = if group.affine_bytes() <= 96 {
        Products::Inlined
    } else {
        Products::Called
    };
    Program::new(format!("arithmetic {}", group.name()), threads, move || {
        group.source(products) + include_str!("../kernels/arithmetic.cl")
    })
}
