//! `r1cs info`

use std::path::PathBuf;

use proofmill::formats::{CurveId, R1csFile};

use crate::console;
use crate::error::Result;

/// Print a circuit's curve and sizes
#[derive(clap::Args)]
pub struct CircuitInfo {
    /// The circuit
    #[arg(value_name = "circuit.r1cs", default_value = "circuit.r1cs")]
    circuit: PathBuf,
}

impl CircuitInfo {
    pub fn run(&self) -> Result<()> {
        let file = R1csFile::open(&self.circuit)?;
        // The header is believed only if the constraints bear it out.
        on_curve!(file.curve(), E => drop(file.parse::<E>()?));
        // Scripts search for snarkjs's labels, and its spelling of the curves here.
        let curve = match file.curve() {
            CurveId::Bn254 => "bn-128",
            CurveId::Bls12_381 => "bls12-381",
        };
        let counts = file.counts();
        let lines = [
            ("Wires", counts.wires as u64),
            ("Constraints", counts.constraints as u64),
            ("Private Inputs", counts.private_inputs as u64),
            ("Public Inputs", counts.public_inputs as u64),
            ("Labels", counts.labels),
            ("Outputs", counts.outputs as u64),
        ];
        let lines = lines.map(|(label, count)| format!("\n# of {label}: {count}"));
        console::print(format_args!("Curve: {curve}{}", lines.concat()))
    }
}
