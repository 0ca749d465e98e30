//! Running procedures.

use std::time::{Duration, Instant};

use proofmill_arith::Secret;

use super::code::{
    FIXED_REGISTERS, FRAME_REGISTER, OUTSIDE_REGISTER, Place, Procedures, Step, UNDEFINED,
    is_defined,
};
use super::sweep::Sweep;
use crate::error::{Stopped, require};
use crate::field::{Field, Operator, Wide, integer};

/// The time that one entry may take. A program does not keep the order of the `.wasm`, so it can reach an
/// endless loop before the assertion that should have prevented it. Only the `.wasm` can say which comes
/// first.
const LONGEST_CALL: Duration = Duration::from_secs(2);
/// Turns are those of loops, and calls.
const TURNS_BETWEEN_POLLS: u32 = 1 << 12;
/// Deeper recursion may overflow the stack of the `.wasm`.
const DEEPEST: usize = 8192;
/// A stack of 128 MiB.
const MOST_CELLS: usize = 1 << 22;

/// What ends a run early.
#[derive(Clone, Copy)]
pub struct Bounds<'a> {
    /// The most memory for the frames of circom's functions, on each thread.
    pub stack_bytes: usize,
    /// It is asked from time to time, on any thread of the current pool.
    pub is_interrupted: &'a (dyn Fn() -> bool + Sync),
}

/// Where a caller goes on.
struct Caller {
    procedure: usize,
    next: usize,
    registers: usize,
}

/// The memory of procedures, for one thread. Its values and its indices come from the witness.
pub(crate) struct Machine<'a> {
    field: &'a Field,
    procedures: &'a Procedures,
    bounds: Bounds<'a>,
    cells: Secret<Wide>,
    registers: Secret<usize>,
    callers: Secret<Caller>,
}

impl<'a> Machine<'a> {
    pub fn new(field: &'a Field, procedures: &'a Procedures, bounds: Bounds<'a>) -> Self {
        Self {
            field,
            procedures,
            bounds,
            cells: Secret::default(),
            registers: Secret::default(),
            callers: Secret::default(),
        }
    }

    /// Runs an entry on plain `arguments`. [`Self::output`] then gives its results.
    pub fn call(
        &mut self,
        entry: usize,
        arguments: impl Iterator<Item = Wide>,
    ) -> Result<(), Stopped> {
        let entry = &self.procedures.entries[entry];
        let constants = &self.procedures.constants;
        if self.cells.is_empty() {
            self.cells.make_room(constants.len());
            self.cells.extend_from_slice(constants);
        }
        self.cells.truncate(constants.len());
        let frame = constants.len() + entry.frame as usize;
        self.reach(frame)?;
        for (&cell, argument) in entry.inputs.iter().zip(arguments) {
            let cell = constants.len() + cell as usize;
            self.reach(cell + 1)?;
            self.cells[cell] = argument;
        }
        self.callers.clear();
        self.enter(entry.procedure as usize, 0, frame, constants.len())?;
        self.run(entry.procedure as usize)
    }

    /// An output of the last call, which may be undefined.
    pub fn output(&self, entry: usize, index: usize) -> Wide {
        let cell = self.procedures.entries[entry].outputs[index] as usize;
        self.cells[self.procedures.constants.len() + cell]
    }

    /// Makes the memory at least `cells` long.
    #[inline(always)]
    fn reach(&mut self, cells: usize) -> Result<(), Stopped> {
        if cells > self.cells.len() {
            require(cells <= MOST_CELLS.min(self.bounds.stack_bytes / size_of::<Wide>()))?;
            let more = cells - self.cells.len();
            self.cells.make_room(more);
            self.cells.resize(cells, UNDEFINED);
        }
        Ok(())
    }

    /// Sets up a call whose registers start at `first`.
    fn enter(
        &mut self,
        procedure: usize,
        first: usize,
        frame: usize,
        outside: usize,
    ) -> Result<(), Stopped> {
        let procedure = &self.procedures.bodies[procedure];
        self.reach(frame + procedure.cells as usize)?;
        let more = (first + procedure.registers as usize).saturating_sub(self.registers.len());
        self.registers.make_room(more);
        self.registers.extend(std::iter::repeat_n(0, more));
        self.registers[first..][..FIXED_REGISTERS as usize].copy_from_slice(&[0, frame, outside]);
        Ok(())
    }

