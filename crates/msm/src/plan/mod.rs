//! Planning a GPU MSM: a pure function of the sizes, the scalars' profile, the memory budget and
//! the card's properties.

mod cost;
mod launches;
mod profile;
mod search;
mod sizes;
mod stages;
#[cfg(test)]
mod tests;

use std::fmt;

use proofmill_arith::{FieldSpec, GroupSpec};
use proofmill_device::GpuInfo;

pub(crate) use launches::{
    COUNTED_STAGES, HELD, Launches, point_group, resident_buffer_groups, resident_pair_groups,
    resident_xyzz_groups, sort_counters, sort_group,
};
pub use profile::Profile;
pub(crate) use profile::{SAMPLES, magnitude, sample_position};
pub(crate) use search::{Refusal, best_layout, best_schedule};
pub(crate) use sizes::Sizes;
pub(crate) use stages::Stages;

use crate::settings::{Digits, Reduction};
use crate::sums::Shape;

pub(crate) const WIDEST_WINDOW: usize = 24;
pub(crate) const MOST_ROUNDS: usize = 6;

/// Where the bases are and in what form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    /// Whether they come from host memory for every sum.
    pub streamed: bool,
    /// Copies of the bases. Level l is the bases times 2^(stride l).
    pub levels: usize,
    /// With `levels`, it covers every bit of the modulus.
    pub stride: usize,
    /// For odd digits, which have one level: further copies, each twice the one before.
    pub doublings: usize,
}

impl Layout {
    pub fn copies(&self) -> usize {
        self.levels + self.doublings
    }
}

/// What is to be summed, over base vectors that share one sort.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub info: &'a GpuInfo,
    pub scalar: &'a FieldSpec,
    pub groups: &'a [GroupSpec],
    /// Bases in each vector, and how many are kept once the identities are dropped.
    pub bases: usize,
    pub kept: usize,
    pub input: Input,
}

/// The scalars of a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Input {
    /// Scalars in each vector; at least one.
    pub terms: usize,
    pub vectors: usize,
    pub from_host: bool,
    /// Whether each term names its base.
    pub indexed: bool,
    pub profile: Profile,
}

/// The options of every stage for one job.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Schedule {
    pub layout: Layout,
    pub stages: Stages,
    pub window: usize,
    /// The log of the buckets in a set, or with no sort, of the threads' places in one.
    pub set_bits: usize,
    /// Terms of each vector in one chunk.
    pub chunk: usize,
    /// Vectors that go through the pipeline together; more than one only if a chunk is a whole vector.
    pub vectors: usize,
    /// Rounds of batched affine addition for each base vector.
    pub rounds: Vec<usize>,
    pub threads: Option<usize>,
}

impl Schedule {
    /// Windows in one level. Each has its own set of buckets, shared by all levels.
    pub fn sets(&self) -> usize {
        match self.stages.is_per_term() {
            true => 1,
            false => self.layout.stride.div_ceil(self.window),
        }
    }

    /// The most digits that a scalar has. Its magnitude is at most half the modulus, so the
    /// modulus's bits include the last carry.
    pub fn digits(&self, bits: usize) -> usize {
        let level = self.layout.stride.div_ceil(self.window);
        bits / self.layout.stride * level + (bits % self.layout.stride).div_ceil(self.window)
    }

    pub fn buckets(&self) -> usize {
        (self.vectors * self.sets()) << self.set_bits
    }

    /// Whether the device makes one point of each set's tree. It takes as long over one set as the
    /// host over about sixteen, but does them all at once.
    pub fn folds_sets(&self) -> bool {
        self.sets() >= 24 && self.stages.digits != Digits::Odd
    }

    /// What the reduction leaves of each set.
    pub fn shape(&self) -> Shape {
        Shape {
            window: self.window,
            points: match self.stages.reduce {
                Reduction::Tree if self.folds_sets() => 1,
                Reduction::Tree => self.set_bits + 1,
                Reduction::Layers => 2,
                Reduction::Ranges | Reduction::Sum => 1,
            },
            first_weight: usize::from(self.stages.digits == Digits::Odd),
        }
    }

    /// Every bucket's length is rounded up to a multiple of this.
    pub fn multiple(&self) -> usize {
        1 << self.rounds.iter().max().unwrap_or(&0)
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rounds: Vec<_> = self.rounds.iter().map(usize::to_string).collect();
        write!(
            f,
            "window={},levels={},affine={},chunk={}",
            self.window,
            self.layout.levels,
            rounds.join("/"),
            self.chunk
        )?;
        if self.stages != Stages::default() {
            write!(f, ",{}", self.stages)?;
        }
        if self.stages.digits == Digits::Odd {
            write!(f, ",tau={}", self.layout.doublings)?;
        }
        write!(
            f,
            " ({} buckets{})",
            self.buckets(),
            if self.layout.streamed {
                ", bases streamed"
            } else {
                ""
            }
        )
    }
}
