//! Groth16 proofs, MSMs and NTTs on CUDA, OpenCL and the CPU, with arkworks types.
//!
//! Load a key once, and prove from any number of threads:
//!
//! ```
//! use ark_bn254::Bn254;
//! use proofmill::Devices;
//! use proofmill::formats::{WtnsFile, ZkeyFile};
//! use proofmill::groth16::{Prover, Verifier};
//! use proofmill::msm::Options;
//!
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/cube"))?;
//! let key = ZkeyFile::open("circuit.zkey")?.parse::<Bn254>()?;
//! let witness = WtnsFile::open("witness.wtns")?.parse::<Bn254>()?;
//! let prover = Prover::new(&Devices::auto(), &key, &Options::default())?;
//!
//! let proofs = std::thread::scope(|scope| {
//!     let threads = [(); 3].map(|()| scope.spawn(|| prover.prove(&witness)));
//!     threads.map(|thread| thread.join().unwrap())
//! });
//!
//! let verifier = Verifier::new(&key.verifying_key);
//! for proof in proofs {
//!     verifier.verify(&witness[1..=key.public], &proof?)?;
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! What this reference shows is kept from release to release. The crates under this one are not.

pub use proofmill_arith::{Curve, Element, PairingCurve, Scalar, Vector};
pub use proofmill_device::Devices;

/// Proofs for arkworks circuits, with the keys and the verifier of `ark-groth16`.
#[cfg(feature = "arkworks")]
pub mod arkworks {
    pub use proofmill_arkworks::{
        Error, Groth16, PreparedKey, proof_to_json, verifying_key_to_json,
    };
}

/// Proofs for bellman circuits, with the parameters and the verifier of its `groth16` crate.
#[cfg(feature = "bellman")]
pub mod bellman {
    pub use proofmill_bellman::bellman::{
        PreparedKey, create_random_proof, proof_to_json, public_to_json,
    };
    pub use proofmill_bellman::{Error, Parameters};
}

/// Proofs for bellperson circuits, with its parameters and its verifier.
#[cfg(feature = "bellperson")]
pub mod bellperson {
    pub use proofmill_bellman::bellperson::{
        ParameterSource, PreparedKey, create_random_proof, create_random_proof_batch,
        proof_to_json, public_to_json,
    };
    // Priority there decides who gets the lock on a card, and here nothing locks one.
    pub use proofmill_bellman::bellperson::{
        create_random_proof as create_random_proof_in_priority,
        create_random_proof_batch as create_random_proof_batch_in_priority,
    };
    pub use proofmill_bellman::{Error, Parameters};
}

/// Both phases of Groth16's trusted setup, with the commands and files of snarkjs.
pub mod ceremony {
    pub use proofmill_engine::ceremony::{
        Beacon, Ceremony, Check, Contribution, Contributor, Error, Hash, VerifiedPtau, VerifiedZkey,
    };
}

#[cfg(any(feature = "arkworks", feature = "bellman", feature = "bellperson"))]
pub use proofmill_engine::typed::kept::forget_keys;

/// Curves that arkworks lacks, as arkworks configs.
pub mod curves {
    pub use proofmill_arith::curves::{bls24_315, secp128r1, secp521r1};
}

/// What this machine has, and how a device can fail.
pub mod device {
    pub use proofmill_device::{Error, Listing, MemoryUse, survey};
}

/// The files of circom and snarkjs.
///
/// A file decides which curve's types to use, so reading takes two steps: `open` checks the outline
/// and finds the curve, and `parse` checks the contents. Large files are memory-mapped, and a
/// job on one that is changed in place meanwhile fails with [`Cause::Changed`](formats::Cause::Changed).
pub mod formats {
    pub use proofmill_formats::{
        Cause, CurveId, Error, FileKind, Ptau, PtauFile, PublicFile, R1cs, R1csCounts, R1csFile,
        SnarkjsCurve, Witness, WtnsFile, public_to_json,
    };
    pub use proofmill_groth16::{InitialZkey, ProofFile, VerifyingKeyFile, Zkey, ZkeyFile};
}

