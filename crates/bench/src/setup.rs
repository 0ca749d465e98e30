//! `bench setup`. Each key is checked against the ceremony's secrets, which are known here.

use std::path::{Path, PathBuf};

use ark_bls12_381::Bls12_381;
use ark_bn254::Bn254;
use clap::value_parser;
use proofmill_engine::output::Outputs;
use proofmill_engine::typed::groth16::setup;
use proofmill_formats::{CurveId, FileKind, PtauFile, R1csFile, SnarkjsCurve};

use crate::ceremony::ThrowawayCeremony;
use crate::curves::{CurveName, name};
use crate::{Case, Error, Result, Runner};

#[derive(clap::Args)]
pub struct Arguments {
    /// The circuit
    #[arg(long, value_name = "circuit.r1cs")]
    r1cs: PathBuf,
    /// The throwaway ceremony has 2^N rows [default: the fewest that fit the circuit]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=26))]
    power: Option<u32>,
    /// Write the throwaway ceremony here, and read it from that file; never make real keys from it
    #[arg(long, value_name = "throwaway.ptau")]
    save: Option<PathBuf>,
}

impl Arguments {
    pub(crate) fn inputs(&self) -> Vec<&Path> {
        vec![&self.r1cs]
    }

    pub(crate) fn run(&self, runner: &mut Runner<'_>) -> Result<()> {
        let circuit = R1csFile::open(&self.r1cs)?;
        match circuit.curve() {
            CurveId::Bn254 => self.measure::<Bn254>(runner, &circuit),
            CurveId::Bls12_381 => self.measure::<Bls12_381>(runner, &circuit),
        }
    }

    fn measure<E: SnarkjsCurve>(&self, runner: &mut Runner<'_>, file: &R1csFile) -> Result<()> {
        let circuit = file.parse::<E>()?;
        let devices = runner.devices.clone();
        let rows = circuit.constraints() + circuit.public() + 1;
        let log_size = rows.next_power_of_two().ilog2().max(1);
        let power = self.power.unwrap_or(log_size);
        if power < log_size {
            let cause = format!("the circuit needs a --power of {log_size} or more");
            return Err(Error::Usage(cause));
        }
        let ceremony = ThrowawayCeremony::<E>::new(power)?;
        let ptau = match &self.save {
            Some(path) => {
                let output = Outputs::check([(FileKind::Ptau, path)], &self.inputs())?;
                let points = ceremony.ptau(&devices)?;
                output.stream(&mut |out| points.write(out))?;
                PtauFile::open(path)?
            }
            None => {
                let mut bytes = Vec::new();
                (ceremony.ptau(&devices)?.write(&mut bytes)).expect("a vector takes any bytes");
                PtauFile::from_bytes("the throwaway ceremony", bytes.into())?
            }
        };
        let is_right = ceremony.key_test(&devices, &circuit)?;

        let case = Case {
            benchmark: "setup",
            curve: name(CurveName::from(E::ID)),
            log_size: Some(log_size),
            settings: [("circuit", self.r1cs.display().to_string())].into(),
            operations: None,
        };
        runner.measure(case, &mut |clock| {
            let made = clock.time(|| setup::<E>(&devices, &circuit, &ptau, &|_| ()))?;
            Ok(is_right(&made.key))
        })
    }
}
