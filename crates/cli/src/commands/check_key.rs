//! `zkey check`

use std::path::PathBuf;

use proofmill_engine::{Source, check_key};

use crate::console::{self, Fraction};
use crate::error::Result;

/// Check that every point of a proving key is on its curve and in its subgroup
///
/// That the key belongs to a given circuit and ceremony is for `proofmill zkey verify` to check.
#[derive(clap::Args)]
pub struct CheckKey {
    /// The proving key
    #[arg(value_name = "circuit.zkey", default_value = "circuit_final.zkey")]
    key: PathBuf,
}

impl CheckKey {
    pub fn run(&self) -> Result<()> {
        let key = Source::open(&self.key)?;
        let bar = Fraction::new();
        let points = check_key(key, &|done| bar.set(done))?;
        drop(bar);
        console::confirm(format_args!(
            "Every point of the key is in its group ({points} in all)."
        ))
    }
}
