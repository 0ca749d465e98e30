//! Compiles the kernels through NVRTC, which needs no card. The cubins are left in `target/tmp`
//! for `cuobjdump -res-usage` and `nvdisasm`.

use std::path::Path;

use proofmill_device::{Program, compile_to_cubin};
use proofmill_testkit::arithmetic_program;
use rayon::prelude::*;

fn compile(programs: Vec<Program>) {
    assert!(!programs.is_empty());
    programs
        .into_par_iter()
        .with_max_len(1)
        .for_each(|program| {
            let cubin = compile_to_cubin(&program, 90)
                .unwrap_or_else(|error| panic!("{error}\nscripts/test.sh installs NVRTC"));
            assert!(cubin.starts_with(b"\x7fELF"));
            let name = program.name().replace(' ', "-") + ".cubin";
            std::fs::write(Path::new(env!("CARGO_TARGET_TMPDIR")).join(name), cubin).unwrap();
        });
}

#[test]
fn arithmetic() {
    compile(vec![
        arithmetic_program::<ark_bn254::g1::Config>(),
        arithmetic_program::<ark_bls12_377::g2::Config>(),
        arithmetic_program::<ark_secp384r1::Config>(),
    ]);
}
