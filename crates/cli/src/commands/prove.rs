//! `prove`, for each of snarkjs's protocols

use std::path::{Path, PathBuf};

use proofmill_engine::output::Outputs;
use proofmill_engine::{Devices, FileKind, Input, Key, Options, Proof, Protocol, Prover, Source};

use crate::error::Result;
use crate::flags::{DeviceFlags, PlanFlags};

/// Make a proof, verify it, and write it with its public signals
#[derive(clap::Args)]
pub struct Prove {
    /// The proving key
    #[arg(value_name = "circuit.zkey", default_value = "circuit_final.zkey")]
    key: PathBuf,
    /// The witness
    #[arg(value_name = "witness.wtns", default_value = "witness.wtns")]
    witness: PathBuf,
    /// Where to write the proof
    #[arg(value_name = "proof.json", default_value = "proof.json")]
    proof: PathBuf,
    /// Where to write the public signals
    #[arg(value_name = "public.json", default_value = "public.json")]
    public: PathBuf,
    #[command(flatten)]
    flags: DeviceFlags,
    #[command(flatten)]
    plan: PlanFlags,
}

impl Prove {
    pub fn run(&self, protocol: Protocol) -> Result<()> {
        let inputs: &[&Path] = &[&self.key, &self.witness];
        let recorder = self
            .flags
            .recorder(inputs, &[&self.proof, &self.public])?
            .start();
        // The timeline of a failure is of use too.
        self.prove(protocol, inputs).and(recorder.finish())
    }

    fn prove(&self, protocol: Protocol, inputs: &[&Path]) -> Result<()> {
        let key = Key::open_as(Source::open(&self.key)?, protocol)?;
        let witness = Source::open(&self.witness)?;
        key.check_fits(&witness)?;
        let outputs = Proof::outputs(FileKind::Proof, &self.proof, &self.public, inputs)?;
        prove_once(
            &key,
            &self.flags.devices(),
            &self.plan.options(),
            Input::Wtns(witness),
            outputs,
        )
    }
}

/// Makes a command's one proof, and writes it.
pub fn prove_once(
    key: &Key,
    devices: &Devices,
    options: &Options,
    input: Input<'_>,
    outputs: Outputs<2>,
) -> Result<()> {
    key.info().warn_if_for_tests();
    let (proof, prover) = key.prove_once(devices, options, input)?;
    deliver(&proof, prover, outputs)
}

/// Writes a command's one proof, and leaves its prover to the end of the process.
pub fn deliver(proof: &Proof, prover: Prover, outputs: Outputs<2>) -> Result<()> {
    proof.write(outputs)?;
    // Not on standard output, which may be where the proof went.
    log::info!("OK! Proved on {} and verified.", prover.devices());
    prover.abandon();
    Ok(())
}
