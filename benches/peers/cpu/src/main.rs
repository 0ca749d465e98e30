//! Times the libraries that run on a CPU beside proofmill, on the same cores and inputs.

mod command;
mod msm;
mod ntt;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use peers_harness::{Case, Flags, Outcome, Report};
use proofmill_device::Devices;

use crate::msm::{Peer, PeerCurve};

const MSM_LOG_SIZES: &[u32] = &[16, 20];
const NTT_LOG_SIZES: &[u32] = &[20];
/// The largest MSM of a Sapling Spend has one term fewer than this power of two.
const SPEND_LOG_SIZE: u32 = 17;

/// Times libraries that run on the CPU beside proofmill, and checks every result
#[derive(Parser)]
enum Command {
    /// An MSM in G1 with no table, from host memory
    Msm {
        /// The curves to run
        #[arg(long, value_delimiter = ',', default_value = "bn254,bls12-381")]
        curves: Vec<CurveName>,
        /// The peers to run, on each curve that they have
        #[arg(
            long,
            value_delimiter = ',',
            default_value = "arkworks,blst,halo2curves"
        )]
        peers: Vec<Peer>,
        #[command(flatten)]
        common: Common,
    },
    /// The same at the size of a Sapling Spend, beside arkworks
    Spend(Common),
    /// A forward transform on BN254, from natural to natural order, beside ark-poly
    Ntt(Common),
    /// The whole of `proofmill groth16 prove` on BN254, beside taceo-groth16
    Prove {
        /// A folder with circuit.zkey and witness.wtns
        circuit: PathBuf,
        /// The program to time
        #[arg(long, default_value = "proofmill")]
        program: PathBuf,
        #[command(flatten)]
        flags: Flags,
    },
    /// The peer's side of `prove`
    #[command(hide = true)]
    Taceo {
        key: PathBuf,
        witness: PathBuf,
        proof: PathBuf,
    },
}

#[derive(clap::Args)]
struct Common {
    /// Where proofmill runs
    #[arg(long, default_value = "cpu")]
    device: Devices,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum CurveName {
    Bn254,
    #[value(name = "bls12-381")]
    Bls12_381,
}

fn main() -> Result<ExitCode> {
    type Bls = ark_bls12_381::g1::Config;
    let mut is_right = true;
    match Command::parse() {
        Command::Msm {
            curves,
            peers,
            common,
        } => {
            for &log_size in common.flags.log_sizes(MSM_LOG_SIZES) {
                for (curve, &peer) in curves
                    .iter()
                    .flat_map(|curve| peers.iter().map(move |peer| (curve, peer)))
                {
                    is_right &= match curve {
                        CurveName::Bn254 if peer == Peer::Blst => true,
                        CurveName::Bn254 => {
                            common.msm::<ark_bn254::g1::Config>("msm", peer, log_size, 0)?
                        }
                        CurveName::Bls12_381 => common.msm::<Bls>("msm", peer, log_size, 0)?,
                    };
                }
            }
        }
        Command::Spend(common) => {
            is_right = common.msm::<Bls>("msm-spend", Peer::Arkworks, SPEND_LOG_SIZE, 1)?
        }
        Command::Ntt(common) => {
            for &log_size in common.flags.log_sizes(NTT_LOG_SIZES) {
                let case = Case {
                    name: "ntt-natural",
                    curve: "bn254",
                    log_size,
                };
                is_right &= common.report("ark-poly 0.6", case, || {
                    ntt::compare(&common.device, log_size, common.flags.pairs)
                })?;
            }
        }
        Command::Prove {
            circuit,
            program,
            flags,
        } => {
            let circuit = command::Circuit::open(&circuit)?;
            let device = Devices::cpu();
            let case = Case {
                name: "command",
                curve: "bn254",
                log_size: circuit.log_size(),
            };
            let count = flags.pairs;
            is_right = Common { device, flags }.report("taceo-groth16 0.2.2", case, || {
                circuit.compare(&program, count)
            })?;
        }
        Command::Taceo {
            key,
            witness,
            proof,
        } => command::prove_with_taceo(&key, &witness, &proof)?,
    }
    Ok(ExitCode::from(u8::from(!is_right)))
}

impl Common {
    /// Over 2^`log_size` terms less `fewer`.
    fn msm<C: PeerCurve>(
        &self,
        name: &str,
        peer: Peer,
        log_size: u32,
        fewer: usize,
    ) -> Result<bool> {
        let case = Case {
            name,
            curve: C::NAME,
            log_size,
        };
        let terms = (1 << log_size) - fewer;
        self.report(peer.release(), case, || {
            msm::compare::<C>(&self.device, peer, terms, self.flags.pairs)
        })
    }

    /// Whether the comparison ran and gave right results.
    fn report(
        &self,
        peer: &str,
        case: Case,
        comparison: impl FnOnce() -> Result<Outcome>,
    ) -> Result<bool> {
        let mut report = Report::new(&self.flags, peer, self.device.start()?);
        report.compare(case, comparison);
        Ok(report.exit_code() == ExitCode::SUCCESS)
    }
}
