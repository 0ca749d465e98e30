//! What a body's native closure calls.

pub mod faults;
pub mod operators;
pub mod storage;
