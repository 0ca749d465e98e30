//! `proofmill._native`, the private half of the Python package.
//!
//! It takes paths, JSON text and flat arrays of limbs, and does all its work without the GIL. The
//! public names, and the shapes of arrays, are in `proofmill/`.

/// Evaluates `$body` with `$E` as the pairing of `$curve`.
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

mod arguments;
mod error;
mod key;
mod limbs;
mod operations;
mod proofs;
mod runtime;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::key::{Key, Prover, Shard};
    #[pymodule_export]
    use crate::operations::{Bases, Ntt, msm};
    #[pymodule_export]
    use crate::proofs::{Generator, Verifier, write_proof};
    #[pymodule_export]
    use crate::runtime::{Devices, forward_log, run_command, survey};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
