//! `bench loops`: generated code against hand-written code, over BN254's scalars.

mod by_hand;
mod merkle_tree;
mod rounds;
mod rows;
mod runtime;
mod transform;

use ark_bn254::Fr;
use clap::{ValueEnum, value_parser};
use proofmill_arith::Vector;
use proofmill_loops::{Loops, parallel};

use crate::curves::name;
use crate::runner::{Clock, Rival};
use crate::{Case, Distribution, Result, Runner};

#[derive(Clone, Copy, ValueEnum)]
enum Subject {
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

#[derive(clap::Args)]
pub struct Arguments {
    /// What to compare; a list gives cases for each [default: all]
    #[arg(long, value_delimiter = ',')]
    case: Vec<Subject>,
    /// The base-2 logarithm of the number of elements in a table, matrix or tree
    #[arg(long, value_name = "N", default_value = "22", value_delimiter = ',', value_parser = value_parser!(u32).range(6..=26))]
    log_size: Vec<u32>,
}

impl Arguments {
    pub(crate) fn run(&self, runner: &mut Runner<'_>) -> Result<()> {
        let subjects = match self.case.as_slice() {
            [] => Subject::value_variants(),
            chosen => chosen,
        };
        for (&log_size, &subject) in
            (self.log_size.iter()).flat_map(|size| subjects.iter().map(move |one| (size, one)))
        {
            let on = Loops::new(&runner.devices)?;
            let trial = Trial {
                on,
                subject,
                log_size,
            };
            match subject {
                Subject::Sumcheck => rounds::against_hand(&trial, runner),
                Subject::Rows => rows::against_hand(&trial, runner),
                Subject::Merkle => merkle_tree::against_tuned(&trial, runner),
                Subject::Ntt => transform::against_tuned(&trial, runner),
                Subject::Fusion => rounds::fusion(&trial, runner),
                Subject::Deferral => runtime::deferral(&trial, runner),
                Subject::Pooling => runtime::pooling(&trial, runner),
            }?;
        }
        Ok(())
    }
}

/// One subject at one size.
struct Trial {
    on: Loops,
    subject: Subject,
    log_size: u32,
}

impl Trial {
    fn len(&self) -> usize {
        1 << self.log_size
    }

    /// Random values on the host, and the same on the device.
    fn input(&self, len: usize, seed: u64) -> Result<(Vec<Fr>, Vector<Fr>)> {
        let values = Distribution::Uniform.scalars(len, seed);
        let vector = self.on.upload(&values)?;
        Ok((values, vector))
    }

    fn rival<'a>(
        &self,
        code: &str,
        run: &'a mut dyn FnMut(&mut Clock) -> Result<bool>,
    ) -> Rival<'a> {
        let case = Case {
            benchmark: "loops",
            curve: "bn254".into(),
            log_size: Some(self.log_size),
            settings: [("case", name(self.subject)), ("code", code.into())].into(),
            operations: None,
        };
        Rival::new(case, run)
    }

    /// Compares where the vectors live, and clears `found`, so that the next run must write it again.
    fn check_and_clear(&self, found: &mut Vector<Fr>, expected: &Vector<Fr>) -> Result<bool> {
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
