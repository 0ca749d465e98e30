//! `r1cs print`

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use proofmill_engine::{Export, Source};

use crate::console;
use crate::error::Result;

/// Print a circuit's constraints, by the names of their signals
#[derive(clap::Args)]
pub struct Print {
    /// The circuit
    #[arg(value_name = "circuit.r1cs", default_value = "circuit.r1cs")]
    circuit: PathBuf,
    /// The signals' names, from circom --sym [default: the .sym beside the circuit]
    #[arg(value_name = "circuit.sym")]
    symbols: Option<PathBuf>,
}

impl Print {
    pub fn run(self) -> Result<()> {
        let circuit = Source::open(&self.circuit)?;
        let beside = Some(self.circuit.with_extension("sym")).filter(|path| path.is_file());
        let symbols = self.symbols.or(beside).map(Source::open).transpose()?;
        let has_names = symbols.is_some();
        let lines = Export::constraints(circuit, symbols)?;
        if !has_names {
            log::info!("a .sym file from `circom --sym` would show the signals by name");
        }
        let mut out = BufWriter::new(io::stdout().lock());
        console::printed(lines.write(&mut out)?.and_then(|()| out.flush()))
    }
}
