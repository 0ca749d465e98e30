//! The keys that the adapters' one-line calls have used lately, which spares later calls the matrices
//! and the upload.
//!
//! A key is kept only once it has given a valid proof, and goes to the devices only when it is used
//! again, so a program that proves once holds no card. It never gets tables, which would take most of one.

use std::any::Any;
use std::hash::{BuildHasher, Hash};
use std::sync::{Arc, Weak};
use std::thread;

use foldhash::quality::FixedState;
use parking_lot::Mutex;
use proofmill_arith::PairingCurve;
use proofmill_device::Devices;
use proofmill_formats::Witness;
use proofmill_groth16::{Error, Proof, ProvingKey};
use proofmill_msm::Options;
use rayon::prelude::*;

use super::groth16::{Prover, ProverExt};

const MOST_KEYS: usize = 8;
/// Older keys stay while they and the newest have at most so many bytes of points.
const MOST_BYTES: usize = 2 << 30;
/// More than this many bytes of a card for each byte of its points, and [`FIXED_CARD_BYTES`], make no key faster.
const CARD_BYTES_PER_POINT_BYTE: usize = 24;
const FIXED_CARD_BYTES: usize = 1 << 30;

/// The most recently used comes last.
static KEPT: Mutex<Vec<Entry>> = Mutex::new(Vec::new());

struct Entry {
    identity: Identity,
    bytes: usize,
    prover: Arc<dyn AnyProver>,
}

/// A prover on any curve.
trait AnyProver: Any + Send + Sync {
    fn make_way(&self, bytes: usize);
}

impl<E: PairingCurve> AnyProver for Prover<E> {
    fn make_way(&self, bytes: usize) {
        ProverExt::make_way(self, bytes);
    }
}

/// What tells one of a caller's keys from another. Two that are confused have one verifying key, so
/// that costs an error and never a bad proof, and the hash need not be cryptographic.
pub struct Identity {
    verifying_key: Vec<u8>,
    hash: u64,
    /// While one of these lasts, nothing else has its address and its contents cannot change.
    owners: Vec<Weak<dyn Any + Send + Sync>>,
}

impl Identity {
    /// Starts from the bytes of the whole verifying key.
    pub fn new(verifying_key: Vec<u8>) -> Self {
        Self {
            verifying_key,
            hash: 0,
            owners: Vec::new(),
        }
    }

    /// Adds a small part of the key.
    pub fn with(mut self, part: impl Hash) -> Self {
        self.hash = FixedState::with_seed(self.hash).hash_one(part);
        self
    }

    /// Adds a long list, which all threads read.
    pub fn with_list(self, bytes: &[u8]) -> Self {
        let hash = |block| FixedState::default().hash_one(block);
        self.with(bytes.par_chunks(1 << 20).map(hash).collect::<Vec<_>>())
    }

    /// Adds a shared list, without reading it or keeping it alive.
    pub fn with_shared(mut self, list: &Arc<impl Any + Send + Sync>) -> Self {
        let owner = Arc::downgrade(list);
        self.owners.push(owner);
        self.with(Arc::as_ptr(list).addr())
    }

    fn is(&self, other: &Self) -> bool {
        self.hash == other.hash && self.verifying_key == other.verifying_key
    }

    fn is_alive(&self) -> bool {
        self.owners.iter().all(|owner| owner.strong_count() > 0)
    }
}

/// Removes the entries that `keep` refuses, from the newest down. They are dropped outside the lock,
/// since that waits for a card.
fn retain(mut keep: impl FnMut(&Entry) -> bool) {
    let mut kept = KEPT.lock();
    kept.reverse();
    let removed = Vec::from_iter(kept.extract_if(.., |entry| !keep(entry)));
    kept.reverse();
    drop(kept);
    drop(removed);
}

/// Frees the keys that `proofmill`'s stand-ins for arkworks, bellman and bellperson have kept, on the
/// host and on the devices. The next proof with each is as slow as its first.
pub fn forget_keys() {
    retain(|_| false);
}

