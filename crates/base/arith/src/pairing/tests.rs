//! The pairings in lanes against arkworks'.

use ark_ec::AffineRepr;
use ark_ec::pairing::{MillerLoopOutput, Pairing};
use ark_ff::{AdditiveGroup, Field, UniformRand};
use proofmill_device::Instructions;
use rand::SeedableRng;
use rand::rngs::StdRng;

use super::in_lanes::{Bls12, Bn};

macro_rules! agrees_with_arkworks {
    ($name:ident, $family:ident, $curve:ident, $pairing:ident) => {
        #[test]
        fn $name() {
            use $curve::{Config, Fq12, G1Affine, G2Affine, $pairing as E};
            let rng = &mut StdRng::seed_from_u64(1);
            let mut p = [(); 4].map(|()| G1Affine::rand(rng));
            let mut q = [(); 4].map(|()| G2Affine::rand(rng));
            (p[1], q[2]) = (G1Affine::zero(), G2Affine::zero());
            let lines = q.map(<E as Pairing>::G2Prepared::from);
            let pairs = Vec::from_iter(p.into_iter().zip(&lines));
            let sets = [Instructions::EmulatedIfma, Instructions::Ifma];
            for instructions in sets.into_iter().filter(|set| set.is_available()) {
                let lanes = $family::<Config>::new(instructions).unwrap();
                for count in [0, 1, 4] {
                    let found = lanes.final_power(lanes.miller_product(&pairs[..count]));
                    assert_eq!(found, Some(E::multi_pairing(&p[..count], &q[..count]).0));
                }
                for f in [Fq12::ZERO, -Fq12::ONE, Fq12::rand(rng)] {
                    let expected = E::final_exponentiation(MillerLoopOutput(f));
                    assert_eq!(lanes.final_power(f), expected.map(|power| power.0));
                }
            }
        }
    };
}

agrees_with_arkworks!(bn254, Bn, ark_bn254, Bn254);
agrees_with_arkworks!(bls12_381, Bls12, ark_bls12_381, Bls12_381);
