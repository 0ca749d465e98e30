//! What is to be summed.

use proofmill_arith::{FieldSpec, GroupSpec};
use proofmill_device::GpuInfo;

use crate::scalars::Profile;

/// Sums over base vectors that share one sort, on one card.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub info: &'a GpuInfo,
    pub scalar: &'a FieldSpec,
    /// The group of each base vector.
    pub groups: &'a [GroupSpec],
    /// The length of each base vector.
    pub bases: usize,
    /// The bases of each vector that are left once the identities are dropped.
    pub kept: usize,
    pub input: Input,
}

/// The scalars of a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Input {
    /// Scalars in each vector; at least one.
    pub terms: usize,
    pub vectors: usize,
    /// Whether they must be uploaded.
    pub from_host: bool,
    /// Whether each term names its base.
    pub indexed: bool,
    pub profile: Profile,
}

impl Input {
    /// One vector of `terms` uniform scalars, which is what bases are prepared for.
    pub fn dense(terms: usize, from_host: bool) -> Self {
        Self {
            terms,
            vectors: 1,
            from_host,
            indexed: false,
            profile: Profile::DENSE,
        }
    }
}
