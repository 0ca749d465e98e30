//! Times sppark's MSM and NTT beside proofmill's, on the same card and inputs.

mod msm;
mod ntt;
mod peer;

use std::cell::LazyCell;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::{Parser, ValueEnum};
use peers_harness::{Case, Flags, Outcome, Report};
use proofmill_device::Devices;
use proofmill_msm::Options;
use proofmill_poly::ntt::Order;

use crate::peer::msm::SpparkCurve;

const MSM_LOG_SIZES: &[u32] = &[20, 22];
const NTT_LOG_SIZES: &[u32] = &[20, 22, 24];

/// Times sppark's MSM and NTT beside proofmill's, and checks every result
#[derive(Parser)]
struct Arguments {
    /// The cases to run [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    cases: Option<Vec<CaseName>>,
    /// The curves to run; the NTT is on BN254 alone [default: both]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    curves: Option<Vec<CurveName>>,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum CaseName {
    /// Bases on the card, ours with a table; scalars in ordinary host memory
    MsmTable,
    /// The same, ours without a table
    MsmNoTable,
    /// Bases and scalars in ordinary host memory
    MsmFromHost,
    /// On the card, from natural to natural order
    NttNatural,
    /// On the card, from natural to bit-reversed order
    NttReversed,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum CurveName {
    Bn254,
    #[value(name = "bls12-381")]
    Bls12_381,
}

struct Run<'a> {
    arguments: &'a Arguments,
    devices: &'a Devices,
    report: Report<'a>,
}

fn main() -> Result<ExitCode> {
    let arguments = &Arguments::parse();
    let devices = &arguments.flags.devices()?;
    let mut run = Run {
        arguments,
        devices,
        report: Report::new(&arguments.flags, "sppark 0.1.16", devices.start()?),
    };
    run.msm::<ark_bn254::g1::Config>(CurveName::Bn254);
    run.msm::<ark_bls12_381::g1::Config>(CurveName::Bls12_381);
    run.ntt();
    Ok(run.report.exit_code())
}

impl Run<'_> {
    fn msm<C: SpparkCurve>(&mut self, curve: CurveName) {
        let flags = &self.arguments.flags;
        let devices = self.devices;
        for &log_size in flags.log_sizes(MSM_LOG_SIZES) {
            let inputs = LazyCell::new(|| msm::Inputs::<C>::random(devices, log_size));
            let inputs = || (inputs.as_ref()).map_err(|error| anyhow!("no inputs: {error:#}"));
            self.compare(CaseName::MsmTable, curve, log_size, || {
                inputs()?.resident(devices, &Options::default(), flags.pairs)
            });
            self.compare(CaseName::MsmNoTable, curve, log_size, || {
                inputs()?.resident(devices, &Options::default().no_table(), flags.pairs)
            });
            self.compare(CaseName::MsmFromHost, curve, log_size, || {
                inputs()?.on_host(devices, flags.pairs)
            });
        }
    }

    fn ntt(&mut self) {
        let flags = &self.arguments.flags;
        let devices = self.devices;
        for &log_size in flags.log_sizes(NTT_LOG_SIZES) {
            let values = LazyCell::new(|| ntt::random_values(log_size));
            for (name, output) in [
                (CaseName::NttNatural, Order::Natural),
                (CaseName::NttReversed, Order::BitReversed),
            ] {
                self.compare(name, CurveName::Bn254, log_size, || {
                    ntt::compare(devices, &values, output, flags.pairs)
                });
            }
        }
    }

    fn compare(
        &mut self,
        name: CaseName,
        curve: CurveName,
        log_size: u32,
        comparison: impl FnOnce() -> Result<Outcome>,
    ) {
        if is_chosen(name, &self.arguments.cases) && is_chosen(curve, &self.arguments.curves) {
            let case = Case {
                name: &spelling(name),
                curve: &spelling(curve),
                log_size,
            };
            self.report.compare(case, comparison);
        }
    }
}

fn is_chosen<T: PartialEq>(value: T, choice: &Option<Vec<T>>) -> bool {
    choice.as_ref().is_none_or(|list| list.contains(&value))
}

/// As on the command line.
fn spelling(value: impl ValueEnum) -> String {
    let value = value.to_possible_value().expect("no variant is skipped");
    value.get_name().into()
}
