//! `prove-batch`, for each of snarkjs's protocols

use std::path::PathBuf;

use proofmill_engine::{Key, Protocol, Source};

use crate::batch::BatchArguments;
use crate::error::Result;
use crate::flags::PlanFlags;

/// Prove many witnesses or inputs with one key; a bad one fails alone
///
/// a.wtns or a.json gives FOLDER/a.proof.json and FOLDER/a.public.json. If two files have the same
/// name, every output also gets the folders that tell them apart: 1/witness.wtns and 2/witness.wtns
/// give 1-witness.proof.json and 2-witness.proof.json. Line 7 of a.jsonl gives a-7.proof.json, and
/// that of a pipe line-7.proof.json. If any output exists already, nothing is proved.
#[derive(clap::Args)]
pub struct ProveBatch {
    /// The proving key
    #[arg(value_name = "circuit.zkey")]
    key: PathBuf,
    #[command(flatten)]
    batch: BatchArguments,
    #[command(flatten)]
    plan: PlanFlags,
}

impl ProveBatch {
    pub fn run(&self, protocol: Protocol) -> Result<()> {
        let key = Key::open_as(Source::open(&self.key)?, protocol)?;
        self.batch.prove(key, &self.key, &self.plan.options())
    }
}
