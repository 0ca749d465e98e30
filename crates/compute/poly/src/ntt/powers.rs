//! Geometric sequences in bit-reversed order, which serve as twiddles and as coset factors.

use proofmill_arith::{Scalar, parallel};

/// Fewer products than this take less time than handing them to another thread.
pub(crate) const PRODUCTS_PER_TASK: usize = 512;

/// The low `bits` bits of `index` in reverse order.
pub(crate) fn reversed(index: usize, bits: u32) -> usize {
    (index.reverse_bits().checked_shr(usize::BITS - bits)).unwrap_or(0)
}

/// How many bits of a position index each part of a table.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub log_low: u32,
    /// Zero if there is no second part.
    pub log_high: u32,
}

impl Shape {
    /// One part, with an entry for each of 2^`bits` positions.
    pub fn whole(bits: u32) -> Self {
        Self {
            log_low: bits,
            log_high: 0,
        }
    }

    /// Two parts with about the square root of that many entries.
    pub fn halved(bits: u32) -> Self {
        Self {
            log_low: bits.div_ceil(2),
            log_high: bits / 2,
        }
    }

    pub fn bits(self) -> u32 {
        self.log_low + self.log_high
    }

    pub fn entries(self) -> usize {
        match self.log_high {
            0 => 1 << self.log_low,
            _ => (1 << self.log_low) + (1 << self.log_high),
        }
    }
}

/// The value at a position is the entry of the first part for its low bits, times the entry of the
/// second part, if there is one, for the bits above.
pub(crate) struct Powers<F> {
    pub entries: Vec<F>,
    pub shape: Shape,
}

impl<F: Scalar> Powers<F> {
    /// `first` * `ratio`^k at the position that is k with its `bits` bits reversed.
    pub fn new(first: F, ratio: F, bits: u32) -> Self {
        let shape = Shape::halved(bits);
        let mut entries = sequence(first, ratio.pow([1 << shape.log_high]), shape.log_low);
        if shape.log_high != 0 {
            entries.extend(sequence(F::ONE, ratio, shape.log_high));
        }
        Self { entries, shape }
    }

    /// `value` at every position.
    pub fn constant(value: F) -> Self {
        Self::new(value, F::ONE, 0)
    }

    #[inline]
    pub fn at(&self, position: usize) -> F {
        let Shape { log_low, log_high } = self.shape;
        let low = self.entries[position & ((1 << log_low) - 1)];
        match log_high {
            0 => low,
            _ => low * self.entries[(1 << log_low) + (position >> log_low)],
        }
    }

    /// The table with every power written out, so that a look-up needs no multiplication.
    pub fn expanded(&self) -> Self {
        let positions = 1 << self.shape.bits();
        Self {
            entries: parallel::map(positions, PRODUCTS_PER_TASK, |position| self.at(position)),
            shape: Shape::whole(self.shape.bits()),
        }
    }
}

fn sequence<F: Scalar>(first: F, ratio: F, bits: u32) -> Vec<F> {
    let mut entries = vec![F::ZERO; 1 << bits];
    let mut power = first;
    for exponent in 0..entries.len() {
        entries[reversed(exponent, bits)] = power;
        power *= ratio;
    }
    entries
}
