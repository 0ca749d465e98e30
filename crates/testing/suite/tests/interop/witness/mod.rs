//! Generators from circom, against the witnesses of snarkjs and of circom's own script.

mod agreement;
mod circuit;
mod compiled;
mod proving;
mod random;
mod refusals;
mod sandbox;
mod versions;
