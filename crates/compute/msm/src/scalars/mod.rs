//! Reading scalars: sampling them for the planner, and turning them into integers for the CPU.

mod glv;
mod ops;
mod profile;
mod terms;

pub(crate) use glv::GlvDecomposer;
pub(crate) use ops::ScalarOps;
pub use profile::Profile;
pub(crate) use profile::{SAMPLES, sample_position};
pub(crate) use terms::Class;
