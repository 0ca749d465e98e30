//! `bench groth16`, `plonk` and `fflonk`. The prover verifies every proof, so that check is on the clock.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use clap::value_parser;
use proofmill_arith::PairingCurve;
use proofmill_device::Devices;
use proofmill_engine::output::Outputs;
use proofmill_engine::typed::for_each_index;
use proofmill_engine::typed::groth16::{Prover, ProverExt};
use proofmill_engine::{DenseCircuit, FileKind, Input, Key, Protocol, Source, Variant, Witness};
use proofmill_formats::CurveId;
use proofmill_groth16::{SyntheticCircuit, Zkey};
use proofmill_msm::Options;

use crate::curves::{CurveName, name};
use crate::runner::Clock;
use crate::variants::Variants;
use crate::{Case, Error, Result, Runner};

/// A batch of the synthetic circuit goes round this many witnesses.
const WITNESSES_IN_BATCH: usize = 4;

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

/// What is proved: a key, and a source of witnesses for it.
trait Subject {
    type Prover: Sync;
    type Witness: Sync;

    fn load(&self, devices: &Devices, options: &Options) -> Result<Self::Prover>;
    fn witness(&self, seed: u64) -> Self::Witness;
    fn prove(prover: &Self::Prover, witness: &Self::Witness) -> Result<()>;
    fn concurrency(prover: &Self::Prover) -> usize;
    fn devices(prover: &Self::Prover) -> String;
}

/// On the curves of snarkjs, the engine's prover: the very code that the commands run.
struct ThroughEngine<'a>(Key, &'a dyn Fn(u64) -> Witness);

impl Subject for ThroughEngine<'_> {
    type Prover = proofmill_engine::Prover;
    type Witness = Witness;

    fn load(&self, devices: &Devices, options: &Options) -> Result<Self::Prover> {
        Ok(self.0.load(devices, options)?)
    }

    fn witness(&self, seed: u64) -> Witness {
        self.1(seed)
    }

    fn prove(prover: &Self::Prover, witness: &Witness) -> Result<()> {
        Ok(prover.prove(Input::Values(witness)).map(drop)?)
    }

    fn concurrency(prover: &Self::Prover) -> usize {
        prover.concurrency()
    }

    fn devices(prover: &Self::Prover) -> String {
        prover.devices()
    }
}

/// On other curves, the library's generic prover.
struct Typed<E: PairingCurve>(Zkey<E>, SyntheticCircuit<E>);

impl<E: PairingCurve> Subject for Typed<E> {
    type Prover = Prover<E>;
    type Witness = proofmill_formats::Witness<E::ScalarField>;

    fn load(&self, devices: &Devices, options: &Options) -> Result<Prover<E>> {
        Ok(Prover::new(devices, &self.0, options)?)
    }

    fn witness(&self, seed: u64) -> Self::Witness {
        self.1.witness(seed)
    }

    fn prove(prover: &Prover<E>, witness: &Self::Witness) -> Result<()> {
        Ok(prover.prove(witness).map(drop)?)
    }

    fn concurrency(prover: &Prover<E>) -> usize {
        prover.concurrency()
    }

    fn devices(prover: &Prover<E>) -> String {
        prover.devices()
    }
}

impl Arguments {
    pub(crate) fn inputs(&self) -> Vec<&Path> {
        self.zkey
            .iter()
            .chain(&self.witness)
            .map(PathBuf::as_path)
            .collect()
    }

    pub(crate) fn run(&self, runner: &mut Runner<'_>, protocol: Protocol) -> Result<()> {
        if let Some((key, witness)) = self.zkey.as_ref().zip(self.witness.as_ref()) {
            return self.on_files(runner, protocol, key, witness);
        }
        self.log_size
            .iter()
            .try_for_each(|&log_size| match self.curve {
                CurveName::Bn254 => self.dense(runner, protocol, CurveId::Bn254, log_size),
                CurveName::Bls12_381 => self.dense(runner, protocol, CurveId::Bls12_381, log_size),
                curve if protocol != Protocol::Groth16 => Err(curve.lacks("PLONK")),
                curve if self.save.is_some() => Err(Error::Usage(format!(
                    "snarkjs's files cannot be on {}: --save needs --curve bn254 or bls12-381",
                    name(curve)
                ))),
                CurveName::Bls12_377 => self.dense_on::<ark_bls12_377::Bls12_377>(runner, log_size),
                CurveName::Mnt4_753 => self.dense_on::<ark_mnt4_753::MNT4_753>(runner, log_size),
                curve => Err(curve.lacks("Groth16")),
            })
    }

