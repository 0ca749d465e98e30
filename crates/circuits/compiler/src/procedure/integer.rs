//! An integer of the `.wasm` as the translator knows it.

use super::code::Place;
use crate::lift::{Address, CELL_BYTES};

/// A known address, plus multiples of indices, plus one of several cases.
#[derive(Clone, PartialEq)]
pub(super) struct Integer {
    pub known: Address,
    /// A register that has the base of `known`, and some indices, added already.
    pub pointer: Option<u32>,
    pub indices: Vec<(i64, Index)>,
    pub choice: Option<Choice>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Index {
    Cell(Place),
    Register(u32),
}

/// What was read from the record of a subcomponent that signals choose, as in `c[i].out`.
#[derive(Clone, PartialEq)]
pub(super) struct Choice {
    /// The register that says which.
    pub register: u32,
    /// `None` where the run would stop.
    pub cases: Vec<Option<Address>>,
}

impl Choice {
    pub fn map(&self, mut function: impl FnMut(Address) -> Option<Address>) -> Self {
        Self {
            register: self.register,
            cases: self.cases.iter().map(|case| function((*case)?)).collect(),
        }
    }
}

impl From<Address> for Integer {
    fn from(known: Address) -> Self {
        Self {
            known,
            pointer: None,
            indices: Vec::new(),
            choice: None,
        }
    }
}

impl From<Choice> for Integer {
    fn from(choice: Choice) -> Self {
        let choice = Some(choice);
        Self {
            choice,
            ..Self::zero()
        }
    }
}

impl Integer {
    pub fn zero() -> Self {
        Address::absolute(0).into()
    }

    pub fn as_known(&self) -> Option<Address> {
        (self.pointer.is_none() && self.indices.is_empty() && self.choice.is_none())
            .then_some(self.known)
    }

    /// The cases with the known part added to each.
    pub fn whole_choice(&self) -> Option<Choice> {
        let choice = self.choice.as_ref().filter(|_| self.pointer.is_none())?;
        Some(choice.map(|case| self.known.add_scaled(1, case)))
    }

    /// `self + factor term`. Only one of them can have a base, and so a pointer.
    pub fn add_scaled(mut self, factor: i64, term: Self) -> Option<Self> {
        self.known = self.known.add_scaled(factor, term.known)?;
        self.pointer = self.pointer.or(term.pointer);
        for (stride, index) in term.indices {
            let stride = factor
                .checked_mul(stride)
                .filter(|it| (0..CELL_BYTES << 26).contains(it))?;
            self.indices.push((stride, index));
        }
        if let Some(other) = term.choice {
            let own = self
                .choice
                .unwrap_or_else(|| other.map(|_| Some(Address::absolute(0))));
            if own.register != other.register {
                return None;
            }
            let pairs = own.cases.iter().zip(other.cases);
            let cases = pairs
                .map(|(own, other)| (*own)?.add_scaled(factor, other?))
                .collect();
            self.choice = Some(Choice { cases, ..own });
        }
        Some(self)
    }

    /// `self factor`. If the factor has cases, those that differ from the first stop the run.
    pub fn times(self, factor: &Self) -> Option<Self> {
        if let Some(known) = factor.as_known() {
            return Self::zero().add_scaled(known.as_integer()?, self);
        }
        let choice = factor
            .whole_choice()
            .filter(|_| factor.indices.is_empty())?;
        if let Some(known) = self.as_known().and_then(Address::as_integer) {
            return Self::zero().add_scaled(known, choice.into());
        }
        let first = (*choice.cases.first()?)?;
        let agreeing = choice.map(|case| (case == first).then_some(Address::absolute(0)));
        Self::from(agreeing).add_scaled(first.as_integer()?, self)
    }
}
