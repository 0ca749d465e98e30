//! JSON of any length, written as it is produced and laid out as snarkjs's `export json` does it: an
//! indent of one space, and a line of its own for the end of even an empty list.

use std::fmt::Display;
use std::io::{Result, Write};

use ark_ec::short_weierstrass::Affine;
use num_bigint::BigUint;
use proofmill_arith::Curve;
use serde_json::Value;

use super::write::point;

/// With more indent than any export has.
const NEW_LINE: &[u8] = b"\n                ";

/// Writes one value, whose lists and objects are filled by the closures that they are given.
pub struct JsonWriter<'a> {
    out: &'a mut dyn Write,
    depth: usize,
    /// Whether the innermost list or object has nothing in it yet.
    is_empty: bool,
}

impl<'a> JsonWriter<'a> {
    /// Every token is one write, so `out` should be buffered.
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self {
            out,
            depth: 0,
            is_empty: true,
        }
    }

    /// An object. `members` calls [`Self::member`] before it writes each value.
    pub fn object(&mut self, members: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.open(b"{")?;
        members(self)?;
        self.close(b"}")
    }

    /// Starts a member, whose name needs no escapes.
    pub fn member(&mut self, name: impl Display) -> Result<&mut Self> {
        self.next()?;
        write!(self.out, "\"{name}\": ")?;
        Ok(self)
    }

    /// A list, in which `write` writes one value for each of `items`.
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> Result<()>,
    ) -> Result<()> {
        self.open(b"[")?;
        for item in items {
            self.next()?;
            write(self, item)?;
        }
        self.close(b"]")
    }

    /// A number, a string, a truth value, `null`, or lists of those.
    pub fn value(&mut self, value: impl Into<Value>) -> Result<()> {
        match value.into() {
            Value::Array(items) => self.list(items, |json, item: Value| json.value(item)),
            plain => Ok(serde_json::to_writer(&mut *self.out, &plain)?),
        }
    }

    /// A little-endian integer, as a string of decimal digits.
    pub fn integer(&mut self, bytes: &[u8]) -> Result<()> {
        write!(self.out, "\"{}\"", BigUint::from_bytes_le(bytes))
    }

    /// A point in projective coordinates.
    pub fn point<C: Curve>(&mut self, affine: Affine<C>) -> Result<()> {
        self.value(point(&affine))
    }

    fn open(&mut self, bracket: &[u8]) -> Result<()> {
        self.depth += 1;
        self.is_empty = true;
        self.out.write_all(bracket)
    }

    fn close(&mut self, bracket: &[u8]) -> Result<()> {
        self.depth -= 1;
        self.is_empty = false;
        self.new_line()?;
        self.out.write_all(bracket)
    }

    fn next(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.is_empty) {
            self.out.write_all(b",")?;
        }
        self.new_line()
    }

    fn new_line(&mut self) -> Result<()> {
        self.out.write_all(&NEW_LINE[..=self.depth])
    }
}
