//! The prover: placing a circuit on a device, and the steps of a proof in their order.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use proofmill_arith::{Scalar, parallel};
use proofmill_device::{Devices, DevicesExt};
use proofmill_formats::{CurveId, LinearCombination, R1cs, R1csExt};
use proofmill_loops::{Loops, Reserved};
use proofmill_poly::sparse::Matrix;

use crate::adversary::Hook;
use crate::cache::{CachedCrown, Caching};
use crate::channel::Sender;
use crate::entries::Entries;
use crate::files::Version;
use crate::footprint::Footprint;
use crate::indexed::Indexed;
use crate::masking::{self, Masks};
use crate::matrices::Matrices;
use crate::opening::message::{Message, Rows};
use crate::opening::{merge, recursion};
use crate::plan::Plan;
use crate::random::Seed;
use crate::shape::{LISTS, SLOT_BYTES};
use crate::spark::{self, Lookups};
use crate::transcript::Transcript;
use crate::{Committed, Key, Proof, Result, Rig, spartan};

/// What the prover keeps between proofs. None of it depends on a witness.
pub(crate) struct ProverState<F: Scalar> {
    pub devices: Devices,
    pub cached: CachedCrown,
    footprint: Footprint,
    indexed: Indexed<F>,
    matrices: Matrices<Matrix<F>>,
    _memory: Reserved,
}

impl<F: Scalar> ProverState<F> {
    pub fn new(
        devices: &Devices,
        curve: CurveId,
        circuit: &R1cs<F>,
        caching: Caching,
    ) -> Result<Self> {
        let read = || {
            let entries = Entries::of(circuit)?;
            let cached = CachedCrown::of(&entries, caching);
            Result::Ok((Matrices::of(&entries)?, cached, entries))
        };
        // Starting a device is mostly waiting.
        let (opened, read) = parallel::join(|| devices.open().map(drop), read);
        let (matrices, cached, entries) = read?;
        opened?;
        let plan = Plan::new(entries.shape);
        let on = Loops::new(devices)?;
        let (footprint, memory) = Footprint::reserve(&on, &plan, matrices.bytes())?;
        Ok(Self {
            devices: devices.clone(),
            indexed: Indexed::new(devices, curve, &entries, footprint, &cached)?,
            cached,
            footprint,
            matrices: matrices.place(devices)?,
            _memory: memory,
        })
    }

    pub fn key(&self) -> &Key {
        &self.indexed.key
    }

    /// A proof for a witness of the right length, whether or not that satisfies the circuit.
    pub fn prove(&self, witness: &[F], rig: &Rig<'_, F>) -> Result<Proof> {
        let Indexed { key, plan, .. } = &self.indexed;
        let seed = Seed::new(rig.seed)?;
        let hook = Hook::new(rig.adversary);
        let mut public = witness[1..=plan.shape.public].to_vec();
        hook.values("public signals", &mut public);
        let transcript = match rig.coins {
            Some(coins) => Transcript::programmed(coins),
            None => Transcript::of_statement(key, &plan.parameters(), &public),
        };
        let on = Loops::new(&self.devices)?;
        Proof::filled(Version::Two, plan.proof_slots() * SLOT_BYTES, |messages| {
            let sender = &mut Sender::new(transcript, hook, messages);
            self.send_messages(&on, sender, &public, witness, &seed)
        })
    }

    fn send_messages(
        &self,
        on: &Loops,
        sender: &mut Sender<'_, F>,
        public: &[F],
        witness: &[F],
        seed: &Seed,
    ) -> Result<()> {
        let Indexed {
            plan,
            index,
            committers,
            ..
        } = &self.indexed;
        let footprint = self.footprint;
        let shape = &plan.shape;

        let mut z = spartan::arrange(on, shape, witness)?;
        let masks = Masks::new(on, sender.hook, plan, seed)?;
        let of_witness = committers[0].commit(on, sender.hook, &masks.message(&z))?;
        sender.send_root("witness", &of_witness.root);

        let pads = masks.pads(shape);
        let (exchange, factors) = spartan::prove(on, sender, shape, &self.matrices, &mut z, &pads)?;
        let claim = exchange.claim(sender.send_one("matrices", factors[0]));
        let ending = (&exchange, claim.value);
        let masked = masking::prove(on, sender, plan, public, ending, &z, &masks)?;

        // From here on, only the opened columns of W and G depend on anything secret.
        let lookups = Lookups::new(on, sender.hook, index, &claim)?;
        let lookup_rows = Rows::whole(&lookups.values, LISTS);
        let lookups_message = Message::plain(Committed::Lookups, vec![lookup_rows]);
        let of_lookups = committers[0].commit(on, sender.hook, &lookups_message)?;
        sender.send_root("lookups", &of_lookups.root);
        let slots = shape.tree_slots();
        let ends = spark::prove(on, sender, slots, footprint, index, &lookups, &claim)?;
        sender.transcript.join(ends.accesses.0.transcript);
        sender.transcript.join(ends.cells.0.transcript);

        let index_message = self.indexed.message();
        let mut rows = index_message.parts.clone();
        rows.extend([lookup_rows, Rows::whole(&masked, 1)]);
        let points = merge::points(plan, [&ends.accesses.1, &ends.cells.1, &claim.column[1..]]);
        let vectors = merge::prove(on, sender, plan, &rows, &points)?;
        let trees = [
            (&index_message, &self.indexed.commitment),
            (&lookups_message, &of_lookups),
            (&masks.message(&z), &of_witness),
        ];
        recursion::prove(on, sender, footprint, committers, &trees, vectors)
    }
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
