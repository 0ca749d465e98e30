//! Files and libraries against the tools that they stand in for: circom, snarkjs, arkworks, bellman
//! and rapidsnark's C interface.

mod arkworks;
mod bellman;
mod capi;
mod ceremony;
mod files;
mod groth16;
mod kept;
mod kzg;
mod witness;
