//! Times the libraries that run on a CPU beside proofmill, on the same inputs.

use std::process::ExitCode;

use anyhow::{Result, anyhow};
use ark_bls12_381::{G1Projective, g1};
use ark_ec::VariableBaseMSM;
use clap::Parser;
use peers_harness::{Case, Flags, Outcome, Pairs, Report, timed};
use proofmill_bench::{Distribution, RandomBases};
use proofmill_device::Devices;

/// The largest MSM of a Sapling Spend has one term fewer than this power of two.
const SPEND_LOG_SIZE: u32 = 17;

/// Times arkworks' MSM beside proofmill's, and checks every result
#[derive(Parser)]
struct Arguments {
    /// Where proofmill runs
    #[arg(long, default_value = "cpu")]
    device: Devices,
    #[command(flatten)]
    flags: Flags,
}

fn main() -> Result<ExitCode> {
    let Arguments { device, flags } = &Arguments::parse();
    let mut report = Report::new(flags, "arkworks 0.6", device.start()?);
    let case = Case {
        name: "msm-spend",
        curve: "bls12-381",
        log_size: SPEND_LOG_SIZE,
    };
    report.compare(case, || {
        let terms = (1 << SPEND_LOG_SIZE) - 1;
        let bases = RandomBases::<g1::Config>::new(device, terms)?;
        let (points, scalars) = (bases.points(), Distribution::Uniform.scalars(terms, 0));
        let pairs = Pairs::run(
            flags.pairs,
            || timed(|| proofmill_msm::msm(device, points, &scalars)),
            || {
                timed(|| {
                    G1Projective::msm(points, &scalars).map_err(|_| anyhow!("unequal lengths"))
                })
            },
        )?;
        let sum = bases.expected(&scalars);
        Ok(Outcome {
            timing: pairs.timing(),
            check: pairs.check(|found| *found == sum),
        })
    });
    Ok(report.exit_code())
}
