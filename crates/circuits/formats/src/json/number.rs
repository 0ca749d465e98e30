//! Integers in JSON, read digit for digit. None passes through a float.

use std::io::Write;

use num_bigint::BigUint;
use proofmill_arith::Secret;

/// The digits of the largest float. An exponent is not expanded beyond this.
const LONGEST_FLOAT: usize = 309;
/// The significant digits that tell any two floats apart. JavaScript and Python print no more.
const FLOAT_DIGITS: usize = 17;
/// A float that was rounded prints with 15 to 17 significant digits, and each digit fewer is ten
/// times as rare. So a number with only this many is as its author meant it.
const ROUND_NUMBER_DIGITS: usize = 12;

/// Which spellings of an integer are taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Notation {
    /// Decimal or `0x` digits, perhaps after a minus sign. Programs write keys and proofs so.
    Strict,
    /// Also what JavaScript's `BigInt` takes: `true`, `false`, space around the digits, a plus sign,
    /// and `0b` or `0o`. People write a circuit's inputs so.
    JavaScript,
}

/// Why a JSON value gives no integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberFault {
    /// It is no number at all.
    NotAnInteger,
    /// It has a fraction, or it looks like a float that has lost digits.
    Inexact,
}

/// An integer of any size. It may be a secret, so dropping it overwrites it.
pub struct Integer {
    /// Whether it has a minus sign.
    pub is_negative: bool,
    pub(crate) radix: u32,
    /// The value of each digit, the most significant first. The first is not zero.
    pub(crate) digits: Secret<u8>,
}

impl Integer {
    /// Reads the valid JSON value `json`, in time linear in its length.
    pub fn read(json: &str, notation: Notation) -> Result<Self, NumberFault> {
        let is_lenient = notation == Notation::JavaScript;
        let is_quoted = json.starts_with('"');
        let unquoted;
        let text = match json {
            "true" if is_lenient => "1",
            "false" if is_lenient => "0",
            _ if is_quoted => {
                let string: String = serde_json::from_str(json).unwrap_or_default();
                unquoted = Secret::from(string.into_bytes());
                str::from_utf8(&unquoted).unwrap_or_default()
            }
            bare => bare,
        };
        let text = if is_lenient { text.trim() } else { text };
        let signs: &[char] = if is_lenient { &['-', '+'] } else { &['-'] };
        let magnitude = text.strip_prefix(signs).unwrap_or(text);
        let (radix, written) = match magnitude.as_bytes() {
            [b'0', b'x', rest @ ..] => (16, rest),
            [b'0', b'X', rest @ ..] if is_lenient => (16, rest),
            [b'0', b'o' | b'O', rest @ ..] if is_lenient => (8, rest),
            [b'0', b'b' | b'B', rest @ ..] if is_lenient => (2, rest),
            decimal => (10, decimal),
        };
        let is_float = || {
            magnitude.starts_with(|first: char| first.is_ascii_digit() || first == '.')
                && magnitude.parse::<f64>().is_ok()
        };
        let digits = match digit_values(&[written], radix) {
            Some(digits) if !written.is_empty() => digits,
            _ if !is_float() => return Err(NumberFault::NotAnInteger),
            // In quotes, 1.23457E+11 is what a spreadsheet leaves of a longer number.
            _ if is_quoted => return Err(NumberFault::Inexact),
            _ => expand_exactly(magnitude, notation).ok_or(NumberFault::Inexact)?,
        };
        Ok(Self {
            is_negative: text.starts_with('-'),
            radix,
            digits,
        })
    }

    /// The value, unless it has a minus sign or more than `most_digits`. Converting takes time
    /// quadratic in the number of digits.
    pub(crate) fn natural(&self, most_digits: usize) -> Option<BigUint> {
        if self.is_negative || self.digits.len() > most_digits {
            return None;
        }
        BigUint::from_radix_be(&self.digits, self.radix)
    }
}

/// The values of the digits in all of `parts`, without leading zeros.
fn digit_values(parts: &[&[u8]], radix: u32) -> Option<Secret<u8>> {
    let mut digits = Secret::with_capacity(parts.iter().map(|part| part.len()).sum());
    for &letter in parts
        .iter()
        .copied()
        .flatten()
        .skip_while(|&&it| it == b'0')
    {
        digits.push(char::from(letter).to_digit(radix)? as u8);
    }
    Some(digits)
}

/// The decimal digits of a number such as `3.0` or `2.5e18`, if it is whole and was not rounded.
///
/// `JSON.stringify` and Python print 1234567890123456789012 as `1.2345678901234568e+21` once it has
/// been a float. That is a whole number too, but the wrong one.
fn expand_exactly(text: &str, notation: Notation) -> Option<Secret<u8>> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mut digits = digit_values(&[whole.as_bytes(), fraction.as_bytes()], 10)?;
    let Some(last_nonzero) = digits.iter().rposition(|&digit| digit != 0) else {
        return Some(digits);
    };
    let significant = last_nonzero + 1;
    // The value is `digits` times 10^shift.
    let shift = exponent.parse::<i32>().ok()? as isize - fraction.len() as isize;
    let length = digits.len().checked_add_signed(shift)?;
    if length < significant || length > LONGEST_FLOAT {
        return None;
    }
    digits.make_room(length);
    digits.resize(length, 0);

    let nearest_float: f64 = text.parse().ok()?;
    let is_small = nearest_float < (1u64 << f64::MANTISSA_DIGITS) as f64;
    let is_a_float = has_digits(nearest_float, &digits);
    // A person who writes 1e30 means 10^30, though no float is that. A program does not write so.
    let is_round =
        significant <= ROUND_NUMBER_DIGITS && (is_a_float || notation == Notation::JavaScript);
    // Every digit is written, and no way of printing a float gives these.
    let is_written_out =
        shift <= 0 && (significant == length || significant > FLOAT_DIGITS) && !is_a_float;
    (is_small || is_round || is_written_out).then_some(digits)
}

/// Whether the exact value of `float` has these decimal digits.
fn has_digits(float: f64, digits: &[u8]) -> bool {
    let mut exact = Secret::with_capacity(LONGEST_FLOAT);
    write!(exact, "{float:.0}").expect("a vector takes any bytes");
    (exact.iter().copied()).eq(digits.iter().map(|digit| b'0' + digit))
}
