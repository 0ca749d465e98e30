//! A constraint written out for a person, by its signals' names and perhaps with their values.

use std::collections::{BTreeSet, HashMap};

use num_bigint::BigUint;
use proofmill_formats::{
    Constraints, Error, Prime, Source, Symbol, named, printable, scan_symbols,
};

/// How many terms are shown of each side of a constraint.
const MOST_TERMS: usize = 32;

/// The names of some wires.
#[derive(Default)]
pub(super) struct Names(HashMap<usize, String>);

impl Names {
    /// Finds the `wanted` wires in the `.sym` file of a circuit that has `wires` wires.
    pub fn read(symbols: &Source, wires: usize, wanted: &BTreeSet<usize>) -> Result<Self, Error> {
        let text = symbols.text()?;
        let mut names = HashMap::new();
        let mut visit = |symbol: Symbol<'_>| {
            // circom 0.5 lists every signal that shares a wire, the outermost first.
            if let Some(wire) = symbol.wire.filter(|wire| wanted.contains(wire)) {
                names.entry(wire).or_insert_with(|| printable(symbol.name));
            }
        };
        named(&symbols.name, || scan_symbols(&text, wires, &mut visit))?;
        Ok(Self(names))
    }

    fn of(&self, wire: usize) -> String {
        self.0
            .get(&wire)
            .cloned()
            .unwrap_or_else(|| format!("w[{wire}]"))
    }
}

/// Constraints, and a value for each of their wires.
pub(super) struct Assignment<'a> {
    constraints: &'a Constraints,
    prime: &'a Prime,
    values: &'a [u8],
}

impl<'a> Assignment<'a> {
    /// `values` are plain integers, as wide as `prime`.
    pub fn new(constraints: &'a Constraints, prime: &'a Prime, values: &'a [u8]) -> Self {
        Self {
            constraints,
            prime,
            values,
        }
    }

    fn value(&self, wire: usize) -> BigUint {
        let width = self.prime.width();
        BigUint::from_bytes_le(&self.values[wire * width..][..width])
    }

    /// A·w, B·w and C·w for one constraint, reduced.
    pub fn sides(&self, row: usize) -> [BigUint; 3] {
        let product = |(wire, coefficient)| BigUint::from_bytes_le(coefficient) * self.value(wire);
        (self.constraints.terms(row))
            .map(|terms| terms.map(product).sum::<BigUint>() % self.prime.integer())
    }

    /// The wires that [`Self::equation`] shows, without the constant.
    pub fn shown_wires(&self, row: usize) -> BTreeSet<usize> {
        let sides = self.constraints.terms(row).into_iter();
        let terms = sides.flat_map(|terms| terms.take(MOST_TERMS));
        terms
            .map(|(wire, _)| wire)
            .filter(|&wire| wire != 0)
            .collect()
    }

    /// Such as `constraint 4: (main.a - 1) * (main.b) = 2*main.c`.
    pub fn equation(&self, row: usize, names: &Names) -> String {
        let [a, b, c] = (self.constraints.terms(row)).map(|mut terms| self.sum(&mut terms, names));
        if a == "0" || b == "0" {
            return format!("constraint {row}: 0 = {c}");
        }
        format!("constraint {row}: ({a}) * ({b}) = {c}")
    }

    /// A line for each signal in [`Self::equation`], and one for what its two sides come to.
    pub fn values(&self, row: usize, names: &Names) -> Vec<String> {
        let line = |wire| format!("    {} = {}", names.of(wire), self.value(wire));
        let mut lines: Vec<_> = self.shown_wires(row).into_iter().map(line).collect();
        let [a, b, c] = self.sides(row);
        let [left, right] = [a * b % self.prime.integer(), c].map(|side| {
            let (is_negative, magnitude) = self.signed(side);
            format!("{}{magnitude}", if is_negative { "-" } else { "" })
        });
        lines.push(format!(
            "    so the left side is {left}, and the right side is {right}"
        ));
        lines
    }

    fn sum(
        &self,
        terms: &mut dyn ExactSizeIterator<Item = (usize, &[u8])>,
        names: &Names,
    ) -> String {
        let mut text = String::new();
        for (wire, coefficient) in (&mut *terms).take(MOST_TERMS) {
            let (is_negative, magnitude) = self.signed(BigUint::from_bytes_le(coefficient));
            if !text.is_empty() {
                text += if is_negative { " - " } else { " + " };
            } else if is_negative {
                text += "-";
            }
            text += &match wire {
                0 => magnitude.to_string(),
                _ if magnitude == BigUint::from(1u8) => names.of(wire),
                _ => format!("{magnitude}*{}", names.of(wire)),
            };
        }
        match terms.len() {
            0 if text.is_empty() => "0".to_owned(),
            0 => text,
            hidden => format!("{text} + ... ({hidden} more)"),
        }
    }

    /// Whether `element` is nearer to the prime than to zero, and its distance from the nearer.
    fn signed(&self, element: BigUint) -> (bool, BigUint) {
        let negative = self.prime.integer() - &element;
        (negative < element, negative.min(element))
    }
}
