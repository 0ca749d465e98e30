//! What the walk over a tree carries. The files beside this one add a method for each kind of node.

use std::collections::HashMap;

use proofmill_device::Fault;

use super::types::{Lowering, Type, Types, UNIT};
use crate::analysis::{Summary, Term};
use crate::operand::Operand;
use crate::tree::{Loop, Scope};

pub(super) const UNSUPPORTED: &str =
    "an operator in this loop has no kernel code for its types; convert them first";

/// Something that the kernel has computed.
#[derive(Clone)]
pub(super) struct Value {
    /// A name, or an expression that needs no parentheses. Its value never changes, unless it is a
    /// mutable variable's.
    pub text: String,
    pub of: Type,
    /// Its term in the summary, if anything is known of this integer.
    pub term: Option<usize>,
    /// The members of a tuple or array, if they are known one by one.
    pub parts: Vec<Value>,
}

impl Value {
    pub fn new(text: String, of: Type) -> Self {
        Self {
            text,
            of,
            term: None,
            parts: Vec::new(),
        }
    }

    pub fn unit() -> Self {
        Self::new("false".into(), UNIT)
    }
}

/// The loop itself, or one call of a helper.
pub(super) struct Frame<'a> {
    pub scope: &'static Scope,
    pub operands: &'a [Operand<'a>],
    /// Each variable's value by its number, and whether it is mutable.
    pub variables: HashMap<usize, (Value, bool)>,
}

impl<'a> Frame<'a> {
    pub fn new(scope: &'static Scope, operands: &'a [Operand<'a>]) -> Self {
        Self {
            scope,
            operands,
            variables: HashMap::new(),
        }
    }
}

/// The state of the walk: the kernel text and the summary so far.
pub(super) struct Printer {
    pub tree: &'static Loop,
    pub types: Types,
    /// The types of the reducers.
    pub totals: Vec<Type>,
    /// The statements of the innermost block.
    pub lines: Vec<String>,
    pub names_made: usize,
    pub summary: Summary,
    pub region: usize,
    pub faults: Vec<Fault>,
}

impl Printer {
    pub fn fresh_name(&mut self, stem: &str) -> String {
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
    pub fn define(&mut self, stem: &str, of: Type, initializer: &str) -> Value {
        let name = self.fresh_name(stem);
        let type_name = self.types.name(&of);
        self.lines
            .push(format!("{type_name} {name} = {initializer};"));
        Value::new(name, of)
    }

    /// Runs `work`, and returns the statements that it printed in place of keeping them.
    pub fn in_block<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Lowering<T>,
    ) -> Lowering<(Vec<String>, T)> {
        let outer = std::mem::take(&mut self.lines);
        let result = work(self)?;
        Ok((std::mem::replace(&mut self.lines, outer), result))
    }

    pub fn print_block(&mut self, opening: String, lines: Vec<String>) {
        self.lines.push(opening + " {");
        self.lines
            .extend(lines.iter().map(|line| format!("  {line}")));
        self.lines.push("}".into());
    }

    pub fn add_term(&mut self, term: Term) -> usize {
        self.summary.terms.push(term);
        self.summary.terms.len() - 1
    }

    /// The position of `value` among the summary's terms. An integer of which nothing is known gets
    /// a new term that spans its type.
    pub fn term_of(&mut self, value: &Value) -> usize {
        match (value.term, &value.of) {
            (Some(term), _) => term,
            (None, Type::Word) => self.add_term(Term::Between(0, u32::MAX.into())),
            (None, _) => self.add_term(Term::Between(0, u64::MAX)),
        }
    }

    pub fn constant_of(&self, value: &Value) -> Option<u64> {
        match self.summary.terms[value.term?] {
            Term::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    /// The number of the flag for `fault`.
    pub fn flag(&mut self, fault: Fault) -> usize {
        (self.faults.iter().position(|known| *known == fault)).unwrap_or_else(|| {
            self.faults.push(fault);
            self.faults.len() - 1
        })
    }

    /// Adds to the estimated time of one trip through the current region.
    pub fn spend(&mut self, nanoseconds: f64) {
        self.summary.regions[self.region].nanoseconds += nanoseconds;
    }
}