    fn run(&mut self, procedure: usize) -> Result<(), Stopped> {
        let mut now = Caller {
            procedure,
            next: 0,
            registers: 0,
        };
        let mut clock = Clock {
            turns: 0,
            start: None,
            is_interrupted: self.bounds.is_interrupted,
        };
        loop {
            let body = &self.procedures.bodies[now.procedure];
            let mut frame = Frame {
                field: self.field,
                cells: &mut self.cells,
                registers: &mut self.registers[now.registers..],
            };
            let Some(call) = frame.run(&body.steps, &mut now.next, &mut clock)? else {
                match self.callers.pop() {
                    Some(caller) => now = caller,
                    None => return Ok(()),
                }
                continue;
            };
            clock.turn()?;
            require(self.callers.len() < DEEPEST)?;
            let callee = Caller {
                procedure: call.procedure,
                next: 0,
                registers: now.registers + body.registers as usize,
            };
            self.enter(callee.procedure, callee.registers, call.frame, call.result)?;
            self.callers.make_room(1);
            self.callers.push(std::mem::replace(&mut now, callee));
        }
    }
}

struct Clock<'a> {
    turns: u32,
    /// The time of the first poll, which most calls never reach.
    start: Option<Instant>,
    is_interrupted: &'a (dyn Fn() -> bool + Sync),
}

impl Clock<'_> {
    #[inline(always)]
    fn turn(&mut self) -> Result<(), Stopped> {
        self.turns = self.turns.wrapping_add(1);
        require(!self.turns.is_multiple_of(TURNS_BETWEEN_POLLS) || self.may_go_on())
    }

    #[cold]
    fn may_go_on(&mut self) -> bool {
        let start = self.start.get_or_insert_with(Instant::now);
        start.elapsed() < LONGEST_CALL && !(self.is_interrupted)()
    }
}

struct Call {
    procedure: usize,
    frame: usize,
    result: usize,
}

/// What the running procedure sees.
struct Frame<'a> {
    field: &'a Field,
    cells: &'a mut [Wide],
    registers: &'a mut [usize],
}

