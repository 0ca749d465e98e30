//! The program as its users run it.

mod bad_input;
mod batch;
mod bench;
mod cache;
mod devices;
mod drivers;
mod files;
mod folder;
mod habits;
mod limits;
mod reports;
mod sections;
mod setup;
mod shockwave;
mod snarkjs;
mod verify;
mod witness;
mod writing;
