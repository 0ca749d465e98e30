//! Why there is no witness. No message shows the value of a signal.

use std::fmt;
use std::time::Duration;

use proofmill_formats as formats;

/// A failure to calculate a witness. It displays as file, cause and remedy.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {cause}{circumstances}")]
pub struct Error {
    /// The generator or the inputs, whichever is at fault.
    pub file: String,
    /// What is wrong.
    pub cause: Cause,
    /// What else is known, if the generator had started.
    pub circumstances: Circumstances,
}

/// Where a generator was when it failed. It displays as the end of the [`Cause`]'s sentence.
#[derive(Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Circumstances {
    /// The component that refused its values, such as `main.spend[1]`. It takes a `.sym` file to
    /// name any but `main`.
    pub component: Option<String>,
    /// Whether the circuit had called `log`, and nobody had asked for the output.
    pub has_hidden_log: bool,
}

impl fmt::Display for Circumstances {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(component) = &self.component {
            write!(f, " that reach the component `{component}`")?;
        }
        if self.has_hidden_log {
            f.write_str(
                "; the circuit has log output, which may hold secrets, and which `proofmill wtns calculate` can show",
            )?;
        }
        Ok(())
    }
}

impl Error {
    /// Whether both files were usable, and the circuit does not accept these values.
    pub fn is_rejection(&self) -> bool {
        self.cause.is_rejection()
    }
}

impl From<formats::Error> for Error {
    fn from(formats::Error { file, cause }: formats::Error) -> Self {
        Cause::File(cause).in_file(&file)
    }
}

/// What is wrong with a generator or its inputs. Names and messages from either file are escaped,
/// so they are safe to print.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// It is unreadable, of another kind or on another curve.
    #[error(transparent)]
    File(#[from] formats::Cause),
    /// The module is damaged, or does not have the interface of circom 0.5 or 2.
    #[error("is not a witness generator of circom ({0}); make it again with `circom --wasm`")]
    NotAGenerator(String),
    /// A listing was asked for, of a generator that runs in wasmtime.
    #[error("has no compiled program, since {0}; it still runs, in wasmtime")]
    NotCompiled(String),
    /// The inputs are not a JSON object.
    #[error("{0}; write the inputs as one JSON object, such as {{\"a\": \"3\", \"b\": [1, 2]}}")]
    NotAnObject(String),
    /// The value at this place is not an integer.
    #[error("`{0}` is not an integer; write it in decimal digits, or as \"0x\" and hex digits")]
    NotAnInteger(String),
    /// The value at this place may have lost digits.
    #[error("`{0}` has a fraction, or may have been rounded; write all the digits of an integer")]
    Inexact(String),
    /// Lists and buses nest beyond any circuit's.
    #[error("`{signal}` is nested more than {limit} deep; give its values as one flat list")]
    TooDeep {
        /// The name of the signal.
        signal: String,
        /// The most levels.
        limit: usize,
    },
    /// A name is longer than any circuit's.
    #[error("`{signal}` has a name of more than {limit} bytes; check the inputs' names")]
    LongName {
        /// The start of the outermost name.
        signal: String,
        /// The most bytes in a full name, such as `path[2].left`.
        limit: usize,
    },
    /// The inputs hold so much more than the circuit takes that they were not read to their end.
    #[error(
        "`{signal}` goes far past the circuit's {expected} input values; check that these are its inputs"
    )]
    TooMany {
        /// The outermost name where reading stopped.
        signal: String,
        /// The values in all of the circuit's inputs.
        expected: usize,
    },
    /// This signal has two sets of values.
    #[error("gives the signal `{0}` twice, or both whole and by fields; give it once")]
    Repeated(String),
    /// The circuit has no such input.
    #[error("`{0}` is not an input signal of the circuit; check its spelling, or remove it")]
    Unknown(String),
    /// A signal has too many or too few values.
    #[error("the signal `{signal}` takes {}, but has {found}", values(*expected))]
    WrongSize {
        /// The name of the signal.
        signal: String,
        /// How many values the circuit takes.
        expected: usize,
        /// How many were given.
        found: usize,
    },
    /// Some inputs have no value.
    #[error("gives {found} of the circuit's {}; add {signals}", values(*expected))]
    Missing {
        /// The signals, in words.
        signals: String,
        /// How many values the circuit takes in all.
        expected: usize,
        /// How many were given.
        found: usize,
    },
    /// A constraint or `assert` fails. Each place is a template and a line, innermost first.
    #[error("fails an assertion of the circuit{}; check the values", places(.0))]
    Assertion(Vec<String>),
    /// The circuit's `\` or `%` met a zero.
    #[error("makes the circuit divide by zero; check the values")]
    DivisionByZero,
    /// The generator outgrew [`Limits::memory`](crate::Limits::memory).
    #[error(
        "needs more than {} MiB of memory; raise the limit, up to WebAssembly's 4 GiB",
        .0.div_ceil(1 << 20)
    )]
    OutOfMemory(usize),
    /// The generator outlasted [`Limits::time`](crate::Limits::time).
    #[error(
        "was stopped after {0:?}; look for an endless loop on these inputs, or raise the limit"
    )]
    OutOfTime(Duration),
    /// The caller asked for the calculation to stop.
    #[error("was cancelled")]
    Cancelled,
    /// The generator trapped.
    #[error("crashed ({0}); look for an index out of range or endless recursion on these inputs")]
    Crashed(String),
    /// This machine cannot run WebAssembly, or has no room to.
    #[error("cannot be run here: {0}; check the limits on memory and threads")]
    Host(String),
}

impl Cause {
    /// Whether the circuit does not accept the values.
    pub fn is_rejection(&self) -> bool {
        matches!(self, Self::Assertion(_) | Self::DivisionByZero)
    }

    pub(crate) fn in_file(self, file: &str) -> Error {
        Error {
            file: file.to_owned(),
            cause: self,
            circumstances: Circumstances::default(),
        }
    }

    /// Whether the inputs are at fault, and not the generator.
    pub(crate) fn is_of_inputs(&self) -> bool {
        !matches!(
            self,
            Self::File(_)
                | Self::NotAGenerator(_)
                | Self::NotCompiled(_)
                | Self::OutOfMemory(_)
                | Self::OutOfTime(_)
                | Self::Cancelled
                | Self::Crashed(_)
                | Self::Host(_)
        )
    }
}

pub(crate) fn values(count: usize) -> String {
    format!("{count} value{}", if count == 1 { "" } else { "s" })
}

fn places(places: &[String]) -> String {
    let words = std::iter::once(" in").chain(std::iter::repeat(", called from"));
    let phrases = words.zip(places).map(|(word, at)| format!("{word} {at}"));
    phrases.collect()
}
