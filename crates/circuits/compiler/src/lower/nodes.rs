//! Lowering each node of the graph in turn, and then the wires.

use super::demand::find_demands;
use super::forms::{Facts, Lowering};
use super::range::{Range, WORD_BITS};
use crate::error::{Result, unsupported};
use crate::field::Operator;
use crate::graph::{Circuit, Constants, Node, Value};
use crate::program::{MONTGOMERY, Op, Operand, PLAIN, Program, Register, Type};

/// The program for a circuit with so many input values. It stops unless the `bit_inputs`, which are in
/// order, are bits.
pub(crate) fn lower(
    circuit: &Circuit,
    constants: &Constants,
    inputs: usize,
    bit_inputs: &[u32],
) -> Result<Program> {
    check_defined(circuit)?;
    let graph = &circuit.graph;
    let mut lowering = Lowering {
        graph,
        constants,
        demands: find_demands(circuit),
        facts: vec![Facts::default(); graph.nodes.len()],
        tabulated: Vec::new(),
        program: Program::default(),
        interned: Default::default(),
    };
    lowering.program.inputs = (0..inputs)
        .map(|_| lowering.program.new_register(Type::Wide(PLAIN)))
        .collect();
    for (index, &node) in graph.nodes.iter().enumerate() {
        let demand = lowering.demands[index];
        if !demand.is_live {
            continue;
        }
        if matches!(node, Node::Output(..)) && !lowering.is_cell(Value::of_node(index)) {
            return unsupported("the compiler parted a call from its outputs");
        }
        if let Some(facts) = lowering.node(index, node, demand.wants_plain) {
            lowering.facts[index] = facts;
        }
        let is_bit_input =
            matches!(node, Node::Input(input) if bit_inputs.binary_search(&input).is_ok());
        if let Some(bits) = is_bit_input
            .then_some(1)
            .into_iter()
            .chain(demand.asserted_bits)
            .min()
        {
            lowering.narrow(index, bits.into());
        }
    }
    lowering.wires(&circuit.wires);
    lowering.program.drop_unused();
    Ok(lowering.program)
}

/// The builder passes an undefined operand on, so only these can have one. A call may.
fn check_defined(circuit: &Circuit) -> Result<()> {
    let needs_undefined = |node: &Node| match *node {
        Node::Assert(value) | Node::AssertBits(value, _) | Node::Call { when: value, .. } => {
            value == Value::UNDEFINED
        }
        _ => false,
    };
    if circuit.wires.contains(&Value::UNDEFINED) || circuit.graph.nodes.iter().any(needs_undefined)
    {
        return unsupported("it uses a variable that has no value, or reads past an array");
    }
    Ok(())
}

