//! Making, filling and copying vectors, and handing them to other operations.

use std::ops::Range;

use proofmill_arith::{Element, HostReservation, Vector, as_bytes, as_bytes_mut};
use proofmill_device::{Buffer, Gpu, Queue, Reservation, Stream};
use rayon::prelude::*;

use crate::lane::publish;
use crate::launch::iterations;
use crate::{Error, Loops, Result, parallel};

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
            return Ok(values.to_vec().into());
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
        let (from, size) = (source.to_read_on(gpu)?.0, size_of::<T>());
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

    /// Puts an operation among the loops without waiting for any. `work` gets the queue, with
    /// `inputs` and `output` on its device, and must launch no loop here.
    #[doc(hidden)]
    pub fn enqueue<T: Element, U: Element, R, E: From<Error>>(
        &self,
        inputs: &[&Vector<T>],
        output: &mut Vector<U>,
        work: impl FnOnce(&Queue, &mut Vector<U>) -> std::result::Result<R, E>,
    ) -> std::result::Result<R, E> {
        let (Some(gpu), Some(lane)) = (self.gpu(), &self.lane) else {
            for input in inputs {
                input.as_slice().map_err(Error::from)?;
            }
            output.move_to(&Queue::Cpu).map_err(Error::from)?;
            return work(&Queue::Cpu, output);
        };
        let mut reads = Vec::new();
        for input in inputs {
            let work = input.to_read_on(gpu).map_err(Error::from)?.1;
            reads.extend(work.map(|work| (work, false)));
        }
        let written = output.to_write_on(gpu).map_err(Error::from)?.1;
        let uses = [&reads[..], written.map(|work| (work, true)).as_slice()].concat();
        let mut lane = lane.lock();
        let checks = lane.begin(&uses).map_err(Error::from)?;
        let result = work(&lane.queue, output);
        let done = lane.record().map_err(Error::from)?;
        let written = output.to_write_on(gpu).map_err(Error::from)?.1;
        reads.extend(written.map(|work| (work, true)));
        publish(&reads, &done, &checks);
        drop(lane);
        self.wait_if_eager()?;
        result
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
        let (Some(gpu), Some(lane)) = (self.gpu(), &self.lane) else {
            return Ok(Vector::unwritten(&Queue::Cpu, len)?);
        };
        // A size that overflows is as far beyond the budget as this one.
        let bytes = len.saturating_mul(size_of::<T>()).min(isize::MAX as usize);
        let buffer = lane.lock().allocate(bytes, self.is_pooled)?;
        Ok(Vector::in_buffer(gpu, buffer, len))
    }

    fn unless_on_host<T: Element>(&self, vectors: &[&Vector<T>]) -> &Self {
        if vectors.iter().all(|vector| vector.gpu().is_none()) {
            return Self::host();
        }
        self
    }
}
