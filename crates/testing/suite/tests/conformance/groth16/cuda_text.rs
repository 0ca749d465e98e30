//! A proof's kernels on each generation of NVIDIA's cards, through NVRTC.

use ark_bn254::Bn254;
use proofmill_device::GpuInfo;
use proofmill_groth16::PreparedKey;
use proofmill_msm::Options;
use proofmill_testkit::compile_for_architecture;

/// The threads and the KiB of shared memory in a multiprocessor, from the table of compute capabilities in
/// NVIDIA's programming guide.
fn compile(architecture: i32, threads: usize, shared_kib: usize) {
    let mut programs = PreparedKey::<Bn254>::programs(&GpuInfo::reference(), &Options::default());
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
    compile(70, 2048, 96);
}

#[test]
fn turing() {
    compile(75, 1024, 64);
}

#[test]
fn ampere() {
    compile(86, 1536, 100);
}

#[test]
fn ada() {
    compile(89, 1536, 100);
}

#[test]
fn blackwell() {
    compile(120, 1536, 100);
}
