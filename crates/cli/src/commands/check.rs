//! `wtns check`

use std::path::PathBuf;

use proofmill_engine::{CheckOptions, Source, check_witness};

use crate::console;
use crate::error::Result;

/// Check a witness against its circuit, and name the first constraints that fail
#[derive(clap::Args)]
pub struct Check {
    /// The circuit
    #[arg(value_name = "circuit.r1cs", default_value = "circuit.r1cs")]
    circuit: PathBuf,
    /// The witness
    #[arg(value_name = "witness.wtns", default_value = "witness.wtns")]
    witness: PathBuf,
    /// The signals' names, from circom --sym [default: the .sym beside the circuit]
    #[arg(long, value_name = "FILE")]
    sym: Option<PathBuf>,
    /// Also show the values in each failing constraint, which may be secret
    #[arg(long)]
    values: bool,
}

impl Check {
    pub fn run(&self) -> Result<()> {
        let circuit = Source::open(&self.circuit)?;
        let witness = Source::open(&self.witness)?;
        let options = CheckOptions {
            symbols: self.sym.as_ref().map(Source::open).transpose()?,
            shows_values: self.values,
        };
        let checked = check_witness(circuit, witness, options)?;
        if checked.has_custom_gates {
            log::warn!("the circuit's custom gates are not checked, only its rank-1 constraints");
        }
        checked
            .listing
            .iter()
            .for_each(|line| console::report(line));
        checked.verdict?;
        let kind = if checked.has_custom_gates {
            "rank-1 "
        } else {
            ""
        };
        console::confirm(format_args!(
            "The witness satisfies every {kind}constraint ({} in all).",
            checked.constraints
        ))
    }
}
