//! A proof's kernels on each generation of NVIDIA's cards, through NVRTC.

use ark_bls12_381::Bls12_381;
use ark_bn254::Bn254;
use proofmill_arith::PairingCurve;
use proofmill_device::GpuInfo;
use proofmill_groth16::PreparedKey;
use proofmill_msm::Options;
use proofmill_testkit::compile_for_architecture;

/// The threads and the KiB of shared memory in a multiprocessor, from the table of compute capabilities in
/// NVIDIA's programming guide.
fn compile<E: PairingCurve>(architecture: i32, threads: usize, shared_kib: usize) {
    let mut programs = PreparedKey::<E>::programs(&GpuInfo::reference(), &Options::default());
    programs.sort_by(|a, b| a.name().cmp(b.name()));
    programs.dedup_by(|a, b| a.name() == b.name());
    assert!(programs.iter().all(|it| it.resident_threads() <= threads));
    for usage in compile_for_architecture(&programs, architecture) {
        println!("sm_{architecture}: {usage:?}");
        assert!(usage.shared_bytes <= shared_kib << 10, "{usage:?}");
        assert!(usage.frame_bytes <= 2048, "{usage:?}");
    }
}

#[test]
fn volta() {
    compile::<Bn254>(70, 2048, 96);
}

#[test]
fn turing() {
    compile::<Bn254>(75, 1024, 64);
}

/// The widest points of circom's curves, on the card with the least room.
#[test]
fn turing_on_bls12_381() {
    compile::<Bls12_381>(75, 1024, 64);
}

#[test]
fn ampere() {
    compile::<Bn254>(86, 1536, 100);
}

#[test]
fn ada() {
    compile::<Bn254>(89, 1536, 100);
}

#[test]
fn blackwell() {
    compile::<Bn254>(120, 1536, 100);
}
