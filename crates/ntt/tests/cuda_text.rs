//! Compiles the kernels through NVRTC, which needs no card.

use proofmill_device::GpuInfo;
use proofmill_ntt::{Ntt, Tuning};
use proofmill_testkit::{SixLimbs, compile_for_cuda};

#[test]
fn ntt() {
    let (info, tuning) = (GpuInfo::reference(), Tuning::default());
    let programs = [
        Ntt::<ark_bn254::Fr>::programs(&info, tuning),
        Ntt::<ark_bls12_381::Fr>::programs(&info, tuning),
        Ntt::<ark_mnt4_753::Fr>::programs(&info, tuning),
        Ntt::<SixLimbs>::programs(&info, tuning),
    ];
    compile_for_cuda(env!("CARGO_TARGET_TMPDIR"), programs.concat());
}
