//! Parallel loops that are written once, and run on all cores or as a CUDA or OpenCL kernel.
//!
//! ```
//! use ark_bn254::Fr;
//! use proofmill_arith::Vector;
//! use proofmill_device::Devices;
//! use proofmill_loops::{Loops, parallel};
//!
//! let on = Loops::new(&Devices::cpu())?;
//! let a = Vector::from(vec![Fr::from(3), Fr::from(4)]);
//! let squares = parallel!(on, sum = Sum, for i in 0..a.len() { sum += a[i] * a[i] })?;
//! assert_eq!(squares.wait()?, Fr::from(25));
//! # Ok::<(), proofmill_loops::Error>(())
//! ```
//!
//! `docs/loops.md` teaches the language.
//!
//! # Method
//!
//! 1. A macro turns the body into a native closure and a static tree, and evaluates whatever does
//!    not depend on the iteration. Those values and the vectors are the loop's *operands*.
//! 2. On first use with given types, `lower` walks the tree and makes a *plan*: kernel text, and a
//!    summary of the loop's index arithmetic.
//! 3. At each launch `analysis` evaluates that summary with the actual numbers. It refuses a loop
//!    whose iterations could race, and finds whether any index still needs a check.
//! 4. `cpu` runs the closure under rayon, or `gpu` enqueues the kernel.

mod analysis;
mod context;
mod cpu;
mod error;
mod extension;
mod gpu;
mod grid;
mod launch;
mod lower;
mod macros;
mod memory;
#[allow(missing_docs, reason = "only the macros use it")]
mod native;
#[allow(missing_docs, reason = "only the macros use it")]
mod operand;
mod pending;
mod plan;
mod scan;
mod task_stream;
mod tasks;
#[allow(missing_docs, reason = "only the macros use it")]
mod tree;

pub use context::Loops;
pub use error::{Error, Result};
pub use extension::LoopsExt;
pub use memory::Reserved;
pub use pending::Pending;
pub use plan::{Source, programs, sources};
pub use proofmill_device::{Cause, Fault};

/// What the macros expand to. Nothing else may use it.
#[doc(hidden)]
pub mod __private {
    pub use proofmill_device::{Cause, Fault};
    pub use proofmill_loops_macros::compile;

    pub use crate::launch::launch;
    pub use crate::memory::map_output;
    pub use crate::native::faults::Faults;
    pub use crate::native::operators::*;
    pub use crate::native::storage::{
        Readable, ReadableSlice, Writable, at, later, load, prefetch, store,
    };
    pub use crate::operand::{Operand, helper, value};
    pub use crate::pending::Outcome;
    pub use crate::scan::{CHUNK, compact, filter_outputs, scan_levels};
    pub use crate::tree::{Function, Helper, Loop, Node, Operator, Reducer, Scope};
}
