//! Field and curve arithmetic for kernels and for the CPU, and the vectors that operations take.
//!
//! Kernel source is generated from a run-time description ([`FieldSpec`], [`GroupSpec`]), so GPU
//! host code is compiled once rather than per curve, and a new curve needs no kernel work.

pub mod cpu;
mod dot;
mod element;
mod field;
mod group;
mod layout;
mod points;
mod ptx;
mod secret;
mod spare;
mod vector;

pub use element::{Curve, Element, PairingCurve, Scalar, as_bytes, as_bytes_mut};
pub use field::FieldSpec;
pub use group::{GroupSpec, Products};
pub use layout::Layout;
pub use points::Points;
pub use secret::Secret;
pub use spare::HostReservation;
pub use vector::Vector;
