//! Witnesses from circom's WebAssembly generators, value for value as snarkjs computes them.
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
//! has no files, network or clock. No value of a signal reaches an error, a log or the cache. What a
//! circuit passes to `log` is dropped, unless the caller asks for it.

mod calculation;
mod cancel;
mod circuit_log;
mod compile;
mod error;
mod generator;
mod host;
mod inputs;
mod instance;
mod interface;
mod missing;
mod names;
mod nearby;
mod sandbox;
mod tracking;

pub use calculation::AnyGenerator;
pub use cancel::Cancel;
pub use error::{Cause, Circumstances, Error};
pub use generator::Generator;
pub use inputs::Inputs;
pub use sandbox::Limits;
