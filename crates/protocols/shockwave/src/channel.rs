//! The two ends of a proof. It is the prover's messages back to back, with no lengths or tags.
//!
//! Sending and receiving both absorb the message, so no challenge can precede what it tests. A
//! branch takes the next run of slots and a transcript of its own. Branches prove separate claims,
//! so they can run side by side. One that leaves a claim open must be joined again.

use parking_lot::Mutex;
use proofmill_arith::{Scalar, Secret, Vector, VectorExt, as_bytes, as_bytes_mut, parallel};
use proofmill_merkle::Digest;

use crate::adversary::Hook;
use crate::shape::SLOT_BYTES;
use crate::transcript::Transcript;
use crate::{Check, Result};

/// The prover's end.
pub(crate) struct Sender<'a, F> {
    pub transcript: Transcript,
    pub hook: Hook<'a, F>,
    unwritten: &'a mut [u8],
}

impl<'a, F: Scalar> Sender<'a, F> {
    pub fn new(transcript: Transcript, hook: Hook<'a, F>, unwritten: &'a mut [u8]) -> Self {
        Self {
            transcript,
            hook,
            unwritten,
        }
    }

    fn take(&mut self, len: usize) -> &'a mut [u8] {
        (self.unwritten.split_off_mut(..len)).expect("the shape counts every message")
    }

    pub fn branch(&mut self, label: &'static str, slots: usize) -> Self {
        let transcript = self.transcript.branch(label);
        let hook = self.hook.within(label);
        Self::new(transcript, hook, self.take(slots * SLOT_BYTES))
    }

    pub fn send(&mut self, label: &str, values: &mut [F]) {
        self.hook.values(label, values);
        self.send_bytes(label, as_bytes(values));
    }

    /// Returns what was sent.
    pub fn send_one(&mut self, label: &str, value: F) -> F {
        let mut values = [value];
        self.send(label, &mut values);
        values[0]
    }

    pub fn send_root(&mut self, label: &str, root: &Digest) {
        self.send_bytes(label, root);
    }

    fn send_bytes(&mut self, label: &str, bytes: &[u8]) {
        self.transcript.absorb(label, bytes);
        self.write(bytes);
    }

    fn write(&mut self, bytes: &[u8]) {
        parallel::copy(bytes, self.take(bytes.len()));
    }

    /// Ends a branch with columns and their paths. Their root fixes them, so they are not absorbed.
    pub fn finish_with(mut self, mut columns: Vector<F>, paths: &[Digest]) -> Result<()> {
        self.hook.vector("columns", &mut columns)?;
        // They are most of a proof, so they come from the device straight into it.
        columns.copy_to(self.take(columns.len() * size_of::<F>()))?;
        self.write(paths.as_flattened());
        Ok(())
    }
}

/// The verifier's end. A failed check is noted and reading goes on, which lets a test see that a
/// cheating prover is stopped by one check alone. The prover verifies its own proofs, and the
/// messages of one that fails can reveal the witness, so their copies are secrets too.
pub(crate) struct Receiver<'a> {
    pub transcript: Transcript,
    pub failures: &'a Failures,
    unread: &'a [u8],
}

impl<'a> Receiver<'a> {
    pub fn new(transcript: Transcript, failures: &'a Failures, unread: &'a [u8]) -> Self {
        Self {
            transcript,
            failures,
            unread,
        }
    }

    fn take(&mut self, slots: usize) -> Result<&'a [u8]> {
        Ok((self.unread.split_off(..slots * SLOT_BYTES)).ok_or(Check::Length)?)
    }

    fn take_elements<F: Scalar>(&mut self, count: usize) -> Result<Secret<F>> {
        let bytes = self.take(count)?;
        let mut values = Secret::from(vec![F::ZERO; count]);
        as_bytes_mut(&mut values).copy_from_slice(bytes);
        if values.iter().all(F::is_reduced) {
            Ok(values)
        } else {
            Err(Check::Range.into())
        }
    }

    pub fn branch(&mut self, label: &str, slots: usize) -> Result<Self> {
        let transcript = self.transcript.branch(label);
        Ok(Self::new(transcript, self.failures, self.take(slots)?))
    }

    pub fn receive<F: Scalar>(&mut self, label: &str, count: usize) -> Result<Secret<F>> {
        let values = self.take_elements(count)?;
        self.transcript.absorb(label, as_bytes(&values));
        Ok(values)
    }

    pub fn receive_one<F: Scalar>(&mut self, label: &str) -> Result<F> {
        Ok(self.receive(label, 1)?[0])
    }

    pub fn receive_root(&mut self, label: &str) -> Result<Digest> {
        let mut root = Digest::default();
        root.copy_from_slice(self.take(1)?);
        self.transcript.absorb(label, &root);
        Ok(root)
    }

    /// Ends a branch with the `elements` of some columns, and the `hashes` of their paths.
    pub fn finish_with<F: Scalar>(
        mut self,
        elements: usize,
        hashes: usize,
    ) -> Result<(Secret<F>, &'a [Digest])> {
        let columns = self.take_elements(elements)?;
        Ok((columns, self.take(hashes)?.as_chunks().0))
    }
}

/// The checks that have failed, in any branch.
#[derive(Default)]
pub(crate) struct Failures(Mutex<Vec<Check>>);

impl Failures {
    pub fn require(&self, check: Check, holds: bool) {
        if !holds {
            self.0.lock().push(check);
        }
    }

    /// Each failed check once, the earliest first.
    pub fn into_list(self) -> Vec<Check> {
        let mut checks = self.0.into_inner();
        checks.sort();
        checks.dedup();
        checks
    }
}
