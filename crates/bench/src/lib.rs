//! The benchmarks behind `proofmill bench`. Each checks its results, outside the clock.

/// Evaluates `$body`, a [`Result`], with `$E` as the arkworks pairing of a
/// [`CurveName`](curves::CurveName). A curve that has none is refused as lacking `$what`.
macro_rules! on_pairing {
    ($curve:expr, $what:literal, $E:ident => $body:expr) => {
        match $curve {
            $crate::curves::CurveName::Bn254 => {
                type $E = ark_bn254::Bn254;
                $body
            }
            $crate::curves::CurveName::Bls12_381 => {
                type $E = ark_bls12_381::Bls12_381;
                $body
            }
            $crate::curves::CurveName::Bls12_377 => {
                type $E = ark_bls12_377::Bls12_377;
                $body
            }
            $crate::curves::CurveName::Mnt4_753 => {
                type $E = ark_mnt4_753::MNT4_753;
                $body
            }
            other => Err(other.lacks($what)),
        }
    };
}

/// Evaluates `$body`, a [`Result`], with `$C` as a [`GroupName`](curves::GroupName) of a curve.
macro_rules! on_group {
    ($curve:expr, $group:expr, $C:ident => $body:expr) => {{
        use $crate::curves::{CurveName, GroupName};
        match ($curve, $group) {
            (CurveName::Bls24_315, GroupName::G1) => {
                type $C = proofmill_arith::curves::bls24_315::G1Config;
                $body
            }
            (CurveName::Secp256k1, GroupName::G1) => {
                type $C = ark_secp256k1::Config;
                $body
            }
            (CurveName::Secp128r1, GroupName::G1) => {
                type $C = proofmill_arith::curves::secp128r1::Config;
                $body
            }
            (CurveName::Secp384r1, GroupName::G1) => {
                type $C = ark_secp384r1::Config;
                $body
            }
            (CurveName::Secp521r1, GroupName::G1) => {
                type $C = proofmill_arith::curves::secp521r1::Config;
                $body
            }
            (curve, GroupName::G1) => on_pairing!(curve, "G1", E => {
                type $C = <E as proofmill_arith::PairingCurve>::G1Curve;
                $body
            }),
            (curve, GroupName::G2) => on_pairing!(curve, "G2", E => {
                type $C = <E as proofmill_arith::PairingCurve>::G2Curve;
                $body
            }),
        }
    }};
}

mod arith;
mod ceremony;
mod curves;
mod error;
mod inputs;
mod loops;
mod msm;
mod ntt;
mod parallel;
mod proofs;
mod runner;
mod scalar_mul;
mod setup;
mod shockwave;
mod variants;
mod witness;

use proofmill_engine::Protocol;

pub use ceremony::ThrowawayCeremony;
pub use error::{Error, Result};
pub use inputs::{Distribution, RandomBases};
pub use runner::{Case, Report, Runner, median};

/// One benchmark and its arguments.
#[derive(clap::Subcommand)]
pub enum Benchmark {
    /// Time a multi-scalar multiplication
    Msm(msm::Arguments),
    /// Time a number-theoretic transform
    Ntt(ntt::Arguments),
    /// Time whole proofs with the key loaded, the final check included
    Groth16(proofs::Arguments),
    /// The same for PLONK
    Plonk(proofs::Arguments),
    /// The same for FFLONK
    Fflonk(proofs::Arguments),
    /// Time a witness generator on one core and on all, beside the same .wasm in wasmtime
    Witness(witness::Arguments),
    /// Time a circuit's setup from a throwaway ceremony, short of writing the key
    Setup(setup::Arguments),
    /// Time Shockwave's proofs with the index resident, and their verification on the CPU
    Shockwave(shockwave::Arguments),
    /// Time the field product and the point addition alone, which bound all the rest
    Arith(arith::Arguments),
    /// Time parallel loops against hand-written code, and what fusion, deferral and pooling gain
    Loops(loops::Arguments),
    /// Time 100 single scalar multiplications on one CPU thread, recoding included
    ScalarMul(scalar_mul::Arguments),
}

impl Benchmark {
    /// The files that it reads.
    pub fn inputs(&self) -> Vec<&std::path::Path> {
        match self {
            Self::Groth16(arguments) | Self::Plonk(arguments) | Self::Fflonk(arguments) => {
                arguments.inputs()
            }
            Self::Witness(arguments) => arguments.inputs(),
            Self::Setup(arguments) => arguments.inputs(),
            Self::Shockwave(arguments) => arguments.inputs(),
            _ => Vec::new(),
        }
    }

    /// Measures every case that the arguments name.
    pub fn run(&self, runner: &mut Runner<'_>) -> Result<()> {
        match self {
            Self::Msm(arguments) => arguments.run(runner),
            Self::Ntt(arguments) => arguments.run(runner),
            Self::Groth16(arguments) => arguments.run(runner, Protocol::Groth16),
            Self::Plonk(arguments) => arguments.run(runner, Protocol::Plonk),
            Self::Fflonk(arguments) => arguments.run(runner, Protocol::Fflonk),
            Self::Witness(arguments) => arguments.run(runner),
            Self::Setup(arguments) => arguments.run(runner),
            Self::Shockwave(arguments) => arguments.run(runner),
            Self::Arith(arguments) => arguments.run(runner),
            Self::Loops(arguments) => arguments.run(runner),
            Self::ScalarMul(arguments) => arguments.run(runner),
        }
    }
}
