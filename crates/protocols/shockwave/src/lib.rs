//! Shockwave: a SNARK for rank-1 constraints that needs no trusted setup.
//!
//! **It is not zero-knowledge: a proof can reveal the whole witness.**
//!
//! It is Spartan with a commitment from Reed-Solomon codes, as Golovnev, Lee, Setty, Thaler and Wahby
//! describe in "Brakedown: linear-time and field-agnostic SNARKs for R1CS" (ePrint 2021/1043).
//!
//! A [`PreparedCircuit`] makes one attempt on one device. The `Prover` that users have is the
//! engine's, which wraps it, handles failing devices and clears their memory.
//!
//! ```
//! use ark_bn254::Fr;
//! use proofmill_device::Devices;
//! use proofmill_shockwave::{PreparedCircuit, synthetic, verify};
//!
//! let (circuit, witness) = synthetic::<Fr>(4)?;
//! let prepared = PreparedCircuit::new(&Devices::cpu(), &circuit)?;
//! let proof = prepared.prove(&witness)?;
//! verify(prepared.key(), &witness[1..=circuit.public()], &proof)?;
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

mod adversary;
mod api;
mod channel;
mod check;
mod commitment;
mod entries;
mod error;
mod field;
mod files;
mod index;
mod multilinear;
mod parameters;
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
mod transcript;
mod verifier;

pub use adversary::Adversary;
pub use api::{PreparedCircuit, failed_checks, index, verify};
pub use check::{Check, Committed, Memory};
pub use error::{Error, Result};
pub use field::ShockwaveField;
pub use files::{Key, Proof};
pub use parameters::COLUMNS_OPENED;
pub use soundness::soundness_bits;
pub use synthetic::synthetic;
