//! Field and curve arithmetic for kernels, and the vectors that operations take.

mod element;
mod points;

pub use element::{Curve, Element, PairingCurve, Scalar, as_bytes, as_bytes_mut};
pub use points::Points;
