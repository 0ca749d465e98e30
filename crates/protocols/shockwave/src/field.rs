//! The two fields, and the protocol compiled for each.
//!
//! Generic code is compiled again in every crate that calls it. Other crates reach the protocol
//! through a table of pointers instead, so it is compiled once for each field, here.

use proofmill_arith::Scalar;
use proofmill_device::Devices;
use proofmill_formats::{CurveId, R1cs};

use crate::prover::{self, ProverState};
use crate::version1::Resident;
use crate::{Adversary, Caching, Check, Key, Proof, Result, Rig, indexed, verifier};

/// The scalar field of BN254 or of BLS12-381. No other type can implement it.
pub trait ShockwaveField: Scalar + Compiled {
    /// The curve whose scalars these are.
    const CURVE: CurveId;
}

/// A field for which the protocol is compiled. This crate does not export it.
pub trait Compiled: Scalar {
    fn routines() -> &'static Routines<Self>;
}

type FromCircuit<F, T> = fn(&Devices, CurveId, &R1cs<F>, Caching) -> Result<T>;
type Verify<F> = fn(CurveId, &Key, &[F], &Proof, Option<[u8; 32]>) -> Result<Vec<Check>>;
type Prove<F> = fn(&ProverState<F>, &[F], &Rig<'_, F>) -> Result<Proof>;
type PrepareVersion1<F> =
    fn(&Devices, CurveId, &R1cs<F>, Option<&Adversary<'_, F>>) -> Result<Resident<F>>;
type ProveVersion1<F> = fn(&Resident<F>, &[F], Option<&Adversary<'_, F>>) -> Result<Proof>;

pub struct Routines<F: Scalar> {
    pub(crate) index: FromCircuit<F, (Key, bool)>,
    pub(crate) prepare: FromCircuit<F, ProverState<F>>,
    pub(crate) prove: Prove<F>,
    pub(crate) first_unsatisfied: fn(&R1cs<F>, &[F]) -> Option<usize>,
    pub(crate) verify: Verify<F>,
    pub(crate) prepare_version1: PrepareVersion1<F>,
    pub(crate) prove_version1: ProveVersion1<F>,
}

macro_rules! compile_for {
    ($field:ty, $curve:ident) => {
        impl ShockwaveField for $field {
            const CURVE: CurveId = CurveId::$curve;
        }

        impl Compiled for $field {
            fn routines() -> &'static Routines<Self> {
                static ROUTINES: Routines<$field> = Routines {
                    index: indexed::make_key,
                    prepare: ProverState::new,
                    prove: ProverState::prove,
                    first_unsatisfied: prover::first_unsatisfied,
                    verify: verifier::run_checks,
                    prepare_version1: Resident::new,
                    prove_version1: Resident::prove,
                };
                &ROUTINES
            }
        }
    };
}

compile_for!(ark_bn254::Fr, Bn254);
compile_for!(ark_bls12_381::Fr, Bls12_381);
