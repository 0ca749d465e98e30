//! The program as its users run it.

mod bad_input;
mod batch;
mod batch_inputs;
mod bench;
mod cache;
mod contract;
mod debugging;
mod devices;
mod drivers;
mod exports;
mod files;
mod folder;
mod habits;
mod interruptions;
mod limits;
mod prepare;
mod reports;
mod sections;
mod serve;
mod setup;
mod shockwave;
mod snarkjs;
mod verify;
mod walkthrough;
mod witness;
mod writing;
