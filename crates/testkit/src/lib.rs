//! What the tests of every crate share: the back ends under test and awkward inputs.
//!
//! The conformance suite is `tests/conformance`. It runs on `cpu` and on the device that
//! `PROOFMILL_TEST_DEVICE` names, `opencl` by default.

mod backends;
mod inputs;
mod programs;

pub use backends::{accelerator, accelerator_name, cpu, gpu, is_real_gpu, lengths, small_only};
pub use inputs::{awkward_points, awkward_values, random_points, random_values, rng};
pub use programs::arithmetic_program;
