//! Writing a job's outputs all together or not at all, and never over anything else.
//!
//! Each file is written under a temporary name in its own folder, and renamed once every output is
//! complete. A signal that asks the process to end waits until the temporary files are renamed or
//! removed, so it leaves neither a partial file nor half of a pair.

mod batch;
mod destination;
mod draft;
mod replace;
mod signals;
mod write;

pub use crate::error::OutputFault;
pub use batch::{BatchOutput, Existing, LineOutputs, name_batch};
pub use write::Outputs;
