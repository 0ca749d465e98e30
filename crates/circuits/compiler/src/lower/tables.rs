//! Truth tables for functions of a few bits.
//!
//! Circuits write logic as polynomials, such as `a + b - 2 a b`. Intervals give that the range -2 to 2,
//! and the ranges of a hash then grow without end. A table shows that it is a bit, proves the
//! assertions about it, and computes it in one step.

use std::array::from_fn;

use super::forms::{Facts, Lowering, Tabulated};
use super::range::Range;
use crate::graph::Value;

/// The most operands of a node that is tabulated.
pub(super) const MOST_OPERANDS: usize = 6;
/// How many bits are replaced by their own bits in search of a tighter table.
const MOST_EXPANSIONS: usize = 4;
const TABLE_BITS: usize = 3;

/// A set of bits that some values are functions of, with the latest first.
#[derive(Clone, Copy)]
struct Cut {
    bits: [Value; MOST_OPERANDS],
    len: usize,
}

impl Cut {
    fn bits(&self) -> &[Value] {
        &self.bits[..self.len]
    }

    fn insert(&mut self, bit: Value) -> Option<()> {
        if bit != Value::ZERO && !self.bits().contains(&bit) {
            let place = self.bits().partition_point(|&other| other > bit);
            *self.bits.get_mut(self.len)? = bit;
            self.len += 1;
            self.bits[place..self.len].rotate_right(1);
        }
        Some(())
    }

    /// The cut with the bit at `place` replaced by `bits`.
    fn replaced(mut self, place: usize, bits: [Value; 3]) -> Option<Self> {
        self.bits.copy_within(place + 1.., place);
        self.len -= 1;
        bits.into_iter().try_for_each(|bit| self.insert(bit))?;
        Some(self)
    }
}

impl Lowering<'_> {
    /// The facts of `function` of `operands`, if together they depend on at most three bits. The
    /// function must not overflow on values in the operands' ranges.
    pub(super) fn tabulate(
        &mut self,
        operands: &[Value],
        function: &dyn Fn(&[i64]) -> i64,
    ) -> Option<Facts> {
        let mut cut = self.first_cut(operands)?;
        let mut best = None;
        for _ in 0..=MOST_EXPANSIONS {
            cut = self.shrunk(cut);
            if let Some(table) = self.table_over(&cut, operands, function) {
                if range_of(&table).is_within(Range::BIT) {
                    best = Some(table);
                    break;
                }
                best = best.or(Some(table));
            }
            match (0..cut.len).find_map(|place| self.expanded(cut, place)) {
                Some(deeper) => cut = deeper,
                None => break,
            }
        }

        let table = best?;
        let range = range_of(&table);
        // Other tables read bits, so a bit is computed here. Most other entries never need to be.
        let word = (range == Range::BIT).then(|| self.look_up(table));
        self.tabulated.push(table);
        Some(Facts {
            range: Some(range),
            word,
            wide: [None; 2],
            table: Some(self.tabulated.len() as u32 - 1),
        })
    }

    fn table_of(&self, value: Value) -> Option<&Tabulated> {
        Some(&self.tabulated[self.facts[value.node()?].table? as usize])
    }

    fn first_cut(&self, operands: &[Value]) -> Option<Cut> {
        let mut cut = Cut {
            bits: [Value::ZERO; MOST_OPERANDS],
            len: 0,
        };
        for &operand in operands {
            match self.range(operand)? {
                range if range.as_constant().is_some() => {}
                Range::BIT => cut.insert(operand)?,
                _ => (self.table_of(operand)?.bits.into_iter())
                    .try_for_each(|bit| cut.insert(bit))?,
            }
        }
        Some(cut)
    }

    fn expanded(&self, cut: Cut, place: usize) -> Option<Cut> {
        cut.replaced(place, self.table_of(cut.bits[place])?.bits)
    }

    /// Drops each bit that is a function of the others.
    fn shrunk(&self, mut cut: Cut) -> Cut {
        let smaller = |cut: Cut| {
            (0..cut.len).find_map(|place| self.expanded(cut, place).filter(|it| it.len < cut.len))
        };
        while let Some(next) = smaller(cut) {
            cut = next;
        }
        cut
    }

    fn table_over(
        &self,
        cut: &Cut,
        operands: &[Value],
        function: &dyn Fn(&[i64]) -> i64,
    ) -> Option<Tabulated> {
        if cut.len > TABLE_BITS {
            return None;
        }
        let mut rows = [[0; MOST_OPERANDS]; 8];
        for (place, &operand) in operands.iter().enumerate() {
            for (row, value) in rows.iter_mut().zip(self.column(cut, operand)) {
                row[place] = value;
            }
        }
        let mut entries = [0; 8];
        for (entry, row) in entries.iter_mut().zip(&rows) {
            *entry = function(&row[..operands.len()]).try_into().ok()?;
        }
        let bits = from_fn(|place| cut.bits().get(place).copied().unwrap_or(Value::ZERO));
        Some(Tabulated { bits, entries })
    }

    /// `value` for each of the eight settings of the cut's bits.
    fn column(&self, cut: &Cut, value: Value) -> [i64; 8] {
        if let Some(place) = cut.bits().iter().position(|&bit| bit == value) {
            return from_fn(|row| (row >> place & 1) as i64);
        }
        if let Some(constant) = self.range(value).and_then(Range::as_constant) {
            return [constant; 8];
        }
        let table = self
            .table_of(value)
            .expect("the cut was reached through its table");
        let [a, b, c] = table.bits.map(|bit| self.column(cut, bit));
        from_fn(|row| table.entries[(a[row] | b[row] << 1 | c[row] << 2) as usize].into())
    }
}

fn range_of(table: &Tabulated) -> Range {
    let each = table.entries.map(|entry| Range::exactly(entry.into()));
    each.into_iter().fold(each[0], Range::union)
}
