//! `powersoftau`, and the commands of `zkey` that belong to a ceremony.

mod flags;
pub mod powersoftau;
pub mod report;
pub mod zkey;
