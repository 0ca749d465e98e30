//! Compares the MSM with arkworks on every back end.

mod cases;
mod cpu;
mod memory;
mod methods;
mod paths;
mod sums;
