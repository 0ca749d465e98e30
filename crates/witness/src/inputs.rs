//! An `input.json`, and the signals in it.
//!
//! Values stay as text until the field is known, so a bare JSON number never passes through a float.

use std::collections::HashSet;
use std::fmt::{self, Write};
use std::path::Path;

use ark_ff::PrimeField;
use proofmill_formats::FileKind;
use proofmill_formats::internal::Source;
use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;
use zeroize::Zeroizing;

use crate::error::printable;
use crate::names::outer_names;
use crate::{Cause, Error, number};

/// Lists and buses inside one another. Each level reads the text inside it again.
const DEEPEST: usize = 64;

/// A circuit's inputs: a JSON object with a member for each input signal.
///
/// A value is a JSON integer of any size, `true` or `false`, or a string of decimal digits or of
/// `0x` and hex digits. It may be negative, and is reduced modulo r. An array is a list, nested or
/// flat. A bus is an object of its fields, or a flat list of all their values.
///
/// They are a secret, so `Debug` shows only their name and dropping them overwrites them.
pub struct Inputs {
    pub(crate) name: String,
    text: Zeroizing<String>,
}

/// A signal or a field of a bus, by its full name such as `path[2].left`.
pub(crate) struct Signal<F: PrimeField> {
    pub name: String,
    pub values: Zeroizing<Vec<F>>,
}

impl Inputs {
    /// Opens the file or pipe at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let Source { name, bytes } = Source::open(path.as_ref())?;
        Self::from_bytes(&name, &bytes)
    }

    /// Takes JSON in UTF-8, or in UTF-16 with its byte-order mark. Messages will call it `name`.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        let refuse = |problem: String| Err(Cause::NotAnObject(problem).in_file(name));
        (FileKind::Json.rule_out_others(bytes))
            .map_err(|cause| Cause::from(cause).in_file(name))?;
        let text = Zeroizing::new(encoding_rs::UTF_8.decode(bytes).0.into_owned());
        // A syntax error gives a line and a column, and quotes nothing.
        if let Err(error) = serde_json::from_str::<IgnoredAny>(&text) {
            return refuse(format!("is not valid JSON: {error}"));
        }
        if !text.trim_start().starts_with('{') {
            return refuse("does not start with {".to_owned());
        }
        let name = name.to_owned();
        Ok(Self { name, text })
    }

    /// The signals in the order of the text. No two overlap.
    pub(crate) fn signals<F: PrimeField>(&self) -> Result<Vec<Signal<F>>, Cause> {
        let mut reader = Reader {
            place: String::new(),
            signals: Vec::new(),
        };
        reader.members(&self.text, 0)?;

        let mut names = HashSet::new();
        let each = || reader.signals.iter().map(|signal| signal.name.as_str());
        let repeated = (each().find(|name| !names.insert(*name)))
            .or_else(|| each().flat_map(outer_names).find(|at| names.contains(at)));
        match repeated {
            Some(name) => Err(Cause::Repeated(printable(name))),
            None => Ok(reader.signals),
        }
    }
}

impl fmt::Debug for Inputs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Inputs({:?})", self.name)
    }
}

struct Reader<F: PrimeField> {
    /// The way to the value being read, such as `path[2].left[0]`.
    place: String,
    signals: Vec<Signal<F>>,
}

impl<F: PrimeField> Reader<F> {
    fn members(&mut self, object: &str, depth: usize) -> Result<(), Cause> {
        let outer = self.place.len();
        for (key, value) in parse::<Members<'_>>(object)?.0 {
            self.place.extend([if depth > 0 { "." } else { "" }, &key]);
            let mut values = Zeroizing::new(Vec::new());
            let fields_before = self.signals.len();
            self.value(value.get(), depth + 1, &mut values)?;
            if !values.is_empty() || self.signals.len() == fields_before {
                let name = self.place.clone();
                self.signals.push(Signal { name, values });
            }
            self.place.truncate(outer);
        }
        Ok(())
    }

    /// Numbers go into `values`, and the fields of a bus become signals of their own.
    fn value(&mut self, text: &str, depth: usize, values: &mut Vec<F>) -> Result<(), Cause> {
        if depth > DEEPEST {
            let signal = printable(outer_names(&self.place).next().unwrap_or_default());
            let limit = DEEPEST;
            return Err(Cause::TooDeep { signal, limit });
        }
        if text.starts_with('{') {
            return self.members(text, depth);
        }
        if !text.starts_with('[') {
            values.push(number::element(text, &self.place)?);
            return Ok(());
        }
        let outer = self.place.len();
        for (index, item) in parse::<Vec<&RawValue>>(text)?.iter().enumerate() {
            write!(self.place, "[{index}]").expect("a string takes any text");
            self.value(item.get(), depth + 1, values)?;
            self.place.truncate(outer);
        }
        Ok(())
    }
}

/// The text is valid JSON of the right kind, so this fails only on a key that is not Unicode.
fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, Cause> {
    serde_json::from_str(text).map_err(|_| Cause::NotAnObject("has a broken escape".to_owned()))
}

/// An object's members in order, with any repeats.
#[derive(Default)]
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
