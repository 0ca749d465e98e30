//! The δ-suboptimal chain (DBC, section 3.3, Algorithm 3): the cheapest of δ greedy chains and the NAF.
//!
//! 1. Take the exponents b in the order of `leading_order`. Accept one if some a puts 2^a 3^b
//!    between 9n / (7√2) and 16√2 n / 21, as about one in four does.
//! 2. From that leading term, keep taking the term nearest to what is left of n, among those whose
//!    exponents do not exceed the previous term's. A term may repeat.
//! 3. After δ accepted exponents, keep the cheapest chain, or the NAF if that is cheaper.
//!
//! Terms come out from the top down, as evaluation takes them, so no chain is ever stored: it is
//! run once for its cost and once more for use. Choices look only at the top 62 bits of each
//! number. The subtractions are exact, so a near tie can change a chain's cost but not its sum.
//! Apart from the table of powers of 3, nothing is allocated, divided or in floating point.

use ark_ff::BigInteger;

use super::leading_order::{BITS, ORDER};
use super::{ADDITION, DOUBLING, Integer, Term, cost};

/// 9 / (7√2) and 16√2 / 21, times 2^16.
const LEADING_RATIOS: [u64; 2] = [59_581, 70_615];

/// About `top` · 2^(`bits` − 62), where 2^61 ≤ `top` < 2^62.
#[derive(Clone, Copy)]
struct Rounded {
    top: u64,
    bits: i32,
}

impl Rounded {
    /// `value` must not be zero.
    fn new(value: &Integer) -> Self {
        let bits = value.num_bits();
        let high = (bits as usize - 1) / 64;
        let low = high.checked_sub(1).map_or(0, |index| value.0[index]);
        let pair = u128::from(value.0[high]) << 64 | u128::from(low);
        Self {
            top: (pair << pair.leading_zeros() >> 66) as u64,
            bits: bits as i32,
        }
    }

    /// This times 2^`twos`, in the units of `other.top`. It saturates at 2^63, which is farther
    /// from `other` than zero is.
    fn beside(self, twos: i32, other: Self) -> u64 {
        match self.bits + twos - other.bits {
            2.. => 1 << 63,
            shift => (2 * self.top).unbounded_shr((1 - shift) as u32),
        }
    }
}

struct PowerOfThree {
    exact: Integer,
    rounded: Rounded,
}

/// The search, for scalars up to a given length.
pub struct SuboptimalSearch {
    pub delta: u32,
    /// Every power of 3 up to one bit longer than the scalars.
    powers: Vec<PowerOfThree>,
}

impl SuboptimalSearch {
    /// `bits` is at most [`MOST_BITS`](super::MOST_BITS), and `delta` at least 1.
    pub fn new(bits: u32, delta: u32) -> Self {
        let powers = std::iter::successors(Some(Integer::one()), |power| Some(thrice(power)))
            .take_while(|power| power.num_bits() <= bits + 1)
            .map(|exact| PowerOfThree {
                exact,
                rounded: Rounded::new(&exact),
            })
            .collect();
        Self { delta, powers }
    }

    /// The chain for `scalar`, from its leading term down.
    pub fn chain(&self, scalar: Integer) -> impl Iterator<Item = Term> {
        let mut best = None;
        let mut least_cost = naf_cost(scalar);
        if !scalar.is_zero() {
            let leading_terms = self.leading_terms(Rounded::new(&scalar));
            for leading in leading_terms.take(self.delta as usize) {
                let cost = cost(self.greedy(scalar, leading));
                if cost <= least_cost {
                    best = Some(leading);
                    least_cost = cost;
                }
            }
        }
        let greedy = best.map(|leading| self.greedy(scalar, leading));
        let naf = best.is_none().then(|| naf(scalar));
        (greedy.into_iter().flatten()).chain(naf.into_iter().flatten())
    }

