//! Where tests turn the honest prover into a cheating one.

use proofmill_arith::{Scalar, Vector};

use crate::Result;

/// Sees the prover's messages and some of its vectors, each under the name of its branch of the
/// transcript and its own, and may change them. The prover goes on from what it leaves.
pub type Meddler<F> = dyn Fn(&str, &str, &mut [F]) + Send + Sync;

/// Does nothing unless there is a meddler.
#[derive(Clone, Copy)]
pub(crate) struct Tap<'a, F> {
    meddler: Option<&'a Meddler<F>>,
    branch: &'static str,
}

impl<'a, F: Scalar> Tap<'a, F> {
    pub fn new(meddler: Option<&'a Meddler<F>>) -> Self {
        let branch = "trunk";
        Self { meddler, branch }
    }

    pub fn within(self, branch: &'static str) -> Self {
        Self { branch, ..self }
    }

    pub fn values(self, label: &str, values: &mut [F]) {
        if let Some(meddler) = self.meddler {
            meddler(self.branch, label, values);
        }
    }

    pub fn vector(self, label: &str, vector: &mut Vector<F>) -> Result<()> {
        if self.meddler.is_some() {
            let mut values = vector.to_vec()?;
            self.values(label, &mut values);
            *vector = values.into();
        }
        Ok(())
    }
}
