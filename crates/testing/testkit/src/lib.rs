//! What the tests of every crate share: the back ends under test and awkward inputs.
//!
//! The conformance suite is the `conformance` test of each crate that has one. It
//! runs on `cpu` and on the device that `PROOFMILL_TEST_DEVICE` names, `opencl` by default.

mod backends;
mod cubins;
pub mod evm;
mod fields;
mod inputs;
mod opencl_text;
mod programs;
mod snarkjs;

pub use backends::{
    accelerator, accelerator_name, cpu, gpu, is_real_gpu, is_whole_grid, lengths, small_only,
};
pub use cubins::{Usage, compile_for_architecture, compile_for_cuda};
pub use fields::{FourLimbs, SixLimbs};
pub use inputs::{awkward_points, awkward_values, random_points, random_values, rng};
pub use programs::arithmetic_program;
pub use snarkjs::assert_snarkjs_verifies;
