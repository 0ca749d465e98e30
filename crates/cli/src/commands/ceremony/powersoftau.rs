//! `powersoftau`

use std::path::PathBuf;

use clap::Subcommand;

use super::flags::{BeaconArguments, BeaconLimitFlag, EntropyFlag, NameFlag, watched};
use super::report::{history, titled, wrote};
use crate::commands::export_json::PowersJson;
use crate::console;
use crate::error::Result;
use crate::flags::DeviceFlags;

/// Run phase 1 of a trusted setup, which serves every circuit up to a size
#[derive(clap::Args)]
pub struct PowersOfTau {
    #[command(subcommand)]
    step: Step,
    #[command(flatten)]
    flags: DeviceFlags,
}

#[derive(Subcommand)]
enum Step {
    /// Start a ceremony
    New {
        /// bn128 or bls12381
        #[arg(value_name = "curve")]
        curve: String,
        /// It serves circuits of up to 2^power rows: 1 to 28
        #[arg(value_name = "power")]
        power: u32,
        /// Where to write it [default: powersOfTau<power>_0000.ptau]
        #[arg(value_name = "new.ptau")]
        new: Option<PathBuf>,
    },
    /// Multiply in secrets of your own, and forget them
    Contribute {
        #[command(flatten)]
        files: Files,
        #[command(flatten)]
        name: NameFlag,
        #[command(flatten)]
        entropy: EntropyFlag,
    },
    /// End a ceremony with a public random value
    Beacon {
        #[command(flatten)]
        files: Files,
        #[command(flatten)]
        beacon: BeaconArguments,
    },
    /// Do once what each circuit's setup would have to
    #[command(subcommand)]
    Prepare(Prepare),
    /// Check every contribution and every point
    Verify {
        /// The ceremony
        #[arg(value_name = "pot.ptau")]
        ptau: PathBuf,
        #[command(flatten)]
        limit: BeaconLimitFlag,
    },
    /// Write a file for each lower power, as pot_01.ptau and so on
    Truncate {
        /// The ceremony
        #[arg(value_name = "pot.ptau")]
        ptau: PathBuf,
    },
    /// Write a ceremony in another form
    #[command(subcommand)]
    Export(Export),
    /// Work with a challenge
    #[command(subcommand)]
    Challenge(Challenge),
    /// Take in a contribution that was made elsewhere
    #[command(subcommand)]
    Import(Import),
}

#[derive(clap::Args)]
struct Files {
    /// The ceremony so far
    #[arg(value_name = "old.ptau")]
    old: PathBuf,
    /// Where to write the result
    #[arg(value_name = "new.ptau")]
    new: PathBuf,
}

#[derive(Subcommand)]
enum Prepare {
    /// Add the Lagrange bases of every size
    Phase2(Files),
}

#[derive(Subcommand)]
enum Export {
    Json(PowersJson),
    /// Write the challenge for the next contributor
    Challenge {
        /// The ceremony so far
        #[arg(value_name = "pot.ptau")]
        ptau: PathBuf,
        /// Where to write the challenge
        #[arg(value_name = "challenge", default_value = "challenge")]
        challenge: PathBuf,
    },
}

#[derive(Subcommand)]
enum Challenge {
    /// Answer a challenge with secrets of your own, and forget them
    Contribute {
        /// bn128 or bls12381
        #[arg(value_name = "curve")]
        curve: String,
        /// The challenge
        #[arg(value_name = "challenge")]
        challenge: PathBuf,
        /// Where to write the response [default: the challenge's name, ending in .response]
        #[arg(value_name = "response")]
        response: Option<PathBuf>,
        #[command(flatten)]
        entropy: EntropyFlag,
    },
}

