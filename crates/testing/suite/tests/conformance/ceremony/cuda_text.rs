//! Compiles the kernels through NVRTC, which needs no card.

use proofmill_arith::GroupSpec;
use proofmill_device::GpuInfo;
use proofmill_msm::pointwise::program;
use proofmill_testkit::compile_for_cuda;

#[test]
fn pointwise() {
    let groups = [
        GroupSpec::of::<ark_bn254::g1::Config>(),
        GroupSpec::of::<ark_bn254::g2::Config>(),
        GroupSpec::of::<ark_bls12_381::g1::Config>(),
        GroupSpec::of::<ark_bls12_381::g2::Config>(),
    ];
    compile_for_cuda(
        groups
            .map(|group| program(&GpuInfo::reference(), group))
            .into(),
    );
}
