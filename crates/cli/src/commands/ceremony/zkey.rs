//! `zkey contribute`, `beacon` and `verify`, and the exchange with bellman

use std::path::{Path, PathBuf};

use clap::Subcommand;
use proofmill_engine::ceremony::VerifiedZkey;

use super::flags::{BeaconArguments, BeaconLimitFlag, EntropyFlag, NameFlag, watched};
use super::report::{history, titled, wrote};
use crate::console;
use crate::error::Result;
use crate::flags::DeviceFlags;

#[derive(Subcommand)]
pub enum Step {
    /// Multiply a secret of your own into a key, and forget it
    Contribute {
        #[command(flatten)]
        files: Files,
        #[command(flatten)]
        name: NameFlag,
        #[command(flatten)]
        entropy: EntropyFlag,
        #[command(flatten)]
        flags: DeviceFlags,
    },
    /// End a key's ceremony with a public random value
    Beacon {
        #[command(flatten)]
        files: Files,
        #[command(flatten)]
        beacon: BeaconArguments,
        #[command(flatten)]
        flags: DeviceFlags,
    },
    /// Check a key and its contributions. Without `r1cs` or `init`, it is `r1cs`
    #[command(subcommand)]
    Verify(Verify),
    /// Work with a key in bellman's form
    #[command(subcommand)]
    Bellman(Bellman),
    /// Take in contributions that were made elsewhere
    #[command(subcommand)]
    Import(Import),
}

#[derive(clap::Args)]
pub struct Files {
    /// The key so far
    #[arg(value_name = "old.zkey")]
    old: PathBuf,
    /// Where to write the result
    #[arg(value_name = "new.zkey")]
    new: PathBuf,
}

#[derive(Subcommand)]
pub enum Verify {
    /// Check a key against its circuit and its powers of tau
    R1cs {
        /// The circuit
        #[arg(value_name = "circuit.r1cs", default_value = "circuit.r1cs")]
        circuit: PathBuf,
        #[command(flatten)]
        rest: Verification,
    },
    /// Check a key against the one that `groth16 setup` made
    Init {
        /// The first key, which is taken on trust
        #[arg(value_name = "first.zkey", default_value = "circuit_0000.zkey")]
        first: PathBuf,
        #[command(flatten)]
        rest: Verification,
    },
}

#[derive(clap::Args)]
pub struct Verification {
    /// The powers of tau, which `powersoftau verify` checks
    #[arg(value_name = "pot.ptau", default_value = "powersoftau.ptau")]
    ptau: PathBuf,
    /// The key to check
    #[arg(value_name = "circuit.zkey", default_value = "circuit_final.zkey")]
    key: PathBuf,
    #[command(flatten)]
    limit: BeaconLimitFlag,
    #[command(flatten)]
    flags: DeviceFlags,
}

#[derive(Subcommand)]
pub enum Bellman {
    /// Multiply a secret of your own into such a key, and forget it
    Contribute {
        /// bn128 or bls12381
        #[arg(value_name = "curve")]
        curve: String,
        /// The key so far
        #[arg(value_name = "old.mpcparams")]
        old: PathBuf,
        /// Where to write the result
        #[arg(value_name = "new.mpcparams")]
        new: PathBuf,
        #[command(flatten)]
        entropy: EntropyFlag,
        #[command(flatten)]
        flags: DeviceFlags,
    },
}

#[derive(Subcommand)]
pub enum Import {
    /// Verify the new contributions of a key in bellman's form, and record them
    Bellman {
        /// The key that was exported
        #[arg(value_name = "old.zkey")]
        old: PathBuf,
        /// What came back
        #[arg(value_name = "circuit.mpcparams")]
        params: PathBuf,
        /// Where to write the result
        #[arg(value_name = "new.zkey")]
        new: PathBuf,
        #[command(flatten)]
        name: NameFlag,
        #[command(flatten)]
        flags: DeviceFlags,
    },
}

/// Write a key in the form of bellman's phase 2
#[derive(clap::Args)]
pub struct ExportBellman {
    /// The key
    #[arg(value_name = "circuit.zkey")]
    key: PathBuf,
    /// Where to write it
    #[arg(value_name = "circuit.mpcparams", default_value = "circuit.mpcparams")]
    params: PathBuf,
    #[command(flatten)]
    flags: DeviceFlags,
}

impl ExportBellman {
    pub fn run(self) -> Result<()> {
        let Self { key, params, flags } = &self;
        watched(flags, &[key], &[params], |it| {
            it.export_bellman(key, params)
        })?;
        wrote(params, &[]);
        Ok(())
    }
}

impl Step {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Contribute {
                files: Files { old, new },
                name,
                entropy,
                flags,
            } => {
                let who = entropy.contributor(&name.name, &old)?;
                let made = watched(&flags, &[&old], &[&new], |it| {
                    it.contribute_to_zkey(&old, &new, &who)
                })?;
                wrote(&new, &[made]);
            }
            Self::Beacon {
                files: Files { old, new },
                beacon,
                flags,
            } => {
                let who = beacon.contributor()?;
                let made = watched(&flags, &[&old], &[&new], |it| {
                    (it.with_beacon_limit(beacon.limit.beacon_limit))
                        .contribute_to_zkey(&old, &new, &who)
                })?;
                wrote(&new, &[made]);
            }
            Self::Verify(Verify::R1cs { circuit, rest }) => {
                let Verification {
                    ptau,
                    key,
                    limit,
                    flags,
                } = &rest;
                let verified = watched(flags, &[&circuit, ptau, key], &[], |it| {
                    (it.with_beacon_limit(limit.beacon_limit)).verify_zkey(&circuit, ptau, key)
                })?;
                confirm(key, &verified)?;
            }
            Self::Verify(Verify::Init { first, rest }) => {
                let Verification {
                    ptau,
                    key,
                    limit,
                    flags,
                } = &rest;
                let verified = watched(flags, &[&first, ptau, key], &[], |it| {
                    (it.with_beacon_limit(limit.beacon_limit))
                        .verify_zkey_from_first(&first, ptau, key)
                })?;
                confirm(key, &verified)?;
            }
            Self::Bellman(Bellman::Contribute {
                curve,
                old,
                new,
                entropy,
                flags,
            }) => {
                let who = entropy.contributor("", &old)?;
                let made = watched(&flags, &[&old], &[&new], |it| {
                    it.contribute_to_bellman(&curve, &old, &new, &who)
                })?;
                wrote(&new, &[made]);
            }
            Self::Import(Import::Bellman {
                old,
                params,
                new,
                name,
                flags,
            }) => {
                let made = watched(&flags, &[&old, &params], &[&new], |it| {
                    it.import_bellman(&old, &params, &new, &name.name)
                })?;
                if made.is_empty() {
                    log::warn!("{} has no new contribution", params.display());
                }
                wrote(&new, &made);
            }
        }
        Ok(())
    }
}

fn confirm(key: &Path, verified: &VerifiedZkey) -> Result<()> {
    if verified.contributions.is_empty() {
        log::warn!(
            "{} has had no contribution, so anyone can forge proofs for it",
            key.display()
        );
    }
    let hash = titled("Circuit hash", &verified.circuit_hash);
    console::detail(format_args!(
        "{hash}\n\n{}",
        history(&verified.contributions)
    ))?;
    console::confirm("The key is valid for this circuit and these powers of tau.")
}
