//! The tree of commands. Each leaf has a file that holds its arguments and runs it.

mod bench;
mod calculate;
mod calldata;
mod ceremony;
mod check;
mod check_key;
mod circuit_info;
mod completions;
mod contract;
mod debug;
mod dev_setup;
mod devices;
mod explain;
mod export_json;
mod export_key;
mod full_prove;
mod gnark;
mod plonk;
mod prepare;
mod print;
mod prove;
mod prove_batch;
mod serve;
mod setup;
mod shockwave;
mod verify;

use clap::{ArgMatches, Subcommand};
use proofmill_engine::{Protocol, Variant};

use crate::error::Result;

#[derive(Subcommand)]
pub enum Command {
    /// Make and verify Groth16 proofs
    #[command(subcommand)]
    Groth16(Groth16),
    /// Make and verify PLONK proofs, which need no ceremony for each circuit
    #[command(subcommand)]
    Plonk(plonk::Plonk),
    /// The same with FFLONK, which is cheaper to verify in the EVM
    #[command(subcommand, mut_subcommands(plonk::with_files_of_fflonk))]
    Fflonk(plonk::Plonk),
    /// Make and verify zero-knowledge proofs with no trusted setup
    #[command(subcommand)]
    Shockwave(shockwave::Shockwave),
    /// Make and verify Groth16 proofs with gnark's keys
    #[command(subcommand)]
    Gnark(gnark::Gnark),
    #[command(name = "powersoftau")]
    PowersOfTau(ceremony::powersoftau::PowersOfTau),
    /// Work with proving keys
    #[command(subcommand)]
    Zkey(Zkey),
    /// Work with witnesses
    #[command(subcommand)]
    Wtns(Wtns),
    /// Work with circuits
    #[command(subcommand)]
    R1cs(R1cs),
    Serve(serve::Serve),
    Prepare(prepare::Prepare),
    /// List the usable devices, and what the others lack
    Devices,
    Bench(bench::Bench),
    Completions(completions::Completions),
}

#[derive(Subcommand)]
pub enum Groth16 {
    Setup(setup::Setup),
    Prove(prove::Prove),
    #[command(name = "fullprove")]
    FullProve(full_prove::FullProve),
    ProveBatch(prove_batch::ProveBatch),
    Verify(verify::Verify),
    DevSetup(dev_setup::DevSetup),
}

#[derive(Subcommand)]
pub enum Zkey {
    #[command(flatten)]
    Ceremony(ceremony::zkey::Step),
    /// Write a part of a key in another form
    #[command(subcommand)]
    Export(Export),
    Check(check_key::CheckKey),
}

#[derive(Subcommand)]
pub enum Export {
    #[command(name = "verificationkey")]
    VerificationKey(export_key::ExportKey),
    #[command(name = "soliditycalldata")]
    SolidityCalldata(calldata::Calldata),
    #[command(name = "solidityverifier")]
    SolidityVerifier(contract::Contract),
    Json(export_json::KeyJson),
    Bellman(ceremony::zkey::ExportBellman),
}

#[derive(Subcommand)]
pub enum Wtns {
    Calculate(calculate::Calculate),
    Check(check::Check),
    Debug(debug::Debug),
    Explain(explain::Explain),
    /// Write a witness in another form
    #[command(subcommand)]
    Export(WtnsExport),
}

#[derive(Subcommand)]
pub enum WtnsExport {
    Json(export_json::WitnessJson),
}

#[derive(Subcommand)]
pub enum R1cs {
    Info(circuit_info::CircuitInfo),
    Print(print::Print),
    /// Write a circuit in another form
    #[command(subcommand)]
    Export(R1csExport),
}

#[derive(Subcommand)]
pub enum R1csExport {
    Json(export_json::CircuitJson),
}

impl Command {
    pub fn makes_one_proof(&self) -> bool {
        matches!(
            self,
            Self::Groth16(Groth16::Prove(_) | Groth16::FullProve(_))
                | Self::Gnark(gnark::Gnark::Prove(_))
        )
    }

    /// `program` describes every command, and `typed` is the command line as it was understood.
    pub fn run(self, program: fn() -> clap::Command, typed: &ArgMatches) -> Result<()> {
        match self {
            Self::Groth16(Groth16::Setup(command)) => command.run(),
            Self::Groth16(Groth16::FullProve(command)) => command.run(Protocol::Groth16),
            Self::Groth16(Groth16::Prove(command)) => command.run(Protocol::Groth16),
            Self::Groth16(Groth16::ProveBatch(command)) => command.run(Protocol::Groth16),
            Self::Groth16(Groth16::Verify(command)) => command.run(Protocol::Groth16),
            Self::Groth16(Groth16::DevSetup(command)) => command.run(),
            Self::Zkey(Zkey::Export(Export::VerificationKey(command))) => command.run(),
            Self::Zkey(Zkey::Export(Export::SolidityVerifier(command))) => command.run(),
            Self::Zkey(Zkey::Export(Export::Json(command))) => command.run(),
            Self::Zkey(Zkey::Export(Export::SolidityCalldata(command))) => command.run(),
            Self::PowersOfTau(command) => command.run(),
            Self::Zkey(Zkey::Ceremony(command)) => command.run(),
            Self::Zkey(Zkey::Export(Export::Bellman(command))) => command.run(),
            Self::Zkey(Zkey::Check(command)) => command.run(),
            Self::Wtns(Wtns::Calculate(command)) => command.run(),
            Self::Wtns(Wtns::Check(command)) => command.run(),
            Self::Wtns(Wtns::Debug(command)) => command.run(),
            Self::Wtns(Wtns::Explain(command)) => command.run(),
            Self::Wtns(Wtns::Export(WtnsExport::Json(command))) => command.run(),
            Self::R1cs(R1cs::Print(command)) => command.run(),
            Self::R1cs(R1cs::Export(R1csExport::Json(command))) => command.run(),
            Self::R1cs(R1cs::Info(command)) => command.run(),
            Self::Completions(command) => command.run(program()),
            Self::Plonk(command) => command.run(Variant::Plonk),
            Self::Fflonk(command) => command.run(Variant::Fflonk),
            Self::Shockwave(command) => command.run(),
            Self::Gnark(command) => command.run(),
            Self::Serve(command) => command.run(),
            Self::Prepare(command) => command.run(),
            Self::Bench(command) => command.run(typed),
            Self::Devices => devices::run(),
        }
    }
}
