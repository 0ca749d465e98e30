//! The two fields, and the protocol compiled for each.
//!
//! Generic code is compiled again in every crate that calls it. Other crates reach the protocol
//! through a table of pointers instead, so it is compiled once for each field, here.

use proofmill_arith::Scalar;
use proofmill_device::Devices;
use proofmill_formats::{CurveId, R1cs};

use crate::prover::{self, ProverState};
use crate::{Adversary, Check, Key, Proof, Result, verifier};

/// The scalar field of BN254 or of BLS12-381. No other type can implement it.
pub trait ShockwaveField: Scalar + Compiled {
    /// The curve whose scalars these are.
    const CURVE: CurveId;
}

/// A field for which the protocol is compiled. This crate does not export it.
pub trait Compiled: Scalar {
    fn routines() -> &'static Routines<Self>;
}

type Prepare<F> =
    fn(&Devices, CurveId, &R1cs<F>, Option<Box<Adversary<F>>>) -> Result<ProverState<F>>;
type Verify<F> = fn(CurveId, &Key, &[F], &Proof) -> Result<Vec<Check>>;

pub struct Routines<F: Scalar> {
    pub(crate) index: fn(&Devices, CurveId, &R1cs<F>) -> Result<Key>,
    pub(crate) prepare: Prepare<F>,
    pub(crate) prove: fn(&ProverState<F>, &[F]) -> Result<Proof>,
    pub(crate) first_unsatisfied: fn(&R1cs<F>, &[F]) -> Option<usize>,
    pub(crate) verify: Verify<F>,
}

macro_rules! compile_for {
    ($field:ty, $curve:ident) => {
        impl ShockwaveField for $field {
            const CURVE: CurveId = CurveId::$curve;
        }

        impl Compiled for $field {
            fn routines() -> &'static Routines<Self> {
                static ROUTINES: Routines<$field> = Routines {
                    index: prover::make_key,
                    prepare: prover::prepare,
                    prove: prover::make_proof,
                    first_unsatisfied: prover::first_unsatisfied,
                    verify: verifier::run_checks,
                };
                &ROUTINES
            }
        }
    };
}

compile_for!(ark_bn254::Fr, Bn254);
compile_for!(ark_bls12_381::Fr, Bls12_381);
