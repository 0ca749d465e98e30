//! `bench groth16`. The prover verifies every proof, so that check is on the clock.

use std::path::{Path, PathBuf};

use ark_bls12_381::Bls12_381;
use ark_bn254::Bn254;
use clap::value_parser;
use proofmill_arith::PairingCurve;
use proofmill_formats::{CurveId, FileKind, Outputs, SnarkjsCurve, WtnsFile, Zkey, ZkeyFile};
use proofmill_groth16::{Prover, SyntheticCircuit};

use crate::curves::{CurveName, name};
use crate::runner::Clock;
use crate::variants::Variants;
use crate::{Case, Error, Result, Runner};

/// A batch of the synthetic circuit goes round this many witnesses.
const WITNESSES_IN_BATCH: u64 = 4;

#[derive(clap::Args)]
pub struct Arguments {
    /// Prove a dense synthetic circuit of 2^N rows; a list gives a case for each
    #[arg(long, value_name = "N", default_value = "20", value_delimiter = ',', value_parser = value_parser!(u32).range(2..=27))]
    log_size: Vec<u32>,
    /// The synthetic circuit's curve: bn254, bls12-381, bls12-377 or mnt4-753
    #[arg(
        long,
        default_value = "bn254",
        ignore_case = true,
        hide_possible_values = true
    )]
    curve: CurveName,
    /// Write the synthetic circuit.zkey and witness.wtns here, and load the key from that file
    #[arg(long, value_name = "FOLDER")]
    save: Option<PathBuf>,
    /// Prove with this key instead
    #[arg(long, value_name = "circuit.zkey", requires = "witness", conflicts_with_all = ["log_size", "curve", "save"])]
    zkey: Option<PathBuf>,
    /// The witness for --zkey
    #[arg(long, value_name = "witness.wtns", requires = "zkey")]
    witness: Option<PathBuf>,
    /// Time batches of this many proofs
    #[arg(long, value_name = "COUNT", value_parser = value_parser!(u32).range(1..=1_000_000))]
    batch: Option<u32>,
    #[command(flatten)]
    variants: Variants,
}

/// Puts one run on the clock.
type Run<'a, E> = &'a mut dyn FnMut(&Prover<E>, &mut Clock) -> Result<()>;

impl Arguments {
    pub(crate) fn inputs(&self) -> Vec<&Path> {
        self.zkey
            .iter()
            .chain(&self.witness)
            .map(PathBuf::as_path)
            .collect()
    }

    pub(crate) fn run(&self, runner: &mut Runner<'_>) -> Result<()> {
        if let Some((key, witness)) = self.zkey.as_ref().zip(self.witness.as_ref()) {
            let (file, witness) = (ZkeyFile::open(key)?, WtnsFile::open(witness)?);
            return match file.curve() {
                CurveId::Bn254 => self.real::<Bn254>(runner, key, &file, &witness),
                CurveId::Bls12_381 => self.real::<Bls12_381>(runner, key, &file, &witness),
            };
        }
        self.log_size
            .iter()
            .try_for_each(|&log_size| match (&self.save, self.curve) {
                (None, curve) => {
                    on_pairing!(curve, "Groth16", E => self.in_memory::<E>(runner, log_size))
                }
                (Some(folder), CurveName::Bn254) => self.saved::<Bn254>(runner, log_size, folder),
                (Some(folder), CurveName::Bls12_381) => {
                    self.saved::<Bls12_381>(runner, log_size, folder)
                }
                (Some(_), curve) => Err(Error::Usage(format!(
                    "snarkjs's files cannot be on {}: --save needs --curve bn254 or bls12-381",
                    name(curve)
                ))),
            })
    }

    fn real<E: SnarkjsCurve>(
        &self,
        runner: &mut Runner<'_>,
        path: &Path,
        key: &ZkeyFile,
        witness: &WtnsFile,
    ) -> Result<()> {
        let key = key.parse::<E>()?;
        witness.check_fits(E::ID, key.wires)?;
        let witness = witness.parse::<E>()?;
        let circuit = path.display().to_string();
        self.measure(
            runner,
            E::ID.into(),
            &circuit,
            &key,
            &mut |prover, clock| self.prove(prover, &[&witness], clock),
        )
    }

    fn in_memory<E: PairingCurve>(&self, runner: &mut Runner<'_>, log_size: u32) -> Result<()> {
        let circuit = SyntheticCircuit::<E>::new(log_size)?;
        let key = circuit.dev_setup(&runner.devices)?;
        self.synthetic(runner, &circuit, &key)
    }

    fn saved<E: SnarkjsCurve>(
        &self,
        runner: &mut Runner<'_>,
        log_size: u32,
        folder: &Path,
    ) -> Result<()> {
        let circuit = SyntheticCircuit::<E>::new(log_size)?;
        let [key, witness] = ["circuit.zkey", "witness.wtns"].map(|file| folder.join(file));
        let outputs = (
            Outputs::check_for(FileKind::Zkey, [&key], &[])?,
            Outputs::check_for(FileKind::Wtns, [&witness], &[])?,
        );
        let made = circuit.dev_setup(&runner.devices)?;
        outputs.0.stream(|out| made.write(out))?;
        drop(made);
        outputs.1.stream(|out| circuit.witness(0).write(out))?;
        self.synthetic(runner, &circuit, &ZkeyFile::open(key)?.parse()?)
    }

    fn synthetic<E: PairingCurve>(
        &self,
        runner: &mut Runner<'_>,
        circuit: &SyntheticCircuit<E>,
        key: &Zkey<E>,
    ) -> Result<()> {
        let (mut seeds, count) = (
            1..,
            if self.batch.is_some() {
                WITNESSES_IN_BATCH
            } else {
                1
            },
        );
        self.measure(runner, self.curve, "dense", key, &mut |prover, clock| {
            let witnesses: Vec<_> = (0..count)
                .zip(&mut seeds)
                .map(|(_, seed)| circuit.witness(seed))
                .collect();
            self.prove(
                prover,
                &witnesses
                    .iter()
                    .map(|witness| &witness[..])
                    .collect::<Vec<_>>(),
                clock,
            )
        })
    }

    fn prove<E: PairingCurve>(
        &self,
        prover: &Prover<E>,
        witnesses: &[&[E::ScalarField]],
        clock: &mut Clock,
    ) -> Result<()> {
        let Some(count) = self.batch else {
            return Ok(clock.time(|| prover.prove(witnesses[0])).map(drop)?);
        };
        let batch: Vec<_> = witnesses
            .iter()
            .copied()
            .cycle()
            .take(count as usize)
            .collect();
        let proofs = clock.time(|| prover.prove_batch(&batch));
        Ok(proofs.into_iter().try_for_each(|proof| proof.map(drop))?)
    }

    fn measure<E: PairingCurve>(
        &self,
        runner: &mut Runner<'_>,
        curve: CurveName,
        circuit: &str,
        key: &Zkey<E>,
        run: Run<'_, E>,
    ) -> Result<()> {
        for (options, mut settings) in self.variants.each() {
            settings.insert("circuit", circuit.into());
            let case = Case {
                benchmark: "groth16",
                curve: name(curve),
                log_size: Some(key.domain_size.ilog2()),
                settings,
                operations: self.batch.map(|count| count as usize),
            };
            let prover = Prover::new(&runner.devices, key, &options)?;
            let named = prover.devices();
            runner.measure(case, &mut |clock| {
                run(&prover, clock)?;
                // A time from a stand-in would be reported under the name of the device that failed.
                Ok(prover.devices() == named)
            })?;
        }
        Ok(())
    }
}
