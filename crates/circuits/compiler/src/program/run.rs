//! The interpreter.

use std::array::from_fn;
use std::hint::select_unpredictable;

use proofmill_arith::Secret;
use rayon::prelude::*;

use super::executable::{Code, Executable};
use super::ir::{Op, Table};
use super::slots::Slots;
use crate::error::{Stopped, require};
use crate::field::integer::{self, ZERO};
use crate::field::{Field, Operator, Wide};
use crate::procedure::{Bounds, Machine, Procedures, is_defined};

/// What a run needs besides its program and its memory.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub field: &'a Field,
    pub procedures: &'a Procedures,
    pub bounds: Bounds<'a>,
    pub is_parallel: bool,
}

impl Executable {
    /// Leaves the witness at the start of `wides`, which has [`Self::wide_slots`] elements.
    #[allow(unsafe_code)]
    pub fn run(
        &self,
        context: Context<'_>,
        inputs: &[Wide],
        wides: &mut [Wide],
    ) -> Result<(), Stopped> {
        let (input_slots, rest) = wides[self.wires..].split_at_mut(inputs.len());
        input_slots.copy_from_slice(inputs);
        rest[..self.wide_constants.len()].copy_from_slice(&self.wide_constants);
        let mut words = Secret::from(vec![0; self.word_slots]);
        words[..self.word_constants.len()].copy_from_slice(&self.word_constants);

        // SAFETY: only the tasks of one stage run at once, and the allocator has given them slots of
        // their own. Each instruction has finished with its operands when it writes its result.
        let (words, wides) = unsafe { (Slots::new(&mut words), Slots::new(wides)) };
        let interpreter = || Interpreter {
            field: context.field,
            tables: &self.tables,
            words,
            wides,
            machine: Machine::new(context.field, context.procedures, context.bounds),
            scratch: Secret::default(),
        };
        let run_stages = || {
            let mut own = interpreter();
            self.stages.iter().try_for_each(|tasks| {
                require(!(context.bounds.is_interrupted)())?;
                if context.is_parallel && tasks.len() > 1 {
                    let tasks = tasks.par_iter().with_max_len(1);
                    tasks.try_for_each_init(interpreter, Interpreter::run)
                } else {
                    tasks.iter().try_for_each(|task| own.run(task))
                }
            })
        };
        // From inside the pool, a stage starts without waking a thread to split it.
        if context.is_parallel {
            rayon::scope(|_| run_stages())
        } else {
            run_stages()
        }
    }
}

struct Interpreter<'a> {
    field: &'a Field,
    tables: &'a [Table],
    words: Slots<'a, i64>,
    wides: Slots<'a, Wide>,
    machine: Machine<'a>,
    scratch: Secret<[Wide; 2]>,
}

/// The operands of each instruction in a batch.
#[inline(always)]
fn each<const N: usize>(
    operands: &[u32],
) -> impl DoubleEndedIterator<Item = [u32; N]> + ExactSizeIterator {
    operands.as_chunks().0.iter().copied()
}

#[inline(always)]
fn mask(width: u32) -> i64 {
    !(-1i64).wrapping_shl(width)
}

#[inline(always)]
fn masked(value: &Wide, bit: i64) -> Wide {
    value.map(|limb| limb & (bit as u64 & 1).wrapping_neg())
}

