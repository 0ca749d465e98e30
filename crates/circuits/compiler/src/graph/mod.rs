//! Straight-line code over the field, in static single assignment form.
//!
//! Each template becomes one [`Graph`], which refers to signals and to other templates. Flattening
//! joins them into one for the whole circuit, which has only inputs.

mod builder;
mod flatten;
mod node;
mod rules;
mod simplify;
mod sums;
mod value;

pub(crate) use builder::Builder;
pub(crate) use flatten::{Circuit, flatten};
pub(crate) use node::{Graph, Node, Term};
pub(crate) use simplify::simplify;
pub(crate) use value::{Constants, Value};
