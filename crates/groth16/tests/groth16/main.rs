//! Groth16 against its definition, and against circom and snarkjs.

mod check;
mod prove;
mod setup;
mod synthetic;
mod tools;
mod verify;
