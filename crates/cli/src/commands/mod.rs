//! The tree of commands. Each leaf has a file that holds its arguments and runs it.

/// Evaluates `$body` with `$E` as the arkworks pairing of the curve that a file turned out to be on.
macro_rules! on_curve {
    ($curve:expr, $E:ident => $body:expr) => {
        match $curve {
            proofmill::formats::CurveId::Bn254 => {
                type $E = ark_bn254::Bn254;
                $body
            }
            proofmill::formats::CurveId::Bls12_381 => {
                type $E = ark_bls12_381::Bls12_381;
                $body
            }
        }
    };
}

mod bench;
mod check;
mod dev_setup;
mod devices;
mod export_key;
mod prove;
mod prove_batch;
mod verify;

use clap::Subcommand;

use crate::error::Result;

#[derive(Subcommand)]
pub enum Command {
    /// Make and verify Groth16 proofs
    #[command(subcommand)]
    Groth16(Groth16),
    /// Work with proving keys
    #[command(subcommand)]
    Zkey(Zkey),
    /// Work with witnesses
    #[command(subcommand)]
    Wtns(Wtns),
    /// List the usable devices, and what the others lack
    Devices,
    Bench(bench::Bench),
}

#[derive(Subcommand)]
pub enum Groth16 {
    Prove(prove::Prove),
    ProveBatch(prove_batch::ProveBatch),
    Verify(verify::Verify),
    DevSetup(dev_setup::DevSetup),
}

#[derive(Subcommand)]
pub enum Zkey {
    /// Write a part of a key in another form
    #[command(subcommand)]
    Export(Export),
}

#[derive(Subcommand)]
pub enum Export {
    #[command(name = "verificationkey")]
    VerificationKey(export_key::ExportKey),
}

#[derive(Subcommand)]
pub enum Wtns {
    Check(check::Check),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Groth16(Groth16::Prove(command)) => command.run(),
            Self::Groth16(Groth16::ProveBatch(command)) => command.run(),
            Self::Groth16(Groth16::Verify(command)) => command.run(),
            Self::Groth16(Groth16::DevSetup(command)) => command.run(),
            Self::Zkey(Zkey::Export(Export::VerificationKey(command))) => command.run(),
            Self::Wtns(Wtns::Check(command)) => command.run(),
            Self::Bench(command) => command.run(),
            Self::Devices => devices::run(),
        }
    }
}
