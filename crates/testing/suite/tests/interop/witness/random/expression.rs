//! Expressions of a wanted kind, made by filling the holes of the grammar's forms.

use std::collections::HashMap;

use super::dialect::Version;
use super::grammar::{AMOUNTS, BITS, CONSTANTS, DIVISORS, FIELD, SMALL, WORDS};
use super::numbers::{edge, power};
use super::place::{BIT, Kind, Place, Role};
use super::writer::{Signature, Writer};

/// A hole with one of these names has the same value throughout a form.
const REPEATED: &[&str] = &["a", "b", "c", "u", "v", "x", "y"];

impl Writer {
    pub fn expression(&mut self, kind: Kind, depth: usize) -> String {
        if depth == 0 || self.one_in(8) {
            return self.leaf(kind, depth);
        }
        if self.one_in(12)
            && let Some(function) = self.callable(|it| it.lengths.is_empty() && it.kind.fits(kind))
        {
            return self.call(&function, depth - 1);
        }
        let (forms, width) = match kind {
            BIT => (BITS, 1),
            Kind::Word(width) => (WORDS, width),
            Kind::Small => (SMALL, 0),
            Kind::Field => (FIELD, 0),
        };
        let form = self.form(forms);
        self.fill_at(form, width, depth - 1)
    }

    /// The right side of an assignment, which is the only place where circom 2.0 takes `?:`.
    pub fn whole_expression(&mut self, kind: Kind, depth: usize) -> String {
        if !self.one_in(4) {
            return self.expression(kind, depth);
        }
        let [then, otherwise] = [(); 2].map(|()| self.expression(kind, depth - 1));
        format!("{} ? {then} : {otherwise}", self.fill("{plain}"))
    }