    /// Step 1. The best b grows in proportion to the scalar's length while the ranking around it
    /// stays much the same, so other lengths shift the one order.
    fn leading_terms(&self, scalar: Rounded) -> impl Iterator<Item = Term> {
        let shift = (scalar.bits - BITS as i32) * i32::from(ORDER[0]) / BITS as i32;
        let [least, most] = LEADING_RATIOS.map(|ratio| (scalar.top >> 16) * ratio);
        ORDER.iter().filter_map(move |threes| {
            let threes = u32::try_from(i32::from(*threes) + shift).ok()?;
            let power = self.powers.get(threes as usize)?.rounded;
            let level = scalar.bits - power.bits;
            let twos = (0.max(level - 1)..=level + 1)
                .find(|twos| (least..=most).contains(&power.beside(*twos, scalar)))?;
            Some(Term {
                is_negative: false,
                twos: twos as u32,
                threes,
            })
        })
    }

    /// Step 2. Terms within the bounds are at most a factor of 3 apart, so the remainder never
    /// exceeds the last term by more than rounding, and at least halves with each.
    fn greedy(&self, scalar: Integer, leading: Term) -> impl Iterator<Item = Term> {
        let mut remainder = scalar;
        let mut next = Some(leading);
        std::iter::from_fn(move || {
            let term = next?;
            let power = &self.powers[term.threes as usize].exact;
            let overshoots = subtract(&mut remainder, power, term.twos);
            next = (!remainder.is_zero()).then(|| Term {
                is_negative: term.is_negative != overshoots,
                ..self.nearest(Rounded::new(&remainder), term)
            });
            Some(term)
        })
    }

    /// The term nearest to `target` whose exponents do not exceed those of `bound`. The target is
    /// usually a few bits below the bound, so only a few b are looked at.
    fn nearest(&self, target: Rounded, bound: Term) -> Term {
        let mut best = bound;
        let mut least_distance = u64::MAX;
        let most_twos = bound.twos as i32;
        for threes in (0..=bound.threes).rev() {
            let power = self.powers[threes as usize].rounded;
            // The largest a with 2^a 3^b ≤ target; it is negative if 3^b is too large already.
            let below = target.bits - power.bits - i32::from(power.top > target.top);
            for twos in [below, below + 1].map(|twos| twos.clamp(0, most_twos)) {
                let distance = power.beside(twos, target).abs_diff(target.top);
                if distance < least_distance {
                    best.twos = twos as u32;
                    best.threes = threes;
                    least_distance = distance;
                }
            }
            if below >= most_twos {
                break;
            }
        }
        best
    }
}

/// Replaces `remainder` by its distance from `power` · 2^`twos`, which must be less than four times
/// as large, and says whether that was the larger.
fn subtract(remainder: &mut Integer, power: &Integer, twos: u32) -> bool {
    let length = (remainder.num_bits() as usize + 2).div_ceil(64);
    let limbs = &mut remainder.0[..length];
    let mut borrow = false;
    let mut spill = 0;
    for (limb, part) in limbs[twos as usize / 64..].iter_mut().zip(&power.0) {
        let shifted = u128::from(*part) << (twos % 64) | spill;
        (*limb, borrow) = limb.borrowing_sub(shifted as u64, borrow);
        spill = shifted >> 64;
    }
    if borrow {
        let mut carry = true;
        for limb in limbs {
            (*limb, carry) = (!*limb).carrying_add(0, carry);
        }
    }
    borrow
}

/// The non-adjacent form as a chain: its digit i is bit i + 1 of 3n, less bit i + 1 of n.
pub(super) fn naf(scalar: Integer) -> impl Iterator<Item = Term> {
    let tripled = thrice(&scalar);
    (1..tripled.num_bits()).rev().filter_map(move |bit| {
        let is_negative = scalar.get_bit(bit as usize);
        (tripled.get_bit(bit as usize) != is_negative).then_some(Term {
            is_negative,
            twos: bit - 1,
            threes: 0,
        })
    })
}

/// The cost of [`naf`], without listing its terms.
pub(super) fn naf_cost(scalar: Integer) -> u32 {
    let digits = (thrice(&scalar) ^ scalar) >> 1;
    let terms: u32 = digits.0.iter().map(|limb| limb.count_ones()).sum();
    DOUBLING * digits.num_bits().saturating_sub(1) + ADDITION * terms.saturating_sub(1)
}

fn thrice(value: &Integer) -> Integer {
    let mut result = *value << 1;
    result.add_with_carry(value);
    result
}
