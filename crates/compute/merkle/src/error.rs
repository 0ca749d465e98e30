//! Why a tree or a path could not be made.

/// The input has no such leaves, or the device failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input does not divide into the leaves.
    #[error(
        "{len} items do not divide into {leaves} equal leaves; pad the input or change the count"
    )]
    NotWholeLeaves {
        /// The elements or bytes of the input.
        len: usize,
        /// The leaves that were asked for.
        leaves: usize,
    },
    /// The input is beyond the 32-bit indices of the kernels.
    #[error(
        "a tree takes at most 2^30 leaves, each below 4 GiB, and 1 TiB in all; divide the input \
         among several trees"
    )]
    TooLarge,
    /// A path was asked for a leaf that the tree lacks.
    #[error("there is no leaf {index} among {leaves}, counted from 0")]
    NoSuchLeaf {
        /// The leaf that was asked for.
        index: usize,
        /// How many the tree has.
        leaves: usize,
    },
    /// The device is absent, too small or faulty.
    #[error(transparent)]
    Device(#[from] proofmill_device::Error),
}

/// The result of a call in this crate.
pub type Result<T> = std::result::Result<T, Error>;
