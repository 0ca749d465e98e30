//! `shockwave index`, `prove` and `verify`

use std::path::{Path, PathBuf};

use proofmill::formats::{
    FileKind, Outputs, PublicFile, R1cs, R1csFile, SnarkjsCurve, WtnsFile, public_to_json,
};
use proofmill::shockwave::{self, Key, Proof, Prover, ShockwaveField};
use proofmill::{Devices, timeline};

use crate::console;
use crate::error::{Error, Result};
use crate::flags::DeviceFlags;

/// Roughly what one core takes to index and prove, for each constraint or wire.
const CORE_SECONDS_PER_ROW: f64 = 40e-6;

#[derive(clap::Subcommand)]
pub enum Shockwave {
    Index(Index),
    Prove(Prove),
    Verify(Verify),
}

impl Shockwave {
    pub fn run(&self) -> Result<()> {
        match self {
            Self::Index(command) => command.run(),
            Self::Prove(command) => command.run(),
            Self::Verify(command) => command.run(),
        }
    }
}

/// Write the verifier's key for a circuit; it holds no secret, and anyone can make it again
#[derive(clap::Args)]
pub struct Index {
    /// The circuit
    #[arg(value_name = "circuit.r1cs")]
    circuit: PathBuf,
    /// Where to write the key
    #[arg(value_name = "verifier.key")]
    key: PathBuf,
    #[command(flatten)]
    flags: DeviceFlags,
}

impl Index {
    fn run(&self) -> Result<()> {
        let circuit = R1csFile::open(&self.circuit)?;
        let inputs: &[&Path] = &[&self.circuit];
        let output = Outputs::check_for(FileKind::ShockwaveKey, [&self.key], inputs)?;
        let recorder = self.flags.recorder(inputs, &[&self.key])?.start();
        let (key, devices) = on_curve!(circuit.curve(), E => {
            let circuit = circuit.parse::<E>()?;
            in_turn(&self.flags, &circuit, |devices| {
                shockwave::index(devices, &circuit).map_err(about(&self.circuit))
            })?
        });
        output.write([&key.to_bytes()])?;
        log::info!("OK! Indexed on {devices}.");
        recorder.finish()
    }
}

/// Make a proof, verify it, and write it with its public signals. It is not zero-knowledge: a proof
/// can reveal the whole witness
#[derive(clap::Args)]
pub struct Prove {
    /// The circuit
    #[arg(value_name = "circuit.r1cs")]
    circuit: PathBuf,
    /// The witness
    #[arg(value_name = "witness.wtns")]
    witness: PathBuf,
    /// Where to write the proof
    #[arg(value_name = "proof.bin")]
    proof: PathBuf,
    /// Where to write the public signals
    #[arg(value_name = "public.json")]
    public: PathBuf,
    #[command(flatten)]
    flags: DeviceFlags,
}

impl Prove {
    fn run(&self) -> Result<()> {
        let circuit = R1csFile::open(&self.circuit)?;
        let witness = WtnsFile::open(&self.witness)?;
        let inputs: &[&Path] = &[&self.circuit, &self.witness];
        let outputs = Outputs::check([&self.proof, &self.public], inputs)?;
        let recorder = (self.flags.recorder(inputs, &[&self.proof, &self.public])?).start();
        let proved = on_curve!(circuit.curve(), E => self.prove::<E>(&circuit, &witness, outputs));
        proved.and(recorder.finish())
    }

    fn prove<E: SnarkjsCurve<ScalarField: ShockwaveField>>(
        &self,
        circuit: &R1csFile,
        witness: &WtnsFile,
        outputs: Outputs<2>,
    ) -> Result<()> {
        let reading = timeline::span("read files");
        let circuit = circuit.parse::<E>()?;
        witness.check_fits(E::ID, circuit.wires())?;
        let witness = witness.parse::<E>()?;
        drop(reading);

        let (proof, devices) = in_turn(&self.flags, &circuit, |devices| {
            let prover = Prover::new(devices, &circuit).map_err(about(&self.circuit))?;
            prover.prove(&witness).map_err(about(&self.witness))
        })?;
        let writing = timeline::span("write proof");
        let public = public_to_json(&witness[1..=circuit.public()]);
        outputs.write([proof.as_bytes(), public.as_bytes()])?;
        drop(writing);
        log::info!("OK! Proved on {devices} and verified. The proof can reveal the witness.");
        Ok(())
    }
}

/// Check a proof against a key and public signals
#[derive(clap::Args)]
pub struct Verify {
    /// The key from `shockwave index`
    #[arg(value_name = "verifier.key")]
    key: PathBuf,
    /// The public signals
    #[arg(value_name = "public.json")]
    public: PathBuf,
    /// The proof
    #[arg(value_name = "proof.bin")]
    proof: PathBuf,
}

impl Verify {
    fn run(&self) -> Result<()> {
        let key = Key::open(&self.key)?;
        let bits = shockwave::soundness_bits(&key).map_err(about(&self.key))?;
        log::debug!("this key gives {bits:.2} bits of soundness");
        let (public, proof) = (PublicFile::open(&self.public)?, Proof::open(&self.proof)?);
        let verdict = on_curve!(key.curve, E => {
            shockwave::verify(&key, &public.parse::<E>(key.public as usize)?, &proof)
        });
        verdict.map_err(about(&self.proof))?;
        console::confirm("The proof is valid.")
    }
}

/// The result of `job`, and where it ran. Under `auto`, a device that fails is left for the next.
fn in_turn<F: ShockwaveField, T>(
    flags: &DeviceFlags,
    circuit: &R1cs<F>,
    job: impl Fn(&Devices) -> Result<T>,
) -> Result<(T, String)> {
    let rows = circuit.constraints().max(circuit.wires());
    let cpu_seconds = rows as f64 * CORE_SECONDS_PER_ROW / rayon::current_num_threads() as f64;
    let mut devices = flags.devices().for_one_job(cpu_seconds);
    loop {
        match (job(&devices), devices.stand_in()) {
            (Err(Error::Device(fault)), Some(next)) => {
                log::warn!("{fault}; moving to the next device");
                devices = next;
            }
            (result, _) => return Ok((result?, devices.start()?)),
        }
    }
}

/// For `map_err`: puts the name of the file that a step was working on to its failure.
fn about(file: &Path) -> impl FnOnce(shockwave::Error) -> Error {
    move |source| match source {
        shockwave::Error::Device(error) => Error::Device(error),
        source => Error::Shockwave {
            file: file.into(),
            source,
        },
    }
}
