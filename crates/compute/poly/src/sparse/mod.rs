//! A sparse matrix times a vector over any arkworks prime field, on a GPU or the CPU.
//!
//! A [`Csr`] is built in host memory from entries in any order. A [`Matrix`] is one placed on a
//! device, with the kernels that suit the lengths of its rows.
//!
//! ```
//! use ark_bn254::Fr;
//! use proofmill_device::Devices;
//! use proofmill_poly::sparse::{Csr, Matrix};
//!
//! let csr = Csr::new(2, 2, &[(0, 0, Fr::from(3)), (0, 1, Fr::from(-1))])?;
//! let matrix = Matrix::new(&Devices::cpu(), csr)?;
//! let product = matrix.multiply(&mut vec![Fr::from(5), Fr::from(7)].into())?;
//! assert_eq!(product.to_vec()?, [Fr::from(8), Fr::from(0)]);
//! # Ok::<(), proofmill_poly::sparse::Error>(())
//! ```

mod build;
mod cpu;
mod csr;
mod error;
mod gpu;
mod matrix;
mod plan;

pub use build::{CsrExt, Entry};
pub use csr::Csr;
pub use error::{Error, Result};
pub use matrix::{Matrix, MatrixExt};
pub use plan::Method;
