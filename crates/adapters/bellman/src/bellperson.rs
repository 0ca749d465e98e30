//! Circuits and proofs in the types of Filecoin's `bellperson`.

use bellperson::groth16::{self, MappedParameters, Proof};
use bellperson::{Circuit, ConstraintSystem, Index, LinearCombination, SynthesisError, Variable};
use blstrs::{Bls12, G1Affine, G2Affine, Scalar};
use proofmill_device::{Devices, timeline};
use proofmill_engine::typed::kept::{Identity, KeptKey, make_room};
use proofmill_msm::Options;
use rayon::prelude::*;

use crate::adapter::adapter;
use crate::encoding::{self, ProofBytes, ScalarBytes};
use crate::loaded::Loaded;
use crate::recorder::{ForBoth, ForConstraints, ForValues, Kind, Recorder};
use crate::{Error, Parameters};

/// Stands in for bellperson's function of this name, on the devices of
/// [`Devices::from_environment`]. It takes a reference to its `Parameters` or `MappedParameters`.
///
/// The proof is verified before it is returned. Its blinding values come from the operating system,
/// and `_rng` is not used. The first call converts the parameters, and the last few are then kept. A
/// [`PreparedKey`] is faster still, and is freed when it is dropped.
pub fn create_random_proof<R: ?Sized>(
    circuit: impl Circuit<Scalar>,
    parameters: impl ParameterSource,
    _rng: &mut R,
) -> Result<Proof<Bls12>, Error> {
    let identity = parameters.identity()?;
    match KeptKey::find(&identity) {
        Some(kept) => prove_again(circuit, &kept),
        None => Ok(prove_first(circuit, identity, parameters.try_into()?, 1)?.1),
    }
}

/// Like [`create_random_proof`], for several instances of one circuit, which share the conversion
/// and the upload.
pub fn create_random_proof_batch<R: ?Sized>(
    mut circuits: Vec<impl Circuit<Scalar> + Send>,
    parameters: impl ParameterSource,
    _rng: &mut R,
) -> Result<Vec<Proof<Bls12>>, Error> {
    let identity = parameters.identity()?;
    if let Some(kept) = KeptKey::find(&identity) {
        let prove = |circuit| prove_again(circuit, &kept);
        return circuits.into_par_iter().map(prove).collect();
    }
    let Some(last) = circuits.pop() else {
        return Ok(Vec::new());
    };
    let (key, last) = prove_first(last, identity, parameters.try_into()?, circuits.len() + 1)?;
    let others = circuits.into_par_iter().map(|circuit| key.prove(circuit));
    others.chain([Ok(last)]).collect()
}

/// A reference to bellperson's `Parameters` or `MappedParameters`.
pub trait ParameterSource: TryInto<Parameters, Error = Error> + sealed::Identified {}

impl ParameterSource for &groth16::Parameters<Bls12> {}
impl ParameterSource for &MappedParameters<Bls12> {}

mod sealed {
    use super::*;

    pub trait Identified {
        fn identity(&self) -> Result<Identity, Error>;
    }

    impl Identified for &groth16::Parameters<Bls12> {
        fn identity(&self) -> Result<Identity, Error> {
            Ok(identity_of(self))
        }
    }

    impl Identified for &MappedParameters<Bls12> {
        fn identity(&self) -> Result<Identity, Error> {
            let describe = || {
                let mut head = Vec::new();
                self.vk.write(&mut head)?;
                let file = self.param_file.metadata()?;
                let stamp = (file.len(), file.modified()?);
                Ok(Identity::new(head).with((&self.param_file_path, stamp, self.checked)))
            };
            Ok(describe().map_err(SynthesisError::IoError)?)
        }
    }
}

impl TryFrom<&MappedParameters<Bls12>> for Parameters {
    type Error = Error;

    fn try_from(from: &MappedParameters<Bls12>) -> Result<Self, Error> {
        Self::read(&from.params[..], from.checked)
    }
}

adapter! {
    /// A piece has no constant until the circuit gives it one.
    fn new() -> Self {
        Self::default()
    }

    /// This lets Filecoin's circuits run their sectors on many threads.
    fn is_extensible() -> bool {
        true
    }

    fn extend(&mut self, piece: &Self) {
        self.append(piece);
    }
}

#[inline]
fn encode(scalar: &Scalar) -> ScalarBytes {
    scalar.to_bytes_le()
}

fn variable(index: Index) -> Variable {
    Variable(index)
}

fn terms(sum: &Sum) -> impl Iterator<Item = (Index, &Scalar)> {
    (sum.iter()).map(|(Variable(index), coefficient)| (index, coefficient))
}
