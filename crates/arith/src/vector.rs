//! The one vector type that every operation takes.

use proofmill_device::{Buffer, Devices, Gpu, Queue, Result, Stream};

use crate::{Scalar, as_bytes, as_bytes_mut};

/// Field elements that live in host memory or on one GPU.
///
/// Public calls return with the vector complete. The hidden ones that take a [`Queue`] only enqueue,
/// and their caller orders any other queue after that one.
pub struct Vector<F>(Storage<F>);

enum Storage<F> {
    Host(Vec<F>),
    Device(Gpu, Buffer),
}

impl<F: Scalar> Vector<F> {
    /// Copies `values` to the first of `devices`.
    pub fn new(devices: &Devices, values: &[F]) -> Result<Self> {
        let queue = Queue::new(&devices.open()?[0])?;
        let vector = Self::upload(&queue, values)?;
        queue.synchronize()?;
        Ok(vector)
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        match &self.0 {
            Storage::Host(values) => values.len(),
            Storage::Device(_, buffer) => buffer.size() / size_of::<F>(),
        }
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Copies the elements to host memory.
    pub fn to_vec(&self) -> Result<Vec<F>> {
        match &self.0 {
            Storage::Host(values) => Ok(values.clone()),
            Storage::Device(gpu, buffer) => {
                let mut values = vec![F::ZERO; self.len()];
                gpu.stream()?
                    .download(buffer, 0, as_bytes_mut(&mut values))?;
                Ok(values)
            }
        }
    }

    /// A copy of `values` where `queue` runs.
    #[doc(hidden)]
    pub fn upload(queue: &Queue, values: &[F]) -> Result<Self> {
        match queue {
            Queue::Cpu => Ok(values.to_vec().into()),
            Queue::Gpu(stream) => Self::upload_to(stream, values),
        }
    }

    fn upload_to(stream: &Stream, values: &[F]) -> Result<Self> {
        let buffer = stream.gpu().scratch(size_of_val(values))?;
        stream.upload(as_bytes(values), &buffer, 0)?;
        Ok(Self(Storage::Device(stream.gpu().clone(), buffer)))
    }

    /// Room for `len` elements where `queue` runs, to be written before they are read.
    #[doc(hidden)]
    pub fn unwritten(queue: &Queue, len: usize) -> Result<Self> {
        Ok(Self(match queue {
            Queue::Cpu => Storage::Host(vec![F::ZERO; len]),
            Queue::Gpu(stream) => Storage::Device(
                stream.gpu().clone(),
                stream.gpu().scratch(len * size_of::<F>())?,
            ),
        }))
    }

    /// Moves a complete vector to where `queue` runs, unless it is there.
    #[doc(hidden)]
    pub fn move_to(&mut self, queue: &Queue) -> Result<()> {
        *self = match (&self.0, queue) {
            (Storage::Host(_), Queue::Cpu) => return Ok(()),
            (Storage::Device(_, buffer), Queue::Gpu(stream)) if stream.gpu().owns(buffer) => {
                return Ok(());
            }
            (Storage::Host(values), Queue::Gpu(stream)) => Self::upload_to(stream, values)?,
            (Storage::Device(..), Queue::Gpu(stream)) => Self::upload_to(stream, &self.to_vec()?)?,
            (Storage::Device(..), Queue::Cpu) => self.to_vec()?.into(),
        };
        Ok(())
    }

    /// The elements, if they are in host memory.
    #[doc(hidden)]
    pub fn host(&self) -> Option<&[F]> {
        match &self.0 {
            Storage::Host(values) => Some(values),
            Storage::Device(..) => None,
        }
    }

    /// The elements for writing, if they are in host memory.
    #[doc(hidden)]
    pub fn host_mut(&mut self) -> Option<&mut [F]> {
        match &mut self.0 {
            Storage::Host(values) => Some(values),
            Storage::Device(..) => None,
        }
    }

    /// The buffer, if the elements are on `gpu`.
    #[doc(hidden)]
    pub fn buffer_on(&self, gpu: &Gpu) -> Option<&Buffer> {
        match &self.0 {
            Storage::Device(_, buffer) if gpu.owns(buffer) => Some(buffer),
            _ => None,
        }
    }
}

impl<F> From<Vec<F>> for Vector<F> {
    /// Keeps the elements in host memory.
    fn from(values: Vec<F>) -> Self {
        Self(Storage::Host(values))
    }
}
