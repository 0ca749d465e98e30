//! Putting other operations among the loops.

use proofmill_arith::{Element, Vector, VectorExt};
use proofmill_device::{Device, Queue};

use crate::task_stream::publish;
use crate::{Error, Loops};

/// The device and the stream under [`Loops`], for operations and benchmarks with kernels of their own.
pub trait LoopsExt: Sized {
    /// Takes new vectors and totals from the driver, to measure what the pool gains. Their
    /// memory is not cleared afterwards, so they must hold no secret.
    fn unpooled(self) -> Self;

    /// The device, for preparing other operations on it.
    fn device(&self) -> &Device;

    /// Puts an operation among the loops without waiting for any. `work` gets the queue, with
    /// `inputs` and `output` on its device, and must launch no loop here.
    fn enqueue<T: Element, U: Element, R, E: From<Error>>(
        &self,
        inputs: &[&Vector<T>],
        output: &mut Vector<U>,
        work: impl FnOnce(&Queue, &mut Vector<U>) -> std::result::Result<R, E>,
    ) -> std::result::Result<R, E>;
}

impl LoopsExt for Loops {
    fn unpooled(self) -> Self {
        Self {
            is_pooled: false,
            ..self
        }
    }

    fn device(&self) -> &Device {
        &self.device
    }

    fn enqueue<T: Element, U: Element, R, E: From<Error>>(
        &self,
        inputs: &[&Vector<T>],
        output: &mut Vector<U>,
        work: impl FnOnce(&Queue, &mut Vector<U>) -> std::result::Result<R, E>,
    ) -> std::result::Result<R, E> {
        let (Some(gpu), Some(task_stream)) = (self.gpu(), &self.task_stream) else {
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
        let mut task_stream = task_stream.lock();
        let checks = task_stream.begin(&uses).map_err(Error::from)?;
        let result = work(&task_stream.queue, output);
        let done = task_stream.record().map_err(Error::from)?;
        let written = output.to_write_on(gpu).map_err(Error::from)?.1;
        reads.extend(written.map(|work| (work, true)));
        publish(&reads, &done, &checks);
        drop(task_stream);
        self.wait_if_eager()?;
        result
    }
}
