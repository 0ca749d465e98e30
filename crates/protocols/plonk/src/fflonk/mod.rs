//! FFLONK: polynomials that are opened at one point are interleaved into one commitment.
//!
//! ```text
//! C0 = qL, qR, qO, qM, qC, σ1, σ2, σ3     C1 = a, b, c, T0     C2 = z, T1, T2
//! ```
//!
//! Here k polynomials stand for Σ Xʲ·fⱼ(Xᵏ), whose remainder by Xᵏ − ξ is Σ Xʲ·fⱼ(ξ). So the values at ξ
//! give that remainder directly, and no root of ξ is ever needed. T0, T1 and T2 are the quotients by Z_H
//! of the gates, of z's start and of the copy constraints.

mod opening;
mod rounds;

pub use opening::{claim, constant_of_inv};
pub use rounds::prove;
