//! Field and curve arithmetic for kernels and for the CPU, and the vectors that operations take.
//!
//! Kernel source is generated from a run-time description ([`FieldSpec`], [`GroupSpec`]), so GPU
//! host code is compiled once rather than per curve, and a new curve needs no kernel work.

pub mod cpu;
pub mod curves;
mod dot;
mod element;
mod element_type;
mod field;
mod field_source;
mod group;
mod host_memory;
mod pairing;
pub mod parallel;
mod points;
mod ptx;
mod secret;
mod vector;

pub use element::{Curve, Element, ElementExt, Scalar, as_bytes, as_bytes_mut, view};
pub use element_type::ElementType;
pub use field::FieldSpec;
pub use group::{GroupSpec, Products};
pub use pairing::PairingCurve;
pub use points::Points;
pub use secret::{Secret, erasing_stack};
pub use vector::{Vector, VectorExt};
