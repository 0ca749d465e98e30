//! snarkjs's JSON, as far as its protocols share it: numbers, points and public signals.
//!
//! Numbers are decimal strings. A point is `[x, y, 1]`, or `[0, 1, 0]` for the identity, and in G2
//! each of the three is a pair `[c0, c1]`.

mod document;
mod node;
mod number;
mod public;
mod stream;
mod write;

pub use document::{Members, object};
pub use node::Node;
pub use number::{Integer, Notation, NumberFault};
pub use public::PublicFile;
pub use stream::JsonWriter;
pub use write::{decimals, groups_to_json, object_to_json, point, public_to_json};
