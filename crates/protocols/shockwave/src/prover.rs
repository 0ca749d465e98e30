//! The prover's entry points: placing a circuit on a device, and proving with it.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use proofmill_arith::{Scalar, parallel};
use proofmill_device::{Devices, timeline};
use proofmill_formats::{CurveId, LinearCombination, R1cs, R1csExt};
use proofmill_loops::{Loops, Reserved};

use crate::adversary::Hook;
use crate::channel::Sender;
use crate::commitment::Committer;
use crate::entries::Entries;
use crate::index::Index;
use crate::shape::SLOT_BYTES;
use crate::spartan::{self, Resident};
use crate::transcript::Transcript;
use crate::{Adversary, Committed, Key, Proof, Result};

/// What the prover keeps between proofs. None of it depends on a witness.
pub(crate) struct ProverState<F: Scalar> {
    pub devices: Devices,
    resident: Resident<F>,
    adversary: Option<Box<Adversary<F>>>,
    _memory: Reserved,
}

impl<F: Scalar> ProverState<F> {
    pub fn key(&self) -> &Key {
        &self.resident.index.key
    }
}

pub(crate) fn make_key<F: Scalar>(
    devices: &Devices,
    curve: CurveId,
    circuit: &R1cs<F>,
) -> Result<Key> {
    let entries = Entries::of(circuit)?;
    Ok(Index::new(devices, Hook::new(None), curve, circuit, &entries)?.key)
}

pub(crate) fn prepare<F: Scalar>(
    devices: &Devices,
    curve: CurveId,
    circuit: &R1cs<F>,
    adversary: Option<Box<Adversary<F>>>,
) -> Result<ProverState<F>> {
    let entries = Entries::of(circuit)?;
    let shape = entries.shape;
    let memory = Loops::new(devices)?.reserve(shape.device_bytes())?;
    let hook = Hook::new(adversary.as_deref());
    let index = Index::new(devices, hook, curve, circuit, &entries)?;
    let _span = timeline::span("place matrices");
    let (stacked, transposed) = entries.into_matrices(devices)?;
    Ok(ProverState {
        devices: devices.clone(),
        resident: Resident {
            index,
            stacked,
            transposed,
            witness_committer: Committer::new(devices, shape.grid(Committed::Witness))?,
            lookups_committer: Committer::new(devices, shape.grid(Committed::Lookups))?,
        },
        adversary,
        _memory: memory,
    })
}

/// The proof for a witness of the right length, whether or not that satisfies the circuit.
pub(crate) fn make_proof<F: Scalar>(state: &ProverState<F>, witness: &[F]) -> Result<Proof> {
    let Index { key, shape, .. } = &state.resident.index;
    let hook = Hook::new(state.adversary.as_deref());
    let mut public = witness[1..=shape.public].to_vec();
    hook.values("public signals", &mut public);
    let transcript = Transcript::of_statement(key, shape, &public);
    let on = Loops::new(&state.devices)?;
    Proof::filled(shape.proof_slots() * SLOT_BYTES, |messages| {
        let sender = Sender::new(transcript, hook, messages);
        spartan::prove(&on, sender, &state.resident, witness)
    })
}

/// The first constraint that `witness` fails, found on the host.
pub(crate) fn first_unsatisfied<F: Scalar>(circuit: &R1cs<F>, witness: &[F]) -> Option<usize> {
    let value = |side: LinearCombination<'_, F>| -> F {
        let term = |(wire, coefficient): (u32, F)| coefficient * witness[wire as usize];
        side.terms().map(term).sum()
    };
    let first = AtomicUsize::new(usize::MAX);
    parallel::for_each_index(circuit.constraints(), &|row| {
        if row < first.load(Relaxed) {
            let [a, b, c] = circuit.constraint(row).map(value);
            if a * b != c {
                first.fetch_min(row, Relaxed);
            }
        }
    });
    Some(first.into_inner()).filter(|row| *row < circuit.constraints())
}
