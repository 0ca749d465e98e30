//! One walk over a loop's tree, which types it, prints it as C and summarises its indices.
//!
//! Every operation gets a variable of its own and helpers are printed in line, so the text is long
//! and flat; the device's compiler does the rest. rustc has checked the types already.

mod inner;
mod kernel;
mod nodes;
mod operators;
mod places;
mod types;

use std::collections::HashMap;

use proofmill_device::Fault;

pub(crate) use self::kernel::lower;
pub(crate) use self::types::Libraries;
use self::types::{Type, Types, UNIT};
use crate::analysis::{Summary, Term};
use crate::operand::Operand;
use crate::tree::{Loop, Scope};

/// An error names a limit, and how to stay within it.
type Lowering<T> = Result<T, &'static str>;

const UNSUPPORTED: &str =
    "an operator in this loop has no kernel code for its types; convert them first";

/// Something that the kernel has computed.
#[derive(Clone)]
struct Value {
    /// A name, or an expression that needs no parentheses. Its value never changes, unless it is a
    /// mutable variable's.
    text: String,
    of: Type,
    /// Its term in the summary, if anything is known of this integer.
    term: Option<usize>,
    /// The members of a tuple or array, if they are known one by one.
    parts: Vec<Value>,
}

impl Value {
    fn new(text: String, of: Type) -> Self {
        Self {
            text,
            of,
            term: None,
            parts: Vec::new(),
        }
    }

    fn unit() -> Self {
        Self::new("false".into(), UNIT)
    }
}

/// The loop itself, or one call of a helper.
struct Frame<'a> {
    scope: &'static Scope,
    operands: &'a [Operand<'a>],
    /// Each with whether it is mutable.
    variables: HashMap<usize, (Value, bool)>,
}

impl<'a> Frame<'a> {
    fn new(scope: &'static Scope, operands: &'a [Operand<'a>]) -> Self {
        Self {
            scope,
            operands,
            variables: HashMap::new(),
        }
    }
}

struct Printer {
    tree: &'static Loop,
    types: Types,
    /// The types of the reducers.
    totals: Vec<Type>,
    /// The statements of the innermost block.
    lines: Vec<String>,
    names_made: usize,
    summary: Summary,
    region: usize,
    faults: Vec<Fault>,
}

impl Printer {
    fn fresh_name(&mut self, stem: &str) -> String {
        self.names_made += 1;
        let stem = stem.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let stem = stem.to_lowercase();
        // No keyword, and no name in the libraries but macros, ends in an underscore and a number.
        match stem.trim_start_matches(|c: char| !c.is_alphabetic()) {
            "" => format!("t_{}", self.names_made),
            stem => format!("{stem}_{}", self.names_made),
        }
    }

    /// A new variable with the value of `initializer`.
    fn define(&mut self, stem: &str, of: Type, initializer: &str) -> Value {
        let (name, type_name) = (self.fresh_name(stem), self.types.name(&of));
        self.lines
            .push(format!("{type_name} {name} = {initializer};"));
        Value::new(name, of)
    }

    /// Runs `work`, and returns the statements that it printed in place of keeping them.
    fn apart<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Lowering<T>,
    ) -> Lowering<(Vec<String>, T)> {
        let outer = std::mem::take(&mut self.lines);
        let result = work(self)?;
        Ok((std::mem::replace(&mut self.lines, outer), result))
    }

    fn print_block(&mut self, opening: String, lines: Vec<String>) {
        self.lines.push(opening + " {");
        self.lines
            .extend(lines.iter().map(|line| format!("  {line}")));
        self.lines.push("}".into());
    }

    fn add_term(&mut self, term: Term) -> usize {
        self.summary.terms.push(term);
        self.summary.terms.len() - 1
    }

    fn term_of(&mut self, value: &Value) -> usize {
        match (value.term, &value.of) {
            (Some(term), _) => term,
            (None, Type::Word) => self.add_term(Term::Between(0, u32::MAX.into())),
            (None, _) => self.add_term(Term::Between(0, u64::MAX)),
        }
    }

    fn constant_of(&self, value: &Value) -> Option<u64> {
        match self.summary.terms[value.term?] {
            Term::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    /// The number of the flag for `fault`.
    fn flag(&mut self, fault: Fault) -> usize {
        (self.faults.iter().position(|known| *known == fault)).unwrap_or_else(|| {
            self.faults.push(fault);
            self.faults.len() - 1
        })
    }

    fn spend(&mut self, nanoseconds: f64) {
        self.summary.regions[self.region].nanoseconds += nanoseconds;
    }
}
