//! One JSON value as a field element: read exactly, and reduced modulo r as circom does.

use ark_ff::PrimeField;
use zeroize::Zeroizing;

use crate::Cause;
use crate::error::printable;

/// `text` is valid JSON, and neither a list nor an object. `place` names it in errors.
pub(crate) fn element<F: PrimeField>(text: &str, place: &str) -> Result<F, Cause> {
    let quoted = text
        .starts_with('"')
        .then(|| serde_json::from_str(text).ok());
    let quoted: Option<Zeroizing<String>> = quoted.flatten().map(Zeroizing::new);
    let text = match (&quoted, text) {
        (Some(unquoted), _) => unquoted.trim(),
        (None, "true") => "1",
        (None, "false") => "0",
        (None, bare) => bare,
    };
    let magnitude = text.strip_prefix(['-', '+']).unwrap_or(text);
    let is_float = || {
        magnitude.starts_with(|first: char| first.is_ascii_digit() || first == '.')
            && magnitude.parse::<f64>().is_ok()
    };
    let value = match natural::<F>(magnitude) {
        Some(value) => value,
        None if !is_float() => return Err(Cause::NotAnInteger(printable(place))),
        // In quotes, 1.23457E+11 is what a spreadsheet leaves of a longer number.
        None => match small_whole_number(magnitude).filter(|_| quoted.is_none()) {
            Some(whole) => F::from(whole),
            None => return Err(Cause::Inexact(printable(place))),
        },
    };
    Ok(if text.starts_with('-') { -value } else { value })
}

/// Digits of any length, in linear time, in decimal or after one of JavaScript's prefixes.
fn natural<F: PrimeField>(text: &str) -> Option<F> {
    /// 16^15 fits a `u64`.
    const DIGITS_AT_ONCE: usize = 15;
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', b'o' | b'O', digits @ ..] => (8, digits),
        [b'0', b'b' | b'B', digits @ ..] => (2, digits),
        digits => (10, digits),
    };
    let mut value = F::ZERO;
    for chunk in digits.chunks(DIGITS_AT_ONCE) {
        let (mut part, mut scale) = (0, 1);
        for digit in chunk {
            part = part * u64::from(radix) + u64::from(char::from(*digit).to_digit(radix)?);
            scale *= u64::from(radix);
        }
        value = value * F::from(scale) + F::from(part);
    }
    (!digits.is_empty()).then_some(value)
}

/// A number such as `3.0` or `1e6`, if it is whole and below 2^53, where no float is rounded.
fn small_whole_number(text: &str) -> Option<u64> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let fraction = fraction.trim_end_matches('0');
    let digits: u64 = [whole, fraction].concat().parse().ok()?;
    let shift = i64::from(exponent.parse::<i32>().ok()?) - fraction.len() as i64;
    let scale = 10u64.checked_pow(shift.unsigned_abs().try_into().ok()?)?;
    let value = match shift < 0 {
        true => digits.is_multiple_of(scale).then(|| digits / scale),
        false => digits.checked_mul(scale),
    };
    value.filter(|value| *value < 1 << f64::MANTISSA_DIGITS)
}
