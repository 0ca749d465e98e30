//! What every front end calls: it opens keys, runs jobs, handles failing devices and writes outputs.
//!
//! A file decides its own curve and protocol, so [`Key`], [`Prover`], [`Verifier`], [`Witness`] and
//! [`Proof`] carry neither in their types. The prover is thereby compiled once for each curve, here,
//! and a front end maps [`ErrorKind`] to its own statuses in one table.
//!
//! ```
//! use proofmill_engine::{Devices, Input, Key, Options, Source};
//!
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/cube"))?;
//! let key = Key::open(Source::open("circuit.zkey")?)?;
//! let prover = key.load(&Devices::cpu(), &Options::default())?;
//! let proof = prover.prove(Input::Wtns(Source::open("witness.wtns")?))?;
//! assert!(proof.public_json().starts_with('['));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | Module | Its job |
//! |---|---|
//! | `failover` | Retries, the self-test, moving to the next device, and clearing secrets |
//! | [`pool`] | The same for a service, which gives each device whole jobs |
//! | [`typed`] | Each protocol under `failover`, with arkworks' types. The Rust library exports these |
//! | `erased` | The same with the curve and the protocol out of sight |
//! | [`ceremony`] | The commands of a trusted setup |
//! | `batch` | Proving files or JSON Lines, with witnesses, proofs and writing overlapped |
//! | [`output`] | Writing files whole, together, and never over anything else |

#[cfg(feature = "witness")]
pub mod batch;
pub mod ceremony;
mod erased;
mod error;
mod failover;
pub mod output;
pub mod pool;
pub mod typed;

pub use erased::*;
pub use error::{Cause, Error, ErrorKind, Result};
pub use proofmill_arith::Secret;
pub use proofmill_device::{Devices, Error as DeviceError, Gate, Listing, survey, timeline};
pub use proofmill_formats::mapping::any_has_changed as an_input_has_changed;
pub use proofmill_formats::system::Version as FileVersion;
pub use proofmill_formats::{
    Cause as FileCause, Error as FileError, FileKind, Protocol, Source, decode_text,
};
pub use proofmill_groth16::gnark::Hash as GnarkHash;
pub use proofmill_msm::{Method, Options, OptionsExt, Plan};
pub use proofmill_plonk::Variant;
#[cfg(feature = "witness")]
pub use proofmill_witness::Cause as GeneratorCause;