/// Making and checking Groth16 proofs.
pub mod groth16 {
    #[cfg(feature = "witness")]
    pub use proofmill_engine::typed::full_prove::{FullProof, FullProveError};
    pub use proofmill_engine::typed::groth16::{Prover, dev_setup, setup};
    pub use proofmill_formats::{PointFault, Rejection};
    pub use proofmill_groth16::{Error, Proof, Verifier, VerifyingKey, check_witness};
}

/// KZG commitments to dense and sparse polynomials, without hiding.
pub mod kzg {
    pub use proofmill_kzg::{Committer, Error, Opening, Polynomial, Verifier};
}

/// Parallel loops that are written once, and run on all cores or as a CUDA or OpenCL kernel.
pub mod loops {
    pub use proofmill_loops::{
        Cause, Error, Fault, Loops, Pending, Reserved, Result, Source, batch, filter, helpers, map,
        parallel, scan, sources,
    };
}

/// BLAKE3 Merkle trees over the rows or columns of a vector, or over bytes.
pub mod merkle {
    pub use proofmill_merkle::{
        Digest, Error, Leaves, Merkle, NODE_KEY, Tree, hash_bytes, hash_elements, root_from_path,
    };
}

/// Multi-scalar multiplication in G1 and G2.
pub mod msm {
    pub use proofmill_msm::{
        Bases, Error, Handle, Method, Options, Plan, SharedBases, SharedBasesBuilder, Sums, msm,
    };
}

/// Batched number-theoretic transforms.
pub mod ntt {
    pub use proofmill_poly::ntt::{Domain, Error, Ntt, Order, Transform};
}

/// Making and checking proofs of PLONK and FFLONK, with the files of snarkjs.
pub mod plonk {
    pub use proofmill_engine::typed::plonk::{Prover, dev_setup, setup};
    pub use proofmill_plonk::{
        Error, Proof, ProofFile, Variant, Verifier, VerifyingKey, VerifyingKeyFile, Zkey, ZkeyFile,
    };
}

/// Evaluation, division and batch inversion, on vectors that stay where [`loops`] run.
pub mod polynomial {
    pub use proofmill_poly::dense::{divide, evaluate, invert, powers};
}

/// The Spend and Output provers of Zcash Sapling, for `sapling-crypto`.
#[cfg(feature = "sapling")]
pub mod sapling {
    pub use proofmill_bellman::sapling::{OutputParameters, SpendParameters};
}

/// One point times one public scalar, on the CPU and in variable time.
pub mod scalarmul {
    pub use proofmill_msm::scalarmul::{Error, Method, Multiplier};
}

/// Shockwave, a zero-knowledge SNARK that needs no trusted setup.
pub mod shockwave {
    pub use proofmill_engine::typed::shockwave::{Prover, index};
    pub use proofmill_shockwave::{
        COLUMNS_OPENED, Check, Committed, Error, Key, Memory, Proof, ShockwaveField, proof_bytes,
        soundness_bits, verify,
    };
}

/// A sparse matrix times a vector.
pub mod sparse {
    pub use proofmill_poly::sparse::{Csr, Error, Matrix};
}

/// Witnesses from circom's WebAssembly generators. It needs the cargo feature `witness`.
#[cfg(feature = "witness")]
pub mod witness {
    pub use proofmill_witness::{Cause, Circumstances, Error, Generator, Inputs, Limits};
}

/// Has `cargo test` run the manual's examples.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/ceremony.md")]
#[doc = include_str!("../../../docs/library.md")]
#[doc = include_str!("../../../docs/kzg.md")]
#[doc = include_str!("../../../docs/loops.md")]
#[doc = include_str!("../../../docs/plonk.md")]
#[doc = include_str!("../../../docs/scalar-multiplication.md")]
#[doc = include_str!("../../../docs/shockwave.md")]
#[doc = include_str!("../../../docs/switching.md")]
struct Manual;
