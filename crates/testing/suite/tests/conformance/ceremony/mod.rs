//! The trusted setup on every back end, in memory. The command's tests compare its files with snarkjs's.

mod cases;
mod cheats_in_phase1;
mod cheats_in_phase2;
mod cuda_text;
mod devices;
mod pointwise;
mod subgroup;