#[derive(Subcommand)]
enum Import {
    /// Verify a response to a challenge, and record it
    Response {
        /// The ceremony that the challenge came from
        #[arg(value_name = "old.ptau")]
        old: PathBuf,
        /// The response
        #[arg(value_name = "response")]
        response: PathBuf,
        /// Where to write the result
        #[arg(value_name = "new.ptau")]
        new: PathBuf,
        #[command(flatten)]
        name: NameFlag,
        /// Write only the records, which is enough to import the next response
        #[arg(long)]
        nopoints: bool,
        /// Taken for the sake of snarkjs's scripts. A response is always verified
        #[arg(long)]
        nocheck: bool,
    },
}

impl PowersOfTau {
    pub fn run(self) -> Result<()> {
        let flags = &self.flags;
        match self.step {
            Step::New { curve, power, new } => {
                let new = new.unwrap_or_else(|| format!("powersOfTau{power}_0000.ptau").into());
                let challenge =
                    watched(flags, &[], &[&new], |it| it.new_ptau(&curve, power, &new))?;
                log::info!("{}", titled("First challenge hash", &challenge));
                wrote(&new, &[]);
            }
            Step::Contribute {
                files: Files { old, new },
                name,
                entropy,
            } => {
                let who = entropy.contributor(&name.name, &old)?;
                let made = watched(flags, &[&old], &[&new], |it| {
                    it.contribute_to_ptau(&old, &new, &who)
                })?;
                wrote(&new, &[made]);
            }
            Step::Beacon {
                files: Files { old, new },
                beacon,
            } => {
                let who = beacon.contributor()?;
                let made = watched(flags, &[&old], &[&new], |it| {
                    (it.with_beacon_limit(beacon.limit.beacon_limit))
                        .contribute_to_ptau(&old, &new, &who)
                })?;
                wrote(&new, &[made]);
            }
            Step::Prepare(Prepare::Phase2(Files { old, new })) => {
                watched(flags, &[&old], &[&new], |it| it.prepare_ptau(&old, &new))?;
                wrote(&new, &[]);
            }
            Step::Verify { ptau, limit } => {
                let verified = watched(flags, &[&ptau], &[], |it| {
                    it.with_beacon_limit(limit.beacon_limit).verify_ptau(&ptau)
                })?;
                console::detail(history(&verified.contributions))?;
                let state = if verified.is_prepared {
                    "and"
                } else {
                    "though not"
                };
                console::confirm(format_args!(
                    "The powers of tau are valid, {state} prepared for phase 2."
                ))?;
            }
            Step::Truncate { ptau } => {
                let paths = watched(flags, &[&ptau], &[], |it| it.truncate_ptau(&ptau))?;
                paths.iter().for_each(|path| wrote(path, &[]));
                if paths.is_empty() {
                    log::warn!(
                        "{} has the lowest power, so there is nothing to write",
                        ptau.display()
                    );
                }
            }
            Step::Export(Export::Json(command)) => command.run()?,
            Step::Export(Export::Challenge { ptau, challenge }) => {
                let hash = watched(flags, &[&ptau], &[&challenge], |it| {
                    it.export_challenge(&ptau, &challenge)
                })?;
                log::info!("{}", titled("Challenge hash", &hash));
                wrote(&challenge, &[]);
            }
            Step::Challenge(Challenge::Contribute {
                curve,
                challenge,
                response,
                entropy,
            }) => {
                let response = response.unwrap_or_else(|| challenge.with_extension("response"));
                let who = entropy.contributor("", &challenge)?;
                let made = watched(flags, &[&challenge], &[&response], |it| {
                    it.contribute_to_challenge(&curve, &challenge, &response, &who)
                })?;
                wrote(&response, &[made]);
            }
            Step::Import(Import::Response {
                old,
                response,
                new,
                name,
                nopoints,
                ..
            }) => {
                let made = watched(flags, &[&old, &response], &[&new], |it| {
                    it.import_response(&old, &response, &new, &name.name, !nopoints)
                })?;
                wrote(&new, &[made]);
            }
        }
        Ok(())
    }
}
