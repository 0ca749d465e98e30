//! The cheapest chain, by dynamic programming over the exponents (DBC, section 3.2, Algorithm 2).
//!
//! Read from its last term, a chain takes n to 1 by steps v → (v − s) / d, where d is 2 or 3 and s
//! is −1, 0 or 1; a step with s ≠ 0 is a term. After a halvings and b divisions by 3, the value is
//! q = ⌊n / 2^a 3^b⌋ or q + 1. So cell (a, b) keeps the fewest terms that leave each of the two,
//! and a chain may end wherever the value is 1. There are about 0.32 log₂² n cells.

use ark_ff::BigInteger;

use super::{ADDITION, DOUBLING, Integer, TRIPLING, Term};

/// More terms than any chain has, and far enough from overflow to be counted up from.
const UNREACHED: u16 = 1 << 14;

#[derive(Clone, Copy)]
struct Cell {
    /// The fewest terms that leave q, and q + 1.
    terms: [u16; 2],
    q_mod_2: u8,
    q_mod_3: u8,
}

/// The value q + `excess` in the cell (`twos`, `threes`).
#[derive(Clone, Copy)]
struct State {
    twos: usize,
    threes: usize,
    excess: usize,
}

impl Cell {
    /// The best step from here that divides by `divisor` and leaves the next cell's q + `excess`,
    /// as the count of terms after it, this cell's excess, and s.
    #[inline(always)]
    fn step(self, divisor: i8, excess: usize) -> (u16, usize, i8) {
        let residue = [self.q_mod_2, self.q_mod_3][divisor as usize - 2] as i8;
        let offer = |own_excess: usize| {
            let s = residue + own_excess as i8 - divisor * excess as i8;
            let price = if s.abs() > 1 {
                UNREACHED
            } else {
                s.unsigned_abs().into()
            };
            (self.terms[own_excess] + price, own_excess, s)
        };
        std::cmp::min_by_key(offer(0), offer(1), |offer| offer.0)
    }
}

/// The cheapest chain for `scalar`, from its leading term down.
pub fn optimal(scalar: Integer) -> Vec<Term> {
    if scalar.is_zero() {
        return Vec::new();
    }
    let mut rows: Vec<Vec<Cell>> = Vec::new();
    let mut endings = Vec::new();
    let mut quotient = scalar;
    loop {
        let row = row(&quotient, rows.last().map_or(&[], Vec::as_slice));
        // A row ends with q = 1 and then q = 0.
        for (excess, back) in [(0, 2), (1, 1)] {
            let threes = rows.len();
            endings.extend(row.len().checked_sub(back).map(|twos| State {
                twos,
                threes,
                excess,
            }));
        }
        rows.push(row);
        if quotient.is_zero() {
            break;
        }
        divide_by_three(&mut quotient);
    }
    let cost = |end: &State| {
        let additions = u32::from(rows[end.threes][end.twos].terms[end.excess]);
        ADDITION * additions + DOUBLING * end.twos as u32 + TRIPLING * end.threes as u32
    };
    (endings.into_iter().min_by_key(cost)).map_or_else(Vec::new, |end| retrace(&rows, end))
}

/// The cells of one b, given ⌊n / 3^b⌋ and the cells of b − 1.
fn row(quotient: &Integer, above: &[Cell]) -> Vec<Cell> {
    let empty = Cell {
        terms: [UNREACHED; 2],
        q_mod_2: 0,
        q_mod_3: 0,
    };
    let mut row = vec![empty; quotient.num_bits() as usize + 1];
    let mut q_mod_3 = 0;
    for (twos, cell) in row.iter_mut().enumerate().rev() {
        cell.q_mod_2 = u8::from(quotient.get_bit(twos));
        q_mod_3 = (2 * q_mod_3 + cell.q_mod_2) % 3;
        cell.q_mod_3 = q_mod_3;
    }
    let mut left = empty;
    for (twos, cell) in row.iter_mut().enumerate() {
        let above = above.get(twos);
        cell.terms = match (twos, above) {
            (0, None) => [0, UNREACHED],
            _ => [0, 1].map(|excess| {
                let by_thirds = above.map_or(UNREACHED, |above| above.step(3, excess).0);
                left.step(2, excess).0.min(by_thirds).min(UNREACHED)
            }),
        };
        left = *cell;
    }
    row
}

/// Follows the steps that led to `state` back to the cell (0, 0).
fn retrace(rows: &[Vec<Cell>], mut state: State) -> Vec<Term> {
    let term = |state: State, is_negative| Term {
        is_negative,
        twos: state.twos as u32,
        threes: state.threes as u32,
    };
    let mut terms = vec![term(state, false)];
    while state.twos + state.threes > 0 {
        let row = &rows[state.threes];
        let halving = (state.twos.checked_sub(1))
            .map(|twos| row[twos].step(2, state.excess))
            .filter(|step| step.0 == row[state.twos].terms[state.excess]);
        let (_, excess, s) = if let Some(step) = halving {
            state.twos -= 1;
            step
        } else {
            state.threes -= 1;
            rows[state.threes][state.twos].step(3, state.excess)
        };
        state.excess = excess;
        if s != 0 {
            terms.push(term(state, s < 0));
        }
    }
    terms
}

fn divide_by_three(value: &mut Integer) {
    let mut remainder = 0;
    for limb in value.0.iter_mut().rev() {
        let part = remainder << 64 | u128::from(*limb);
        *limb = (part / 3) as u64;
        remainder = part % 3;
    }
}
