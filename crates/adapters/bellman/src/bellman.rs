//! Circuits and proofs in the types of `bellman` and its `groth16` crate.

use bellman::{Circuit, ConstraintSystem, Index, LinearCombination, SynthesisError, Variable};
use bls12_381::{Bls12, G1Affine, G2Affine, Scalar};
use groth16::Proof;
use proofmill_device::{Devices, timeline};
use proofmill_engine::typed::kept::{Identity, KeptKey, make_room};
use proofmill_msm::Options;

use crate::adapter::adapter;
use crate::encoding::{self, ProofBytes, ScalarBytes};
use crate::loaded::Loaded;
use crate::recorder::{ForBoth, ForConstraints, ForValues, Kind, Recorder};
use crate::{Error, Parameters};

/// Stands in for `groth16::create_random_proof`, on the devices of [`Devices::from_environment`].
///
/// The proof is verified before it is returned. Its blinding values come from the operating system,
/// and `_rng` is not used. The first call converts the parameters, and the last few are then kept. A
/// [`PreparedKey`] is faster still, and is freed when it is dropped.
pub fn create_random_proof<R: ?Sized>(
    circuit: impl Circuit<Scalar>,
    parameters: &groth16::Parameters<Bls12>,
    _rng: &mut R,
) -> Result<Proof<Bls12>, Error> {
    let identity = identity_of(parameters);
    match KeptKey::find(&identity) {
        Some(kept) => prove_again(circuit, &kept),
        None => Ok(prove_first(circuit, identity, parameters.try_into()?, 1)?.1),
    }
}

adapter! {}

#[inline]
fn encode(scalar: &Scalar) -> ScalarBytes {
    scalar.to_bytes()
}

fn variable(index: Index) -> Variable {
    Variable::new_unchecked(index)
}

fn terms(sum: &Sum) -> impl Iterator<Item = (Index, &Scalar)> {
    (sum.as_ref().iter()).map(|(variable, coefficient)| (variable.get_unchecked(), coefficient))
}