    fn on_files(
        &self,
        runner: &mut Runner<'_>,
        protocol: Protocol,
        key: &Path,
        witness: &Path,
    ) -> Result<()> {
        let key = Key::open_as(Source::open(key)?, protocol)?;
        let witness = key.witness(Input::Wtns(Source::open(witness)?))?;
        let info = key.info();
        let case = self.case(
            protocol,
            info.circom_curve()?.into(),
            info.domain_size.ilog2(),
            &info.name,
        );
        self.measure(runner, case, &ThroughEngine(key, &|_| witness.clone()))
    }

    fn dense(
        &self,
        runner: &mut Runner<'_>,
        protocol: Protocol,
        curve: CurveId,
        log_size: u32,
    ) -> Result<()> {
        let circuit = match Variant::of(protocol) {
            Ok(variant) => DenseCircuit::in_gates(curve, variant, log_size)?,
            Err(_) => DenseCircuit::new(curve, log_size)?,
        };
        let key = match &self.save {
            None => circuit.key(&runner.devices)?,
            Some(folder) => {
                let path = folder.join("circuit.zkey");
                let key = Outputs::check([(FileKind::Zkey, &path)], &[])?;
                let witness =
                    Outputs::check([(FileKind::Wtns, &folder.join("witness.wtns"))], &[])?;
                circuit.write(&runner.devices, key, witness)?;
                Key::open(Source::open(path)?)?
            }
        };
        let case = self.case(protocol, self.curve, log_size, "dense");
        self.measure(
            runner,
            case,
            &ThroughEngine(key, &|seed| circuit.witness(seed)),
        )
    }

    fn dense_on<E: PairingCurve>(&self, runner: &mut Runner<'_>, log_size: u32) -> Result<()> {
        let circuit = SyntheticCircuit::<E>::new(log_size)?;
        let subject = Typed(circuit.dev_setup(&runner.devices)?, circuit);
        self.measure(
            runner,
            self.case(Protocol::Groth16, self.curve, log_size, "dense"),
            &subject,
        )
    }

    fn case(&self, protocol: Protocol, curve: CurveName, log_size: u32, circuit: &str) -> Case {
        Case {
            benchmark: protocol.name(),
            curve: name(curve),
            log_size: Some(log_size),
            settings: [("circuit", circuit.into())].into(),
            operations: self.batch.map(|count| count as usize),
        }
    }

    fn measure<S: Subject>(&self, runner: &mut Runner<'_>, case: Case, subject: &S) -> Result<()> {
        let distinct = if self.batch.is_some() {
            WITNESSES_IN_BATCH
        } else {
            1
        };
        let mut seeds = 1..;
        for (options, settings) in self.variants.each() {
            let mut case = case.clone();
            case.settings.extend(settings);
            let prover = subject.load(&runner.devices, &options)?;
            let named = S::devices(&prover);
            runner.measure(case, &mut |clock| {
                let fresh = seeds
                    .by_ref()
                    .take(distinct)
                    .map(|seed| subject.witness(seed));
                let witnesses = Vec::from_iter(fresh);
                let prove = |index: usize| S::prove(&prover, &witnesses[index % distinct]);
                self.time(clock, S::concurrency(&prover), &prove)?;
                // After a failover, another device's time would be reported under the name of the
                // one that failed.
                Ok(S::devices(&prover) == named)
            })?;
        }
        Ok(())
    }

    /// Puts one proof on the clock, or one batch.
    fn time(
        &self,
        clock: &mut Clock,
        threads: usize,
        prove: &(dyn Fn(usize) -> Result<()> + Sync),
    ) -> Result<()> {
        let Some(count) = self.batch else {
            return clock.time(|| prove(0));
        };
        let first_failure = OnceLock::new();
        let attempt = |index| _ = prove(index).map_err(|error| first_failure.set(error));
        clock.time(|| for_each_index(count as usize, threads, &attempt));
        first_failure.into_inner().map_or(Ok(()), Err)
    }
}
