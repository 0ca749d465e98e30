//! Compiles the kernels through NVRTC, which needs no card.

use proofmill_combine::program;
use proofmill_device::GpuInfo;
use proofmill_testkit::compile_for_cuda;

#[test]
fn combine() {
    let info = GpuInfo::reference();
    let programs = vec![
        program::<ark_bn254::g1::Config>(&info),
        program::<ark_bn254::g2::Config>(&info),
        program::<ark_bls12_381::g1::Config>(&info),
        program::<ark_bls12_381::g2::Config>(&info),
    ];
    compile_for_cuda(env!("CARGO_TARGET_TMPDIR"), programs);
}
