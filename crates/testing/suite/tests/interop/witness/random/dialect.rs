//! The compilers, and the flags that a program is compiled with.

use ark_ff::PrimeField;
use num_bigint::BigUint;

/// In order, so that a feature can ask for the version that brought it.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Version {
    V2_0_3,
    V2_0_6,
    V2_1,
    V2_2,
}

#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    pub version: Version,
    is_bls12_381: bool,
    simplification: u64,
}

impl Dialect {
    /// Any six seeds in a row have every compiler, both primes and every level of simplification.
    pub fn of(seed: u64) -> Self {
        use Version::{V2_0_3, V2_0_6, V2_1, V2_2};
        let version = [V2_2, V2_2, V2_2, V2_1, V2_0_6, V2_0_3][(seed % 6) as usize];
        Self {
            version,
            is_bls12_381: version >= V2_1 && (seed + seed / 6) % 2 == 1,
            simplification: (seed + seed / 6) % 3,
        }
    }

    pub fn prime(self) -> BigUint {
        if self.is_bls12_381 {
            ark_bls12_381::Fr::MODULUS.into()
        } else {
            ark_bn254::Fr::MODULUS.into()
        }
    }

    pub fn command(self) -> String {
        let compiler = match self.version {
            Version::V2_0_3 => "node OLD/circom-2.0.3/cli.js",
            Version::V2_0_6 => "node OLD/circom-2.0.6/cli.js",
            Version::V2_1 => "node OLD/circom-2.1.6/cli.js",
            Version::V2_2 => "circom2",
        };
        let prime = if self.is_bls12_381 {
            " -p bls12381"
        } else {
            ""
        };
        let level = self.simplification;
        format!("{compiler} circuit.circom --wasm --sym --O{level}{prime}")
    }
}
