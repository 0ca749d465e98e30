//! Giving registers their slots, and writing out the scheduled code.
//!
//! A slot is used again once its value has been read for the last time. Within a stage only the task
//! that read it may have it, and only if no other task there reads it too.

use super::executable::{Batch, Code, Executable};
use super::ir::{Op, Operand, Program, Register, Type};
use super::schedule::Task;

const UNREAD: u32 = u32::MAX;
const KEPT: u32 = u32::MAX - 1;

/// The last reading of a register.
#[derive(Clone, Copy)]
struct LastUse {
    /// The instruction, or `UNREAD`, or `KEPT` for a wire, an input or a constant.
    instruction: u32,
    /// Its task, counted through all the stages.
    task: u16,
    /// Whether another task of that stage reads it as well.
    is_shared: bool,
}

/// The temporaries of one of the two arrays.
struct Pool {
    slots: u32,
    /// Free for any task of this stage.
    free: Vec<u32>,
    /// Free for the current task alone.
    own: Vec<u32>,
    /// Free from the next stage.
    later: Vec<u32>,
}

impl Pool {
    fn after(slots: usize) -> Self {
        Self {
            slots: slots as u32,
            free: Vec::new(),
            own: Vec::new(),
            later: Vec::new(),
        }
    }

    fn take(&mut self) -> u32 {
        self.own
            .pop()
            .or_else(|| self.free.pop())
            .unwrap_or_else(|| {
                self.slots += 1;
                self.slots - 1
            })
    }
}

struct Allocator<'a> {
    program: &'a Program,
    last_uses: Vec<LastUse>,
    slots: Vec<u32>,
    words: Pool,
    wides: Pool,
    /// For each register, the number of the batch of inversions that sets it.
    inverted_in: Vec<u32>,
    inversion_batches: u32,
}

pub(crate) fn allocate(program: &Program, stages: &[Vec<Task>]) -> Executable {
    let mut last_uses = find_last_uses(program, stages);
    let mut slots = vec![0; program.types.len()];
    let mut keep = |registers: &mut dyn Iterator<Item = Register>| {
        let place = |(slot, register): (usize, Register)| {
            slots[register.index()] = slot as u32;
            last_uses[register.index()].instruction = KEPT;
        };
        Pool::after(registers.enumerate().map(place).count())
    };
    let wires_and_inputs = program.wires.iter().chain(&program.inputs).copied();
    let wides = keep(&mut wires_and_inputs.chain(program.wide_constants.iter().map(|it| it.0)));
    let words = keep(&mut program.word_constants.iter().map(|it| it.0));
    let mut allocator = Allocator {
        program,
        last_uses,
        slots,
        words,
        wides,
        inverted_in: vec![0; program.types.len()],
        inversion_batches: 0,
    };

    let code = stages.iter().map(|tasks| allocator.stage(tasks)).collect();
    let longest = |tasks: &Vec<Task>| tasks.iter().map(|task| task.cost).max();
    Executable {
        stages: code,
        tables: program.tables.clone(),
        word_constants: program.word_constants.iter().map(|it| it.1).collect(),
        wide_constants: program.wide_constants.iter().map(|it| it.1).collect(),
        wires: program.wires.len(),
        word_slots: allocator.words.slots as usize,
        wide_slots: allocator.wides.slots as usize,
        serial_cost: stages.iter().flatten().map(|task| task.cost).sum(),
        parallel_cost: stages.iter().filter_map(longest).sum(),
    }
}

fn find_last_uses(program: &Program, stages: &[Vec<Task>]) -> Vec<LastUse> {
    let unread = LastUse {
        instruction: UNREAD,
        task: 0,
        is_shared: false,
    };
    let mut last_uses = vec![unread; program.types.len()];
    let mut first_task = 1;
    for tasks in stages {
        for (task, Task { instructions, .. }) in (first_task..).zip(tasks) {
            for &instruction in instructions {
                for operand in program.reads(instruction as usize) {
                    let last = &mut last_uses[operand.index()];
                    let is_shared =
                        last.task >= first_task && (last.is_shared || last.task != task);
                    *last = LastUse {
                        instruction,
                        task,
                        is_shared,
                    };
                }
            }
        }
        first_task += tasks.len() as u16;
    }
    last_uses
}

impl Allocator<'_> {
    fn stage(&mut self, tasks: &[Task]) -> Vec<Code> {
        let code = tasks.iter().map(|task| self.task(task)).collect();
        for pool in [&mut self.words, &mut self.wides] {
            pool.free.append(&mut pool.later);
        }
        code
    }

    fn task(&mut self, task: &Task) -> Code {
        let mut code = Code::default();
        for &instruction in &task.instructions {
            self.place_results(instruction);
            self.encode(instruction as usize, &mut code);
        }
        for pool in [&mut self.words, &mut self.wides] {
            pool.later.append(&mut pool.own);
        }
        code.batches.shrink_to_fit();
        code.operands.shrink_to_fit();
        code
    }

    /// Every instruction reads all its operands before it writes, so a result may take their slots.
    fn place_results(&mut self, instruction: u32) {
        let program = self.program;
        for operand in program.reads(instruction as usize) {
            let last = &mut self.last_uses[operand.index()];
            if last.instruction == instruction {
                last.instruction = KEPT;
                let is_shared = last.is_shared;
                self.release(operand, is_shared);
            }
        }
        for out in program.writes(instruction as usize) {
            if self.last_uses[out.index()].instruction != KEPT {
                self.slots[out.index()] = self.pool(out).take();
            }
        }
        for out in program.writes(instruction as usize) {
            if self.last_uses[out.index()].instruction == UNREAD {
                self.release(out, false);
            }
        }
    }

    fn release(&mut self, register: Register, is_shared: bool) {
        let slot = self.slots[register.index()];
        let pool = self.pool(register);
        if is_shared {
            pool.later.push(slot)
        } else {
            pool.own.push(slot)
        }
    }

    fn pool(&mut self, register: Register) -> &mut Pool {
        match self.program.types[register.index()] {
            Type::Word => &mut self.words,
            Type::Wide(_) | Type::Cell => &mut self.wides,
        }
    }

    fn encode(&mut self, instruction: usize, code: &mut Code) {
        let op = self.program.op(instruction);
        let mut starts_batch = code.batches.last().is_none_or(|batch| batch.op != op);
        if op == Op::Invert {
            // A batch of inversions reads all its operands first, so none may be its own result.
            let is_own =
                |operand: Register| self.inverted_in[operand.index()] == self.inversion_batches;
            starts_batch |= self.program.reads(instruction).any(is_own);
            self.inversion_batches += u32::from(starts_batch);
            for out in self.program.writes(instruction) {
                self.inverted_in[out.index()] = self.inversion_batches;
            }
        }
        if starts_batch {
            code.batches.push(Batch { op, operands: 0 });
        }
        let operands = self.program.operands(instruction);
        code.batches.last_mut().expect("there is a batch").operands += operands.len() as u32;
        code.operands
            .extend(operands.iter().map(|operand| match *operand {
                Operand::Out(register) | Operand::In(register) => self.slots[register.index()],
                Operand::Number(number) => number,
            }));
    }
}
