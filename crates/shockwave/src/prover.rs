//! A circuit placed on a device, and proving with it.

use proofmill_arith::Scalar;
use proofmill_device::{Devices, Error as DeviceError, timeline};
use proofmill_formats::{LinearCombination, R1cs};
use proofmill_loops::{Loops, Reserved};
use rayon::prelude::*;

use crate::channel::Sender;
use crate::commitment::Committer;
use crate::entries::Entries;
use crate::index::Index;
use crate::shape::SLOT_BYTES;
use crate::spartan::{self, Resident};
use crate::tap::Tap;
use crate::transcript::Transcript;
use crate::{Committed, Error, Key, Meddler, Proof, Result, ShockwaveField, verify};

/// The verifier's key for `circuit`, computed on the first of `devices`. There is no secret and no
/// randomness: whoever has the circuit gets the same key.
pub fn index<F: ShockwaveField>(devices: &Devices, circuit: &R1cs<F>) -> Result<Key> {
    (F::routines().index)(devices, circuit)
}

/// An indexed circuit on one device. Any number of threads may prove with it at once, memory
/// permitting.
///
/// **Its proofs are not zero-knowledge: one can reveal the whole witness.**
pub struct Prover<F: Scalar> {
    devices: Devices,
    circuit: R1cs<F>,
    resident: Resident<F>,
    meddler: Option<Box<Meddler<F>>>,
    _memory: Reserved,
}

impl<F: ShockwaveField> Prover<F> {
    /// Indexes `circuit` on the first of `devices`, and keeps the index there.
    pub fn new(devices: &Devices, circuit: &R1cs<F>) -> Result<Self> {
        (F::routines().prepare)(devices, circuit, None)
    }

    /// A prover that cheats as `meddler` says, in the index and in proofs.
    #[doc(hidden)]
    pub fn cheating(
        devices: &Devices,
        circuit: &R1cs<F>,
        meddler: Box<Meddler<F>>,
    ) -> Result<Self> {
        (F::routines().prepare)(devices, circuit, Some(meddler))
    }

    /// The key that [`index`] gives for this circuit.
    pub fn key(&self) -> &Key {
        &self.resident.index.key
    }

    /// A verified proof for `witness`, whose public signals are `witness[1..=circuit.public()]`. It
    /// depends on nothing but the circuit and the witness, so every device gives the same bytes.
    pub fn prove(&self, witness: &[F]) -> Result<Proof> {
        let proof = self.prove_unverified(witness)?;
        match verify(self.key(), &witness[1..=self.circuit.public()], &proof) {
            Ok(()) => Ok(proof),
            Err(Error::InvalidProof(check)) => Err(match self.first_unsatisfied(witness) {
                Some(constraint) => Error::Unsatisfied(constraint),
                None => {
                    let action = "proving a witness that is right";
                    DeviceError::failed(self.devices.start()?, action, check).into()
                }
            }),
            Err(other) => Err(other),
        }
    }

    /// The same without the final check. A wrong witness or a faulty device then gives a proof
    /// that [`verify`] rejects.
    #[doc(hidden)]
    pub fn prove_unverified(&self, witness: &[F]) -> Result<Proof> {
        let (expected, found) = (self.circuit.wires(), witness.len());
        if found != expected {
            return Err(Error::WitnessLength { expected, found });
        }
        if witness[0] != F::ONE {
            return Err(Error::WitnessConstant);
        }
        (F::routines().prove)(self, witness)
    }

    fn first_unsatisfied(&self, witness: &[F]) -> Option<usize> {
        let value = |side: LinearCombination<'_, F>| -> F {
            let term = |(wire, coefficient): (u32, F)| coefficient * witness[wire as usize];
            side.terms().map(term).sum()
        };
        (0..self.circuit.constraints())
            .into_par_iter()
            .find_first(|&row| {
                let [a, b, c] = self.circuit.constraint(row).map(value);
                a * b != c
            })
    }
}

pub(crate) fn make_key<F: ShockwaveField>(devices: &Devices, circuit: &R1cs<F>) -> Result<Key> {
    Ok(Index::new(devices, Tap::new(None), circuit, &Entries::of(circuit)?)?.key)
}

pub(crate) fn prepare<F: ShockwaveField>(
    devices: &Devices,
    circuit: &R1cs<F>,
    meddler: Option<Box<Meddler<F>>>,
) -> Result<Prover<F>> {
    let entries = Entries::of(circuit)?;
    let shape = entries.shape;
    let memory = Loops::new(devices)?.reserve(shape.device_bytes())?;
    let index = Index::new(devices, Tap::new(meddler.as_deref()), circuit, &entries)?;
    let _span = timeline::span("place matrices");
    let (stacked, transposed) = entries.into_matrices(devices)?;
    Ok(Prover {
        devices: devices.clone(),
        circuit: circuit.clone(),
        resident: Resident {
            index,
            stacked,
            transposed,
            witness_committer: Committer::new(devices, shape.grid(Committed::Witness))?,
            lookups_committer: Committer::new(devices, shape.grid(Committed::Lookups))?,
        },
        meddler,
        _memory: memory,
    })
}

pub(crate) fn make_proof<F: Scalar>(prover: &Prover<F>, witness: &[F]) -> Result<Proof> {
    let _span = timeline::span("prove");
    let (Index { key, shape, .. }, tap) =
        (&prover.resident.index, Tap::new(prover.meddler.as_deref()));
    let mut public = witness[1..=shape.public].to_vec();
    tap.values("public signals", &mut public);
    let transcript = Transcript::of_statement(key, shape, &public);
    let on = Loops::new(&prover.devices)?;
    Proof::filled(shape.proof_slots() * SLOT_BYTES, |messages| {
        let sender = Sender::new(transcript, tap, messages);
        spartan::prove(&on, sender, &prover.resident, witness)
    })
}
