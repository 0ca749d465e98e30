//! The GPU back end: placing bases in a card's memory, and running the stages over them.

mod placement;
mod prepared;
mod run;
mod shared_sort;
mod table;
mod upload;
mod worker;

pub(crate) use placement::least_bytes;
pub(crate) use prepared::Prepared;
pub use prepared::programs;
pub(crate) use run::Running;
pub use upload::Layout;
pub(crate) use upload::Scalars;
