//! What every comparison of loops shares: its subject, its inputs and its check.

use ark_bn254::Fr;
use clap::ValueEnum;
use proofmill_arith::Vector;
use proofmill_loops::{Loops, parallel};

use crate::curves::name;
use crate::runner::{Clock, Contender};
use crate::{Case, Distribution, Result};

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Subject {
    /// A cubic sumcheck round, against hand-written code
    Sumcheck,
    /// A combination of a matrix's rows, against hand-written code
    Rows,
    /// A Merkle tree, against the tuned operation
    Merkle,
    /// A batch of NTTs, against the tuned operation
    Ntt,
    /// The sumcheck round in one, two and four loops
    Fusion,
    /// Sixteen tables folded to their values: in batches, deferred, in tasks and eagerly
    Deferral,
    /// A tree of products in new vectors, with and without the pool
    Pooling,
}

/// One subject at one size.
pub(super) struct Trial {
    pub on: Loops,
    pub subject: Subject,
    pub log_size: u32,
}

impl Trial {
    pub fn len(&self) -> usize {
        1 << self.log_size
    }

    /// Random values on the host, and the same on the device.
    pub fn input(&self, len: usize, seed: u64) -> Result<(Vec<Fr>, Vector<Fr>)> {
        let values = Distribution::Uniform.scalars(len, seed);
        let vector = self.on.upload(&values)?;
        Ok((values, vector))
    }

    /// One entry of the comparison. `code` is the name under which it is reported.
    pub fn contender<'a>(
        &self,
        code: &str,
        run: &'a mut dyn FnMut(&mut Clock) -> Result<bool>,
    ) -> Contender<'a> {
        let case = Case {
            benchmark: "loops",
            curve: "bn254".into(),
            log_size: Some(self.log_size),
            settings: [("case", name(self.subject)), ("code", code.into())].into(),
            operations: None,
        };
        Contender::new(case, run)
    }

    /// Whether `found` equals `expected`, compared on their device. It clears `found`, so that the
    /// next run must write it again.
    pub fn check_and_clear(&self, found: &mut Vector<Fr>, expected: &Vector<Fr>) -> Result<bool> {
        let equal = parallel!(
            self.on,
            equal = Sum,
            for i in 0..found.len() {
                equal += (found[i] == expected[i]) as usize;
                found[i] = Fr::default();
            }
        )?;
        Ok(equal.wait()? == expected.len())
    }
}
