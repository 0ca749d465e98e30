//! A mistake that shows only while a loop runs.

use std::fmt;

/// An expression in a loop's body that had no value in some iteration.
///
/// It holds no index or other value, since those may be derived from a witness.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fault {
    /// The source file of the expression.
    pub file: &'static str,
    /// The line in that file.
    pub line: u32,
    /// The source text of the expression.
    pub code: &'static str,
    /// What went wrong.
    pub cause: Cause,
}

/// Why an expression had no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Cause {
    /// An index was past the end of its vector or array.
    OutOfRange,
    /// An integer was divided by zero.
    DivisionByZero,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let problem = match self.cause {
            Cause::OutOfRange => "is out of range; check the loop's bounds and the lengths",
            Cause::DivisionByZero => "divides by zero; guard it with `if`",
        };
        write!(f, "{}:{}: `{}` {problem}", self.file, self.line, self.code)
    }
}

impl std::error::Error for Fault {}
