//! Ordering a program so that inversions come together and independent parts come apart.
//!
//! 1. Each instruction is put as late as it can go without lengthening the critical path. The chain
//!    that everything waits for then runs first, and what only hangs from it gathers at the end.
//! 2. That timeline is cut into *stages*. Within one, instructions that no value connects are
//!    independent, and the connected groups are packed into *tasks* for different cores.
//! 3. A task goes in rounds, by how many inversions still follow. Those of one round stand side by
//!    side, where they cost three products each and one inversion in all.

use super::ir::{Op, Program};
use crate::field::Operator;

/// Stages along the critical path, and tasks in a stage.
const MOST_PARTS: u64 = 32;
/// Handing less work than this to another core gains nothing. All costs are rough nanoseconds.
const LEAST_TASK: u64 = 25_000;
const INVERSION: u64 = 1500;
const NO_ONE: u32 = u32::MAX;

pub(crate) struct Task {
    pub instructions: Vec<u32>,
    pub cost: u64,
}

/// What an instruction adds to a task. An inversion is taken as part of a batch.
fn cost(program: &Program, instruction: usize) -> u64 {
    match program.op(instruction) {
        Op::WordSum => program.operands(instruction).len() as u64 / 4 + 1,
        Op::Dot(terms) => 7 + 7 * u64::from(terms),
        Op::Invert => 45,
        Op::Integer(Operator::Power) => 5000,
        Op::Integer(_) | Op::Encode | Op::AddScaled => 8,
        Op::Call => LEAST_TASK,
        _ => 2,
    }
}

/// The stages in order. The tasks of one stage share no register that any of them sets.
pub(crate) fn schedule(program: &Program) -> Vec<Vec<Task>> {
    let mut producers = vec![NO_ONE; program.types.len()];
    for instruction in 0..program.len() {
        program
            .writes(instruction)
            .for_each(|out| producers[out.index()] = instruction as u32);
    }
    let producers_of = |instruction: usize| {
        let producers = program
            .reads(instruction)
            .map(|operand| producers[operand.index()]);
        producers.filter(|&it| it != NO_ONE).map(|it| it as usize)
    };

    // The time from the end of each instruction to the end of the program.
    let mut remaining = vec![0; program.len()];
    for instruction in (0..program.len()).rev() {
        let is_inversion = program.op(instruction) == Op::Invert;
        let latency = if is_inversion {
            INVERSION
        } else {
            cost(program, instruction)
        };
        for producer in producers_of(instruction) {
            remaining[producer] = (remaining[instruction] + latency).max(remaining[producer]);
        }
    }
    let critical_path = remaining.iter().copied().max().unwrap_or(0);
    let window = (critical_path / MOST_PARTS).max(LEAST_TASK);
    let stage_of = Vec::from_iter(remaining.into_iter().map(|time| (time / window) as u8));

    let mut groups = Groups((0..program.len() as u32).collect());
    let mut rounds = vec![0u32; program.len()];
    for instruction in (0..program.len()).rev() {
        let round = rounds[instruction] + u32::from(program.op(instruction) == Op::Invert);
        for producer in
            producers_of(instruction).filter(|&it| stage_of[it] == stage_of[instruction])
        {
            groups.join(producer, instruction);
            rounds[producer] = rounds[producer].max(round);
        }
    }

    let mut members = vec![Vec::new(); MOST_PARTS as usize + 2];
    for (instruction, &stage) in stage_of.iter().enumerate() {
        members[usize::from(stage)].push(instruction as u32);
    }
    let mut group_of = Vec::from_iter((0..program.len()).map(|it| groups.find(it) as u32));
    let mut stages: Vec<Vec<Task>> = Vec::new();
    for members in members.into_iter().rev().filter(|it| !it.is_empty()) {
        let mut tasks = pack(program, &members, &mut group_of);
        for task in &mut tasks {
            let is_inversion = |it: u32| program.op(it as usize) == Op::Invert;
            (task.instructions)
                .sort_by_key(|&it| std::cmp::Reverse((rounds[it as usize], is_inversion(it))));
        }
        match (stages.last_mut().map(Vec::as_mut_slice), &mut tasks[..]) {
            (Some([before]), [only]) => {
                before.instructions.append(&mut only.instructions);
                before.cost += only.cost;
            }
            _ => stages.push(tasks),
        }
    }
    stages
}

/// Packs the groups of one stage into tasks of about equal cost. Those with inversions go first, so
/// that they tend to share a task and a batch.
///
/// `group_of` has the first instruction of each one's group, and is left with the group's number.
fn pack(program: &Program, members: &[u32], group_of: &mut [u32]) -> Vec<Task> {
    #[derive(Default)]
    struct Group {
        cost: u64,
        has_inversion: bool,
        task: usize,
    }
    let mut groups: Vec<Group> = Vec::new();
    for instruction in members.iter().map(|&it| it as usize) {
        let first = group_of[instruction] as usize;
        if first == instruction {
            group_of[first] = groups.len() as u32;
            groups.push(Group::default());
        }
        group_of[instruction] = group_of[first];
        let group = &mut groups[group_of[first] as usize];
        group.cost += cost(program, instruction);
        group.has_inversion |= program.op(instruction) == Op::Invert;
    }

    let total: u64 = groups.iter().map(|group| group.cost).sum();
    let target = (total / MOST_PARTS).max(LEAST_TASK);
    let mut tasks: Vec<Task> = Vec::new();
    for has_inversion in [true, false] {
        // A small group does not join a task that one large group has filled.
        let mut open: Option<usize> = None;
        for group in groups
            .iter_mut()
            .filter(|it| it.has_inversion == has_inversion)
        {
            let is_large = group.cost >= target;
            group.task = open
                .filter(|&it| !is_large && tasks[it].cost < target)
                .unwrap_or(tasks.len());
            if group.task == tasks.len() {
                tasks.push(Task {
                    instructions: Vec::new(),
                    cost: 0,
                });
            }
            if !is_large {
                open = Some(group.task);
            }
            tasks[group.task].cost += group.cost;
        }
    }
    let largest = tasks.iter().map(|task| task.cost).max().unwrap_or(0);
    if total - largest < LEAST_TASK / 2 {
        return vec![Task {
            instructions: members.to_vec(),
            cost: total,
        }];
    }
    for &instruction in members {
        tasks[groups[group_of[instruction as usize] as usize].task]
            .instructions
            .push(instruction);
    }
    tasks.sort_by_key(|task| std::cmp::Reverse(task.cost / target));
    tasks
}

/// Disjoint sets of instructions, each named by its first.
struct Groups(Vec<u32>);

impl Groups {
    fn find(&mut self, mut member: usize) -> usize {
        while self.0[member] as usize != member {
            self.0[member] = self.0[self.0[member] as usize];
            member = self.0[member] as usize;
        }
        member
    }

    fn join(&mut self, a: usize, b: usize) {
        let a = self.find(a);
        let b = self.find(b);
        self.0[a.max(b)] = a.min(b) as u32;
    }
}
