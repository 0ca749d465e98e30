//! Curves that arkworks lacks, as arkworks configs.

// arkworks' derive macro tests a feature of its own crate.
#![allow(unexpected_cfgs)]

pub mod bls24_315;
pub mod secp128r1;
pub mod secp521r1;
