//! One opening for all the commitments.
//!
//! Every committed vector is a row of one width, or two. `merge` turns the claims about them into
//! one about a random combination f of the rows. `recursion` proves that claim, and that f is that
//! combination. Below them, `encoder` encodes the rows of a `message`, and `commitment` hashes and
//! opens their columns.

pub(crate) mod commitment;
pub(crate) mod encoder;
pub(crate) mod merge;
pub(crate) mod message;
pub(crate) mod recursion;
