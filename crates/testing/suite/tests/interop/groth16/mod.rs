//! Groth16 against circom and snarkjs.

mod check;
mod prove;
mod setup;
mod synthetic;
mod tools;
