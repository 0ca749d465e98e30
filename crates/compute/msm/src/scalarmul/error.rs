//! Why a method cannot be used.

/// A method does not suit the curve, or is malformed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The name is not that of a method.
    #[error(
        "`{0}` is not a method; use binary, naf, wnaf-WIDTH, glv, optimal-chain or \
         suboptimal-chain-DELTA"
    )]
    UnknownMethod(String),
    /// The window is too narrow or too wide.
    #[error("a window of {0} bits is out of range; use 2 to 8")]
    Width(u32),
    /// The search may try no leading term.
    #[error("a suboptimal chain needs a leading term to try; use a delta of at least 1")]
    ZeroDelta,
    /// GLV was asked of a curve that has no endomorphism of order 3.
    #[error("GLV needs a curve y^2 = x^3 + b whose modulus and order are 1 mod 3; use wNAF")]
    NoEndomorphism,
    /// The group's order is too long for a chain.
    #[error("chains take scalars of at most {most} bits, and this curve's have {bits}; use wNAF")]
    ScalarsTooLong {
        /// The length of the group's order.
        bits: u32,
        /// The greatest value that is allowed.
        most: u32,
    },
}

/// The result of choosing a method.
pub type Result<T> = std::result::Result<T, Error>;
