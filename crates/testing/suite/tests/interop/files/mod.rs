//! The readers and writers, against the bundled example's files and damaged copies of them.

mod container;
mod conversion;
mod json;
mod output;
mod ptau;
mod r1cs;
mod sample;
mod wtns;
mod zkey;
