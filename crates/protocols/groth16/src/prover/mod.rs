//! One attempt at a proof, on the devices that the caller chose.
//!
//! ```text
//! witness --upload--+--> A.w, B.w --> 6 NTTs --> a b - c --> MSM H --+
//!                   +--> digits, sorted --> MSM A, B2, L ------------+--> blind --> verify
//! ```
//!
//! A key has no C matrix, so a wrong witness shows only as a proof that fails its check, and so
//! does a faulty device. The engine tells the two apart, with a second attempt and the self-test.

mod bare;
mod blinding;
mod cluster;
mod gather;
mod key;
mod memory;
mod origin;
mod part;
mod prepared;
mod quotient;

pub use bare::{BareKey, Constraints, Term, check_count};
pub use cluster::{Assembler, AssemblyError, KeyShard, PartialSums};
pub use key::ProvingKey;
pub use prepared::PreparedKey;
