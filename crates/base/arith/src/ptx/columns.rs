//! A running sum of word products, laid out for NVIDIA's wide multiply-add.
//!
//! A product at column c fills words c and c + 1. The sum is kept as two numbers: one takes the
//! products at even columns and one those at odd columns. In each, a row's products lie end to end
//! in aligned register pairs, so every `mad.lo.cc`, `madc.hi.cc` pair becomes one `IMAD.WIDE.U32.X`.

use num_bigint::BigUint;

use super::routine::{Operation, Routine, Word, ZERO};

/// One 32-bit word of one half of the sum.
#[derive(Clone, Copy)]
struct Cell {
    word: Word,
    /// The most that it can hold. A cell with nothing but carries cannot overflow.
    most: u32,
}

impl Cell {
    const EMPTY: Self = Self {
        word: ZERO,
        most: 0,
    };

    fn full(word: Word) -> Self {
        Self {
            word,
            most: u32::MAX,
        }
    }
}

/// The sum, as it stands at one point of the generated code.
pub(super) struct Columns {
    /// The number that takes the products at even columns, and the one that takes those at odd
    /// columns.
    halves: [Vec<Cell>; 2],
    /// An upper bound on the sum. Neither half can have a carry beyond its length.
    bound: BigUint,
}

impl Columns {
    /// A sum that starts at `initial` and has room for `words` words.
    pub fn new(initial: &[Word], words: usize) -> Self {
        let mut halves = [vec![Cell::EMPTY; words], vec![Cell::EMPTY; words]];
        for (cell, word) in halves[0].iter_mut().zip(initial) {
            *cell = Cell::full(*word);
        }
        Self {
            halves,
            bound: (BigUint::from(1u8) << (32 * initial.len())) - 1u8,
        }
    }

    /// Adds `factor` times the number `row`, which is at most `most`, starting at `column`.
    pub fn add_row(
        &mut self,
        code: &mut Routine,
        column: usize,
        factor: Word,
        row: &[Word],
        most: &BigUint,
    ) {
        self.bound += (most * u32::MAX) << (32 * column);
        self.chain(code, column + 1, factor, &row[1..], false);
        self.chain(code, column, factor, row, false);
    }

    /// Adds the multiple of `modulus` that clears `column`; lower columns must be clear already.
    /// This is one step of a Montgomery reduction. `inverse` is -1 / modulus mod 2^32.
    pub fn clear_column(
        &mut self,
        code: &mut Routine,
        column: usize,
        modulus: &BigUint,
        row: &[Word],
        inverse: u32,
    ) {
        self.bound += (modulus * u32::MAX) << (32 * column);
        // Join the halves at this column. The carry belongs to the next column, which is where the
        // other half's chain starts.
        let other = self.halves[(column + 1) % 2][column];
        let own = &mut self.halves[column % 2][column];
        let carry = other.most > 0;
        if carry {
            *own = Cell::full(code.chained(Operation::Add(own.word, other.word), false, true));
        }
        let factor = code.plain(match inverse {
            // Given a product by -1, ptxas no longer fuses the chains that use it.
            u32::MAX => Operation::Sub(ZERO, own.word),
            _ => Operation::MulLow(own.word, Word::Constant(inverse)),
        });
        self.chain(code, column + 1, factor, &row[1..], carry);
        self.chain(code, column, factor, row, false);
    }

    /// The `words` words of the sum from column `first`, where all lower columns are clear.
    pub fn finish(self, code: &mut Routine, first: usize, words: usize) -> Vec<Word> {
        let [even, odd] = self.halves.map(|half| {
            half[first..]
                .iter()
                .map(|cell| cell.word)
                .collect::<Vec<_>>()
        });
        code.ripple(Operation::Add, &even, &odd, words)
    }

    /// Adds `factor` times every second word of `row` to one half, in one carry chain.
    fn chain(
        &mut self,
        code: &mut Routine,
        mut column: usize,
        factor: Word,
        row: &[Word],
        mut carry: bool,
    ) {
        let length = (self.bound.bits().div_ceil(32) as usize).min(self.halves[0].len());
        let parity = column % 2;
        let half = &mut self.halves[parity];
        for &word in row.iter().step_by(2) {
            let low = half[column];
            let high = half[column + 1];
            // A product, one word and a carry always fit in two words.
            let carry_out = high.most > 0 && column + 2 < length;
            let sum = if !carry && low.most == 0 && high.most == 0 {
                code.wide_product(factor, word)
            } else {
                [
                    code.chained(Operation::MadLow(factor, word, low.word), carry, true),
                    code.chained(Operation::MadHigh(factor, word, high.word), true, carry_out),
                ]
            };
            [half[column], half[column + 1]] = sum.map(Cell::full);
            carry = carry_out;
            column += 2;
        }
        while carry {
            // Neither half can overflow its top word, so a carry there joins whichever has one.
            let joins_other = column + 1 == length && self.halves[parity][column].most == 0;
            let cell = &mut self.halves[parity ^ usize::from(joins_other)][column];
            column += 1;
            carry = cell.most == u32::MAX && column < length;
            *cell = Cell {
                word: code.chained(Operation::Add(cell.word, ZERO), true, carry),
                most: cell.most.saturating_add(1),
            };
        }
    }
}
