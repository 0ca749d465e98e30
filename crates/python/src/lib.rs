//! `proofmill._native`, the private half of the Python package.
//!
//! It takes paths, JSON text and flat arrays of limbs, and does all its work without the GIL. The
//! public names, and the shapes of arrays, are in `proofmill/`.

mod arguments;
mod batch;
mod error;
mod key;
mod operations;
mod proofs;
mod runtime;
mod shockwave;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::batch::Batch;
    #[pymodule_export]
    use crate::key::{Key, Prover, Shard};
    #[pymodule_export]
    use crate::operations::{Bases, Ntt, msm};
    #[pymodule_export]
    use crate::proofs::{Generator, Verifier, write_pair, write_proof};
    #[pymodule_export]
    use crate::runtime::{Devices, forward_log, run_command, survey};
    #[pymodule_export]
    use crate::shockwave::{ShockwaveProver, write_shockwave_proof};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
