//! The registers that hold each value, and converting between them when a use needs another.

use foldhash::HashMap;

use super::demand::Demand;
use super::range::Range;
use crate::field::Wide;
use crate::graph::{Constants, Graph, Value};
use crate::procedure::UNDEFINED;
use crate::program::{MONTGOMERY, Op, Operand, PLAIN, Program, Register, Table, Type};

/// A value as a function of at most three bits. The places that it does not use hold `Value::ZERO`.
#[derive(Clone, Copy)]
pub(super) struct Tabulated {
    pub bits: [Value; 3],
    pub entries: Table,
}

/// What is known of a value, and where it is. One with a range can always be had as a word.
#[derive(Clone, Copy, Default)]
pub(super) struct Facts {
    pub range: Option<Range>,
    pub word: Option<Register>,
    /// By its form. The plain one may be a procedure's output that has not been checked yet.
    pub wide: [Option<Register>; 2],
    /// Its place in [`Lowering::tabulated`].
    pub table: Option<u32>,
}

impl Facts {
    pub fn word(register: Register, range: Range) -> Self {
        Self {
            range: Some(range),
            word: Some(register),
            ..Self::default()
        }
    }

    pub fn wide(register: Register, form: u8) -> Self {
        let mut facts = Self::default();
        facts.wide[usize::from(form)] = Some(register);
        facts
    }
}

pub(super) struct Lowering<'a> {
    pub graph: &'a Graph,
    pub constants: &'a Constants,
    pub demands: Vec<Demand>,
    /// For each node so far.
    pub facts: Vec<Facts>,
    pub tabulated: Vec<Tabulated>,
    pub program: Program,
    pub interned: Interned,
}

#[derive(Default)]
pub(super) struct Interned {
    words: HashMap<i64, Register>,
    wides: HashMap<(Wide, u8), Register>,
    /// The constants of the graph, in each form.
    values: HashMap<(Value, u8), Register>,
    tables: HashMap<Table, u32>,
}

impl Lowering<'_> {
    pub fn range(&self, value: Value) -> Option<Range> {
        match value.node() {
            Some(node) => self.facts[node].range,
            None => self.constants.word(value).map(Range::exactly),
        }
    }

    pub fn is_bit(&self, value: Value) -> bool {
        self.range(value)
            .is_some_and(|range| range.is_within(Range::BIT))
    }

    /// Whether the value can be had in `form` without a product.
    pub fn has_form(&self, value: Value, form: u8) -> bool {
        value.node().is_none_or(|node| {
            let facts = &self.facts[node];
            facts.wide[usize::from(form)].is_some()
                || self.is_bit(value)
                || (form == PLAIN && facts.range.is_some())
        })
    }

    /// Adds an instruction with one result.
    pub fn emit(
        &mut self,
        op: Op,
        result: Type,
        operands: &[Register],
        numbers: &[u32],
    ) -> Register {
        let out = self.program.new_register(result);
        let operands = operands.iter().copied().map(Operand::In);
        let numbers = numbers.iter().copied().map(Operand::Number);
        self.program.push(
            op,
            [Operand::Out(out)]
                .into_iter()
                .chain(operands)
                .chain(numbers),
        );
        out
    }

    pub fn word_constant(&mut self, value: i64) -> Register {
        *self.interned.words.entry(value).or_insert_with(|| {
            let register = self.program.new_register(Type::Word);
            self.program.word_constants.push((register, value));
            register
        })
    }

    /// A register of the type `form` that holds exactly these limbs.
    pub fn wide_constant(&mut self, limbs: Wide, form: u8) -> Register {
        *self.interned.wides.entry((limbs, form)).or_insert_with(|| {
            let register = self.program.new_register(Type::Wide(form));
            self.program.wide_constants.push((register, limbs));
            register
        })
    }

    /// For a value that has a range.
    pub fn word(&mut self, value: Value) -> Register {
        let range = self
            .range(value)
            .expect("only a value with a range is a word");
        let (None, Some(node)) = (range.as_constant(), value.node()) else {
            return self.word_constant(range.least);
        };
        if let Some(register) = self.facts[node].word {
            return register;
        }
        let table = self.facts[node]
            .table
            .expect("a word that is not computed has a table");
        let register = self.look_up(self.tabulated[table as usize]);
        *self.facts[node].word.insert(register)
    }

    pub fn look_up(&mut self, Tabulated { bits, entries }: Tabulated) -> Register {
        if bits[1] == Value::ZERO && entries[..2] == [0, 1] {
            return self.word(bits[0]);
        }
        let bits = bits.map(|bit| self.word(bit));
        let table = *self.interned.tables.entry(entries).or_insert_with(|| {
            self.program.tables.push(entries);
            self.program.tables.len() as u32 - 1
        });
        self.emit(Op::Lookup, Type::Word, &bits, &[table])
    }

    /// The value in `form`. Only a constant may be asked for beyond the Montgomery form.
    pub fn wide(&mut self, value: Value, form: u8) -> Register {
        let Some(node) = value.node() else {
            if let Some(&register) = self.interned.values.get(&(value, form)) {
                return register;
            }
            let limbs = self
                .constants
                .field
                .times_r(&self.constants.plain(value), form);
            let register = self.wide_constant(limbs, form);
            self.interned.values.insert((value, form), register);
            return register;
        };
        let facts = self.facts[node];
        let register = match facts.wide[usize::from(form)] {
            Some(cell) if form == PLAIN && self.is_cell(value) => {
                self.emit(Op::Defined, Type::Wide(PLAIN), &[cell], &[])
            }
            Some(register) => register,
            None if facts.range.is_some() => self.widen_word(value, form),
            None => {
                let other = self.wide(value, 1 - form);
                let factor = self.wide(Value::ONE, 2 * form);
                self.emit(Op::Dot(1), Type::Wide(form), &[other, factor], &[])
            }
        };
        *self.facts[node].wide[usize::from(form)].insert(register)
    }

    /// Whether the value comes from a procedure, and has not been checked for being defined.
    pub fn is_cell(&self, value: Value) -> bool {
        let plain = value
            .node()
            .and_then(|node| self.facts[node].wide[usize::from(PLAIN)]);
        plain.is_some_and(|register| self.program.types[register.index()] == Type::Cell)
    }

    /// The value as a procedure takes it: plain, or undefined.
    pub fn cell(&mut self, value: Value) -> Register {
        match value
            .node()
            .and_then(|node| self.facts[node].wide[usize::from(PLAIN)])
        {
            Some(register) => register,
            None if value == Value::UNDEFINED => self.wide_constant(UNDEFINED, PLAIN),
            None => self.wide(value, PLAIN),
        }
    }

    /// A new register with a word's value in `form`.
    pub fn widen_word(&mut self, value: Value, form: u8) -> Register {
        let op = match form {
            MONTGOMERY if self.is_bit(value) => Op::EncodeBit,
            MONTGOMERY => Op::Encode,
            _ => Op::Widen,
        };
        let word = self.word(value);
        self.emit(op, Type::Wide(form), &[word], &[])
    }

    /// The form in which more of `values` are at hand, or `tie` if there is none.
    pub fn common_form(&self, values: &[Value], tie: u8) -> u8 {
        let at_hand = |form: u8| values.iter().filter(|&&it| self.has_form(it, form)).count();
        if at_hand(1 - tie) > at_hand(tie) {
            1 - tie
        } else {
            tie
        }
    }
}
