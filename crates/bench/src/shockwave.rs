//! `bench shockwave`. Proving and verifying are timed apart, and every proof is verified.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ark_bls12_381::Bls12_381;
use ark_bn254::Bn254;
use clap::value_parser;
use proofmill_device::Devices;
use proofmill_formats::{CurveId, R1cs, R1csFile, SnarkjsCurve, WtnsFile};
use proofmill_shockwave::{
    Experiment, Key, PreparedCircuit, Proof, ShockwaveField, synthetic, verify,
};

use crate::curves::{CurveName, name};
use crate::{Case, Error, Result, Runner};

#[derive(clap::Args)]
pub struct Arguments {
    /// Prove a synthetic circuit of 2^N constraints; a list gives a case for each
    #[arg(long, value_name = "N", default_value = "20", value_delimiter = ',', value_parser = value_parser!(u32).range(1..=26))]
    log_size: Vec<u32>,
    /// The synthetic circuit's curve: bn254 or bls12-381
    #[arg(
        long,
        default_value = "bn254",
        ignore_case = true,
        hide_possible_values = true
    )]
    curve: CurveName,
    /// Time the paper's protocol on the synthetic circuit: no masks, and four plain openings
    #[arg(long)]
    paper: bool,
    /// Prove this circuit instead
    #[arg(long, value_name = "circuit.r1cs", requires = "witness", conflicts_with_all = ["log_size", "curve", "paper"])]
    r1cs: Option<PathBuf>,
    /// The witness for --r1cs
    #[arg(long, value_name = "witness.wtns", requires = "r1cs")]
    witness: Option<PathBuf>,
}

impl Arguments {
    pub(crate) fn inputs(&self) -> Vec<&Path> {
        (self.r1cs.iter().chain(&self.witness).map(PathBuf::as_path)).collect()
    }

    pub(crate) fn run(&self, runner: &mut Runner<'_>) -> Result<()> {
        if let Some((path, witness)) = self.r1cs.as_ref().zip(self.witness.as_ref()) {
            let circuit = R1csFile::open(path)?;
            let witness = WtnsFile::open(witness)?;
            return match circuit.curve() {
                CurveId::Bn254 => from_files::<Bn254>(runner, path, &circuit, &witness),
                CurveId::Bls12_381 => from_files::<Bls12_381>(runner, path, &circuit, &witness),
            };
        }
        (self.log_size.iter()).try_for_each(|&log_size| match self.curve {
            CurveName::Bn254 => from_synthetic::<ark_bn254::Fr>(runner, log_size, self.paper),
            CurveName::Bls12_381 => {
                from_synthetic::<ark_bls12_381::Fr>(runner, log_size, self.paper)
            }
            _ => Err(Error::Usage(
                "Shockwave's circuits are on bn254 or bls12-381".into(),
            )),
        })
    }
}

fn from_files<E: SnarkjsCurve<ScalarField: ShockwaveField>>(
    runner: &mut Runner<'_>,
    path: &Path,
    circuit: &R1csFile,
    witness: &WtnsFile,
) -> Result<()> {
    let circuit = circuit.parse::<E>()?;
    witness.check_fits(E::ID, circuit.wires())?;
    let witness = witness.parse::<E>()?;
    from_circuit(runner, &path.display().to_string(), &circuit, &witness)
}

fn from_synthetic<F: ShockwaveField>(
    runner: &mut Runner<'_>,
    log_size: u32,
    is_paper: bool,
) -> Result<()> {
    if is_paper {
        let experiment = Experiment::<F>::new(&runner.devices, log_size, None)?;
        let statement = (experiment.key(), experiment.public());
        let prove = || experiment.prove(None);
        return measure(runner, "synthetic, unmasked", statement, &prove()?, &prove);
    }
    let (circuit, witness) = synthetic::<F>(log_size)?;
    from_circuit(runner, "synthetic", &circuit, &witness)
}

fn from_circuit<F: ShockwaveField>(
    runner: &mut Runner<'_>,
    title: &str,
    circuit: &R1cs<F>,
    witness: &[F],
) -> Result<()> {
    let prepared = PreparedCircuit::new(&runner.devices, circuit)?;
    let proof = prepared.prove(witness)?;
    let statement = (prepared.key(), &witness[1..=circuit.public()]);
    let prove = || prepared.prove_unverified(witness);
    measure(runner, title, statement, &proof, &prove)
}

fn measure<F: ShockwaveField>(
    runner: &mut Runner<'_>,
    title: &str,
    (key, public): (&Key, &[F]),
    proof: &Proof,
    prove: &dyn Fn() -> proofmill_shockwave::Result<Proof>,
) -> Result<()> {
    let case = |step: &str| Case {
        benchmark: "shockwave",
        curve: name(CurveName::from(F::CURVE)),
        log_size: Some(key.constraints.next_power_of_two().ilog2()),
        settings: BTreeMap::from([
            ("circuit", title.to_owned()),
            ("proof_size", format!("{} bytes", proof.as_bytes().len())),
            ("step", step.to_owned()),
        ]),
        operations: None,
    };
    runner.measure(case("prove"), &mut |clock| {
        Ok(verify(key, public, &clock.time(prove)?).is_ok())
    })?;
    let mut on_host = Runner {
        devices: Devices::cpu(),
        sink: &mut *runner.sink,
        ..*runner
    };
    on_host.measure(case("verify"), &mut |clock| {
        Ok(clock.time(|| verify(key, public, proof)).is_ok())
    })
}
