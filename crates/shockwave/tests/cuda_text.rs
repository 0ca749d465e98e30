//! Compiles every loop of an index and a proof through NVRTC, which needs no card.

use proofmill_device::GpuInfo;
use proofmill_shockwave::{Prover, synthetic};
use proofmill_testkit::{compile_for_cuda, cpu};

#[test]
fn shockwave() {
    let (circuit, witness) = synthetic::<ark_bn254::Fr>(4).unwrap();
    let prover = Prover::new(&cpu(), &circuit).unwrap();
    prover.prove(&witness).unwrap();
    let programs = proofmill_loops::programs(&GpuInfo::reference(), true);
    compile_for_cuda(env!("CARGO_TARGET_TMPDIR"), programs);
}
