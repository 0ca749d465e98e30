//! Compares the MSM with arkworks on every back end.

mod cases;
mod memory;
mod methods;
mod paths;
mod sums;
