//! Compiles every loop of an index and a proof through NVRTC, which needs no card.

use proofmill_arith::FieldSpec;
use proofmill_device::GpuInfo;
use proofmill_shockwave::{Experiment, PreparedCircuit, synthetic};
use proofmill_testkit::{compile_for_cuda, cpu};

#[test]
fn shockwave() {
    // This is the least size whose opening recurses.
    let (circuit, witness) = synthetic::<ark_bn254::Fr>(12).unwrap();
    let prover = PreparedCircuit::new(&cpu(), &circuit).unwrap();
    prover.prove(&witness).unwrap();
    let experiment = Experiment::<ark_bn254::Fr>::new(&cpu(), 4, None).unwrap();
    experiment.prove(None).unwrap();
    let info = GpuInfo::reference();
    let mut programs = proofmill_loops::programs("shockwave", &info, true);
    // Other tests launch the same loops in the other field, which would double the time.
    let field = FieldSpec::of::<ark_bn254::Fr>().source("field0");
    programs.retain(|program| program.text(&info).contains(&field));
    compile_for_cuda(programs);
}
