//! Loads and stores, with their checks.

use std::ops::Range;

use proofmill_device::Fault;

use super::printer::{Frame, Printer, UNSUPPORTED, Value};
use super::types::{Lowering, Type};
use crate::analysis::{Access, Term};
use crate::operand::Operand;
use crate::tree::Node;

/// Something that can be read or assigned to: a variable, an element of a vector, or a part of one.
struct Place {
    value: Value,
    /// Whether it may change, so that reading it takes a copy.
    is_mutable: bool,
    /// For an element of a vector, the test that it exists.
    guard: Option<String>,
}

impl Printer {
    /// Prints a check that gives `value` if it is among `allowed`, and otherwise notes `fault` and
    /// gives the least allowed value. `allowed` starts at 0 for an index and at 1 for a divisor.
    pub(super) fn checked(&mut self, value: Value, allowed: Range<i128>, fault: Fault) -> Value {
        if (self.constant_of(&value)).is_some_and(|constant| allowed.contains(&constant.into())) {
            return value;
        }
        let text = &value.text;
        let flag = self.flag(fault);
        let term = self.term_of(&value);
        let (choice, kept) = match allowed.start {
            0 => (
                format!("HOLDS({text} < {}, {flag}) ? {text} : 0", allowed.end),
                None,
            ),
            // The analysis of a division allows for this replacement.
            _ => (
                format!("HOLDS({text} != 0, {flag}) ? {text} : 1"),
                Some(term),
            ),
        };
        self.summary.conditions.push((term, allowed));
        Value {
            term: kept,
            ..self.define("t", value.of.clone(), &choice)
        }
    }

    /// The element of a vector that `node` is, if it is one.
    fn element(
        &mut self,
        frame: &mut Frame<'_>,
        node: &Node,
        writes: bool,
    ) -> Lowering<Option<Place>> {
        let (operand, part, index, fault) = match node {
            Node::Index(Node::Operand(operand), index, fault) => (*operand, None, index, fault),
            Node::Index(Node::Index(Node::Operand(operand), part, _), index, fault) => {
                (*operand, Some(part), index, fault)
            }
            _ => return Ok(None),
        };
        let of = match &frame.operands[operand] {
            Operand::Storage(storage) if storage.is_list == part.is_some() => {
                self.types.of(&storage.kind.element_type)?
            }
            _ => return Ok(None),
        };
        let part = part.map(|part| self.node(frame, part)).transpose()?;
        let index = self.node(frame, index)?;
        let fault = frame.scope.faults[*fault];
        let access = Access {
            operand,
            part: part.as_ref().map(|part| self.term_of(part)),
            index: self.term_of(&index),
            writes,
            region: self.region,
            fault,
        };
        self.summary.accesses.push(access);
        self.spend(self.types.bytes(&of).unwrap_or(0) as f64 / 16.0);

        let which = part.map_or(String::new(), |part| format!("({})", part.text));
        let index = index.text;
        let flag = self.flag(fault);
        Ok(Some(Place {
            value: Value::new(format!("vector{operand}{which}[{index}]"), of),
            is_mutable: true,
            guard: Some(format!("HOLDS({index} < length{operand}{which}, {flag})")),
        }))
    }

    fn place(&mut self, frame: &mut Frame<'_>, node: &Node, writes: bool) -> Lowering<Place> {
        if let Some(element) = self.element(frame, node, writes)? {
            return Ok(element);
        }
        // The index is `Ok` with a position that is known now, or `Err` with the text that computes
        // it.
        let (whole, index) = match node {
            Node::Member(whole, position) => (self.place(frame, whole, writes)?, Ok(*position)),
            Node::Index(whole, index, fault) => {
                let whole = self.place(frame, whole, writes)?;
                let (index, Type::Array(_, len)) = (self.node(frame, index)?, &whole.value.of)
                else {
                    return Err(UNSUPPORTED);
                };
                let index = self.checked(index, 0..*len as i128, frame.scope.faults[*fault]);
                let constant = self.constant_of(&index).map(|constant| constant as usize);
                (whole, constant.ok_or(index.text))
            }
            _ => {
                let (value, is_mutable) = match node {
                    Node::Variable(number) => frame.variables[number].clone(),
                    _ => (self.node(frame, node)?, false),
                };
                let guard = None;
                return Ok(Place {
                    value,
                    is_mutable,
                    guard,
                });
            }
        };
        let term = match (node, &index) {
            (Node::Index(Node::Operand(number), ..), Ok(at)) => {
                self.operand_term(*number, &frame.operands[*number], Some(*at))
            }
            (Node::Index(Node::Operand(number), ..), Err(_)) => {
                self.any_entry(&frame.operands[*number])
            }
            (_, Err(_)) => self.any_part(&whole.value),
            _ => None,
        };
        let Value {
            text,
            of,
            mut parts,
            ..
        } = whole.value;
        let mut value = match (of, index) {
            (_, Ok(at)) if at < parts.len() => parts.swap_remove(at),
            (Type::Tuple(mut types), Ok(at)) => {
                Value::new(format!("{text}.m{at}"), types.swap_remove(at))
            }
            (Type::Array(element, _), Ok(at)) => Value::new(format!("{text}.at[{at}]"), *element),
            (Type::Array(element, _), Err(at)) => Value::new(format!("{text}.at[{at}]"), *element),
            _ => return Err(UNSUPPORTED),
        };
        value.term = value.term.or(term);
        Ok(Place { value, ..whole })
    }

    /// A term that bounds every entry of a constant table, for an index that is not yet known.
    fn any_entry(&mut self, table: &Operand<'_>) -> Option<usize> {
        let entries = || (0..).map_while(|at| table.integer(Some(at)));
        let bounds = Term::Between(entries().min()?, entries().max()?);
        matches!(
            table,
            Operand::Value {
                is_constant: true,
                ..
            }
        )
        .then(|| self.add_term(bounds))
    }

    /// A term that bounds every element of an array of indices.
    fn any_part(&mut self, array: &Value) -> Option<usize> {
        let term = |part: &Value| part.term.filter(|_| part.of == Type::Index);
        let terms: Vec<_> = array.parts.iter().map(term).collect::<Option<_>>()?;
        (terms.into_iter()).reduce(|a, b| self.add_term(Term::Either(a, b)))
    }

    /// Reads the place `node`. Zeros stand in for an element out of range.
    pub(super) fn load(&mut self, frame: &mut Frame<'_>, node: &Node) -> Lowering<Value> {
        let Place {
            value,
            is_mutable,
            guard,
        } = self.place(frame, node, false)?;
        Ok(match guard {
            Some(guard) => {
                let is_integer = matches!(value.of, Type::Word | Type::Index);
                let loaded = self.define("t", value.of, if is_integer { "0" } else { "{0}" });
                self.lines
                    .push(format!("if ({guard}) {} = {};", loaded.text, value.text));
                loaded
            }
            None if is_mutable => self.define("t", value.of, &value.text),
            None => value,
        })
    }

    /// Assigns `value` to the place `node`. A store out of range is skipped.
    pub(super) fn store(
        &mut self,
        frame: &mut Frame<'_>,
        node: &Node,
        value: &Value,
    ) -> Lowering<()> {
        let place = self.place(frame, node, true)?;
        let guard = place
            .guard
            .map_or(String::new(), |guard| format!("if ({guard}) "));
        self.lines
            .push(format!("{guard}{} = {};", place.value.text, value.text));
        Ok(())
    }
}
