//! `groth16 prove`

use std::path::{Path, PathBuf};

use proofmill::formats::{Outputs, SnarkjsCurve, WtnsFile, Zkey, ZkeyFile, public_to_json};
use proofmill::groth16::Prover;
use proofmill::timeline;

use crate::error::{Error, Result};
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
    pub fn run(&self) -> Result<()> {
        let (key, witness) = (ZkeyFile::open(&self.key)?, WtnsFile::open(&self.witness)?);
        let inputs: &[&Path] = &[&self.key, &self.witness];
        let outputs = Outputs::check([&self.proof, &self.public], inputs)?;
        let recorder = (self.flags.recorder(inputs, &[&self.proof, &self.public])?).start();
        let proved = on_curve!(key.curve(), E => self.prove::<E>(&key, witness, outputs));
        // The timeline of a failure is of use too.
        proved.and(recorder.finish())
    }

    fn prove<E: SnarkjsCurve>(
        &self,
        key: &ZkeyFile,
        file: WtnsFile,
        outputs: Outputs<2>,
    ) -> Result<()> {
        let reading = timeline::span("read files");
        let key = key.parse::<E>()?;
        file.check_fits(E::ID, key.wires)?;
        let witness = file.parse::<E>()?;
        drop(file);
        drop(reading);
        warn_of_test_key(&key, &self.key);

        let prover = Prover::new(&self.flags.devices(), &key, &self.plan.options().uses(1))
            .map_err(Error::about(&self.key))?;
        prove_once(prover, &key, &witness, &self.witness, outputs)
    }
}

/// Makes a command's one proof and writes it. `source` is the file that the witness came from.
pub fn prove_once<E: SnarkjsCurve>(
    prover: Prover<E>,
    key: &Zkey<E>,
    witness: &[E::ScalarField],
    source: &Path,
    outputs: Outputs<2>,
) -> Result<()> {
    let proof = prover.prove(witness).map_err(Error::about(source))?;
    let writing = timeline::span("write proof");
    let public = public_to_json(&witness[1..=key.public]);
    outputs.write([proof.to_json().as_bytes(), public.as_bytes()])?;
    drop(writing);
    // Not on standard output, which may be where the proof went.
    log::info!("OK! Proved on {} and verified.", prover.devices());
    prover.abandon();
    Ok(())
}

pub fn warn_of_test_key<E: SnarkjsCurve>(key: &Zkey<E>, path: &Path) {
    if key.lacks_contribution() {
        log::warn!(
            "{} has had no contribution, so it is fit for tests only",
            path.display()
        );
    }
}
