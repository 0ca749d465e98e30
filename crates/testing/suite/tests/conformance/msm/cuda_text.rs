//! Compiles the kernels through NVRTC, which needs no card.

use std::collections::HashSet;

use proofmill_arith::{FieldSpec, GroupSpec};
use proofmill_device::GpuInfo;
use proofmill_msm::{Method, Options, combine, multiples_program, programs};
use proofmill_testkit::compile_for_cuda;

use super::cases::{Bls381G1, Bls381G2, Bn254G1, Bn254G2};

fn compile_default_method(scalar: FieldSpec, groups: [GroupSpec; 2]) {
    let info = GpuInfo::reference();
    let mut programs = programs(&info, &scalar, &groups, &Options::default());
    programs.push(multiples_program(&info, groups[0].clone(), scalar));
    compile_for_cuda(programs);
}

#[test]
fn bn254() {
    let groups = [GroupSpec::of::<Bn254G1>(), GroupSpec::of::<Bn254G2>()];
    compile_default_method(FieldSpec::of::<ark_bn254::Fr>(), groups);
}

#[test]
fn bls12_381() {
    let groups = [GroupSpec::of::<Bls381G1>(), GroupSpec::of::<Bls381G2>()];
    compile_default_method(FieldSpec::of::<ark_bls12_381::Fr>(), groups);
}

#[test]
fn every_method() {
    let info = GpuInfo::reference();
    let scalar = FieldSpec::of::<ark_bls12_381::Fr>();
    let groups = [GroupSpec::of::<Bls381G1>()];
    let of = |method| programs(&info, &scalar, &groups, &Options::default().method(method));
    let mut names: HashSet<_> = of(Method::Auto)
        .iter()
        .map(|program| program.name().to_owned())
        .collect();
    let others = Method::all()
        .flat_map(of)
        .filter(|program| names.insert(program.name().into()));
    compile_for_cuda(others.collect());
}

#[test]
fn combine() {
    let info = GpuInfo::reference();
    let programs = vec![
        combine::program::<Bn254G1>(&info),
        combine::program::<Bn254G2>(&info),
        combine::program::<Bls381G1>(&info),
        combine::program::<Bls381G2>(&info),
    ];
    compile_for_cuda(programs);
}
