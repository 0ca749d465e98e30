//! The service as its clients see it: the real program, or its library where a test must reach the
//! device.

mod access;
mod bounds;
mod client;
mod devices;
#[allow(dead_code)]
#[path = "../cli/folder.rs"]
mod folder;
mod load;
mod manual;
mod process;
mod proofs;
mod rig;
mod stopping;
