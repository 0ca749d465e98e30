//! The program as its users run it.

mod bad_input;
mod batch;
mod bench;
mod cache;
mod devices;
mod files;
mod folder;
mod reports;
mod sections;
mod snarkjs;
mod verify;
