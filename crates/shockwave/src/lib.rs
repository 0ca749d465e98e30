//! Shockwave: a SNARK for rank-1 constraints that needs no trusted setup.
//!
//! **It is not zero-knowledge: a proof can reveal the whole witness.**
//!
//! ```
//! use ark_bn254::Fr;
//! use proofmill_device::Devices;
//! use proofmill_shockwave::{Prover, synthetic, verify};
//!
//! let (circuit, witness) = synthetic::<Fr>(4)?;
//! let prover = Prover::new(&Devices::cpu(), &circuit)?;
//! let proof = prover.prove(&witness)?;
//! verify(prover.key(), &witness[1..=circuit.public()], &proof)?;
//! # Ok::<(), proofmill_shockwave::Error>(())
//! ```
//!
//! Each layer of the protocol has its prover and its verifier in one file. From the top:
//!
//! | File | It reduces | To |
//! |---|---|---|
//! | `spartan` | The constraints | A value of the witness and one of the matrices |
//! | `spark` | A value of the matrices | Products of fingerprints, and values of committed vectors |
//! | `products` | Products | Values of their leaves |
//! | `sumcheck` | A sum over a hypercube | One value of the summand |
//! | `commitment` | A value of a committed vector | Columns under a Merkle root |
//!
//! A vector of 2^n elements stands for the multilinear polynomial with those values on {0, 1}^n.
//! The first coordinate of a point belongs to the highest bit of an index.

mod channel;
mod check;
mod commitment;
mod entries;
mod error;
mod field;
mod index;
mod multilinear;
mod products;
mod prover;
mod shape;
mod soundness;
mod spark;
mod spartan;
mod sumcheck;
mod summands;
mod synthetic;
mod tables;
mod tap;
mod transcript;
mod verifier;

pub use check::{Check, Committed, Memory};
pub use error::{Error, Result};
pub use field::ShockwaveField;
pub use proofmill_formats::{ShockwaveKey as Key, ShockwaveProof as Proof};
pub use prover::{Prover, index};
pub use soundness::{COLUMNS_OPENED, soundness_bits};
pub use synthetic::synthetic;
#[doc(hidden)]
pub use tap::Meddler;
#[doc(hidden)]
pub use verifier::failed_checks;
pub use verifier::verify;
