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
//! A generator is compiled into a program of our own, which is cached. The `.wasm` itself runs in
//! wasmtime if it cannot be compiled, if its log is wanted, or to say why the program gave no witness.
//! Neither has files, a network or a clock. No value of a signal reaches an error, a log or the cache.
//! What a circuit passes to `log` is dropped, unless the caller asks for it.

mod any_generator;
mod calculation;
mod cancel;
mod circuit_log;
mod error;
mod events;
mod generator;
mod host;
mod inputs;
mod instance;
mod interface;
mod machine_code;
mod matching;
mod missing;
mod names;
mod nearby;
mod program;
mod sandbox;
mod tracking;
mod wasm;

pub use any_generator::AnyGenerator;
pub use cancel::Cancel;
pub use error::{Cause, Circumstances, Error};
pub use events::Events;
pub use generator::Generator;
pub use inputs::Inputs;
pub use sandbox::Limits;
