//! Kernels that exist only to be tested, and compiling kernels where there is no card.

use std::path::Path;

use proofmill_arith::{Curve, GroupSpec, Products};
use proofmill_device::{Program, compile_to_cubin};
use rayon::prelude::*;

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

/// Compiles `programs` through NVRTC, and panics if it refuses one. If `PROOFMILL_TEST_CUBINS`
/// names a folder, the cubins are left there for `cuobjdump -res-usage` and `nvdisasm`.
pub fn compile_for_cuda(programs: Vec<Program>) {
    assert!(!programs.is_empty());
    programs
        .into_par_iter()
        .with_max_len(1)
        .for_each(|program| {
            let cubin = compile_to_cubin(&program, 90)
                .unwrap_or_else(|error| panic!("{error}\nscripts/test.sh installs NVRTC"));
            assert!(cubin.starts_with(b"\x7fELF"));
            if let Some(folder) = std::env::var_os("PROOFMILL_TEST_CUBINS") {
                let name = program.name().replace(' ', "-") + ".cubin";
                std::fs::write(Path::new(&folder).join(name), cubin).unwrap();
            }
        });
}
