//! What every comparison with a peer shares: its flags, timing in pairs, and the report.

mod flags;
mod pairs;
mod report;
mod status;

pub use flags::Flags;
pub use pairs::{Pairs, Timed, Timing, timed};
pub use report::{Case, Outcome, Report};
pub use status::Status;
