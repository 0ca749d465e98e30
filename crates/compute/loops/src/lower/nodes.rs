//! Variables, compound values, calls and control flow.

use super::printer::{Frame, Printer, UNSUPPORTED, Value};
use super::types::{Lowering, Type, UNIT, words};
use crate::analysis::Term;
use crate::operand::Operand;
use crate::tree::{Function, Node};

impl Printer {
    pub(super) fn nodes(&mut self, frame: &mut Frame<'_>, nodes: &[Node]) -> Lowering<Vec<Value>> {
        nodes.iter().map(|node| self.node(frame, node)).collect()
    }

    /// Prints the statements that compute `node`, and returns its value. A mutable variable is
    /// copied when it is read, so that a later assignment cannot change that value.
    pub(super) fn node(&mut self, frame: &mut Frame<'_>, node: &Node) -> Lowering<Value> {
        Ok(match node {
            Node::Variable(number) => {
                let (value, is_mutable) = frame.variables[number].clone();
                if is_mutable {
                    self.define("t", value.of, &value.text)
                } else {
                    value
                }
            }
            Node::Operand(number) => self.operand(*number, &frame.operands[*number])?,
            Node::Apply(operator, arguments) => self.apply(frame, *operator, arguments)?,
            Node::Divisor(divisor, fault) => {
                let divisor = self.node(frame, divisor)?;
                self.checked(divisor, 1..1 << 64, frame.scope.faults[*fault])
            }
            Node::Index(..) | Node::Member(..) => self.load(frame, node)?,
            Node::Tuple([]) => Value::unit(),
            Node::Tuple(parts) => {
                let parts = self.nodes(frame, parts)?;
                let of = Type::Tuple(parts.iter().map(|part| part.of.clone()).collect());
                self.compound(of, parts)
            }
            Node::Array(elements) => {
                let elements = self.nodes(frame, elements)?;
                self.array(elements)?
            }
            Node::Repeat(element, count) => {
                let element = self.node(frame, element)?;
                let count = self.node(frame, count)?;
                let count = self.constant_of(&count).ok_or(UNSUPPORTED)?;
                self.array(vec![element; count as usize])?
            }
            Node::Call(number, arguments) => {
                let Operand::Helper(helper, operands) = &frame.operands[*number] else {
                    return Err(UNSUPPORTED);
                };
                let arguments = self.nodes(frame, arguments)?;
                self.call(
                    &mut Frame::new(&helper.scope, operands),
                    &helper.function,
                    arguments,
                )?
            }
            Node::If(parts) => self.branch(frame, parts)?,
            Node::Block(nodes) => self.nodes(frame, nodes)?.pop().unwrap_or_else(Value::unit),
            Node::Let(number, is_mutable, value) => {
                let mut value = self.node(frame, value)?;
                let name = frame.scope.names[*number];
                if *is_mutable {
                    value = self.define(name, value.of, &value.text);
                } else if !name.is_empty() {
                    value.text = self.define(name, value.of.clone(), &value.text).text;
                }
                frame.variables.insert(*number, (value, *is_mutable));
                Value::unit()
            }
            Node::Assign(place, value) => {
                let value = self.node(frame, value)?;
                self.store(frame, place, &value)?;
                Value::unit()
            }
            Node::Contribute(position, term) => {
                let term = self.node(frame, term)?;
                self.contribute(frame, *position, term)?;
                Value::unit()
            }
            Node::For(counter, parts) => self.inner_loop(frame, *counter, parts)?,
        })
    }

    /// A value from outside the loop: a literal if it is constant, and otherwise a kernel's
    /// parameter.
    fn operand(&mut self, number: usize, operand: &Operand<'_>) -> Lowering<Value> {
        let Operand::Value {
            kind,
            bytes,
            is_constant,
        } = operand
        else {
            return Err(UNSUPPORTED);
        };
        let of = self.types.of(&kind.element_type)?;
        let mut value = match &of {
            Type::Flag if !is_constant => Value::new(format!("(value{number} != 0)"), of),
            _ if !is_constant => Value::new(format!("value{number}"), of),
            Type::Flag => Value::new((bytes[0] != 0).to_string(), of),
            Type::Word => Value::new(words(&of, bytes), of),
            Type::Index => Value::new(format!("(u64){}", words(&of, bytes)), of),
            _ => self.define(
                "constant",
                of.clone(),
                &format!("{{{}}}", words(&of, bytes)),
            ),
        };
        value.term = self.operand_term(number, operand, None);
        Ok(value)
    }

    /// The term of an integer operand, or of the element at `position` in an array of them.
    pub(super) fn operand_term(
        &mut self,
        number: usize,
        operand: &Operand<'_>,
        position: Option<usize>,
    ) -> Option<usize> {
        let integer = operand.integer(position)?;
        Some(self.add_term(match operand {
            Operand::Value {
                is_constant: true, ..
            } => Term::Constant(integer),
            _ => Term::Operand(number, position),
        }))
    }

    fn compound(&mut self, of: Type, parts: Vec<Value>) -> Value {
        let texts: Vec<_> = parts.iter().map(|part| part.text.as_str()).collect();
        let initializer = match of {
            Type::Array(..) => format!("{{{{{}}}}}", texts.join(", ")),
            _ => format!("{{{}}}", texts.join(", ")),
        };
        Value {
            parts,
            ..self.define("t", of, &initializer)
        }
    }

    fn array(&mut self, elements: Vec<Value>) -> Lowering<Value> {
        let element = elements.first().ok_or(UNSUPPORTED)?.of.clone();
        Ok(self.compound(Type::Array(element.into(), elements.len()), elements))
    }

    /// Prints the body of `function` in line, with its parameters bound to `arguments`.
    pub(super) fn call(
        &mut self,
        frame: &mut Frame<'_>,
        function: &Function,
        arguments: Vec<Value>,
    ) -> Lowering<Value> {
        for (parameter, argument) in function.parameters.iter().zip(arguments) {
            frame.variables.insert(*parameter, (argument, false));
        }
        self.node(frame, &function.body)
    }

    /// Combines `term` into the reducer at `position`.
    pub(super) fn contribute(
        &mut self,
        frame: &mut Frame<'_>,
        position: usize,
        term: Value,
    ) -> Lowering<()> {
        let own = format!("own.m{position}");
        let total = self.define("total", self.totals[position].clone(), &own);
        let total = self.call(
            frame,
            &self.tree.reducers[position].operation,
            vec![total, term],
        )?;
        self.lines.push(format!("{own} = {};", total.text));
        Ok(())
    }

    /// Prints an `if`. `parts` are the condition and the two branches.
    fn branch(&mut self, frame: &mut Frame<'_>, parts: &[Node; 3]) -> Lowering<Value> {
        let condition = self.node(frame, &parts[0])?;
        let (mut then, chosen) = self.in_block(|this| this.node(frame, &parts[1]))?;
        let (mut otherwise, other) = self.in_block(|this| this.node(frame, &parts[2]))?;
        let mut result = Value::unit();
        if chosen.of != UNIT {
            result = Value::new(self.fresh_name("t"), chosen.of);
            let type_name = self.types.name(&result.of);
            self.lines.push(format!("{type_name} {};", result.text));
            then.push(format!("{} = {};", result.text, chosen.text));
            otherwise.push(format!("{} = {};", result.text, other.text));
        }
        self.print_block(format!("if ({})", condition.text), then);
        if !otherwise.is_empty() {
            self.print_block("else".into(), otherwise);
        }
        Ok(result)
    }
}
