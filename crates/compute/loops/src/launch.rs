//! The entry point of every loop: plan, analyse, and choose the back end.

use std::ops::Range;

use proofmill_arith::Secret;

use crate::analysis::Findings;
use crate::grid::{Grid, iterations};
use crate::native::faults::Faults;
use crate::operand::Operand;
use crate::pending::{Outcome, Running, Totals};
use crate::plan::CompiledLoop;
use crate::tree::Loop;
use crate::{Error, Loops, Result, cpu, gpu};

/// Each row of a batch takes a work-group of up to 256 threads.
const MOST_ROWS: usize = 1 << 24;

enum Started {
    /// The loop is free of races, and the host is to run it.
    OnHost(Grid, Findings),
    OnGpu(Option<Running>),
}

fn start(
    on: &Loops,
    tree: &'static Loop,
    ranges: &[Range<usize>],
    operands: &[Operand<'_>],
) -> Result<Started> {
    let plan = CompiledLoop::of(tree, operands)?;
    let beyond = |problem| Error::Limit {
        file: tree.file,
        line: tree.line,
        problem,
    };
    let count = iterations(ranges).ok_or_else(|| {
        beyond("a loop has at most 2^32 - 2^16 iterations; move some into an inner `for`")
    })?;
    let rows = if tree.is_batch { ranges[0].len() } else { 1 };
    if rows > MOST_ROWS {
        return Err(beyond(
            "a batch has at most 2^24 rows; total each in an inner `for` of `map!`",
        ));
    }
    let width = count / rows.max(1);
    let grid = Grid { rows, width };
    if count == 0 {
        return Ok(Started::OnHost(grid, Findings::default()));
    }
    let findings = plan.summary.analyse(ranges, operands)?;
    let Some(task_stream) = &on.task_stream else {
        return Ok(Started::OnHost(grid, findings));
    };
    let launch = gpu::Launch {
        plan: &plan,
        ranges,
        operands,
        grid,
        is_checked: findings.may_fault,
        is_pooled: on.is_pooled,
    };
    let running = launch.enqueue(task_stream)?;
    on.wait_if_eager()?;
    Ok(Started::OnGpu(running))
}

/// Runs the loop that `tree` and the three closures describe.
pub fn launch<A: Totals, const D: usize>(
    on: &Loops,
    tree: &'static Loop,
    ranges: [Range<usize>; D],
    operands: &[Operand<'_>],
    identity: impl Fn(&Faults) -> A + Sync,
    combine: impl Fn(&Faults, A, A) -> A + Sync,
    iteration: impl Fn(&Faults, A, [usize; D]) -> A + Sync,
) -> Result<Outcome<A>> {
    let (grid, findings) = match start(on, tree, &ranges, operands)? {
        Started::OnHost(grid, findings) => (grid, findings),
        Started::OnGpu(running) => {
            return Ok(running.map_or(Outcome::Ready(Secret::default()), Outcome::Running));
        }
    };
    let faults = Faults::default();
    let totals = cpu::run(
        grid,
        findings.nanoseconds,
        &|span| cpu::iterate(&ranges, span, identity(&faults), &faults, &iteration),
        &|a, b| combine(&faults, a, b),
    );
    faults.verdict().map(|()| Outcome::Ready(totals))
}
