//! An `input.json`, and the signals in it.
//!
//! Values stay as text until the field is known, so a bare JSON number never passes through a float.

use std::collections::HashSet;
use std::fmt::{self, Write};
use std::path::Path;

use proofmill_arith::Secret;
use proofmill_formats::json::{Integer, Notation, NumberFault};
use proofmill_formats::{FileKind, FileKindExt, Prime, Source, printable};
use serde::de::{Deserialize, IgnoredAny};
use serde_json::value::RawValue;
use zeroize::Zeroizing;

use crate::names::{hash, outer_hashes, outer_names};
use crate::{Cause, Error};

/// Lists and buses inside one another.
const DEEPEST: usize = 64;
/// Bytes in a full name. Each field of a bus repeats the bus's name, so without a limit the names
/// could take the square of the text's length.
const LONGEST_NAME: usize = 512;
/// Inputs that are wrong by fewer values and names than this are read whole, so that the message can
/// say which signal is wrong.
const MOST_SURPLUS: usize = 1 << 16;

/// A circuit's inputs: a JSON object with a member for each input signal.
///
/// A value is a JSON integer of any size, `true` or `false`, or a string of decimal digits or of
/// `0x` and hex digits. It may be negative, and is reduced modulo r. A bare number such as `1e18` is
/// taken unless it looks like a rounded float. An array is a list, nested or flat. A bus is an object
/// of its fields, or a flat list of all their values.
///
/// They are a secret, so `Debug` shows only their name and dropping them overwrites them.
pub struct Inputs {
    pub(crate) name: String,
    text: Zeroizing<String>,
}

/// A signal or a field of a bus, by its full name such as `path[2].left`.
#[derive(Default)]
pub(crate) struct Signal {
    pub name: String,
    pub hash: u64,
    /// The number of values that were given.
    pub count: usize,
    /// Those values as plain integers modulo the prime, unless there is a `fault`.
    pub values: Secret<u8>,
    /// What is wrong with the first value that is no integer. It matters only if the circuit has
    /// this input: a stray `"comment": "text"` is reported for its name.
    pub fault: Option<Cause>,
}

impl Inputs {
    /// Opens the file or pipe at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let Source { name, bytes, .. } = Source::open(path.as_ref())?;
        Self::from_bytes(&name, &bytes)
    }

    /// Takes JSON in UTF-8, or in UTF-16 with its byte-order mark. Messages will call it `name`.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        let refuse = |problem: String| Err(Cause::NotAnObject(problem).in_file(name));
        let text = (FileKind::Json.decode_json(bytes))
            .map_err(|cause| Cause::from(cause).in_file(name))?;
        let text = Zeroizing::new(text.into_owned());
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

    /// The signals in the order of the text. They take memory in proportion to the
    /// `expected` count of values at most, however long the text is.
    pub(crate) fn signals(&self, prime: &Prime, expected: usize) -> Result<Vec<Signal>, Cause> {
        let mut reader = Reader {
            rest: &self.text,
            prime,
            place: String::new(),
            signals: Vec::new(),
            expected,
            items: 0,
        };
        reader.token()?;
        reader.members(0)?;
        Ok(reader.signals)
    }
}

/// Checks that no signal is given twice, nor both whole and by its fields.
pub(crate) fn check_distinct(signals: &[Signal]) -> Result<(), Cause> {
    // The generator tells names apart by their hashes alone.
    let mut hashes = HashSet::new();
    let twice = signals.iter().find(|signal| !hashes.insert(signal.hash));
    let repeated = twice.map(|signal| signal.name.as_str()).or_else(|| {
        let mut outer = signals.iter().flat_map(|signal| outer_hashes(&signal.name));
        outer.find_map(|(hash, name)| hashes.contains(&hash).then_some(name))
    });
    repeated.map_or(Ok(()), |name| Err(Cause::Repeated(printable(name))))
}

impl fmt::Debug for Inputs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Inputs({:?})", self.name)
    }
}

