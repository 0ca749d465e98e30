//! `bench witness`. Every witness is compared with the one that wasmtime gives.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use ark_bls12_381::Bls12_381;
use ark_bn254::Bn254;
use proofmill_device::{Cache, Devices, Error as DeviceError, ErrorExt};
use proofmill_formats::{CurveId, Source};
use proofmill_witness::{AnyGenerator, Cancel, Inputs, Limits};
use rayon::ThreadPoolBuilder;

use crate::curves::{CurveName, name};
use crate::runner::{Clock, Contender};
use crate::{Case, Result, Runner};

#[derive(clap::Args)]
pub struct Arguments {
    /// The witness generator, from circom --wasm
    #[arg(value_name = "circuit.wasm")]
    generator: PathBuf,
    /// The circuit's inputs
    #[arg(value_name = "input.json")]
    inputs: PathBuf,
}

/// The witness in the form that the prover takes or, over another prime, that a file holds.
type Calculate<'a, W> =
    &'a (dyn Fn(&AnyGenerator) -> std::result::Result<W, proofmill_witness::Error> + Sync);

impl Arguments {
    pub(crate) fn inputs(&self) -> Vec<&Path> {
        vec![&self.generator, &self.inputs]
    }

    pub(crate) fn run(&self, runner: &mut Runner<'_>) -> Result<()> {
        let inputs = &Inputs::open(&self.inputs)?;
        let wasm = Source::open(&self.generator)?;
        let reference = AnyGenerator::open_in_wasmtime(&wasm, Limits::default())?;
        let trial = Trial { wasm, reference };
        let on_host = &mut Runner {
            devices: Devices::cpu(),
            sink: &mut *runner.sink,
            ..*runner
        };
        let cancel = &Cancel::new();
        match trial.reference.curve() {
            Ok(CurveId::Bn254) => trial.run(on_host, &|it| it.calculate::<Bn254>(inputs, cancel)),
            Ok(CurveId::Bls12_381) => {
                trial.run(on_host, &|it| it.calculate::<Bls12_381>(inputs, cancel))
            }
            Err(_) => trial.run(on_host, &|it| it.calculate_plain(inputs, cancel)),
        }
    }
}

struct Trial {
    wasm: Source,
    reference: AnyGenerator,
}

impl Trial {
    fn run<W>(&self, runner: &mut Runner<'_>, calculate: Calculate<'_, W>) -> Result<()>
    where
        W: Deref<Target: PartialEq> + Sync,
    {
        let expected = calculate(&self.reference)?;
        let open = || AnyGenerator::open(&self.wasm, Limits::default());
        let generator = open()?;
        if let Some(reason) = generator.why_not_compiled() {
            log::warn!("every case runs in wasmtime: {reason}");
        }
        let one_core = (ThreadPoolBuilder::new().num_threads(1).build())
            .map_err(|error| DeviceError::failed("the host", "starting a thread", error))?;
        let time = |clock: &mut Clock, generator: &AnyGenerator| -> Result<bool> {
            Ok(*clock.time(|| calculate(generator))? == *expected)
        };
        runner.compare(vec![
            Contender::new(self.case("on one core"), &mut |clock| {
                one_core.install(|| time(clock, &generator))
            }),
            Contender::new(self.case("on all cores"), &mut |clock| {
                time(clock, &generator)
            }),
            Contender::new(self.case("in wasmtime"), &mut |clock| {
                time(clock, &self.reference)
            }),
        ])?;

        let mut from_cache = self.case("load from the cache");
        let mut cold = self.case("compile");
        if let Some(bytes) = generator.program_bytes() {
            for case in [&mut from_cache, &mut cold] {
                (case.settings).insert("program_size", format!("{bytes} bytes"));
            }
        }
        let time_opening = |clock: &mut Clock| -> Result<bool> {
            let opened = clock.time(open)?;
            Ok(*calculate(&opened)? == *expected)
        };
        runner.measure(from_cache, &mut |clock| time_opening(clock))?;
        // It can take seconds, and users meet it with nothing warm.
        let mut once = Runner {
            devices: Devices::cpu(),
            runs: Some(1),
            sink: &mut *runner.sink,
            ..*runner
        };
        let compile = &mut |clock: &mut Clock| Cache::unused_by(|| time_opening(clock));
        once.compare_after(0, vec![Contender::new(cold, compile)])
    }

    fn case(&self, step: &str) -> Case {
        let curve = self.reference.curve().map(CurveName::from);
        Case {
            benchmark: "witness",
            curve: curve.map_or("none".into(), name),
            settings: BTreeMap::from([
                ("circuit", self.wasm.name.clone()),
                ("circuit_size", format!("{} wires", self.reference.wires())),
                ("step", step.to_owned()),
            ]),
            ..Case::default()
        }
    }
}
