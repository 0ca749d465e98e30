//! Compares every named curve with arkworks on every back end.
//!
//! The operations' own suites go deep on a few curves. This one goes wide, since each curve gets
//! kernels of its own.

mod arithmetic;
mod groth16;
mod msm;
mod ntt;
mod parameters;

use proofmill_testkit::on_each_backend;

macro_rules! groups {
    ($($name:ident: $curve:ty,)*) => {$(
        mod $name {
            use super::*;

            #[test]
            fn field_and_points() {
                arithmetic::check::<$curve>();
            }

            on_each_backend! {
                sums => msm::check::<$curve>;
            }
        }
    )*};
}

groups! {
    bn254_g1: ark_bn254::g1::Config,
    bn254_g2: ark_bn254::g2::Config,
    bls12_381_g1: ark_bls12_381::g1::Config,
    bls12_381_g2: ark_bls12_381::g2::Config,
    bls12_377_g1: ark_bls12_377::g1::Config,
    bls12_377_g2: ark_bls12_377::g2::Config, // the non-residue is -5
    mnt4_753_g1: ark_mnt4_753::g1::Config, // 24 limbs, and a = 2
    mnt4_753_g2: ark_mnt4_753::g2::Config, // the non-residue is 13
    bls24_315: proofmill_arith::curves::bls24_315::G1Config, // 10 limbs, which are not whole quads
    secp256k1: ark_secp256k1::Config, // no spare bit
    secp128r1: proofmill_arith::curves::secp128r1::Config, // 4 limbs
    secp384r1: ark_secp384r1::Config, // no spare bit, and a = -3
    secp521r1: proofmill_arith::curves::secp521r1::Config, // 18 limbs, the last one empty
}

// BN254 and BLS12-381 are the subject of the NTT's and the prover's own suites.
on_each_backend! {
    ntt_bls12_377 => ntt::check::<ark_bls12_377::Fr>;
    ntt_mnt4_753 => ntt::check::<ark_mnt4_753::Fr>;
    groth16_bls12_377 => groth16::check::<ark_bls12_377::Bls12_377>;
    groth16_mnt4_753 => groth16::check::<ark_mnt4_753::MNT4_753>;
}
