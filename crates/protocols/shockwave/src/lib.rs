//! Shockwave: a zero-knowledge SNARK for rank-1 constraints that needs no trusted setup.
//!
//! It is Spartan with a commitment from Reed-Solomon codes, as Golovnev, Lee, Setty, Thaler and Wahby
//! describe in "Brakedown: linear-time and field-agnostic SNARKs for R1CS" (ePrint 2021/1043), with
//! masks and a recursive opening. `docs/internals/shockwave.md` argues soundness and zero knowledge.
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
//! `prover` and `verifier` put the layers of the protocol in order. Each layer has its prover and
//! its verifier in one file:
//!
//! | File | It reduces | To |
//! |---|---|---|
//! | `spartan` | The constraints | Equations in the witness and its pads, and a value of the matrices |
//! | `masking` | Those equations | A value of the masked witness |
//! | `spark` | A value of the matrices | Products of fingerprints, and values of committed vectors |
//! | `products` | Products | Values of their leaves |
//! | `sumcheck` | A sum over a hypercube | One value of the summand |
//! | `opening` | Values of committed vectors | Columns under Merkle roots |
//!
//! A vector of 2^n elements stands for the multilinear polynomial with those values on {0, 1}^n.
//! The first coordinate of a point belongs to the highest bit of an index.

mod adversary;
mod api;
mod cache;
mod channel;
mod check;
mod entries;
mod error;
mod experiment;
mod field;
mod files;
mod footprint;
mod index;
mod indexed;
mod lookahead;
mod masking;
mod matrices;
mod multilinear;
mod opening;
mod plan;
mod products;
mod prover;
mod random;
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
mod version1;

pub use adversary::{Adversary, Rig};
pub use api::{PreparedCircuit, failed_checks, index, index_with, proof_bytes, verify};
pub use cache::Caching;
pub use check::{Check, Committed, Memory};
pub use error::{Error, Result};
pub use experiment::Experiment;
pub use field::ShockwaveField;
pub use files::{Key, Proof};
pub use soundness::soundness_bits;
pub use synthetic::synthetic;
pub use version1::COLUMNS_OPENED;
