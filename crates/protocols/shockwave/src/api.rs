//! Indexing, proving and verifying, as other crates call them.

use proofmill_arith::Scalar;
use proofmill_device::{Devices, DevicesExt, Error as DeviceError, ErrorExt};
use proofmill_formats::R1cs;

use crate::files::{PROOF_HEADER_BYTES, Version};
use crate::plan::Plan;
use crate::prover::ProverState;
use crate::shape::{SLOT_BYTES, Shape};
use crate::version1::Grids;
use crate::{Caching, Check, Error, Key, Proof, Result, Rig, ShockwaveField};

/// The verifier's key for `circuit`, computed on the first of `devices`. There is no secret and no
/// randomness: whoever has the circuit gets the same key.
pub fn index<F: ShockwaveField>(devices: &Devices, circuit: &R1cs<F>) -> Result<Key> {
    index_with(devices, circuit, Caching::Off).map(|(key, _)| key)
}

/// The same, and whether the key came from the cache, in which case no device was opened.
pub fn index_with<F: ShockwaveField>(
    devices: &Devices,
    circuit: &R1cs<F>,
    caching: Caching,
) -> Result<(Key, bool)> {
    (F::routines().index)(devices, F::CURVE, circuit, caching)
}

/// An indexed circuit on one device. Any number of threads may prove with it at once, memory
/// permitting.
///
/// It makes one attempt on the device that it is given. Users have the engine's `Prover` instead,
/// which moves to another device after a failure, and clears the devices' pools when dropped.
pub struct PreparedCircuit<F: Scalar> {
    circuit: R1cs<F>,
    state: ProverState<F>,
}

impl<F: ShockwaveField> PreparedCircuit<F> {
    /// Indexes `circuit` on the first of `devices`, and keeps the index there.
    pub fn new(devices: &Devices, circuit: &R1cs<F>) -> Result<Self> {
        Self::with(devices, circuit, Caching::Off)
    }

    /// The same, with a choice of whether to use the cache.
    pub fn with(devices: &Devices, circuit: &R1cs<F>, caching: Caching) -> Result<Self> {
        Ok(Self {
            circuit: circuit.clone(),
            state: (F::routines().prepare)(devices, F::CURVE, circuit, caching)?,
        })
    }

    /// The key that [`index`] gives for this circuit.
    pub fn key(&self) -> &Key {
        self.state.key()
    }

    /// A verified proof for `witness`, whose public signals are `witness[1..=circuit.public()]`. It
    /// is masked with fresh randomness from the operating system, so no two are alike.
    pub fn prove(&self, witness: &[F]) -> Result<Proof> {
        let proof = self.prove_unverified(witness)?;
        match verify(self.key(), &witness[1..=self.circuit.public()], &proof) {
            Ok(()) => Ok(proof),
            Err(Error::InvalidProof(check)) => {
                if let Some(constraint) = (F::routines().first_unsatisfied)(&self.circuit, witness)
                {
                    return Err(Error::Unsatisfied(constraint));
                }
                self.state.cached.forget();
                let device = &self.state.devices.open()?[0];
                Err(DeviceError::failed(device, "proving a witness that is right", check).into())
            }
            Err(other) => Err(other),
        }
    }

    /// Like [`Self::prove`], without the final check. A wrong witness or a faulty device then gives
    /// a proof that [`verify`] rejects, and that can reveal the witness.
    pub fn prove_unverified(&self, witness: &[F]) -> Result<Proof> {
        self.prove_rigged(witness, &Rig::default())
    }

    /// Like [`Self::prove_unverified`], for tests. With one seed, every device gives the same bytes.
    pub fn prove_rigged(&self, witness: &[F], rig: &Rig<'_, F>) -> Result<Proof> {
        let expected = self.circuit.wires();
        let found = witness.len();
        if found != expected {
            return Err(Error::WitnessLength { expected, found });
        }
        if witness[0] != F::ONE {
            return Err(Error::WitnessConstant);
        }
        (F::routines().prove)(&self.state, witness, rig)
    }
}

/// Checks that whoever made `proof` had a witness for the circuit of `key` with these `public`
/// signals. The time grows with those signals, and with the logarithm of the circuit.
pub fn verify<F: ShockwaveField>(key: &Key, public: &[F], proof: &Proof) -> Result<()> {
    match failed_checks(key, public, proof, None)?.first() {
        Some(&check) => Err(check.into()),
        None => Ok(()),
    }
}

/// Every check that a readable proof fails, the earliest first. A test may fix the challenges by the
/// `coins` of its [`Rig`].
pub fn failed_checks<F: ShockwaveField>(
    key: &Key,
    public: &[F],
    proof: &Proof,
    coins: Option<[u8; 32]>,
) -> Result<Vec<Check>> {
    (F::routines().verify)(F::CURVE, key, public, proof, coins)
}

/// The length of every proof that verifies under `key`.
pub fn proof_bytes(key: &Key) -> Result<usize> {
    let shape = Shape::of(key)?;
    let slots = match key.version {
        Version::One => Grids::new(shape).proof_slots(),
        Version::Two => Plan::new(shape).proof_slots(),
    };
    Ok(PROOF_HEADER_BYTES + slots * SLOT_BYTES)
}
