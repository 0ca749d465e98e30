//! Enqueues a loop's kernels. `kernels/loop.cl` has their parameters.

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use proofmill_arith::ElementType;
use proofmill_device::{Arg, Buffer, Check, Module, args};

use crate::Result;
use crate::grid::Grid;
use crate::operand::{Operand, Place, Usage};
use crate::pending::Running;
use crate::plan::CompiledLoop;
use crate::task_stream::{TaskStream, Use, publish};

/// A reduction takes this many work-groups for each multiprocessor: enough to fill it twice, and
/// so few that each thread adds up many terms before the tree.
const GROUPS_PER_UNIT: usize = 4;

pub(crate) struct Launch<'a> {
    pub plan: &'a CompiledLoop,
    pub ranges: &'a [Range<usize>],
    pub operands: &'a [Operand<'a>],
    pub grid: Grid,
    /// Whether the kernel checks indices and divisors.
    pub is_checked: bool,
    pub is_pooled: bool,
}

impl Launch<'_> {
    /// Returns the totals, if the loop has reducers.
    pub fn enqueue(&self, shared: &Arc<Mutex<TaskStream>>) -> Result<Option<Running>> {
        let gpu = shared.lock().stream().gpu().clone();
        let module = gpu.module(&self.plan.program(gpu.info(), self.is_checked))?;
        let uses = self.uses();
        let mut task_stream = shared.lock();
        let mut checks = task_stream.begin(&uses)?;
        let flags = self
            .is_checked
            .then(|| self.flags(&mut task_stream))
            .transpose()?;
        let records = self.kernels(&mut task_stream, &module, flags.as_ref());
        // The first kernel may be running even if the second was refused.
        let done = task_stream.record()?;
        if let Some(flags) = flags {
            let check = Check::new(&gpu, flags, self.plan.faults.clone(), done.clone());
            let check = Arc::new(check);
            checks.add(&check);
            task_stream.checks.add(&check);
        }
        publish(&uses, &done, &checks);
        Ok(records?.map(|records| Running {
            gpu,
            task_stream: Arc::downgrade(shared),
            records,
            done,
            checks,
        }))
    }

    fn uses(&self) -> Vec<Use<'_>> {
        let mut uses = Vec::new();
        for operand in self.operands {
            let writes = matches!(operand, Operand::Storage(used) if used.usage != Usage::Read);
            for part in operand.parts() {
                if let Place::Device(_, Some(work)) = part.place {
                    uses.push((work, writes));
                }
            }
        }
        uses
    }

    fn flags(&self, task_stream: &mut TaskStream) -> Result<Buffer> {
        let flags = task_stream.allocate(4 * self.plan.faults.len(), self.is_pooled)?;
        task_stream.stream().zero(&flags, 0..flags.size())?;
        Ok(flags)
    }

    /// The length and the buffer of every vector, in order.
    fn vectors(&self, task_stream: &mut TaskStream) -> Result<Vec<([u8; 8], Buffer)>> {
        let parts = self.operands.iter().flat_map(Operand::parts);
        let vector = |part: &crate::operand::Part<'_>| {
            let buffer = match &part.place {
                Place::Device(buffer, _) => buffer.clone(),
                Place::Slice(bytes) => {
                    let buffer = task_stream.allocate(bytes.len(), self.is_pooled)?;
                    task_stream.stream().upload(bytes, &buffer, 0)?;
                    buffer
                }
                Place::Host => unreachable!("vectors are bound where the loop runs"),
            };
            Ok(((part.len as u64).to_le_bytes(), buffer))
        };
        parts.map(vector).collect()
    }

    fn kernels(
        &self,
        task_stream: &mut TaskStream,
        module: &Module,
        flags: Option<&Buffer>,
    ) -> Result<Option<Buffer>> {
        let vectors = self.vectors(task_stream)?;
        let starts: Vec<_> = (self.ranges.iter())
            .map(|range| (range.start as u64).to_le_bytes())
            .collect();
        let mut common: Vec<Arg<'_>> = Vec::new();
        for (start, range) in starts.iter().zip(self.ranges) {
            common.extend(args![&start[..], range.len()]);
        }
        common.extend(flags.map(Arg::Buffer));
        let mut vectors_left = vectors.iter();
        for operand in self.operands {
            if let Operand::Value {
                kind,
                bytes,
                is_constant: false,
            } = operand
            {
                common.push(match kind.element_type {
                    ElementType::Flag => Arg::Word(bytes[0].into()),
                    _ => Arg::Bytes(bytes),
                });
            }
            for (len, buffer) in vectors_left.by_ref().take(operand.parts().len()) {
                common.extend(args![buffer, &len[..]]);
            }
        }
        let with = |own: &[Arg<'_>], kernel: &_, groups, task_stream: &TaskStream| {
            (task_stream.stream()).launch_groups(kernel, groups, &[own, &common].concat())
        };

        let Grid { rows, width } = self.grid;
        let kernel = module.kernel(self.plan.name)?;
        let groups = width.div_ceil(kernel.group());
        if self.plan.record_bytes == 0 {
            with(args![width], &kernel, groups, task_stream)?;
            return Ok(None);
        }
        let units = task_stream.stream().gpu().info().units;
        let parts = groups.min(GROUPS_PER_UNIT * units / rows).max(1);
        let partial =
            task_stream.allocate(rows * parts * self.plan.record_bytes, self.is_pooled)?;
        with(
            args![width, parts, &partial],
            &kernel,
            rows * parts,
            task_stream,
        )?;
        if parts == 1 {
            return Ok(Some(partial));
        }
        let records = task_stream.allocate(rows * self.plan.record_bytes, self.is_pooled)?;
        let finish = module.kernel("finish_totals")?;
        with(args![parts, &partial, &records], &finish, rows, task_stream)?;
        Ok(Some(records))
    }
}
