//! Making, filling and copying vectors.

use std::ops::Range;

use proofmill_arith::VectorExt;
use proofmill_arith::{Element, Vector, as_bytes, as_bytes_mut};
use proofmill_device::host_pool::HostReservation;
use proofmill_device::{Buffer, Gpu, Queue, Reservation, Stream};
use rayon::prelude::*;

use crate::grid::iterations;
use crate::{Error, Loops, LoopsExt, Result, parallel};

/// A claim on a device's memory, from [`Loops::reserve`].
pub struct Reserved {
    _on_gpu: Option<Reservation>,
    _on_host: Option<HostReservation>,
}

fn check_range(range: &Range<usize>, len: usize) -> Result<()> {
    if range.start > range.end || range.end > len {
        let range = range.clone();
        return Err(Error::OutsideVector { range, len });
    }
    Ok(())
}

fn clear(bytes: &mut [u8]) {
    const TASK_BYTES: usize = 256 << 10;
    (bytes.par_chunks_mut(TASK_BYTES)).for_each(|chunk| chunk.fill(0));
}

/// A vector for the values of a loop over `ranges`.
pub fn map_output<T: Element>(on: &Loops, ranges: &[Range<usize>]) -> Result<Vector<T>> {
    // The launch refuses a loop that is too long.
    on.unwritten(iterations(ranges).unwrap_or(0))
}

impl Loops {
    /// `len` elements with every bit clear: zeros, or points at infinity.
    pub fn zeros<T: Element>(&self, len: usize) -> Result<Vector<T>> {
        let mut vector = self.unwritten(len)?;
        if let Some(gpu) = self.gpu() {
            self.on_stream(gpu, &[], &mut vector, &|stream, buffer| {
                stream.zero(buffer, 0..buffer.size())
            })?;
        } else {
            clear(as_bytes_mut(vector.host_mut().unwrap_or_default()));
        }
        Ok(vector)
    }

    /// A copy of `values` where these loops run.
    pub fn upload<T: Element>(&self, values: &[T]) -> Result<Vector<T>> {
        let Some(gpu) = self.gpu() else {
            return Ok(Vector::upload(&Queue::Cpu, values)?);
        };
        let mut vector = self.unwritten(values.len())?;
        self.on_stream(gpu, &[], &mut vector, &|stream, buffer| {
            stream.upload(as_bytes(values), buffer, 0)
        })?;
        Ok(vector)
    }

    /// Sets the elements of `vector` at `range` to `value`, where the vector lives.
    pub fn fill<T: Element>(
        &self,
        vector: &mut Vector<T>,
        range: Range<usize>,
        value: T,
    ) -> Result<()> {
        check_range(&range, vector.len())?;
        let on = self.unless_on_host(&[vector]);
        parallel!(
            on,
            for i in range {
                vector[i] = value
            }
        )
    }

    /// Copies the elements of `source` at `range` into `target`, from index `at` on. Neither vector
    /// moves if both live in one place.
    pub fn copy<T: Element>(
        &self,
        source: &Vector<T>,
        range: Range<usize>,
        target: &mut Vector<T>,
        at: usize,
    ) -> Result<()> {
        check_range(&range, source.len())?;
        check_range(&(at..at.saturating_add(range.len())), target.len())?;
        let on = self.unless_on_host(&[source, target]);
        let Some(gpu) = on.gpu() else {
            let from = range.start;
            return parallel!(
                on,
                for i in 0..range.len() {
                    target[at + i] = source[from + i]
                }
            );
        };
        let from = source.to_read_on(gpu)?.0;
        let size = size_of::<T>();
        on.on_stream(gpu, &[source], target, &|stream, into| {
            stream.copy(&from, range.start * size..range.end * size, into, at * size)
        })
    }

    /// While the claim lives, the device's pool keeps up to `bytes` of what dropped vectors leave, so
    /// that a repeated job allocates nothing. On a GPU it counts against the budget.
    pub fn reserve(&self, bytes: usize) -> Result<Reserved> {
        Ok(Reserved {
            _on_gpu: self.gpu().map(|gpu| gpu.reserve(bytes)).transpose()?,
            _on_host: self.gpu().is_none().then(|| HostReservation::new(bytes)),
        })
    }

    /// Like [`Self::reserve`], for memory that would only save time. A GPU spares what its budget has
    /// left. The host has no budget, and spares half of the memory that is available.
    pub fn reserve_if_spare(&self, bytes: usize) -> Option<Reserved> {
        let is_too_much = self.gpu().is_none() && bytes > available_on_host() / 2;
        (!is_too_much).then(|| self.reserve(bytes).ok())?
    }

    /// Like [`Self::reserve`], for a job that is short of memory. The host's pool keeps nothing for it,
    /// since no budget there makes idle vectors give way to new ones.
    pub fn reserve_scarce(&self, bytes: usize) -> Result<Reserved> {
        self.reserve(if self.gpu().is_some() { bytes } else { 0 })
    }

    /// Enqueues a driver's own operation on the buffer of `output`.
    fn on_stream<T: Element>(
        &self,
        gpu: &Gpu,
        inputs: &[&Vector<T>],
        output: &mut Vector<T>,
        work: &dyn Fn(&Stream, &Buffer) -> proofmill_device::Result<()>,
    ) -> Result<()> {
        let buffer = output.to_write_on(gpu)?.0;
        self.enqueue(inputs, output, |queue, _| match queue {
            Queue::Gpu(stream) => Ok(work(stream, &buffer)?),
            Queue::Cpu => unreachable!("these loops have a GPU"),
        })
    }

    /// A vector whose contents are unspecified.
    pub(crate) fn unwritten<T: Element>(&self, len: usize) -> Result<Vector<T>> {
        let (Some(gpu), Some(task_stream)) = (self.gpu(), &self.task_stream) else {
            return Ok(Vector::unwritten(&Queue::Cpu, len)?);
        };
        // A size that overflows is as far beyond the budget as this one.
        let bytes = len.saturating_mul(size_of::<T>()).min(isize::MAX as usize);
        let buffer = task_stream.lock().allocate(bytes, self.is_pooled)?;
        Ok(Vector::in_buffer(gpu, buffer, len))
    }

    fn unless_on_host<T: Element>(&self, vectors: &[&Vector<T>]) -> &Self {
        if vectors.iter().all(|vector| vector.gpu().is_none()) {
            return Self::host();
        }
        self
    }
}

/// The bytes that Linux could give without swapping, within any limit of the process's container.
fn available_on_host() -> usize {
    /// What is assumed of a system that does not say.
    const USUAL: usize = 8 << 30;
    let number_after = |path: &str, label: &str| -> Option<usize> {
        let text = std::fs::read_to_string(path).ok()?;
        text.split_once(label)?
            .1
            .split_whitespace()
            .next()?
            .parse()
            .ok()
    };
    let available = number_after("/proc/meminfo", "MemAvailable:").map_or(USUAL, |kib| kib << 10);
    let limits = [
        "/sys/fs/cgroup/memory.max",
        "/sys/fs/cgroup/memory/memory.limit_in_bytes",
    ];
    (limits.iter().filter_map(|path| number_after(path, ""))).fold(available, usize::min)
}
