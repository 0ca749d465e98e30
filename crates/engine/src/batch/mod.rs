//! A batch of files or lines, from its jobs to its proofs on disk. It suits any protocol.

mod jobs;
mod run;

pub use jobs::{Batch, Job, is_named_as_inputs};
