//! Translating the integer expressions that name cells.

use super::code::{FRAME_REGISTER, OUTSIDE_REGISTER, Place, Step, ZERO_REGISTER};
use super::integer::{Choice, Index, Integer};
use super::region::Cell;
use super::translate::Translator;
use crate::error::{Result, Unsupported, unsupported};
use crate::lift::{Address, Atom, Base, CELL_BYTES, Expression, STACK_POINTER};

const WORD_BYTES: i64 = 4;

impl Translator<'_> {
    /// The value of `expression`, in a form that later writes to cells do not change.
    pub(super) fn lasting(&mut self, expression: &Expression) -> Result<Integer> {
        let mut integer = self.evaluate(expression)?;
        if integer.known.base != Base::Absolute && !integer.indices.is_empty() {
            let start = integer
                .pointer
                .map_or_else(|| base_register(integer.known.base), Ok)?;
            let indices = std::mem::take(&mut integer.indices);
            integer.pointer = Some(self.add_indices(start, &indices, CELL_BYTES)?);
        }
        for (_, index) in &mut integer.indices {
            if let Index::Cell(_) = index {
                *index = Index::Register(self.add_indices(ZERO_REGISTER, &[(1, *index)], 1)?);
            }
        }
        Ok(integer)
    }

    pub(super) fn known(&mut self, expression: &Expression) -> Result<Address> {
        self.evaluate(expression)?
            .as_known()
            .ok_or_else(unknown_address)
    }

    /// A count or a size.
    pub(super) fn count(&mut self, expression: &Expression) -> Result<u32> {
        let count = self.known(expression)?.as_integer();
        count
            .and_then(|it| it.try_into().ok())
            .ok_or_else(unknown_address)
    }

    fn evaluate(&mut self, expression: &Expression) -> Result<Integer> {
        let mut sum = Integer::from(Address::absolute(expression.constant));
        for (factor, atom) in &expression.terms {
            let term = match atom {
                Atom::Local(local) => self.locals[*local as usize].clone(),
                Atom::Index(cell) => Some(self.index(cell)?),
                Atom::Load(address) => Some(self.load(address)?),
                Atom::Product(factors) => {
                    let a = self.evaluate(&factors[0])?;
                    let b = self.evaluate(&factors[1])?;
                    let product = a.clone().times(&b).or_else(|| b.clone().times(&a));
                    if product.is_some() {
                        product
                    } else {
                        Some(self.multiply(&a, &b)?)
                    }
                }
            };
            sum = term
                .and_then(|term| sum.add_scaled(*factor, term))
                .ok_or_else(unknown_address)?;
        }
        Ok(sum)
    }

    /// The product of two indices, which early versions of circom compute for arrays of arrays.
    fn multiply(&mut self, a: &Integer, b: &Integer) -> Result<Integer> {
        let mut registers = [ZERO_REGISTER; 2];
        for (register, factor) in registers.iter_mut().zip([a, b]) {
            if factor.known != Address::absolute(0) || factor.choice.is_some() {
                return Err(unknown_address());
            }
            *register = self.add_indices(ZERO_REGISTER, &factor.indices, 1)?;
        }
        let register = self.new_register();
        let [a, b] = registers;
        self.procedure.steps.push(Step::Multiply { register, a, b });
        Ok(Integer {
            indices: vec![(1, Index::Register(register))],
            ..Integer::zero()
        })
    }

    /// A cell that a region never writes is taken as the constant that it starts as. A step checks that.
    fn index(&mut self, address: &Expression) -> Result<Integer> {
        let cell = self.place(address, 1, false)?;
        if let (FRAME_REGISTER, Some(region)) = (cell.register, &self.region)
            && region
                .earlier
                .as_ref()
                .is_some_and(|it| !it.written_stack.contains(cell.offset))
            && let Some([value @ ..0x8000_0000, 0, 0, 0]) =
                region.surroundings.constant(cell.offset)
        {
            self.procedure.steps.push(Step::Expect {
                cell,
                value: value as u32,
            });
            return Ok(Address::absolute(value as i64).into());
        }
        Ok(Integer {
            indices: vec![(1, Index::Cell(cell))],
            ..Integer::zero()
        })
    }

    /// Words are the stack pointer, and what leads from a template to its subcomponents' signals.
    fn load(&mut self, address: &Expression) -> Result<Integer> {
        let address = self.evaluate(address)?;
        if address.as_known() == Some(Address::absolute(STACK_POINTER)) {
            return Ok(Base::Stack.plus(self.stack_top).into());
        }
        let surroundings = self
            .region
            .as_ref()
            .ok_or_else(unknown_address)?
            .surroundings;
        let places = match (
            address.as_known(),
            address.whole_choice(),
            address.known.base,
        ) {
            (Some(known), ..) => return Ok(surroundings.load(known)?.into()),
            (_, Some(choice), _) if address.indices.is_empty() => choice,
            (_, None, base @ Base::Record(record)) => {
                let end = WORD_BYTES * surroundings.record_words(record) as i64;
                let offsets = (address.known.offset.max(0)..end).step_by(WORD_BYTES as usize);
                Choice {
                    register: self.add_indices(ZERO_REGISTER, &address.indices, WORD_BYTES)?,
                    cases: offsets
                        .map(|it| (address.known.offset >= 0).then_some(base.plus(it)))
                        .collect(),
                }
            }
            _ => return Err(unknown_address()),
        };
        Ok(places.map(|place| surroundings.load(place).ok()).into())
    }

    /// A register with `base` plus the indices, in units of so many bytes.
    fn add_indices(&mut self, mut base: u32, indices: &[(i64, Index)], unit: i64) -> Result<u32> {
        for &(bytes, index) in indices {
            let stride = u32::try_from(bytes / unit)
                .ok()
                .filter(|_| bytes % unit == 0);
            let stride = stride.ok_or_else(unknown_address)?;
            if let Index::Cell(cell) = index
                && let Some(register) = self.earlier_index(base, stride, cell)
            {
                base = register;
                continue;
            }
            let register = self.new_register();
            self.procedure.steps.push(match index {
                Index::Cell(cell) => Step::Index {
                    register,
                    base,
                    stride,
                    cell,
                },
                Index::Register(index) => Step::Advance {
                    register,
                    base,
                    stride,
                    index,
                },
            });
            base = register;
        }
        Ok(base)
    }

    /// A register that a recent step has set to `base + stride cell`, if no step since can have changed
    /// the cell. circom computes `i` anew for every array in `a[i] = b[i] + c[i]`.
    fn earlier_index(&self, base: u32, stride: u32, cell: Place) -> Option<u32> {
        const MOST_STEPS: usize = 16;
        let spares_cell =
            |place: Place| [place.register, cell.register] == [FRAME_REGISTER; 2] && place != cell;
        let recent = self.procedure.steps[self.last_label..].iter().rev();
        for step in recent.take(MOST_STEPS) {
            match *step {
                Step::Index {
                    register,
                    base: its_base,
                    stride: its_stride,
                    cell: its_cell,
                } if (its_base, its_stride, its_cell) == (base, stride, cell) => {
                    return Some(register);
                }
                Step::Index { .. } | Step::Bound { .. } | Step::Branch { .. } => {}
                Step::Test { out, .. } if spares_cell(out) => {}
                Step::Apply { out, copy, .. } if spares_cell(out) && spares_cell(copy) => {}
                _ => break,
            }
        }
        None
    }

    /// The first of `count` cells at `address`.
    pub(super) fn place(
        &mut self,
        address: &Expression,
        count: u32,
        is_write: bool,
    ) -> Result<Place> {
        let integer = self.evaluate(address)?;
        if integer.choice.is_some() {
            let choice = integer
                .whole_choice()
                .filter(|_| !is_write)
                .ok_or_else(unknown_address)?;
            return self.chosen_place(&choice, &integer.indices, count);
        }
        if let Some(address) = integer.as_known().and_then(Address::as_integer) {
            if is_write || count > 1 {
                return Err(unknown_address());
            }
            return self.all.constant(self.source, address);
        }
        let base = base_register(integer.known.base)?;
        let register = self.add_indices(
            integer.pointer.unwrap_or(base),
            &integer.indices,
            CELL_BYTES,
        )?;
        let first = integer.known.cell().ok_or_else(unknown_address)?;
        let mut end = first.checked_add(count).ok_or_else(unknown_address)?;
        let mut offset = first;

        if integer.known.base == Base::Result && (register != base || end > self.result_cells) {
            return unsupported("it writes past the result of a function");
        }
        if let Some(region) = &mut self.region {
            let cell = if base == FRAME_REGISTER {
                Cell::Stack(first)
            } else {
                Cell::Signal(first)
            };
            if register != base {
                let most = region
                    .surroundings
                    .array_end(cell, is_write)
                    .saturating_sub(end);
                self.procedure.steps.push(Step::Bound {
                    register,
                    base,
                    most,
                });
                end += most;
            }
            region.footprint.note(cell, end, is_write);
            if let Cell::Signal(_) = cell {
                offset = region.position(first);
            }
        }
        if base == FRAME_REGISTER {
            self.procedure.cells = self.procedure.cells.max(end);
        }
        Ok(Place { register, offset })
    }

    /// Signals of a subcomponent that is chosen as the procedure runs.
    fn chosen_place(
        &mut self,
        choice: &Choice,
        indices: &[(i64, Index)],
        count: u32,
    ) -> Result<Place> {
        let picked = self.new_register();
        let region = self.region.as_mut().ok_or_else(unknown_address)?;
        let signal = |case: &Option<Address>| case.filter(|it| it.base == Base::Signals)?.cell();
        let signals = Vec::from_iter(choice.cases.iter().map(signal));
        let first = signals
            .iter()
            .flatten()
            .next()
            .ok_or_else(unknown_address)?;
        let extent = region
            .surroundings
            .array_end(Cell::Signal(*first), false)
            .saturating_sub(*first);
        let most = if indices.is_empty() {
            0
        } else {
            extent.saturating_sub(count)
        };

        self.procedure.steps.push(Step::Pick {
            register: picked,
            index: choice.register,
            cases: signals.len() as u32,
        });
        for signal in signals {
            if let Some(signal) = signal {
                region.footprint.note(
                    Cell::Signal(signal),
                    signal.saturating_add(count + most),
                    false,
                );
            }
            self.procedure
                .steps
                .push(Step::Case(signal.map(|it| region.position(it))));
        }
        let register = self.add_indices(picked, indices, CELL_BYTES)?;
        self.procedure.steps.push(Step::Bound {
            register,
            base: picked,
            most,
        });
        Ok(Place {
            register,
            offset: 0,
        })
    }
}

fn base_register(base: Base) -> Result<u32> {
    match base {
        Base::Stack => Ok(FRAME_REGISTER),
        Base::Signals | Base::Result => Ok(OUTSIDE_REGISTER),
        Base::Absolute | Base::Record(_) => Err(unknown_address()),
    }
}

fn unknown_address() -> Unsupported {
    Unsupported::new("it computes an address in a way that cannot be followed")
}
