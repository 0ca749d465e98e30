//! The HTTP service behind `proofmill serve`, which `docs/service.md` describes.
//!
//! ```text
//! connection --> guard --> api --> admission --> body --> service --> fleet --> station
//!  time-outs     token    routes   429, 503    413, 408   witness    a place    the key
//! ```
//!
//! A job is a future, so dropping it is all that a cancellation or a lost client takes. What it
//! holds of the bounds goes back when its last blocking step ends.

mod admission;
mod api;
mod body;
mod circuit;
mod config;
mod connection;
mod error;
mod fleet;
mod guard;
mod jobs;
mod key;
mod metrics;
mod refusal;
mod server;
mod service;
mod station;

pub use config::{Access, Config, Limits};
pub use error::Error;
pub use server::Server;
