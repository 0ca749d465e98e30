//! Partial evaluation: running a template once, with its signals left unknown.
//!
//! Loop counters, indices and constants are computed and forgotten, and what depends on a signal becomes
//! a node. A branch on a signal is followed both ways, and its results are selected. What cannot be
//! traced like that becomes a procedure: the whole function if it is in one, and otherwise a region.

mod branches;
mod calls;
mod control;
mod memory;
mod outline;
mod templates;
mod tracer;

pub(crate) use templates::trace;