impl Lowering<'_> {
    /// The facts of the node's value, unless it has none or they are set already.
    fn node(&mut self, index: usize, node: Node, wants_plain: bool) -> Option<Facts> {
        let form = if wants_plain { PLAIN } else { MONTGOMERY };
        Some(match node {
            Node::Input(input) => Facts::wide(self.program.inputs[input as usize], PLAIN),
            Node::Sum(constant, span) => self.sum(constant, self.graph.terms(span), wants_plain),
            Node::Binary(operator, a, b) => (self.word_binary(operator, a, b))
                .unwrap_or_else(|| self.wide_binary(operator, a, b, form)),
            Node::Inverse(value) if self.is_bit(value) => self.facts[value.node()?],
            Node::Inverse(value) => {
                let value = self.wide(value, MONTGOMERY);
                self.wide_result(Op::Invert, MONTGOMERY, &[value])
            }
            Node::Bits { of, shift, width } => self.bits(of, shift.into(), width.into()),
            Node::Select(condition, a, b) => self.select(condition, a, b, form),
            Node::Assert(condition) => {
                if self.range(condition).is_none_or(Range::has_zero) {
                    let condition = self.truth(condition);
                    self.program.push(Op::Assert, [Operand::In(condition)]);
                }
                return None;
            }
            Node::Call {
                entry,
                when,
                arguments,
            } => {
                self.call(index, entry, when, self.graph.arguments(arguments));
                return None;
            }
            Node::AssertBits(..) | Node::Output(..) => return None,
            Node::Load(_) | Node::Store(..) | Node::Run { .. } => unreachable!("the graph is flat"),
        })
    }

    /// Checks that a node's value fits so many bits, unless that is proved, and gives it that range.
    fn narrow(&mut self, index: usize, bits: u32) {
        let value = Value::of_node(index);
        let allowed = Range::of_bits(bits.min(WORD_BITS));
        match self.range(value) {
            Some(range) if range.is_within(allowed) => {}
            Some(range) => {
                let word = self.word(value);
                let word = self.emit(Op::NarrowWord, Type::Word, &[word], &[bits.min(WORD_BITS)]);
                let most = range.most.clamp(0, allowed.most);
                self.facts[index] = Facts::word(word, Range { least: 0, most });
            }
            None => {
                let plain = self.wide(value, PLAIN);
                if bits > WORD_BITS {
                    self.program
                        .push(Op::AssertBits, [Operand::In(plain), Operand::Number(bits)]);
                } else {
                    self.facts[index].word =
                        Some(self.emit(Op::Narrow, Type::Word, &[plain], &[bits]));
                    self.facts[index].range = Some(allowed);
                }
            }
        }
    }

    fn wide_result(&mut self, op: Op, form: u8, operands: &[Register]) -> Facts {
        Facts::wide(self.emit(op, Type::Wide(form), operands, &[]), form)
    }

    /// A word that is 0 just where `value` is.
    fn truth(&mut self, value: Value) -> Register {
        if self.range(value).is_some() {
            return self.word(value);
        }
        self.compare(Operator::NotEqual, value, Value::ZERO)
    }

    fn compare(&mut self, operator: Operator, a: Value, b: Value) -> Register {
        let is_ordering = matches!(operator, Operator::Less | Operator::LessOrEqual);
        let form = if is_ordering {
            PLAIN
        } else {
            self.common_form(&[a, b], MONTGOMERY)
        };
        let operands = [a, b].map(|value| self.wide(value, form));
        self.emit(Op::Compare(operator), Type::Word, &operands, &[])
    }

    fn word_binary(&mut self, operator: Operator, a: Value, b: Value) -> Option<Facts> {
        let range = Range::of(operator, self.range(a)?, self.range(b)?)?;
        let tabulated = self.tabulate(&[a, b], &|values| operator.on_words(values[0], values[1]));
        Some(tabulated.unwrap_or_else(|| {
            let operands = [a, b].map(|value| self.word(value));
            Facts::word(
                self.emit(Op::Word(operator), Type::Word, &operands, &[]),
                range,
            )
        }))
    }

    fn wide_binary(&mut self, operator: Operator, a: Value, b: Value, form: u8) -> Facts {
        let natural = |value: Value| self.range(value).filter(|range| range.is_natural());
        match (operator, natural(a), natural(b)) {
            (Operator::Multiply, ..) => self.multiply(a, b, form),
            (Operator::Equal | Operator::NotEqual | Operator::Less | Operator::LessOrEqual, ..) => {
                Facts::word(self.compare(operator, a, b), Range::BIT)
            }
            // A mask, or a divisor, that is a word bounds the result.
            (Operator::BitAnd, Some(Range { most, .. }), _)
            | (Operator::BitAnd | Operator::Remainder, _, Some(Range { most, .. })) => {
                let operands = [a, b].map(|value| self.wide(value, PLAIN));
                let wide = self.emit(Op::Integer(operator), Type::Wide(PLAIN), &operands, &[]);
                let word = self.emit(Op::Extract, Type::Word, &[wide], &[0, WORD_BITS]);
                let most = if operator == Operator::Remainder {
                    most.max(1) - 1
                } else {
                    most
                };
                Facts::word(word, Range { least: 0, most })
            }
            _ => {
                let operands = [a, b].map(|value| self.wide(value, PLAIN));
                self.wide_result(Op::Integer(operator), PLAIN, &operands)
            }
        }
    }

    fn multiply(&mut self, a: Value, b: Value, form: u8) -> Facts {
        if let Some((bit, other)) = [(a, b), (b, a)]
            .into_iter()
            .find(|pair| self.is_bit(pair.0))
        {
            return self.select(bit, other, Value::ZERO, form);
        }
        let is_plain = [a, b].map(|value| form == PLAIN && self.has_form(value, PLAIN));
        let forms = match is_plain {
            // These are likely to be limbs, whose product needs no reduction.
            [true, true] => {
                let operands = [a, b].map(|value| self.wide(value, PLAIN));
                return self.wide_result(Op::Integer(Operator::Multiply), PLAIN, &operands);
            }
            _ => is_plain.map(|is_plain| if is_plain { PLAIN } else { MONTGOMERY }),
        };
        let operands = [self.wide(a, forms[0]), self.wide(b, forms[1])];
        self.wide_result(Op::Dot(1), forms[0] + forms[1] - 1, &operands)
    }

    fn bits(&mut self, of: Value, shift: u32, width: u32) -> Facts {
        let Some(range) = self.range(of).filter(|range| range.is_natural()) else {
            let plain = self.wide(of, PLAIN);
            if width > WORD_BITS {
                return Facts::wide(
                    self.emit(Op::Bits, Type::Wide(PLAIN), &[plain], &[shift, width]),
                    PLAIN,
                );
            }
            let word = self.emit(Op::Extract, Type::Word, &[plain], &[shift, width]);
            return Facts::word(word, Range::of_bits(width));
        };
        let [shift, width] = [shift, width].map(|bits| bits.min(WORD_BITS));
        let mask = Range::of_bits(width).most;
        if let (0, Some(node)) = (shift, of.node().filter(|_| range.most <= mask)) {
            // It is the same word, and what is proved of either then holds for both.
            let same = self.tabulate(&[of], &|values| values[0]);
            return same.unwrap_or(self.facts[node]);
        }
        self.tabulate(&[of], &|values| values[0] >> shift & mask)
            .unwrap_or_else(|| {
                let word = self.word(of);
                let most = mask.min(range.most >> shift);
                Facts::word(
                    self.emit(Op::WordBits, Type::Word, &[word], &[shift, width]),
                    Range { least: 0, most },
                )
            })
    }

    fn select(&mut self, condition: Value, a: Value, b: Value, form: u8) -> Facts {
        // What may be undefined is only passed along, and is checked where it is first computed with.
        if self.is_cell(a) || self.is_cell(b) {
            let operands = [self.truth(condition), self.cell(a), self.cell(b)];
            return Facts::wide(self.emit(Op::Select, Type::Cell, &operands, &[]), PLAIN);
        }
        let Some((first, second)) = self.range(a).zip(self.range(b)) else {
            let form = self.common_form(&[a, b], form);
            let operands = [
                self.truth(condition),
                self.wide(a, form),
                self.wide(b, form),
            ];
            return self.wide_result(Op::Select, form, &operands);
        };
        let choose = |values: &[i64]| if values[0] != 0 { values[1] } else { values[2] };
        self.tabulate(&[condition, a, b], &choose)
            .unwrap_or_else(|| {
                let operands = [self.truth(condition), self.word(a), self.word(b)];
                Facts::word(
                    self.emit(Op::WordSelect, Type::Word, &operands, &[]),
                    first.union(second),
                )
            })
    }

    /// The outputs of a call are the nodes that follow it.
    fn call(&mut self, index: usize, entry: u32, when: Value, arguments: &[Value]) {
        let mut operands = vec![
            Operand::Number(entry),
            Operand::In(self.truth(when)),
            Operand::Number(arguments.len() as u32),
        ];
        operands.extend(
            arguments
                .iter()
                .map(|&argument| Operand::In(self.cell(argument))),
        );
        let count_at = operands.len();
        operands.push(Operand::Number(0));
        for next in index + 1..self.graph.nodes.len() {
            let Node::Output(_, output) = self.graph.nodes[next] else {
                break;
            };
            if self.demands[next].is_live {
                let register = self.program.new_register(Type::Cell);
                self.facts[next] = Facts::wide(register, PLAIN);
                operands.extend([Operand::Number(output), Operand::Out(register)]);
            }
        }
        operands[count_at] = Operand::Number((operands.len() - count_at) as u32 / 2);
        self.program.push(Op::Call, operands);
    }

    /// A wire takes over the register that has its Montgomery form, unless another wire has done so.
    fn wires(&mut self, wires: &[Value]) {
        let mut is_taken = vec![false; self.program.types.len()];
        self.program
            .wide_constants
            .iter()
            .for_each(|it| is_taken[it.0.index()] = true);
        for &wire in wires {
            let at_hand = wire
                .node()
                .and_then(|node| self.facts[node].wide[usize::from(MONTGOMERY)]);
            let mut register =
                if self.is_bit(wire) || (at_hand.is_none() && self.range(wire).is_some()) {
                    self.widen_word(wire, MONTGOMERY)
                } else {
                    self.wide(wire, MONTGOMERY)
                };
            is_taken.resize(self.program.types.len(), false);
            let is_constant = wire.is_constant() && self.range(wire).is_none();
            if std::mem::replace(&mut is_taken[register.index()], true) || is_constant {
                register = self.emit(Op::Copy, Type::Wide(MONTGOMERY), &[register], &[]);
            }
            self.program.wires.push(register);
        }
    }
}
