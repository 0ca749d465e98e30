//! Compiles the MSM's kernels through NVRTC, which needs no card.

use proofmill_arith::{Curve, FieldSpec, GroupSpec};
use proofmill_device::GpuInfo;
use proofmill_msm::Options;
use proofmill_msm::internal::{multiples_program, programs};
use proofmill_testkit::compile_for_cuda;

fn compile_for<G1: Curve, G2: Curve>() {
    let (info, scalar) = (GpuInfo::reference(), FieldSpec::of::<G1::ScalarField>());
    let groups = [GroupSpec::of::<G1>(), GroupSpec::of::<G2>()];
    let mut programs = programs(&info, &scalar, &groups, &Options::default());
    programs.push(multiples_program(&info, GroupSpec::of::<G1>(), scalar));
    compile_for_cuda(env!("CARGO_TARGET_TMPDIR"), programs);
}

#[test]
fn bn254() {
    compile_for::<ark_bn254::g1::Config, ark_bn254::g2::Config>();
}

#[test]
fn bls12_381() {
    compile_for::<ark_bls12_381::g1::Config, ark_bls12_381::g2::Config>();
}
