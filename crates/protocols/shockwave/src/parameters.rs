//! The constants of the protocol. The transcript starts from those that soundness depends on.

/// The columns drawn in each opening: the fewest with which four openings leave 128 bits.
pub const COLUMNS_OPENED: usize = 316;

/// A codeword is 2 to this power times as long as its message.
pub(crate) const LOG_BLOWUP: usize = 1;

/// The base-2 logarithm of the most constraints, wires or entries. It keeps the longest vector,
/// the encoded entries, below 2^31 elements.
pub(crate) const MOST_LOG_SIZE: usize = 26;
