//! Where tests turn the honest prover into a cheating one.

use proofmill_arith::{Scalar, Vector};

use crate::Result;

/// Sees the prover's messages and some of its vectors, each under the name of its branch of the
/// transcript and its own, and may change them. The prover goes on from what it leaves.
pub type Adversary<F> = dyn Fn(&str, &str, &mut [F]) + Send + Sync;

/// The points at which the prover shows its values to an adversary. Without one they do nothing.
#[derive(Clone, Copy)]
pub(crate) struct Hook<'a, F> {
    adversary: Option<&'a Adversary<F>>,
    branch: &'static str,
}

impl<'a, F: Scalar> Hook<'a, F> {
    pub fn new(adversary: Option<&'a Adversary<F>>) -> Self {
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
