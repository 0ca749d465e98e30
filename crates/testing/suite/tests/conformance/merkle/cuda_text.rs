//! Compiles the kernels through NVRTC, which needs no card.

use proofmill_device::GpuInfo;
use proofmill_merkle::Merkle;
use proofmill_merkle::MerkleExt;
use proofmill_testkit::compile_for_cuda;

#[test]
fn merkle() {
    let programs = [1, 24, 32].map(|bytes| Merkle::programs(&GpuInfo::reference(), bytes));
    compile_for_cuda(programs.concat());
}
