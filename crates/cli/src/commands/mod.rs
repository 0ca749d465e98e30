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
mod calculate;
mod calldata;
mod check;
mod check_key;
mod circuit_info;
mod completions;
mod dev_setup;
mod devices;
mod export_key;
mod full_prove;
mod prove;
mod prove_batch;
mod serve;
mod setup;
mod shockwave;
mod verify;

use clap::Subcommand;

use crate::error::Result;

#[derive(Subcommand)]
pub enum Command {
    /// Make and verify Groth16 proofs
    #[command(subcommand)]
    Groth16(Groth16),
    /// Make and verify proofs with no trusted setup. They are not zero-knowledge: a proof can
    /// reveal the whole witness
    #[command(subcommand)]
    Shockwave(shockwave::Shockwave),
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
    /// List the usable devices, and what the others lack
    Devices,
    Bench(bench::Bench),
    Completions(completions::Completions),
    #[command(flatten)]
    Short(Short),
}

/// snarkjs's short forms.
#[derive(Subcommand)]
pub enum Short {
    /// Short for groth16 setup
    G16s(setup::Setup),
    /// Short for groth16 prove
    G16p(prove::Prove),
    /// Short for groth16 fullprove
    G16f(full_prove::FullProve),
    /// Short for groth16 verify
    G16v(verify::Verify),
    #[command(hide = true)]
    Wc(calculate::Calculate),
    #[command(hide = true)]
    Wchk(check::Check),
    #[command(hide = true)]
    Zkev(export_key::ExportKey),
    #[command(hide = true)]
    Zkesc(calldata::Calldata),
    #[command(hide = true)]
    Ri(circuit_info::CircuitInfo),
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
}

#[derive(Subcommand)]
pub enum Wtns {
    Calculate(calculate::Calculate),
    Check(check::Check),
}

#[derive(Subcommand)]
pub enum R1cs {
    Info(circuit_info::CircuitInfo),
}

impl Command {
    pub fn makes_one_proof(&self) -> bool {
        matches!(
            self,
            Self::Groth16(Groth16::Prove(_) | Groth16::FullProve(_))
                | Self::Short(Short::G16p(_) | Short::G16f(_))
        )
    }

    pub fn run(self) -> Result<()> {
        match self {
            Self::Groth16(Groth16::Setup(command)) | Self::Short(Short::G16s(command)) => {
                command.run()
            }
            Self::Groth16(Groth16::FullProve(command)) | Self::Short(Short::G16f(command)) => {
                command.run()
            }
            Self::Groth16(Groth16::Prove(command)) | Self::Short(Short::G16p(command)) => {
                command.run()
            }
            Self::Groth16(Groth16::ProveBatch(command)) => command.run(),
            Self::Groth16(Groth16::Verify(command)) | Self::Short(Short::G16v(command)) => {
                command.run()
            }
            Self::Groth16(Groth16::DevSetup(command)) => command.run(),
            Self::Zkey(Zkey::Export(Export::VerificationKey(command)))
            | Self::Short(Short::Zkev(command)) => command.run(),
            Self::Zkey(Zkey::Export(Export::SolidityCalldata(command)))
            | Self::Short(Short::Zkesc(command)) => command.run(),
            Self::Zkey(Zkey::Check(command)) => command.run(),
            Self::Wtns(Wtns::Calculate(command)) | Self::Short(Short::Wc(command)) => command.run(),
            Self::Wtns(Wtns::Check(command)) | Self::Short(Short::Wchk(command)) => command.run(),
            Self::R1cs(R1cs::Info(command)) | Self::Short(Short::Ri(command)) => command.run(),
            Self::Completions(command) => command.run(),
            Self::Shockwave(command) => command.run(),
            Self::Serve(command) => command.run(),
            Self::Bench(command) => command.run(),
            Self::Devices => devices::run(),
        }
    }
}
