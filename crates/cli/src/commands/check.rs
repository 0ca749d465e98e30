//! `wtns check`

use std::path::PathBuf;

use proofmill::formats::{R1csFile, SnarkjsCurve, WtnsFile};
use proofmill::groth16::check_witness;

use crate::console;
use crate::error::{Error, Result};

/// Check a witness against its circuit, and name the first constraints that fail
#[derive(clap::Args)]
pub struct Check {
    /// The circuit
    #[arg(value_name = "circuit.r1cs", default_value = "circuit.r1cs")]
    circuit: PathBuf,
    /// The witness
    #[arg(value_name = "witness.wtns", default_value = "witness.wtns")]
    witness: PathBuf,
}

impl Check {
    pub fn run(&self) -> Result<()> {
        let circuit = R1csFile::open(&self.circuit)?;
        on_curve!(circuit.curve(), E => self.check::<E>(&circuit))
    }

    fn check<E: SnarkjsCurve>(&self, circuit: &R1csFile) -> Result<()> {
        let witness = WtnsFile::open(&self.witness)?;
        let circuit = circuit.parse::<E>()?;
        witness.check_fits(E::ID, circuit.wires())?;
        check_witness(&circuit, &witness.parse::<E>()?).map_err(Error::about(&self.witness))?;
        console::confirm(format_args!(
            "The witness satisfies every constraint ({} in all).",
            circuit.constraints()
        ))
    }
}