impl Frame<'_> {
    /// Runs from the step `next` to a return, or to a call, which it gives.
    #[inline(never)]
    fn run(
        &mut self,
        steps: &[Step],
        resume: &mut usize,
        clock: &mut Clock<'_>,
    ) -> Result<Option<Call>, Stopped> {
        let mut next = *resume;
        loop {
            let step = &steps[next];
            next = next.wrapping_add(1);
            match *step {
                Step::Apply {
                    operator,
                    out,
                    copy,
                    a,
                    b,
                } => {
                    let value = self.apply(operator, self.locate(a), self.locate(b))?;
                    self.write(out, value)?;
                    self.write(copy, value)?;
                }
                Step::Copy { to, from, count: 1 } => self.write(to, *self.read(from)?)?,
                Step::Copy { to, from, count } => {
                    self.copy(self.locate(to), self.locate(from), count as usize)?
                }
                Step::Fill { to, from, count } => {
                    let value = *self.read(from)?;
                    let to = self.locate(to);
                    self.cells
                        .get_mut(to..to + count as usize)
                        .ok_or(Stopped)?
                        .fill(value);
                }
                Step::Index {
                    register,
                    base,
                    stride,
                    cell,
                } => {
                    let &[index, a, b, c] = self.read(cell)?;
                    require((index / MOST_CELLS as u64) | a | b | c == 0)?;
                    self.advance(register, base, stride, index as usize);
                }
                Step::Advance {
                    register,
                    base,
                    stride,
                    index,
                } => {
                    let index = self.registers[index as usize];
                    require(index < MOST_CELLS)?;
                    self.advance(register, base, stride, index);
                }
                Step::Multiply { register, a, b } => {
                    let product =
                        self.registers[a as usize].saturating_mul(self.registers[b as usize]);
                    self.registers[register as usize] = product;
                }
                Step::Pick {
                    register,
                    index,
                    cases,
                } => {
                    let cases = &steps[next..][..cases as usize];
                    let Some(&Step::Case(Some(cell))) = cases.get(self.registers[index as usize])
                    else {
                        return Err(Stopped);
                    };
                    self.advance(register, OUTSIDE_REGISTER, 1, cell as usize);
                    next += cases.len();
                }
                Step::Bound {
                    register,
                    base,
                    most,
                } => {
                    require(
                        self.registers[register as usize]
                            <= self.registers[base as usize] + most as usize,
                    )?;
                }
                Step::Expect { cell, value } => {
                    require(*self.read(cell)? == integer::from_limb(value.into()))?
                }
                Step::Jump(target) => {
                    clock.turn()?;
                    next = target as usize;
                }
                Step::Branch { cell, when, target } => {
                    let value = self.read(cell)?;
                    require(is_defined(value))?;
                    if integer::is_zero(value) != when {
                        next = target as usize;
                    }
                }
                Step::Test {
                    operator,
                    out,
                    a,
                    b,
                    when,
                    target,
                } => {
                    let value = self.apply(operator, self.locate(a), self.locate(b))?;
                    self.write(out, value)?;
                    if integer::is_zero(&value) != when {
                        next = target as usize;
                    }
                }
                Step::Sweep(target) => {
                    clock.turn()?;
                    self.sweep(&steps[target as usize..next - 1]);
                    next = target as usize;
                }
                Step::Call {
                    procedure,
                    frame,
                    result,
                } => {
                    *resume = next;
                    return Ok(Some(Call {
                        procedure: procedure as usize,
                        frame: self.registers[FRAME_REGISTER as usize] + frame as usize,
                        result: self.locate(result),
                    }));
                }
                Step::Return => return Ok(None),
                Step::Case(_) | Step::Fail => return Err(Stopped),
            }
        }
    }

    #[inline(always)]
    fn apply(&self, operator: Operator, first: usize, second: usize) -> Result<Wide, Stopped> {
        let a = self.cells.get(first).ok_or(Stopped)?;
        let b = self.cells.get(second).ok_or(Stopped)?;
        // Counters and indices, which are most of the work.
        if a[1] | a[2] | a[3] | b[1] | b[2] | b[3] == 0 {
            match operator {
                Operator::Add => {
                    let (sum, carry) = a[0].overflowing_add(b[0]);
                    return Ok([sum, carry.into(), 0, 0]);
                }
                Operator::Less => return Ok(integer::from_limb((a[0] < b[0]).into())),
                Operator::LessOrEqual => return Ok(integer::from_limb((a[0] <= b[0]).into())),
                Operator::Subtract if a[0] >= b[0] => return Ok(integer::from_limb(a[0] - b[0])),
                // The result is below 2^192, so it needs no reduction.
                Operator::ShiftLeft if b[0] <= 128 => {
                    return Ok(integer::shift_left(a, b[0] as u32));
                }
                _ => {}
            }
        }
        require(
            is_defined(a) && is_defined(b) && !(operator.traps_on_zero() && integer::is_zero(b)),
        )?;
        if operator == Operator::Power && first == second {
            return Ok(self.field.power(&self.field.aliased_base(a), b));
        }
        Ok(self.field.apply(operator, a, b))
    }

    #[inline(never)]
    fn sweep(&mut self, steps: &[Step]) {
        let locate = |place: Place| self.registers[place.register as usize] + place.offset as usize;
        if let Some(sweep) = Sweep::of(steps) {
            sweep.run(self.cells, locate);
        }
    }

    fn copy(&mut self, to: usize, from: usize, count: usize) -> Result<(), Stopped> {
        require(to.max(from) + count <= self.cells.len())?;
        if (from..from + count).contains(&to) {
            (0..count).for_each(|cell| self.cells[to + cell] = self.cells[from + cell]);
        } else {
            self.cells.copy_within(from..from + count, to);
        }
        Ok(())
    }

    /// An index is below 2^22 and a stride below 2^32, and few are added up, so nothing wraps.
    #[inline(always)]
    fn advance(&mut self, register: u32, base: u32, stride: u32, index: usize) {
        let distance = index.wrapping_mul(stride as usize);
        self.registers[register as usize] = self.registers[base as usize].wrapping_add(distance);
    }

    #[inline(always)]
    fn locate(&self, place: Place) -> usize {
        self.registers[place.register as usize].wrapping_add(place.offset as usize)
    }

    #[inline(always)]
    fn read(&self, place: Place) -> Result<&Wide, Stopped> {
        self.cells.get(self.locate(place)).ok_or(Stopped)
    }

    #[inline(always)]
    fn write(&mut self, place: Place, value: Wide) -> Result<(), Stopped> {
        let cell = self.locate(place);
        *self.cells.get_mut(cell).ok_or(Stopped)? = value;
        Ok(())
    }
}
