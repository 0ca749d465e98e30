//! Compiles the kernels through NVRTC, which needs no card.

use proofmill_testkit::{arithmetic_program, compile_for_cuda};

#[test]
fn arithmetic() {
    compile_for_cuda(vec![
        arithmetic_program::<ark_bn254::g1::Config>(32),
        arithmetic_program::<ark_bls12_377::g2::Config>(32),
        arithmetic_program::<ark_secp384r1::Config>(32),
    ]);
}
