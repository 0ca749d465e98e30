//! `bench loops`: generated code against hand-written code, over BN254's scalars.

mod by_hand;
mod merkle_tree;
mod rounds;
mod rows;
mod runtime;
mod transform;
mod trial;

use clap::{ValueEnum, value_parser};
use proofmill_loops::Loops;

use self::trial::{Subject, Trial};
use crate::{Result, Runner};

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
