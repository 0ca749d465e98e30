//! From the graph to the typed program: proving ranges, and choosing each value's representation.
//!
//! A value whose range fits 64 signed bits is a word. Any other is wide, and plain where integer
//! operators want it, or otherwise in Montgomery form.

mod bit_inputs;
mod demand;
mod forms;
mod nodes;
mod range;
mod sums;
mod tables;

pub(crate) use bit_inputs::likely_bits;
pub(crate) use nodes::lower;
