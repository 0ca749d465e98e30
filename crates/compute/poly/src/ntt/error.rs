//! What can go wrong with a transform.

/// A domain could not be made, or a transform could not be done.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The field has no domain of this size, or 32-bit indices do not reach across it.
    #[error("there is no domain of 2^{log_size} points: this field allows at most 2^{most}")]
    DomainTooLarge {
        /// The logarithm of the size asked for.
        log_size: u32,
        /// The largest that would do.
        most: u32,
    },
    /// The given root of unity does not generate the domain.
    #[error("the root of unity does not have order exactly 2^{log_size}")]
    WrongRoot {
        /// The logarithm of the order that it should have.
        log_size: u32,
    },
    /// Zero was given as the shift of a coset.
    #[error("the shift of a coset must not be zero")]
    ZeroShift,
    /// The values do not fill one or more transforms exactly.
    #[error("{len} values are not one or more whole transforms of {size}: pad them with zeros")]
    NotWholeTransforms {
        /// The number of values.
        len: usize,
        /// The size of the domain.
        size: usize,
    },
    /// A vector does not have the one length that would do.
    #[error("a vector has {len} values where {expected} are needed")]
    WrongLength {
        /// The length of the vector.
        len: usize,
        /// The length needed.
        expected: usize,
    },
    /// A GPU cannot index so many values.
    #[error("{len} values are too many for one call on a GPU, which takes fewer than 2^32")]
    BatchTooLarge {
        /// The number of values.
        len: usize,
    },
    /// A queue or a vector is not on the device that holds the tables.
    #[error("a queue or a vector is on another device than the transform")]
    WrongDevice,
    /// The device failed.
    #[error(transparent)]
    Device(#[from] proofmill_device::Error),
}

/// The result of preparing or doing a transform.
pub type Result<T> = std::result::Result<T, Error>;
