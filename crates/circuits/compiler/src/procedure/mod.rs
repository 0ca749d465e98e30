//! Code whose course depends on signals: loops, recursion, early returns and indices.
//!
//! It keeps its branches and its memory, and runs in a small register machine on plain values. A
//! procedure is either one of circom's functions, or a *region*: a few statements cut out of a template.

mod address;
mod code;
mod integer;
mod machine;
mod region;
mod statements;
mod sweep;
mod translate;

pub(crate) use code::{Procedures, UNDEFINED, is_defined};
pub use machine::Bounds;
pub(crate) use machine::Machine;
pub(crate) use region::{Cell, Surroundings};
pub(crate) use translate::Translations;
