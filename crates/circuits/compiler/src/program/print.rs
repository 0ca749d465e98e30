//! A program as text. A register's letter gives its type: `w` is a word, `i` a plain integer, `f` a
//! field element in Montgomery form, `s` one that is scaled by R again, and `c` a procedure's output.

use std::fmt;

use super::ir::{MONTGOMERY, Operand, PLAIN, Program, Register, Type};
use crate::field::integer::to_biguint;

impl Program {
    fn name(&self, register: Register) -> impl fmt::Display {
        let letter = match self.types[register.index()] {
            Type::Word => 'w',
            Type::Wide(PLAIN) => 'i',
            Type::Wide(MONTGOMERY) => 'f',
            Type::Wide(_) => 's',
            Type::Cell => 'c',
        };
        fmt::from_fn(move |f| write!(f, "{letter}{}", register.0))
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (number, &input) in self.inputs.iter().enumerate() {
            writeln!(f, "{} = input {number}", self.name(input))?;
        }
        for &(register, value) in &self.word_constants {
            writeln!(f, "{} = {value}", self.name(register))?;
        }
        for (register, limbs) in &self.wide_constants {
            writeln!(f, "{} = {:#x}", self.name(*register), to_biguint(limbs))?;
        }
        for (number, table) in self.tables.iter().enumerate() {
            writeln!(f, "table {number} = {table:?}")?;
        }

        let mut wire_of = vec![None; self.types.len()];
        for (wire, register) in self.wires.iter().enumerate() {
            wire_of[register.index()] = Some(wire);
        }
        for instruction in 0..self.len() {
            for out in self.writes(instruction) {
                write!(f, "{} = ", self.name(out))?;
            }
            write!(f, "{:?}", self.op(instruction))?;
            for operand in self.operands(instruction) {
                match *operand {
                    Operand::In(register) => write!(f, " {}", self.name(register))?,
                    Operand::Number(number) => write!(f, " {number}")?,
                    Operand::Out(_) => {}
                }
            }
            for wire in self
                .writes(instruction)
                .filter_map(|out| wire_of[out.index()])
            {
                write!(f, "  ; wire {wire}")?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