impl Interpreter<'_> {
    fn run(&mut self, code: &Code) -> Result<(), Stopped> {
        let field = self.field;
        let words = self.words;
        let wides = self.wides;
        let word = |slot: u32| *words.get(slot);
        let mut rest = &code.operands[..];
        for batch in &code.batches {
            let operands;
            (operands, rest) = rest.split_at(batch.operands as usize);
            match batch.op {
                Op::WordSum => self.word_sums(operands),
                Op::Word(operator) => {
                    for [out, a, b] in each(operands) {
                        words.set(out, operator.on_words(word(a), word(b)));
                    }
                }
                Op::WordBits => {
                    for [out, a, shift, width] in each(operands) {
                        words.set(out, word(a).wrapping_shr(shift) & mask(width));
                    }
                }
                Op::Lookup => {
                    for [out, a, b, c, table] in each(operands) {
                        let place = (word(a) | word(b) << 1 | word(c) << 2) as usize % 8;
                        words.set(out, self.tables[table as usize][place].into());
                    }
                }
                Op::WordSelect => {
                    for [out, condition, a, b] in each(operands) {
                        words.set(
                            out,
                            select_unpredictable(word(condition) != 0, word(a), word(b)),
                        );
                    }
                }
                Op::Extract => {
                    for [out, a, shift, width] in each(operands) {
                        words.set(
                            out,
                            integer::limb_at(wides.get(a), shift) as i64 & mask(width),
                        );
                    }
                }
                Op::Compare(operator) => {
                    for [out, a, b] in each(operands) {
                        let holds = match operator {
                            Operator::Less => field.is_less(wides.get(a), wides.get(b)),
                            Operator::LessOrEqual => !field.is_less(wides.get(b), wides.get(a)),
                            _ => {
                                integer::is_equal(wides.get(a), wides.get(b))
                                    == (operator == Operator::Equal)
                            }
                        };
                        words.set(out, holds.into());
                    }
                }
                Op::Assert => require(operands.iter().all(|&slot| word(slot) != 0))?,
                Op::AssertBits => {
                    require(each(operands).all(|[a, bits]| integer::length(wides.get(a)) <= bits))?
                }
                Op::Narrow => {
                    for [out, a, bits] in each(operands) {
                        let &[low, a, b, c] = wides.get(a);
                        require(low.wrapping_shr(bits) | a | b | c == 0)?;
                        words.set(out, low as i64);
                    }
                }
                Op::NarrowWord => {
                    for [out, a, bits] in each(operands) {
                        require(word(a).wrapping_shr(bits) == 0)?;
                        words.set(out, word(a));
                    }
                }
                Op::Widen => {
                    each(operands).for_each(|[out, a]| wides.set(out, field.widen(word(a))))
                }
                Op::Encode => {
                    for [out, a] in each(operands) {
                        wides.set(out, field.scale(&field.word_factor, word(a)));
                    }
                }
                Op::EncodeBit => {
                    let choices = [ZERO, field.powers_of_r[1]];
                    each(operands)
                        .for_each(|[out, a]| wides.set(out, choices[word(a) as usize % 2]));
                }
                Op::Add => {
                    for [out, a, b] in each(operands) {
                        wides.set(out, field.add(wides.get(a), wides.get(b)));
                    }
                }
                Op::Subtract => {
                    for [out, a, b] in each(operands) {
                        wides.set(out, field.subtract(wides.get(a), wides.get(b)));
                    }
                }
                Op::Dot(1) => self.dots::<1, 3>(operands),
                Op::Dot(2) => self.dots::<2, 5>(operands),
                Op::Dot(3) => self.dots::<3, 7>(operands),
                Op::Dot(_) => self.dots::<4, 9>(operands),
                Op::AddScaled => {
                    for [out, addend, factor, a] in each(operands) {
                        wides.set(
                            out,
                            field.add(wides.get(addend), &field.scale(wides.get(factor), word(a))),
                        );
                    }
                }
                Op::AddIf => {
                    for [out, addend, term, bit] in each(operands) {
                        wides.set(
                            out,
                            field.add(wides.get(addend), &masked(wides.get(term), word(bit))),
                        );
                    }
                }
                Op::Select => {
                    for [out, condition, a, b] in each(operands) {
                        wides.set(
                            out,
                            *wides.get(select_unpredictable(word(condition) != 0, a, b)),
                        );
                    }
                }
                Op::Invert => self.invert_all(operands),
                Op::Integer(operator) => self.integers(operator, operands),
                Op::Bits => {
                    for [out, a, shift, width] in each(operands) {
                        wides.set(
                            out,
                            integer::low_bits(&integer::shift_right(wides.get(a), shift), width),
                        );
                    }
                }
                Op::Copy => each(operands).for_each(|[out, a]| wides.set(out, *wides.get(a))),
                Op::Call => self.calls(operands)?,
                Op::Defined => {
                    for [out, a] in each(operands) {
                        require(is_defined(wides.get(a)))?;
                        wides.set(out, *wides.get(a));
                    }
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn word_sums(&self, mut operands: &[u32]) {
        let words = self.words;
        while let &[out, constant, count, ref rest @ ..] = operands {
            let terms;
            (terms, operands) = rest.split_at(2 * count as usize);
            let products = each(terms).map(|[a, b]| words.get(a).wrapping_mul(*words.get(b)));
            words.set(out, products.fold(*words.get(constant), i64::wrapping_add));
        }
    }

    /// Sums of K products, which have N = 2 K + 1 operands.
    #[inline(always)]
    fn dots<const K: usize, const N: usize>(&self, operands: &[u32]) {
        let wides = self.wides;
        for slots in each::<N>(operands) {
            let factors = |first: usize| from_fn(|term| wides.get(slots[first + 2 * term]));
            wides.set(slots[0], self.field.dot::<K>(factors(1), factors(2)));
        }
    }

    #[inline(never)]
    fn integers(&self, operator: Operator, operands: &[u32]) {
        for [out, a, b] in each(operands) {
            let value = self
                .field
                .apply(operator, self.wides.get(a), self.wides.get(b));
            self.wides.set(out, value);
        }
    }

    /// Montgomery's trick: inverts the product of all the values that are not 0, and peels them off it
    /// from the last. The plain inverse of x R is 1 / (x R), and R^3 takes that to R / x.
    #[inline(never)]
    fn invert_all(&mut self, operands: &[u32]) {
        let field = self.field;
        self.scratch.clear();
        self.scratch.make_room(operands.len() / 2);
        let mut product = field.powers_of_r[1];
        for [_, a] in each(operands) {
            let value = *self.wides.get(a);
            self.scratch.push([value, product]);
            if !integer::is_zero(&value) {
                product = field.product(&product, &value);
            }
        }
        let mut inverse = field.times_r(&field.invert(&product), 2);
        for ([out, _], [value, before]) in each(operands).zip(self.scratch.iter()).rev() {
            if integer::is_zero(value) {
                self.wides.set(out, ZERO);
            } else {
                self.wides.set(out, field.product(&inverse, before));
                inverse = field.product(&inverse, value);
            }
        }
    }

    #[inline(never)]
    fn calls(&mut self, mut operands: &[u32]) -> Result<(), Stopped> {
        let wides = self.wides;
        while let &[entry, when, count, ref rest @ ..] = operands {
            let (arguments, rest) = rest.split_at(count as usize);
            let outputs;
            (outputs, operands) = rest[1..].split_at(2 * rest[0] as usize);
            let is_made = *self.words.get(when) != 0;
            if is_made {
                self.machine.call(
                    entry as usize,
                    arguments.iter().map(|&slot| *wides.get(slot)),
                )?;
            }
            for [index, out] in each(outputs) {
                wides.set(
                    out,
                    if is_made {
                        self.machine.output(entry as usize, index as usize)
                    } else {
                        ZERO
                    },
                );
            }
        }
        Ok(())
    }
}
