//! Indexing, proving and verifying, as other crates call them.

use proofmill_arith::Scalar;
use proofmill_device::{Devices, DevicesExt, Error as DeviceError, ErrorExt};
use proofmill_formats::R1cs;

use crate::prover::ProverState;
use crate::{Adversary, Check, Error, Key, Proof, Result, ShockwaveField};

/// The verifier's key for `circuit`, computed on the first of `devices`. There is no secret and no
/// randomness: whoever has the circuit gets the same key.
pub fn index<F: ShockwaveField>(devices: &Devices, circuit: &R1cs<F>) -> Result<Key> {
    (F::routines().index)(devices, F::CURVE, circuit)
}

/// An indexed circuit on one device. Any number of threads may prove with it at once, memory
/// permitting.
///
/// It makes one attempt on the device that it is given. Users have the engine's `Prover` instead,
/// which moves to another device after a failure, and clears the devices' pools when dropped.
///
/// **Its proofs are not zero-knowledge: one can reveal the whole witness.**
pub struct PreparedCircuit<F: Scalar> {
    circuit: R1cs<F>,
    state: ProverState<F>,
}

impl<F: ShockwaveField> PreparedCircuit<F> {
    /// Indexes `circuit` on the first of `devices`, and keeps the index there.
    pub fn new(devices: &Devices, circuit: &R1cs<F>) -> Result<Self> {
        Self::prepare(devices, circuit, None)
    }

    /// One whose prover cheats as `adversary` says, in the index and in proofs.
    pub fn cheating(
        devices: &Devices,
        circuit: &R1cs<F>,
        adversary: Box<Adversary<F>>,
    ) -> Result<Self> {
        Self::prepare(devices, circuit, Some(adversary))
    }

    fn prepare(
        devices: &Devices,
        circuit: &R1cs<F>,
        adversary: Option<Box<Adversary<F>>>,
    ) -> Result<Self> {
        Ok(Self {
            circuit: circuit.clone(),
            state: (F::routines().prepare)(devices, F::CURVE, circuit, adversary)?,
        })
    }

    /// The key that [`index`] gives for this circuit.
    pub fn key(&self) -> &Key {
        self.state.key()
    }

    /// A verified proof for `witness`, whose public signals are `witness[1..=circuit.public()]`. It
    /// depends on nothing but the circuit and the witness, so every device gives the same bytes.
    pub fn prove(&self, witness: &[F]) -> Result<Proof> {
        let proof = self.prove_unverified(witness)?;
        match verify(self.key(), &witness[1..=self.circuit.public()], &proof) {
            Ok(()) => Ok(proof),
            Err(Error::InvalidProof(check)) => {
                if let Some(constraint) = (F::routines().first_unsatisfied)(&self.circuit, witness)
                {
                    return Err(Error::Unsatisfied(constraint));
                }
                let device = &self.state.devices.open()?[0];
                Err(DeviceError::failed(device, "proving a witness that is right", check).into())
            }
            Err(other) => Err(other),
        }
    }

    /// Like [`Self::prove`], without the final check. A wrong witness or a faulty device then gives
    /// a proof that [`verify`] rejects.
    pub fn prove_unverified(&self, witness: &[F]) -> Result<Proof> {
        let expected = self.circuit.wires();
        let found = witness.len();
        if found != expected {
            return Err(Error::WitnessLength { expected, found });
        }
        if witness[0] != F::ONE {
            return Err(Error::WitnessConstant);
        }
        (F::routines().prove)(&self.state, witness)
    }
}

/// Checks that whoever made `proof` had a witness for the circuit of `key` with these `public`
/// signals. The time and memory grow with the proof, which is about the square root of the circuit.
pub fn verify<F: ShockwaveField>(key: &Key, public: &[F], proof: &Proof) -> Result<()> {
    match failed_checks(key, public, proof)?.first() {
        Some(&check) => Err(check.into()),
        None => Ok(()),
    }
}

/// Every check that a readable proof fails, the earliest first.
pub fn failed_checks<F: ShockwaveField>(
    key: &Key,
    public: &[F],
    proof: &Proof,
) -> Result<Vec<Check>> {
    (F::routines().verify)(F::CURVE, key, public, proof)
}
