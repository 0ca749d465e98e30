//! A compiler for the witness generators that circom 2 writes in WebAssembly.
//!
//! | Module | What it does |
//! |---|---|
//! | `lift` | Recognises circom's own code, and decodes the templates and functions into statements |
//! | `trace` | Evaluates what does not depend on signals, once for each template |
//! | `procedure` | Keeps the loops, recursion and indices that do depend on them |
//! | `graph` | Joins the templates into one graph over the field, and simplifies it |
//! | `lower` | Proves ranges, and gives each value a type |
//! | `program` | Checks, prints, schedules and interprets the typed program |
//!
//! A compiled program either gives exactly the witness that the `.wasm` would, or stops. It stops
//! whenever the `.wasm` would fail, and the caller then runs that to learn why. Nothing here ever
//! learns from an input.

mod compiled;
mod error;
mod field;
mod graph;
mod lift;
mod lower;
mod passes;
mod procedure;
mod program;
mod trace;

pub use compiled::{Compiled, Shape};
pub use error::{Stopped, Unsupported};
pub use field::Wide;
pub use lift::InputSignal;
pub use passes::{compile, listing};
pub use procedure::Bounds;

/// Changes whenever this crate's source does.
pub const VERSION: &str = env!("SOURCE_HASH");
