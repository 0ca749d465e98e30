//! The program as its users run it.

mod bad_input;
mod batch;
mod bench;
mod cache;
mod devices;
mod files;
mod folder;
mod habits;
mod reports;
mod sections;
mod setup;
mod shockwave;
mod snarkjs;
mod verify;
mod witness;