/// Leaves room for one more key with `bytes` of points.
pub fn make_room(mut bytes: usize) {
    let mut keys = 1;
    retain(|entry| {
        keys += 1;
        bytes += entry.bytes;
        keys <= MOST_KEYS && bytes <= MOST_BYTES
    });
}

/// Takes kept keys off a card, oldest first, until it has ample memory for a key with `bytes` of points.
/// A key that did not fit beside them would stream its points, or move to the CPU for good.
fn make_room_on_devices(bytes: usize) {
    let provers = Vec::from_iter(KEPT.lock().iter().map(|entry| entry.prover.clone()));
    for prover in provers {
        prover.make_way(CARD_BYTES_PER_POINT_BYTE * bytes + FIXED_CARD_BYTES);
    }
}

/// The first proof with `key`, on the devices of the environment, and a prover that is fit for `proofs`
/// in all. If the proof is valid, the key is kept.
pub fn prove_first<E: PairingCurve>(
    identity: Identity,
    key: ProvingKey<E>,
    proofs: usize,
    (public, witness): (usize, &[E::ScalarField]),
) -> Result<(Prover<E>, Proof<E>), Error> {
    let devices = Devices::from_environment()?;
    let bytes = key.queries().lists().iter().map(|list| list.len()).sum();
    make_room_on_devices(bytes);
    let prover = Prover::load(&devices, key, &Options::default().uses(proofs))?;
    let proof = prover.prove_assigned(public, witness)?;
    retain(|entry| !entry.identity.is(&identity));
    make_room(bytes);
    KEPT.lock().push(Entry {
        identity,
        bytes,
        prover: Arc::new(prover.for_later(&devices)),
    });
    Ok((prover, proof))
}

/// A key that has been used before.
pub struct KeptKey<E: PairingCurve> {
    hash: u64,
    prover: Arc<Prover<E>>,
}

impl<E: PairingCurve> KeptKey<E> {
    /// The key with this `identity`, if it is kept.
    pub fn find(identity: &Identity) -> Option<Self> {
        retain(|entry| entry.identity.is_alive());
        let mut kept = KEPT.lock();
        let position = kept.iter().position(|it| it.identity.is(identity))?;
        kept[position..].rotate_left(1);
        let entry = kept.last()?;
        let (bytes, prover) = (
            entry.bytes,
            entry.prover.clone() as Arc<dyn Any + Send + Sync>,
        );
        drop(kept);
        let prover: Arc<Prover<E>> = prover.downcast().ok()?;
        if !prover.is_loaded() {
            make_room_on_devices(bytes);
        }
        let hash = identity.hash;
        Some(Self { hash, prover })
    }

    /// The number of wires, the constant included.
    pub fn wires(&self) -> usize {
        self.prover.key().wires()
    }

    /// A proof for what `assign` gives: the number of public signals, and the witness. The key goes to
    /// the devices meanwhile, unless it is there.
    pub fn prove_with<Other: From<Error>>(
        &self,
        assign: impl FnOnce() -> Result<(usize, Witness<E::ScalarField>), Other>,
    ) -> Result<Proof<E>, Other> {
        let (public, witness) = thread::scope(|scope| {
            scope.spawn(|| self.prover.warm());
            assign()
        })?;
        Ok(self.prove(public, &witness)?)
    }

    /// The same for values that are at hand.
    pub fn prove(&self, public: usize, witness: &[E::ScalarField]) -> Result<Proof<E>, Error> {
        let outcome = self.prover.prove_assigned(public, witness);
        // No drop will clear the witness, since the key may outlive the program's `main`.
        self.prover.erase();
        // The matrices may be those of another circuit, so the next call finds them afresh.
        if let Err(Error::CircuitOrKey) = outcome {
            retain(|entry| entry.identity.hash != self.hash);
        }
        outcome
    }
}
