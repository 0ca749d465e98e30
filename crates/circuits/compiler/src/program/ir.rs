//! The typed intermediate form: one list of instructions in static single assignment form.

use serde::{Deserialize, Serialize};

use crate::field::{Operator, Wide};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    /// A signed integer of 64 bits. A negative w stands for p + w.
    Word,
    /// x R^k mod p for the value x, with R = 2^256 and this k.
    Wide(u8),
    /// An output of a procedure, which is plain or undefined.
    Cell,
}

pub(crate) const PLAIN: u8 = 0;
pub(crate) const MONTGOMERY: u8 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Register(pub u32);

impl Register {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operand {
    Out(Register),
    In(Register),
    Number(u32),
}

/// A function of three bits a, b and c, at the place a + 2 b + 4 c.
pub(crate) type Table = [i16; 8];

/// The operands follow each name. `check.rs` has their types. Whatever its operands hold, no
/// instruction fails but those that say so, so an assertion may be checked at any time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Op {
    /// `out, constant, n, (coefficient, word) × n`
    WordSum,
    /// `out, a, b`
    Word(Operator),
    /// `out, word, shift, width`: `(word >> shift) mod 2^width`
    WordBits,
    /// `out, a, b, c, table`
    Lookup,
    /// `out, condition, then, otherwise`
    WordSelect,
    /// `out, plain, shift, width`: like `WordBits`, for a width below 64
    Extract,
    /// `out, a, b`: a word that is 0 or 1
    Compare(Operator),
    /// `word`: stops the run if it is 0
    Assert,
    /// `plain, bits`: stops the run unless it is below 2^bits
    AssertBits,
    /// `out, plain, bits`: likewise, and gives it as a word
    Narrow,
    /// `out, word, bits`: likewise, so that what follows may rely on the range
    NarrowWord,
    /// `out, word`: its plain value
    Widen,
    /// `out, word`: its Montgomery form
    Encode,
    /// `out, bit`: likewise
    EncodeBit,
    /// `out, a, b`
    Add,
    /// `out, a, b`
    Subtract,
    /// `out, (a, b) × k`: the sum of k Montgomery products
    Dot(u8),
    /// `out, addend, factor, word`: `addend + factor word / 2^64`
    AddScaled,
    /// `out, addend, term, bit`: `addend + term bit`
    AddIf,
    /// `out, condition, then, otherwise`
    Select,
    /// `out, a`: neighbouring ones share one inversion
    Invert,
    /// `out, a, b`: circom's operator on plain values
    Integer(Operator),
    /// `out, plain, shift, width`
    Bits,
    /// `out, a`
    Copy,
    /// `entry, when, n, argument × n, m, (index, out) × m`: may stop the run. If `when` is 0 it does
    /// nothing, and each output is 0.
    Call,
    /// `out, cell`: stops the run if the cell is undefined
    Defined,
}

impl Op {
    /// Whether it matters even if nothing uses its result.
    pub fn has_effect(self) -> bool {
        matches!(
            self,
            Self::Assert | Self::AssertBits | Self::Narrow | Self::NarrowWord | Self::Call
        )
    }
}

#[derive(Clone, Copy)]
struct Instruction {
    op: Op,
    /// Where its operands end. They start where those of the one before end.
    end: u32,
}

#[derive(Default)]
pub(crate) struct Program {
    /// The type of each register.
    pub types: Vec<Type>,
    /// The plain input values. These registers and the constants' are set before the first instruction.
    pub inputs: Vec<Register>,
    pub word_constants: Vec<(Register, i64)>,
    pub wide_constants: Vec<(Register, Wide)>,
    pub tables: Vec<Table>,
    /// Each wire in Montgomery form. They are distinct results of instructions.
    pub wires: Vec<Register>,
    instructions: Vec<Instruction>,
    operands: Vec<Operand>,
}

impl Program {
    pub fn new_register(&mut self, of: Type) -> Register {
        self.types.push(of);
        Register(self.types.len() as u32 - 1)
    }

    pub fn push(&mut self, op: Op, operands: impl IntoIterator<Item = Operand>) {
        self.operands.extend(operands);
        let end = self.operands.len() as u32;
        self.instructions.push(Instruction { op, end });
    }

    pub fn len(&self) -> usize {
        self.instructions.len()
    }

    pub fn op(&self, instruction: usize) -> Op {
        self.instructions[instruction].op
    }

    pub fn operands(&self, instruction: usize) -> &[Operand] {
        let start = instruction
            .checked_sub(1)
            .map_or(0, |before| self.instructions[before].end);
        &self.operands[start as usize..self.instructions[instruction].end as usize]
    }

    pub fn reads(&self, instruction: usize) -> impl Iterator<Item = Register> {
        self.operands(instruction)
            .iter()
            .filter_map(|operand| match operand {
                Operand::In(register) => Some(*register),
                _ => None,
            })
    }

    pub fn writes(&self, instruction: usize) -> impl Iterator<Item = Register> {
        self.operands(instruction)
            .iter()
            .filter_map(|operand| match operand {
                Operand::Out(register) => Some(*register),
                _ => None,
            })
    }

    /// Drops the instructions and the constants that no wire and no effect needs.
    pub fn drop_unused(&mut self) {
        let mut is_used = vec![false; self.types.len()];
        self.wires
            .iter()
            .for_each(|wire| is_used[wire.index()] = true);
        let mut is_kept = vec![false; self.len()];
        for instruction in (0..self.len()).rev() {
            if self.op(instruction).has_effect()
                || self.writes(instruction).any(|out| is_used[out.index()])
            {
                is_kept[instruction] = true;
                self.reads(instruction)
                    .for_each(|operand| is_used[operand.index()] = true);
            }
        }

        let mut start = 0;
        let mut kept_end = 0;
        let mut is_kept = is_kept.into_iter();
        self.instructions.retain_mut(|instruction| {
            let operands =
                std::mem::replace(&mut start, instruction.end as usize)..instruction.end as usize;
            let is_kept = is_kept.next() == Some(true);
            if is_kept {
                self.operands.copy_within(operands.clone(), kept_end);
                kept_end += operands.len();
                instruction.end = kept_end as u32;
            }
            is_kept
        });
        self.operands.truncate(kept_end);
        self.word_constants
            .retain(|(register, _)| is_used[register.index()]);
        self.wide_constants
            .retain(|(register, _)| is_used[register.index()]);
    }
}
