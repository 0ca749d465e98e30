//! The readers and writers, against the bundled example's files and damaged copies of them.

mod container;
mod json;
#[cfg(unix)]
mod output;
mod ptau;
mod r1cs;
mod sample;
mod wtns;
mod zkey;
