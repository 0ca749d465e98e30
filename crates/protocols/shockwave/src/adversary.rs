//! Where tests fix the prover's randomness, and turn the honest prover into a cheating one.

use proofmill_arith::{Scalar, Vector};

use crate::Result;

/// Sees the prover's messages and some of its vectors, each under the name of its branch of the
/// transcript and its own, and may change them. The prover goes on from what it leaves.
pub type Adversary<'a, F> = dyn Fn(&str, &str, &mut [F]) + Sync + 'a;

/// What a test changes about one proof. The default changes nothing. `proofmill` does not export it,
/// since each field gives up secrecy or soundness.
#[derive(Clone, Copy, Default)]
pub struct Rig<'a, F> {
    /// Stands in for the operating system's randomness.
    pub seed: Option<[u8; 32]>,
    /// Fixes the challenges whatever the messages are, as a simulator programs the random oracle.
    pub coins: Option<[u8; 32]>,
    /// Watches the prover, or cheats.
    pub adversary: Option<&'a Adversary<'a, F>>,
}

/// The points at which the prover shows its values to an adversary. Without one they do nothing.
#[derive(Clone, Copy)]
pub(crate) struct Hook<'a, F> {
    adversary: Option<&'a Adversary<'a, F>>,
    branch: &'static str,
}

impl<'a, F: Scalar> Hook<'a, F> {
    pub fn new(adversary: Option<&'a Adversary<'a, F>>) -> Self {
        let branch = "trunk";
        Self { adversary, branch }
    }

    pub fn within(self, branch: &'static str) -> Self {
        Self { branch, ..self }
    }

    pub fn values(self, label: &str, values: &mut [F]) {
        if let Some(adversary) = self.adversary {
            adversary(self.branch, label, values);
        }
    }

    pub fn vector(self, label: &str, vector: &mut Vector<F>) -> Result<()> {
        if self.adversary.is_some() {
            let mut values = vector.to_vec()?;
            self.values(label, &mut values);
            *vector = values.into();
        }
        Ok(())
    }
}
