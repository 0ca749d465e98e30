//! `proofmill.node`, the private half of the Node package.
//!
//! Each function takes files and JSON text, starts a job on a thread of ours, and returns the promise
//! of a `Reply`. snarkjs's names and shapes are in `lib/`, where `addon.d.ts` declares these functions.
// napi registers no function in a test build, which would leave all of this unused.
#![cfg(not(test))]

mod ceremony;
mod error;
mod file;
mod hot;
mod job;
mod keys;
mod lane;
mod proofs;
mod warnings;
mod witnesses;
