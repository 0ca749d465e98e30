//! Lowering a sum: in one word if it fits, and otherwise with as few reductions as its terms allow.

use super::forms::{Facts, Lowering};
use super::range::Range;
use super::tables::MOST_OPERANDS;
use crate::field::{Wide, integer};
use crate::graph::{Term, Value};
use crate::program::{MONTGOMERY, Op, Operand, PLAIN, Register, Type};

/// A term whose value is a word, with its coefficient as `±odd 2^exponent`.
struct WordTerm {
    exponent: u32,
    odd: i64,
    value: Value,
    range: Range,
}

impl Lowering<'_> {
    pub(super) fn sum(&mut self, constant: Value, terms: &[Term], wants_plain: bool) -> Facts {
        (self.word_sum(constant, terms))
            .unwrap_or_else(|| self.wide_sum(constant, terms, wants_plain))
    }

    fn word_sum(&mut self, constant: Value, terms: &[Term]) -> Option<Facts> {
        let constant = self.constants.word(constant)?;
        let mut range = Range::exactly(constant);
        for term in terms {
            range = range.plus(
                self.constants.word(term.coefficient)?,
                self.range(term.value)?,
            )?;
        }
        let weighted = |term: &Term| Some((self.constants.word(term.coefficient)?, term.value));
        let terms = Vec::from_iter(terms.iter().filter_map(weighted));
        if terms.len() <= MOST_OPERANDS {
            let operands: [Value; MOST_OPERANDS] =
                std::array::from_fn(|place| terms.get(place).map_or(Value::ZERO, |term| term.1));
            let add = |values: &[i64]| {
                let products = terms
                    .iter()
                    .zip(values)
                    .map(|(term, &value)| term.0.wrapping_mul(value));
                products.fold(constant, i64::wrapping_add)
            };
            if let Some(facts) = self.tabulate(&operands[..terms.len()], &add) {
                return Some(facts);
            }
        }
        Some(Facts::word(self.emit_word_sum(constant, &terms), range))
    }

    fn emit_word_sum(&mut self, constant: i64, terms: &[(i64, Value)]) -> Register {
        let out = self.program.new_register(Type::Word);
        let mut operands = vec![
            Operand::Out(out),
            Operand::In(self.word_constant(constant)),
            Operand::Number(terms.len() as u32),
        ];
        for &(coefficient, value) in terms {
            operands.extend([self.word_constant(coefficient), self.word(value)].map(Operand::In));
        }
        self.program.push(Op::WordSum, operands);
        out
    }

    fn wide_sum(&mut self, constant: Value, terms: &[Term], wants_plain: bool) -> Facts {
        let is_unit = |term: &&Term| matches!(term.coefficient.as_small(), Some(-2..=2));
        let (words, wides): (Vec<Term>, Vec<Term>) =
            terms.iter().partition(|it| self.range(it.value).is_some());
        // A product converts its operand for nothing, so only the terms that are just added have a say.
        let added = Vec::from_iter(wides.iter().filter(is_unit).map(|term| term.value));
        let form = self.common_form(&added, if wants_plain { PLAIN } else { MONTGOMERY });
        let (mut added, multiplied): (Vec<Term>, Vec<Term>) = wides
            .iter()
            .partition(|term| is_unit(term) && self.has_form(term.value, form));

        let mut total = (constant != Value::ZERO).then(|| self.wide(constant, form));
        // The latest term is likely to be ready last, so the others do not wait for it.
        let latest = multiplied.last().map(|term| term.value);
        added.sort_by_key(|term| {
            (
                Some(term.value) > latest,
                term.coefficient.as_small() < Some(0),
            )
        });
        let (early, late) = added.split_at(added.partition_point(|term| Some(term.value) < latest));
        total = self.add_words(total, &words, form);
        total = self.add_units(total, early, form);
        for chunk in multiplied.chunks(self.constants.field.longest_dot) {
            let dot = self.dot(chunk, form);
            total = Some(total.map_or(dot, |total| {
                self.emit(Op::Add, Type::Wide(form), &[total, dot], &[])
            }));
        }
        total = self.add_units(total, late, form);
        Facts::wide(total.expect("a sum has a term"), form)
    }

    fn or_zero(&mut self, total: Option<Register>, form: u8) -> Register {
        total.unwrap_or_else(|| self.wide(Value::ZERO, form))
    }

    /// Adds terms whose coefficients are 1, 2, -1 or -2.
    fn add_units(
        &mut self,
        mut total: Option<Register>,
        terms: &[Term],
        form: u8,
    ) -> Option<Register> {
        for term in terms {
            let coefficient = term.coefficient.as_small().expect("it is a unit");
            let value = self.wide(term.value, form);
            let op = if coefficient < 0 {
                Op::Subtract
            } else {
                Op::Add
            };
            for _ in 0..coefficient.abs() {
                total = Some(if total.is_none() && op == Op::Add {
                    value
                } else {
                    let so_far = self.or_zero(total, form);
                    self.emit(op, Type::Wide(form), &[so_far, value], &[])
                });
            }
        }
        total
    }

    /// Each coefficient is stored with the power of R that brings its product to `form`.
    fn dot(&mut self, terms: &[Term], form: u8) -> Register {
        let mut factors = Vec::new();
        for term in terms {
            let own = self.common_form(&[term.value], MONTGOMERY);
            factors.extend([
                self.wide(term.coefficient, form + 1 - own),
                self.wide(term.value, own),
            ]);
        }
        self.emit(Op::Dot(terms.len() as u8), Type::Wide(form), &factors, &[])
    }

    /// Terms whose coefficients are small multiples of one power of two are first added up in a word,
    /// so packing 254 bits takes five scalings.
    fn add_words(
        &mut self,
        mut total: Option<Register>,
        terms: &[Term],
        form: u8,
    ) -> Option<Register> {
        let field = &self.constants.field;
        let mut packable = Vec::new();
        for term in terms {
            let coefficient = self.constants.plain(term.coefficient);
            let magnitude = field.magnitude(&coefficient);
            let exponent = integer::trailing_zeros(&magnitude);
            let range = self.range(term.value).expect("it is a word");
            if let Some(odd) = field
                .to_word(&integer::shift_right(&magnitude, exponent))
                .filter(|&it| it > 0)
            {
                let odd = if field.is_negative(&coefficient) {
                    -odd
                } else {
                    odd
                };
                packable.push(WordTerm {
                    exponent,
                    odd,
                    value: term.value,
                    range,
                });
            } else {
                let word = self.word(term.value);
                total = Some(self.add_scaled(total, coefficient, word, range, form));
            }
        }

        packable.sort_by_key(|term| term.exponent);
        let mut rest = &packable[..];
        while let [first, ..] = rest {
            let mut chunk = Vec::new();
            let mut range = Range::exactly(0);
            while let Some(term) = rest.get(chunk.len())
                && term.exponent - first.exponent < 63
                && let Some(coefficient) =
                    term.odd.checked_mul(1 << (term.exponent - first.exponent))
                && let Some(wider) = range.plus(coefficient, term.range)
            {
                chunk.push((coefficient, term.value));
                range = wider;
            }
            let mut factor = integer::shift_left(&integer::from_limb(1), first.exponent);
            let word = if chunk.len() > 1 {
                self.emit_word_sum(0, &chunk)
            } else {
                factor = field.multiply(&factor, &field.widen(first.odd));
                range = first.range;
                self.word(first.value)
            };
            total = Some(self.add_scaled(total, factor, word, range, form));
            rest = &rest[chunk.len().max(1)..];
        }
        total
    }

    fn add_scaled(
        &mut self,
        total: Option<Register>,
        factor: Wide,
        word: Register,
        range: Range,
        form: u8,
    ) -> Register {
        let field = &self.constants.field;
        let factor = field.times_r(&factor, form);
        let (op, factor) = if range.is_within(Range::BIT) {
            (Op::AddIf, factor)
        } else {
            (Op::AddScaled, field.product(&factor, &field.word_factor))
        };
        let operands = [
            self.or_zero(total, form),
            self.wide_constant(factor, form),
            word,
        ];
        self.emit(op, Type::Wide(form), &operands, &[])
    }
}
