//! The service as its clients see it: the real program, or its library where a test must reach the
//! device.

mod access;
mod bounds;
mod client;
mod devices;
mod generators;
mod load;
mod log;
mod manual;
mod plonk;
mod process;
mod proofs;
mod reloading;
mod rig;
mod shockwave;
mod stopping;
