//! The methods of four papers, kept so that they can be compared with the default on one card.
//!
//! | Module | Paper |
//! |---|---|
//! | `cuzk` | Lu et al., *cuZK: Accelerating Zero-Knowledge Proof with A Faster Parallel Multi-Scalar Multiplication Algorithm on GPUs* |
//! | `wlc` | Chen et al., *Load-Balanced Parallel Implementation on GPUs for Multi-Scalar Multiplication Algorithm* |
//! | `chain`, `unsorted` | Wen et al., *An Efficient Implementation of Zero-knowledge Proof Based on Acceleration of Scalar Multiplication*, called DBC here |
//! | `unsorted` | Tešić, *GPU Accelerated zk-SNARKs*, a master's thesis on OpenCL at ETH Zürich |
//!
//! A [`Method`] is a preset of settings, [`Algorithms`] is what the settings choose for each stage,
//! and `handover` is the one place where those choices replace the default stages. The kernels are
//! in `kernels/papers`.

mod algorithms;
pub(crate) mod chain;
mod cuzk;
mod handover;
mod method;
mod reduction;
mod unsorted;
mod wlc;

pub(crate) use algorithms::Algorithms;
pub(crate) use handover::pipeline;
pub use method::Method;
