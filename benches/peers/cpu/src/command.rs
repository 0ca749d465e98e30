//! Whole commands, from files to a proof on disk. The peer's command is this program again.

use std::fs::File;
use std::io::BufReader;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, anyhow, ensure};
use ark_bn254::{Bn254, Fr};
use ark_ff::UniformRand;
use peers_harness::{Outcome, Pairs, timed};
use proofmill_formats::WtnsFile;
use proofmill_groth16::Verifier;
use proofmill_groth16::{ProofFile, Zkey, ZkeyFile};
use rand::rngs::OsRng;
use taceo_circom_types::{CheckElement, Witness, groth16};
use taceo_groth16::{CircomReduction, Groth16};

pub struct Circuit {
    files: [PathBuf; 2],
    key: Zkey<Bn254>,
}

impl Circuit {
    pub fn open(folder: &Path) -> Result<Self> {
        let files = ["circuit.zkey", "witness.wtns"].map(|name| folder.join(name));
        let key = ZkeyFile::open(&files[0])?.parse()?;
        Ok(Self { files, key })
    }

    pub fn log_size(&self) -> u32 {
        self.key.domain_size.ilog2()
    }

    pub fn compare(&self, program: &Path, count: NonZeroUsize) -> Result<Outcome> {
        let folder = tempfile::tempdir()?;
        let [proof, public] = ["proof.json", "public.json"].map(|name| folder.path().join(name));
        let run = |command: &mut Command| {
            timed(|| {
                ensure!(command.status()?.success(), "{command:?} failed");
                let written = ProofFile::open(&proof)?.parse::<Bn254>()?;
                std::fs::remove_file(&proof)?;
                Ok(written)
            })
        };
        let mut ours = Command::new(program);
        let mut theirs = Command::new(std::env::current_exe()?);
        ours.args(["groth16", "prove", "--quiet", "--device", "cpu"]);
        ours.args(&self.files).args([&proof, &public]);
        theirs.arg("taceo").args(&self.files).arg(&proof);
        let pairs = Pairs::run(count, || run(&mut ours), || run(&mut theirs))?;

        let witness = WtnsFile::open(&self.files[1])?.parse::<Bn254>()?;
        let verifier = Verifier::new(&self.key.verifying_key);
        Ok(Outcome {
            timing: pairs.timing(),
            check: pairs.check(|proof| {
                verifier
                    .verify(&witness[1..=self.key.public], proof)
                    .is_ok()
            }),
        })
    }
}

/// With no checks of the key's points, and none of the proof.
pub fn prove_with_taceo(key: &Path, witness: &Path, proof: &Path) -> Result<()> {
    let (matrices, key) =
        groth16::Zkey::<Bn254>::from_reader(File::open(key)?, CheckElement::No)?.into();
    let witness = Witness::<Fr>::from_reader(BufReader::new(File::open(witness)?))?;
    let [r, s] = [(); 2].map(|()| Fr::rand(&mut OsRng));
    let made = Groth16::<Bn254>::prove::<CircomReduction>(&key, r, s, &matrices, &witness.values);
    let made = groth16::Proof::from(made.map_err(|error| anyhow!("{error}"))?);
    std::fs::write(proof, serde_json::to_vec(&made)?)?;
    // Freeing would only add to its time.
    std::mem::forget((matrices, key));
    Ok(())
}
