//! Double-base chains on the CPU (DBC, section 3.1): a scalar as a sum of terms ±2^a 3^b, in which
//! neither exponent ever rises after the leading term.
//!
//! A chain of t terms led by 2^a 3^b costs a doublings, b triplings and t − 1 additions of ±P.
//! Zero is the chain with no terms.

mod evaluate;
mod leading_order;
mod optimal;
mod suboptimal;
#[cfg(test)]
mod tests;

pub use evaluate::evaluate;
pub use optimal::optimal;
pub use suboptimal::SuboptimalSearch;

/// The costs that the searches weigh, in tenths of a field multiplication. They are the paper's.
const DOUBLING: u32 = 70;
const TRIPLING: u32 = 126;
const ADDITION: u32 = 150;

/// arkworks' widest field.
pub const MOST_BITS: u32 = 832;

/// A scalar of any curve, so that the searches are compiled once, with a limb to spare.
type Integer = ark_ff::BigInt<{ MOST_BITS as usize / 64 + 1 }>;

/// ±2^twos 3^threes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Term {
    is_negative: bool,
    twos: u32,
    threes: u32,
}

/// The number in `limbs`, which has at most [`MOST_BITS`] bits.
pub fn widen(limbs: &[u64]) -> Integer {
    Integer::new(std::array::from_fn(|i| limbs.get(i).copied().unwrap_or(0)))
}

/// The cost of a chain, given from its leading term down.
fn cost(mut terms: impl Iterator<Item = Term>) -> u32 {
    terms.next().map_or(0, |leading| {
        DOUBLING * leading.twos + TRIPLING * leading.threes + ADDITION * terms.count() as u32
    })
}
