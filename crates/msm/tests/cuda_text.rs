//! Compiles the MSM's kernels through NVRTC, which needs no card.

use std::collections::HashSet;

use proofmill_arith::{Curve, FieldSpec, GroupSpec};
use proofmill_device::GpuInfo;
use proofmill_msm::internal::{multiples_program, programs};
use proofmill_msm::{Method, Options};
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

#[test]
fn every_method() {
    let (info, scalar) = (GpuInfo::reference(), FieldSpec::of::<ark_bls12_381::Fr>());
    let groups = [GroupSpec::of::<ark_bls12_381::g1::Config>()];
    let of = |method| programs(&info, &scalar, &groups, &Options::default().method(method));
    let mut names: HashSet<_> = of(Method::Auto)
        .iter()
        .map(|program| program.name().to_owned())
        .collect();
    let others = Method::all()
        .flat_map(of)
        .filter(|program| names.insert(program.name().into()));
    compile_for_cuda(env!("CARGO_TARGET_TMPDIR"), others.collect());
}
