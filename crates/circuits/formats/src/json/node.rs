//! Numbers and points from JSON text.
//!
//! Values stay as text until their type is known, so a bare JSON number is read digit for digit
//! and never passes through a float.

use std::fmt;

use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::Affine;
use ark_ff::{AdditiveGroup, Field, PrimeField};
use num_bigint::BigUint;
use proofmill_arith::Curve;
use serde::de::{Deserializer, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::number::{Integer, Notation, NumberFault};
use crate::error::CauseExt;
use crate::{Cause, PointFault};

/// A number with more digits is above every modulus. Converting it would take quadratic time.
const MOST_DIGITS: usize = 128;
/// More public signals than a verification key has room for. An item may take two bytes in a file and
/// over a hundred once read, so the limit on a file's size is not enough.
const MOST_ITEMS: usize = 1 << 22;

/// A JSON value, and where in its file it is.
pub struct Node<'a> {
    path: String,
    text: &'a str,
}

impl<'a> Node<'a> {
    /// The value `raw`, which messages will call `path`.
    pub fn new(path: &str, raw: &'a RawValue) -> Self {
        let path = path.to_owned();
        let text = raw.get();
        Self { path, text }
    }

    /// The error for a value that has `problem`.
    pub fn refuse(&self, problem: impl fmt::Display) -> Cause {
        Cause::malformed(&self.path, problem)
    }

    /// The text of a string.
    pub fn string(&self) -> Result<String, Cause> {
        serde_json::from_str(self.text).map_err(|_| self.refuse("is not a string"))
    }

    /// The items of a list.
    pub fn items(&self) -> Result<impl ExactSizeIterator<Item = Node<'a>>, Cause> {
        let mut items = Vec::new();
        let read = serde_json::Deserializer::from_str(self.text).deserialize_seq(Items(&mut items));
        if items.len() > MOST_ITEMS {
            return Err(Cause::TooManyItems(MOST_ITEMS));
        }
        read.map_err(|_| self.refuse("is not a list"))?;
        Ok(items.into_iter().enumerate().map(|(index, raw)| Node {
            path: format!("{}[{index}]", self.path),
            text: raw.get(),
        }))
    }

    /// A decimal or `0x` integer, quoted or bare. `None` if it is negative or far too large.
    pub fn natural(&self) -> Result<Option<BigUint>, Cause> {
        match Integer::read(self.text, Notation::Strict) {
            Ok(integer) => Ok(integer.natural(MOST_DIGITS)),
            Err(NumberFault::Inexact) => Err(Cause::InexactNumber(self.path.clone())),
            Err(NumberFault::NotAnInteger) => Err(self.refuse("is not an integer")),
        }
    }

    /// An element of a prime field. `None` if the integer is outside it: nothing is reduced.
    pub fn element<F: PrimeField>(&self) -> Result<Option<F>, Cause> {
        let integer = self.natural()?.and_then(|natural| natural.try_into().ok());
        Ok(integer.and_then(F::from_bigint))
    }

    fn coordinate<F: Field>(&self) -> Result<Option<F>, Cause> {
        let parts: Vec<Option<F::BasePrimeField>> = match F::extension_degree() {
            1 => vec![self.element()?],
            degree => {
                let parts = self.items()?;
                if parts.len() as u64 != degree {
                    return Err(self.refuse(format_args!("is not a list of {degree} numbers")));
                }
                parts.map(|part| part.element()).collect::<Result<_, _>>()?
            }
        };
        let parts: Option<Vec<_>> = parts.into_iter().collect();
        Ok(parts.and_then(F::from_base_prime_field_elems))
    }

    /// A point, still to be tested against its curve. The outer error is for the wrong shape, and
    /// the inner for the wrong numbers.
    pub fn point<C: Curve>(&self) -> Result<Result<Affine<C>, PointFault>, Cause> {
        let items = self.items()?;
        if !(2..=3).contains(&items.len()) {
            return Err(self.refuse("is not a list of 3 coordinates"));
        }
        let zero = C::BaseField::ZERO;
        let one = C::BaseField::ONE;
        let mut coordinates = [Some(one); 3];
        for (coordinate, item) in coordinates.iter_mut().zip(items) {
            *coordinate = item.coordinate()?;
        }
        let [Some(x), Some(y), Some(z)] = coordinates else {
            return Ok(Err(PointFault::Coordinate));
        };
        let affine = Affine::new_unchecked(x, y);
        if [x, y, z] == [zero, one, zero] {
            Ok(Ok(Affine::identity()))
        } else if z != one {
            Err(self.refuse("has a third coordinate other than 1"))
        } else if affine.is_zero() {
            // (0, 0) stands for the identity in memory, so the later test would let it pass.
            Ok(Err(PointFault::OffCurve))
        } else {
            Ok(Ok(affine))
        }
    }
}

/// Collects a list's items, and stops one past the limit.
struct Items<'list, 'a>(&'list mut Vec<&'a RawValue>);

impl<'a> Visitor<'a> for Items<'_, 'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<S: SeqAccess<'a>>(self, mut list: S) -> Result<(), S::Error> {
        while self.0.len() <= MOST_ITEMS
            && let Some(item) = list.next_element()?
        {
            self.0.push(item);
        }
        Ok(())
    }
}
