//! Each operation and protocol against a reference, on the CPU and on the device under test.
//!
//! It is one program so that generic code and kernels are compiled once for all of it. It reads no
//! file and runs no other tool, so `scripts/pack.sh` can take it to a machine with a card.

mod base;
mod ceremony;
mod curves;
mod groth16;
mod loops;
mod merkle;
mod msm;
mod plonk;
mod poly;
mod shockwave;
