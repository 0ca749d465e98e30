//! `r1cs info`

use std::path::PathBuf;

use proofmill_engine::{Source, circuit_info};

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
        let info = circuit_info(Source::open(&self.circuit)?)?;
        if info.has_custom_gates {
            log::info!("the circuit also has custom gates, which are not counted or checked");
        }
        let counts = info.counts;
        // Scripts search for snarkjs's labels.
        let field = match info.curve {
            Some(curve) => format!("Curve: {curve}"),
            None => format!("Unknown Curve. Prime: {}", info.prime),
        };
        let lines = [
            ("Wires", counts.wires as u64),
            ("Constraints", counts.constraints as u64),
            ("Private Inputs", counts.private_inputs as u64),
            ("Public Inputs", counts.public_inputs as u64),
            ("Labels", counts.labels),
            ("Outputs", counts.outputs as u64),
        ];
        let lines = lines.map(|(label, count)| format!("\n# of {label}: {count}"));
        console::print(format_args!("{field}{}", lines.concat()))
    }
}