    fn form(&mut self, forms: &[&'static str]) -> &'static str {
        let takes_choices = self.version >= Version::V2_1 && !self.scope.is_plain;
        let is_known = |form: &&str| takes_choices || !form.contains('?');
        self.pick(&Vec::from_iter(forms.iter().copied().filter(is_known)))
    }

    /// Fills the holes of a statement.
    pub fn fill(&mut self, form: &str) -> String {
        self.fill_at(form, 0, 1)
    }

    /// `width` is that of the holes for words, and `depth` the most levels in any hole.
    pub fn fill_at(&mut self, form: &str, width: u32, depth: usize) -> String {
        let mut repeated = HashMap::new();
        let mut pieces = form.split('{');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let (hole, rest) = piece.split_once('}').unwrap();
            if !REPEATED.contains(&hole) {
                repeated.remove(hole);
            }
            let filling = repeated
                .entry(hole)
                .or_insert_with(|| self.hole(hole, width, depth));
            text = text + filling + rest;
        }
        text
    }

    fn hole(&mut self, hole: &str, width: u32, depth: usize) -> String {
        let kind = match hole {
            "bit" | "a" | "b" | "c" => BIT,
            "word" | "u" | "v" => Kind::Word(width),
            "less" => Kind::Word(width - 1),
            "half" => Kind::Word(width / 2),
            "narrow" => Kind::Word(self.pick(&[2, 3, 5])),
            "sized" => Kind::Word(self.width()),
            "small" => Kind::Small,
            "field" => Kind::Field,
            "any" | "x" | "y" => self.kind(),
            _ => return self.other_hole(hole, width, depth),
        };
        self.expression(kind, if REPEATED.contains(&hole) { 0 } else { depth })
    }

    fn other_hole(&mut self, hole: &str, width: u32, depth: usize) -> String {
        let forms = match hole {
            "plain" => {
                let form = self.pick(&["{bit}", "{any}"]);
                return self.plainly(|writer| writer.fill_at(form, width, depth));
            }
            "operand" => &["{any}", "{constant}"],
            "constant" if self.scope.counters.is_empty() || self.one_in(2) => &["{edge}"][..],
            "constant" => CONSTANTS,
            "divisor" => DIVISORS,
            "amount" => AMOUNTS,
            "ring" => &["+", "-", "*"],
            "bitwise" => &["&", "|", "^"],
            "division" => &["\\", "%"],
            "shift" => &["<<", ">>"],
            "comparison" => &["<", "<=", ">", ">=", "==", "!="],
            "exponent" => &["0", "1", "2", "3", "5"],
            _ => return self.token(hole, width),
        };
        let form = self.form(forms);
        self.fill_at(form, width, depth)
    }

    fn token(&mut self, hole: &str, width: u32) -> String {
        match hole {
            "width" => width.to_string(),
            "mask" => (power(width) - 1u8).to_string(),
            "digit" => self.below(10).to_string(),
            "position" if self.one_in(3) => self.below(254).to_string(),
            "position" => self.width().to_string(),
            "boundary" => (power(self.pick(&[31, 32, 62, 63, 64])) - self.below(2)).to_string(),
            "edge" => match edge(&self.prime, &mut self.rng) {
                value if value > &self.prime / 2u8 && self.one_in(2) => {
                    format!("(-{})", &self.prime - value)
                }
                value => value.to_string(),
            },
            "counter" => self.pick(&self.scope.counters.clone()),
            "signal" => self.signal(Kind::Field).unwrap(),
            _ => panic!("the grammar has no {{{hole}}}"),
        }
    }

    /// An element of a signal at constant indices, as a constraint needs.
    pub fn signal(&mut self, kind: Kind) -> Option<String> {
        let place = self.place(|it| it.role == Role::Signal && it.kind.fits(kind))?;
        Some(self.pick(&place.elements()))
    }

    fn leaf(&mut self, kind: Kind, depth: usize) -> String {
        // Bits fit everywhere, and would crowd out the values that fill their kind.
        let is_strict = !self.one_in(4);
        let suits = |it: &Place| match (it.kind, kind) {
            (Kind::Word(width), Kind::Word(most)) if is_strict => {
                (most / 2..=most).contains(&width)
            }
            _ if is_strict => it.kind == kind,
            _ => it.kind.fits(kind),
        };
        if let Some(place) = self.place(suits) {
            return self.element(&place, depth);
        }
        let other = self.place(|it| it.kind != BIT).unwrap();
        let element = self.element(&other, depth);
        match kind {
            Kind::Word(width) => format!("({element} & {})", power(width) - 1u8),
            Kind::Small => format!("({element} % 1000 - 500)"),
            Kind::Field => element,
        }
    }

    /// At indices that are constants, follow a loop or depend on a signal.
    pub fn element(&mut self, place: &Place, depth: usize) -> String {
        let index = |&length: &usize| match self.below(8) {
            0..=2 if depth > 0 => self.signal_index(length, depth - 1),
            3..=5 if !self.scope.counters.is_empty() => {
                self.fill(&format!("({{counter}} + {{digit}}) % {length}"))
            }
            _ => self.below(length).to_string(),
        };
        place.at(Vec::from_iter(place.lengths.iter().map(index)))
    }

    pub fn signal_index(&mut self, length: usize, depth: usize) -> String {
        self.plainly(|writer| {
            if length > 1 && writer.one_in(2) {
                writer.expression(Kind::Word(length.ilog2()), depth)
            } else {
                writer.fill_at(&format!("{{any}} % {length}"), 0, depth)
            }
        })
    }

    /// circom crashes on `?:` or a call in an index, in the condition of `?:`, and in some arguments of
    /// `assert` and `log`.
    pub fn plainly(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let was_plain = std::mem::replace(&mut self.scope.is_plain, true);
        let text = write(self);
        self.scope.is_plain = was_plain;
        text
    }

    /// Calls within loops are limited, since their costs multiply.
    pub fn callable(&mut self, suits: impl Fn(&Place) -> bool) -> Option<Signature> {
        let is_cheap = self.scope.loops + usize::from(self.scope.result.is_some()) < 2;
        let suitable = self.functions.iter().filter(|it| suits(&it.output));
        let suitable = Vec::from_iter(suitable.cloned());
        (is_cheap && !self.scope.is_plain && !suitable.is_empty()).then(|| self.pick(&suitable))
    }

    pub fn call(&mut self, function: &Signature, depth: usize) -> String {
        let arguments = function.inputs.iter().map(|it| self.value_for(it, depth));
        let arguments = Vec::from_iter(arguments).join(", ");
        let levels = if self.one_in(2) {
            self.below(4).to_string()
        } else {
            self.expression(Kind::Word(2), depth)
        };
        format!("{}({arguments}, {levels})", function.name)
    }

    /// A scalar or an array that `target` can hold.
    pub fn value_for(&mut self, target: &Place, depth: usize) -> String {
        let Some((&length, inner)) = target.lengths.split_first() else {
            return self.expression(target.kind, depth);
        };
        let is_whole = |it: &Place| it.lengths == target.lengths && !it.name().contains('#');
        if let Some(array) = self.place(|it| is_whole(it) && it.kind.fits(target.kind))
            && !self.one_in(3)
        {
            return array.name().to_owned();
        }
        let row = Place::new("", inner, target.kind, target.role);
        let rows = Vec::from_iter((0..length).map(|_| self.value_for(&row, depth.min(1))));
        format!("[{}]", rows.join(", "))
    }
}
