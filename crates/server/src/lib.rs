//! The HTTP service behind `proofmill serve`, which `docs/service.md` describes.
//!
//! ```text
//! connection --> guard --> api --> admission --> body --> service --> scheduler --> key_cache
//!  time-outs     token    routes   429, 503    413, 408   witness     a slot        the key
//!
//! the folder --> watcher --> catalog, where a request finds its circuit
//! ```
//!
//! The engine proves, and decides which devices a job may go to. This crate only queues jobs, places
//! them among those devices, and evicts keys.
//!
//! A job is a future, so dropping it is all that a cancellation or a lost client takes. What it
//! holds of the bounds goes back when its last blocking step ends. It also holds the version of the
//! circuit that it was accepted for, so a reload never changes the key under it.

mod admission;
mod api;
mod body;
mod catalog;
mod circuit;
mod config;
mod connection;
mod cpu_pools;
mod error;
mod event;
mod folder;
mod guard;
mod jobs;
mod key_cache;
mod metrics;
mod proved;
mod refusal;
mod scheduler;
mod server;
mod service;
#[cfg(unix)]
mod stderr;
mod watcher;

pub use config::{Access, Config, Limits};
pub use error::Error;
pub use server::Server;
#[cfg(unix)]
pub use stderr::QueuedStderr;
