//! Witnesses from circom 2's WebAssembly generators, value for value as snarkjs computes them.
//!
//! ```no_run
//! use proofmill_witness::{Generator, Inputs, Limits};
//!
//! let generator = Generator::open("circuit.wasm", Limits::default())?;
//! let witness = generator.calculate::<ark_bn254::Bn254>(&Inputs::open("input.json")?)?;
//! # Ok::<(), proofmill_witness::Error>(())
//! ```
//!
//! A generator runs in wasmtime. It can call nothing but circom's few functions for messages, so it
//! has no files, network or clock. No value of a signal reaches an error, a log or the cache, and
//! for that reason what a circuit passes to `log` is dropped.

mod compile;
mod error;
mod generator;
mod inputs;
mod instance;
mod missing;
mod names;
mod number;
mod sandbox;

pub use error::{Cause, Error};
pub use generator::Generator;
pub use inputs::Inputs;
pub use sandbox::Limits;
