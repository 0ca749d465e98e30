//! Number-theoretic transforms over any arkworks prime field, on a GPU or the CPU.
//!
//! ```
//! use ark_bn254::Fr;
//! use proofmill_device::Devices;
//! use proofmill_poly::ntt::{Domain, Ntt, Transform};
//!
//! let ntt = Ntt::new(&Devices::cpu(), &Domain::new(1)?)?;
//! let mut values = [Fr::from(5), Fr::from(3)];
//! ntt.apply_to_slice(Transform::FORWARD, &mut values)?;
//! assert_eq!(values, [Fr::from(8), Fr::from(2)]);
//! # Ok::<(), proofmill_poly::ntt::Error>(())
//! ```
//!
//! # Method
//!
//! Let w be the root of order n, and z(k) = w^rev(k), where rev reverses log n - 1 bits. Both back
//! ends use two networks of butterflies, in which all of block k of any stage has the twiddle z(k):
//!
//! - *Splitting* (Cooley-Tukey) goes from natural to bit-reversed order. Block k holds a residue
//!   modulo X^2m - z(k)^2, and (a, b) -> (a + z b, a - z b) gives those modulo X^m - z(k) and
//!   X^m + z(k), which are blocks 2k and 2k + 1 of the next stage.
//! - *Merging* (Gentleman-Sande) is its transpose: the stages in reverse order, with
//!   (a, b) -> (a + b, (a - b) z). The transform's matrix is symmetric, so this computes the same
//!   transform from bit-reversed to natural order.
//!
//! As z(0) = 1, either takes (n / 2)(log n - 2) + 1 products. An inverse transform needs no second
//! table: for k > 0, 1 / z(k) = -z(k'), where k' is k with the bits below its highest flipped.
//!
//! The networks are from Cooley and Tukey, "An algorithm for the machine calculation of complex
//! Fourier series" (1965), and Gentleman and Sande, "Fast Fourier transforms: for fun and profit"
//! (1966). The view as residues is that of Bernstein, "Multidigit multiplication for
//! mathematicians" (2001).

mod cpu;
mod domain;
mod error;
mod gpu;
mod plan;
mod powers;
mod prepared;
mod quotient;
mod transform;

pub use domain::Domain;
pub use error::{Error, Result};
pub use plan::Tuning;
pub use prepared::{Ntt, NttExt};
pub use quotient::QuotientNumerator;
pub use transform::{Order, Transform};
