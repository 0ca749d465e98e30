//! Compiles the kernels through NVRTC, which needs no card.

use proofmill_device::GpuInfo;
use proofmill_poly::ntt::NttExt;
use proofmill_poly::ntt::{Ntt, Tuning};
use proofmill_testkit::{SixLimbs, compile_for_cuda};

#[test]
fn ntt() {
    let info = GpuInfo::reference();
    let tuning = Tuning::default();
    let programs = [
        Ntt::<ark_bn254::Fr>::programs(&info, tuning),
        Ntt::<ark_bls12_381::Fr>::programs(&info, tuning),
        Ntt::<ark_mnt4_753::Fr>::programs(&info, tuning),
        Ntt::<SixLimbs>::programs(&info, tuning),
    ];
    compile_for_cuda(programs.concat());
}
