//! The two fields, and the protocol compiled for each.

use proofmill_arith::Scalar;
use proofmill_device::Devices;
use proofmill_formats::{CurveId, R1cs};

use crate::{Check, Key, Meddler, Proof, Prover, Result, prover, verifier};

/// The scalar field of BN254 or of BLS12-381.
pub trait ShockwaveField: Scalar {
    /// The curve whose scalars these are.
    const CURVE: CurveId;

    /// Going through pointers compiles the protocol once, here, rather than in every crate that
    /// calls it. No other crate can name the type, which seals the trait.
    #[doc(hidden)]
    fn routines() -> &'static Routines<Self>;
}

type Prepare<F> = fn(&Devices, &R1cs<F>, Option<Box<Meddler<F>>>) -> Result<Prover<F>>;
type Verify<F> = fn(&Key, &[F], &Proof) -> Result<Vec<Check>>;

pub struct Routines<F: Scalar> {
    pub(crate) index: fn(&Devices, &R1cs<F>) -> Result<Key>,
    pub(crate) prepare: Prepare<F>,
    pub(crate) prove: fn(&Prover<F>, &[F]) -> Result<Proof>,
    pub(crate) verify: Verify<F>,
}

macro_rules! compile_for {
    ($field:ty, $curve:ident) => {
        impl ShockwaveField for $field {
            const CURVE: CurveId = CurveId::$curve;

            fn routines() -> &'static Routines<Self> {
                static ROUTINES: Routines<$field> = Routines {
                    index: prover::make_key,
                    prepare: prover::prepare,
                    prove: prover::make_proof,
                    verify: verifier::run_checks,
                };
                &ROUTINES
            }
        }
    };
}

compile_for!(ark_bn254::Fr, Bn254);
compile_for!(ark_bls12_381::Fr, Bls12_381);
