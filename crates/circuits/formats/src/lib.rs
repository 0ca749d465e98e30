//! What the files of every protocol share: reading, the container, circuits, witnesses, ceremonies
//! and JSON numbers. Each protocol's own keys and proofs are in its crate.
//!
//! Reading takes two steps, because a file decides which curve's types to use. Opening checks the
//! outline and finds the curve, and parsing checks the contents.
//!
//! No reader panics, or allocates out of proportion to its input, whatever the bytes.

pub mod container;
mod curve;
mod error;
mod forgeable;
pub mod json;
mod kind;
pub mod limbs;
mod lines;
pub mod mapping;
pub mod points;
mod prime;
mod protocol;
mod ptau;
mod r1cs;
mod recognise;
mod source;
mod sym;
pub mod system;
mod text;
mod wtns;

pub use curve::{CurveId, SnarkjsCurve, root_of_unity};
pub use error::{Cause, CauseExt, Error, PointFault, Rejection, named};
pub use forgeable::{ALLOW_FORGEABLE_KEY, forgeable_keys_are_allowed};
pub use json::{PublicFile, public_to_json};
pub use kind::FileKind;
pub use lines::{JsonLines, Line};
pub use prime::Prime;
pub use protocol::Protocol;
pub use ptau::sections as ptau_sections;
pub use ptau::{PreparedPtau, PreparedPtauExt, Ptau, PtauFile, PtauFileExt, WholePtau};
pub use r1cs::{
    AnyR1cs, Constraints, LinearCombination, NamedR1cs, R1cs, R1csCounts, R1csExt, R1csFile,
    WholeR1cs,
};
pub use recognise::{CurveIdExt, FileKindExt, GNARK_DUMP_MARKER};
pub use source::{Bytes, STANDARD_STREAM, Source};
pub use sym::{Symbol, scan_symbols};
pub use text::{DeferredText, decode_text, escaped, printable};
pub use wtns::{AnyWtns, Witness, WtnsFile, write_wtns};