/// Walks valid JSON once, from its front.
struct Reader<'a> {
    rest: &'a str,
    prime: &'a Prime,
    /// The way to the value being read, such as `path[2].left[0]`.
    place: String,
    signals: Vec<Signal>,
    /// The circuit's input values.
    expected: usize,
    /// The values and the signals so far.
    items: usize,
}

impl<'a> Reader<'a> {
    /// The next opening bracket, string, number or word, or `None` at a closing bracket.
    fn token(&mut self) -> Result<Option<&'a str>, Cause> {
        let text = self
            .rest
            .trim_start_matches([' ', '\t', '\n', '\r', ',', ':']);
        let length = if text.starts_with(['[', '{', ']', '}']) {
            1
        } else {
            front::<&RawValue>(text)?.get().len()
        };
        let token;
        (token, self.rest) = text.split_at(length);
        Ok((!matches!(token, "]" | "}")).then_some(token))
    }

    /// Reads to the end of an object.
    fn members(&mut self, depth: usize) -> Result<(), Cause> {
        let outer = self.place.len();
        while let Some(key) = self.token()? {
            let key: String = front(key)?;
            self.place.extend([if depth > 0 { "." } else { "" }, &key]);
            if self.place.len() > LONGEST_NAME {
                let signal = self.outermost();
                let limit = LONGEST_NAME;
                return Err(Cause::LongName { signal, limit });
            }
            let mut signal = Signal::default();
            let fields_before = self.signals.len();
            let start = self.token()?.unwrap_or_default();
            self.value(start, depth + 1, &mut signal)?;
            if signal.count > 0 || self.signals.len() == fields_before {
                self.count()?;
                signal.name = self.place.clone();
                signal.hash = hash(&signal.name);
                self.signals.push(signal);
            }
            self.place.truncate(outer);
        }
        Ok(())
    }

    /// Reads the value whose first token is `start`. Numbers go into `signal`, and the fields of a bus
    /// become signals of their own.
    fn value(&mut self, start: &str, depth: usize, signal: &mut Signal) -> Result<(), Cause> {
        if depth > DEEPEST {
            let signal = self.outermost();
            let limit = DEEPEST;
            return Err(Cause::TooDeep { signal, limit });
        }
        if start == "{" {
            return self.members(depth);
        }
        if start != "[" {
            self.count()?;
            self.number(start, signal);
            return Ok(());
        }
        let outer = self.place.len();
        let mut index = 0usize;
        while let Some(item) = self.token()? {
            write!(self.place, "[{index}]").expect("a string takes any text");
            self.value(item, depth + 1, signal)?;
            self.place.truncate(outer);
            index += 1;
        }
        Ok(())
    }

    /// Appends the JSON value `text`, reduced modulo the prime as circom does.
    fn number(&self, text: &str, signal: &mut Signal) {
        signal.count += 1;
        if signal.fault.is_some() {
            return;
        }
        match Integer::read(text, Notation::JavaScript) {
            Ok(integer) => {
                let start = signal.values.len();
                signal.values.make_room(self.prime.width());
                signal.values.resize(start + self.prime.width(), 0);
                self.prime.reduce(&integer, &mut signal.values[start..]);
            }
            Err(NumberFault::Inexact) => {
                signal.fault = Some(Cause::Inexact(printable(&self.place)))
            }
            Err(NumberFault::NotAnInteger) => {
                signal.fault = Some(Cause::NotAnInteger(printable(&self.place)))
            }
        }
    }

    /// Each value may be a signal of its own, so the right inputs have at most twice `expected` items.
    fn count(&mut self) -> Result<(), Cause> {
        self.items += 1;
        if self.items > 2 * self.expected + MOST_SURPLUS {
            let signal = self.outermost();
            let expected = self.expected;
            return Err(Cause::TooMany { signal, expected });
        }
        Ok(())
    }

    fn outermost(&self) -> String {
        printable(outer_names(&self.place).next().unwrap_or(&self.place))
    }
}

/// The value that `text` starts with. The JSON is valid, so this fails only on a key that is not Unicode.
fn front<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, Cause> {
    T::deserialize(&mut serde_json::Deserializer::from_str(text))
        .map_err(|_| Cause::NotAnObject("has a broken escape".to_owned()))
}
