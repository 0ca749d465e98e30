//! Phase 1, the powers of τ, which serve every circuit up to a size.
//!
//! With n = 2^power, the *accumulator* is five lists: 2n − 1 powers of τ in G1, n in G2, n each times α and times β
//! in G1, and β in G2. BLAKE2b-512 chains the contributions:
//!
//! | Hash | Of |
//! |---|---|
//! | A challenge | The last response, or the hash of nothing, and then the accumulator uncompressed |
//! | A response | The challenge, the new accumulator compressed, and the proofs of knowledge uncompressed |

mod accumulator;
mod challenge;
mod contribute;
mod exchange;
mod export;
mod file;
mod pass;
mod prepare;
mod record;
mod resize;
mod resumable;
mod verify;

pub use contribute::contribute;
pub use exchange::{contribute_to_challenge, export_challenge, import_response};
pub use export::json_writer;
pub use file::Ptau;
pub use prepare::{bases_for_domain, prepare};
pub use record::{Anchors, Record};
pub use resize::{create, truncate};
pub use verify::{Verified, verify};
