//! Checking that a program is well formed. Each is checked before it is scheduled.

use super::ir::{MONTGOMERY, Op, Operand, PLAIN, Program, Type};
use crate::error::{Result, unsupported};
use crate::field::{Field, Operator};
use crate::procedure::Procedures;

/// An operand, with its register replaced by that register's type.
#[derive(Clone, Copy, PartialEq)]
enum Typed {
    Out(Type),
    In(Type),
    Number(u32),
}

const WORD: Typed = Typed::In(Type::Word);
const WORD_OUT: Typed = Typed::Out(Type::Word);
const INTEGER: Typed = Typed::In(Type::Wide(PLAIN));
const INTEGER_OUT: Typed = Typed::Out(Type::Wide(PLAIN));
const CELL: Typed = Typed::In(Type::Cell);
const FIELD: Typed = Typed::In(Type::Wide(MONTGOMERY));
const FIELD_OUT: Typed = Typed::Out(Type::Wide(MONTGOMERY));

impl Program {
    /// Every register is set once, before it is read, and every operand has the type that its
    /// instruction takes. A failure is a fault of the compiler, and leaves the circuit to wasmtime.
    pub fn check(&self, field: &Field, procedures: &Procedures) -> Result<()> {
        let mut is_set = vec![false; self.types.len()];
        let word_constants = self.word_constants.iter().map(|it| it.0);
        let wide_constants = self.wide_constants.iter().map(|it| it.0);
        for register in word_constants
            .chain(wide_constants)
            .chain(self.inputs.iter().copied())
        {
            is_set[register.index()] = true;
        }
        let mut is_taken = is_set.clone();

        let mut typed = Vec::new();
        for instruction in 0..self.len() {
            typed.clear();
            typed.extend(
                self.operands(instruction)
                    .iter()
                    .map(|operand| match *operand {
                        Operand::Out(register) => Typed::Out(self.types[register.index()]),
                        Operand::In(register) => Typed::In(self.types[register.index()]),
                        Operand::Number(number) => Typed::Number(number),
                    }),
            );
            let is_sound = self
                .reads(instruction)
                .all(|operand| is_set[operand.index()])
                && self
                    .writes(instruction)
                    .all(|out| !std::mem::replace(&mut is_set[out.index()], true))
                && self.accepts(self.op(instruction), &typed, field, procedures);
            if !is_sound {
                return unsupported(format_args!(
                    "the compiler made a wrong {:?}",
                    self.op(instruction)
                ));
            }
        }
        let is_whole = self.wires.iter().all(|wire| {
            let is_own = !std::mem::replace(&mut is_taken[wire.index()], true);
            is_own && is_set[wire.index()] && self.types[wire.index()] == Type::Wide(MONTGOMERY)
        });
        if !is_whole {
            return unsupported("the compiler lost a wire");
        }
        Ok(())
    }

    fn accepts(&self, op: Op, operands: &[Typed], field: &Field, procedures: &Procedures) -> bool {
        use Typed::{In, Number, Out};
        let all_of = |form: Type, operands: &[Typed]| {
            matches!(form, Type::Wide(_)) && operands.iter().all(|&operand| operand == In(form))
        };
        match (op, operands) {
            (Op::WordSum, &[WORD_OUT, WORD, Number(terms), ref rest @ ..]) => {
                rest.len() == 2 * terms as usize && rest.iter().all(|&operand| operand == WORD)
            }
            (Op::Word(_), [WORD_OUT, WORD, WORD]) => true,
            (Op::WordBits, [WORD_OUT, WORD, Number(..64), Number(..64)]) => true,
            (Op::Lookup, &[WORD_OUT, WORD, WORD, WORD, Number(table)]) => {
                (table as usize) < self.tables.len()
            }
            (Op::WordSelect, [WORD_OUT, WORD, WORD, WORD]) => true,
            (Op::Extract, [WORD_OUT, INTEGER, Number(..256), Number(..64)]) => true,
            (Op::Compare(Operator::Equal | Operator::NotEqual), &[WORD_OUT, In(form), b]) => {
                all_of(form, &[b])
            }
            (Op::Compare(Operator::Less | Operator::LessOrEqual), [WORD_OUT, INTEGER, INTEGER]) => {
                true
            }
            (Op::Assert, [WORD]) => true,
            (Op::AssertBits, [INTEGER, Number(..256)]) => true,
            (Op::Narrow, [WORD_OUT, INTEGER, Number(..64)]) => true,
            (Op::NarrowWord, [WORD_OUT, WORD, Number(..64)]) => true,
            (Op::Widen, [INTEGER_OUT, WORD]) => true,
            (Op::Encode | Op::EncodeBit, [FIELD_OUT, WORD]) => true,
            (Op::Select, [Out(Type::Cell), WORD, INTEGER | CELL, INTEGER | CELL]) => true,
            (Op::Add | Op::Subtract, &[Out(form), a, b])
            | (Op::AddScaled | Op::AddIf, &[Out(form), a, b, WORD])
            | (Op::Select, &[Out(form), WORD, a, b]) => all_of(form, &[a, b]),
            (Op::Copy, &[Out(form), a]) => all_of(form, &[a]),
            (Op::Dot(terms), &[Out(Type::Wide(form)), ref factors @ ..]) => {
                let has_form = |pair: &[Typed]| matches!(*pair, [In(Type::Wide(a)), In(Type::Wide(b))] if a + b == form + 1);
                (1..=field.longest_dot).contains(&terms.into())
                    && factors.len() == 2 * usize::from(terms)
                    && factors.chunks(2).all(has_form)
            }
            (Op::Invert, [FIELD_OUT, FIELD]) => true,
            (Op::Integer(_), [INTEGER_OUT, INTEGER, INTEGER]) => true,
            (Op::Bits, [INTEGER_OUT, INTEGER, Number(..256), Number(..256)]) => true,
            (Op::Defined, [INTEGER_OUT, CELL]) => true,
            (Op::Call, &[Number(entry), WORD, Number(count), ref rest @ ..]) => {
                let entry = procedures.entries.get(entry as usize);
                let (Some(entry), Some((arguments, [Number(outputs), pairs @ ..]))) =
                    (entry, rest.split_at_checked(count as usize))
                else {
                    return false;
                };
                let is_output = |pair: &[Typed]| matches!(*pair, [Number(index), Out(Type::Cell)] if (index as usize) < entry.outputs.len());
                arguments.len() == entry.inputs.len()
                    && arguments.iter().all(|it| matches!(*it, INTEGER | CELL))
                    && pairs.len() == 2 * *outputs as usize
                    && pairs.chunks(2).all(is_output)
            }
            _ => false,
        }
    }
}
