//! PLONK and FFLONK on every back end. The `commands` tests compare them with snarkjs.

mod cases;
mod cheats;
mod devices;
mod files;
mod proofs;
