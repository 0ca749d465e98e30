//! Compiles the kernels through NVRTC, which needs no card.

use proofmill_device::GpuInfo;
use proofmill_poly::sparse::Matrix;
use proofmill_poly::sparse::MatrixExt;
use proofmill_testkit::{SixLimbs, compile_for_cuda};

#[test]
fn sparse() {
    let info = GpuInfo::reference();
    let programs = [
        Matrix::<ark_bn254::Fr>::programs(&info),
        Matrix::<ark_mnt4_753::Fr>::programs(&info),
        Matrix::<SixLimbs>::programs(&info),
    ];
    compile_for_cuda(programs.concat());
}
