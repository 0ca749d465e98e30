//! The one vector type that every operation takes.

use std::ops::Range;
use std::sync::OnceLock;

use proofmill_device::{
    Buffer, Devices, DevicesExt, Error, ErrorExt, Gpu, Outstanding, Queue, Result, Stream,
};

use crate::element::zeroed;
use crate::host_memory::HostMemory;
use crate::{Element, Secret, as_bytes, as_bytes_mut, parallel};

/// Elements that live in host memory or on one GPU, and move when they are needed elsewhere.
///
/// Reading it in the other place leaves a copy there, until it is next written. Loops may still be
/// at work on it; whatever reads it waits for just those, and reports their faults.
///
/// Its memory is cleared before the system gets it back, since it may hold a witness.
pub struct Vector<T> {
    len: usize,
    // At least one of the two is set, and where both are their first `len` elements agree.
    host: OnceLock<HostMemory<T>>,
    device: OnceLock<Resident>,
}

struct Resident {
    gpu: Gpu,
    buffer: Buffer,
    outstanding: Outstanding,
}

impl Resident {
    fn new(gpu: &Gpu, buffer: Buffer) -> Self {
        Self {
            gpu: gpu.clone(),
            buffer,
            outstanding: Outstanding::default(),
        }
    }

    fn download(&self, offset: usize, target: &mut [u8]) -> Result<()> {
        self.outstanding.wait_to_read()?;
        self.gpu.stream()?.download(&self.buffer, offset, target)
    }
}

fn upload(stream: &Stream, bytes: &[u8]) -> Result<Buffer> {
    let buffer = stream.gpu().scratch(bytes.len())?;
    stream.upload(bytes, &buffer, 0)?;
    Ok(buffer)
}

fn host_shortage<T>(len: usize) -> Error {
    Error::host_shortage(len.saturating_mul(size_of::<T>()))
}

impl<T: Element> Vector<T> {
    /// Copies `values` to the first of `devices`.
    pub fn new(devices: &Devices, values: &[T]) -> Result<Self> {
        let queue = Queue::new(&devices.open()?[0])?;
        let vector = Self::upload(&queue, values)?;
        queue.synchronize()?;
        Ok(vector)
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Keeps at most the first `len` elements. It waits for nothing and frees nothing.
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// Copies the elements to host memory.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.read(0..self.len)
    }

    /// Copies the elements at `range` to host memory, and moves no others.
    ///
    /// # Panics
    /// If the range is out of bounds, as a slice does.
    pub fn read(&self, range: Range<usize>) -> Result<Vec<T>> {
        let len = self.len;
        let is_inside = range.start <= range.end && range.end <= self.len;
        assert!(is_inside, "{range:?} is outside a vector of length {len}");
        let (None, Some(resident)) = (self.host.get(), self.device.get()) else {
            return Ok(self.host().unwrap_or_default()[range].to_vec());
        };
        let values = zeroed(range.len()).ok_or_else(|| host_shortage::<T>(range.len()))?;
        let mut values = Secret::from(values);
        resident.download(range.start * size_of::<T>(), as_bytes_mut(&mut values))?;
        Ok(values.into_vec())
    }

    /// The elements in host memory, which are downloaded if they are not there yet.
    pub fn as_slice(&self) -> Result<&[T]> {
        if let Some(values) = self.host() {
            return Ok(values);
        }
        let memory = HostMemory::from(self.to_vec()?);
        Ok(&self.host.get_or_init(|| memory).values)
    }

    fn resident_on(&self, gpu: &Gpu) -> Option<&Resident> {
        (self.device.get()).filter(|resident| gpu.owns(&resident.buffer))
    }
}

/// Where a [`Vector`] lies, for the operations that read and write it in place.
///
/// The calls that take a [`Queue`] only enqueue, and their caller orders any other queue after that
/// one.
pub trait VectorExt<T: Element>: Sized {
    /// Waits for the loops that write it, and returns the first fault on the way to its contents.
    fn complete(&self) -> Result<()>;

    /// Copies the elements' bytes to `target`, which is as long, and leaves no other copy on the host.
    fn copy_to(&self, target: &mut [u8]) -> Result<()>;

    /// The first `len` elements of `buffer`.
    fn in_buffer(gpu: &Gpu, buffer: Buffer, len: usize) -> Self;

    /// A copy of `values` where `queue` runs.
    fn upload(queue: &Queue, values: &[T]) -> Result<Self> {
        Self::upload_all(queue, &[values])
    }

    /// A copy of `slices`, end to end, where `queue` runs.
    fn upload_all(queue: &Queue, slices: &[&[T]]) -> Result<Self>;

    /// Room for `len` elements where `queue` runs, to be written before they are read.
    fn unwritten(queue: &Queue, len: usize) -> Result<Self>;

    /// Has its present host memory cleared as soon as that is dropped, and not kept for reuse.
    fn secret(self) -> Self;

    /// Makes where `queue` runs the vector's only place, with no loop at work on it, so that an
    /// operation may write it there.
    fn move_to(&mut self, queue: &Queue) -> Result<()>;

    /// The elements, if they are in host memory.
    fn host(&self) -> Option<&[T]>;

    /// The elements for writing, if they are in host memory.
    fn host_mut(&mut self) -> Option<&mut [T]>;

    /// The GPU that has the elements, if any has.
    fn gpu(&self) -> Option<&Gpu>;

    /// The buffer, if the elements are on `gpu`. It may be longer than they are. Call
    /// [`Self::complete`] before reading it, or [`Self::move_to`] before writing it.
    fn buffer_on(&self, gpu: &Gpu) -> Option<&Buffer>;

    /// A buffer on `gpu` that starts with the complete elements.
    fn buffer_for(&self, gpu: &Gpu) -> Result<Buffer>;

    /// A buffer on `gpu` for a loop to read, and the work on it. A vector that stays on another GPU
    /// gives a copy, on which there is none.
    fn to_read_on(&self, gpu: &Gpu) -> Result<(Buffer, Option<&Outstanding>)>;

    /// Makes `gpu` the vector's only place, and returns its buffer for a loop to write, and the work
    /// on it.
    fn to_write_on(&mut self, gpu: &Gpu) -> Result<(Buffer, Option<&Outstanding>)>;
}

impl<T: Element> VectorExt<T> for Vector<T> {
    fn copy_to(&self, target: &mut [u8]) -> Result<()> {
        assert_eq!(target.len(), self.len * size_of::<T>());
        if let (None, Some(resident)) = (self.host.get(), self.device.get()) {
            return resident.download(0, target);
        }
        parallel::copy(as_bytes(self.host().unwrap_or_default()), target);
        Ok(())
    }

    fn complete(&self) -> Result<()> {
        (self.device.get()).map_or(Ok(()), |resident| resident.outstanding.wait_to_read())
    }

    fn in_buffer(gpu: &Gpu, buffer: Buffer, len: usize) -> Self {
        assert!(gpu.owns(&buffer) && len <= buffer.size() / size_of::<T>());
        Self {
            len,
            host: OnceLock::new(),
            device: Resident::new(gpu, buffer).into(),
        }
    }

    fn upload_all(queue: &Queue, slices: &[&[T]]) -> Result<Self> {
        let mut vector = Self::unwritten(queue, slices.iter().map(|slice| slice.len()).sum())?;
        let mut offset = 0;
        for bytes in slices.iter().map(|slice| as_bytes(slice)) {
            if let (Queue::Gpu(stream), Some(resident)) = (queue, vector.device.get()) {
                stream.upload(bytes, &resident.buffer, offset)?;
            } else {
                // Each thread takes the page faults of its own part.
                let target = as_bytes_mut(vector.host_mut().unwrap_or_default());
                parallel::copy(bytes, &mut target[offset..][..bytes.len()]);
            }
            offset += bytes.len();
        }
        Ok(vector)
    }

    fn unwritten(queue: &Queue, len: usize) -> Result<Self> {
        Ok(match queue {
            Queue::Cpu => {
                Self::on_host(HostMemory::take(len).ok_or_else(|| host_shortage::<T>(len))?)
            }
            Queue::Gpu(stream) => {
                let buffer = stream.gpu().scratch(len * size_of::<T>())?;
                Self::in_buffer(stream.gpu(), buffer, len)
            }
        })
    }

    fn secret(mut self) -> Self {
        if let Some(memory) = self.host.get_mut() {
            memory.keep_out_of_pool();
        }
        self
    }

    fn move_to(&mut self, queue: &Queue) -> Result<()> {
        let Queue::Gpu(stream) = queue else {
            self.as_slice()?;
            self.device.take();
            return Ok(());
        };
        match self.device.get_mut() {
            Some(resident) if stream.gpu().owns(&resident.buffer) => {
                resident.outstanding.wait_to_write()?;
                self.host.take();
            }
            _ => *self = Self::upload(queue, self.as_slice()?)?,
        }
        Ok(())
    }

    fn host(&self) -> Option<&[T]> {
        self.host.get().map(|memory| &memory.values[..self.len])
    }

    fn host_mut(&mut self) -> Option<&mut [T]> {
        let memory = self.host.get_mut()?;
        self.device.take();
        Some(&mut memory.values[..self.len])
    }

    fn gpu(&self) -> Option<&Gpu> {
        self.device.get().map(|resident| &resident.gpu)
    }

    fn buffer_on(&self, gpu: &Gpu) -> Option<&Buffer> {
        self.resident_on(gpu).map(|resident| &resident.buffer)
    }

    fn buffer_for(&self, gpu: &Gpu) -> Result<Buffer> {
        self.complete()?;
        Ok(self.to_read_on(gpu)?.0)
    }

    fn to_read_on(&self, gpu: &Gpu) -> Result<(Buffer, Option<&Outstanding>)> {
        if let Some(resident) = self.resident_on(gpu) {
            return Ok((resident.buffer.clone(), Some(&resident.outstanding)));
        }
        let stream = gpu.stream()?;
        let buffer = upload(&stream, as_bytes(self.as_slice()?))?;
        stream.synchronize()?;
        // If another thread was quicker, its copy is the one that stays.
        let _ = self.device.set(Resident::new(gpu, buffer.clone()));
        Ok(match self.resident_on(gpu) {
            Some(resident) => (resident.buffer.clone(), Some(&resident.outstanding)),
            None => (buffer, None),
        })
    }

    fn to_write_on(&mut self, gpu: &Gpu) -> Result<(Buffer, Option<&Outstanding>)> {
        if self.resident_on(gpu).is_none() {
            let queue = Queue::Gpu(gpu.stream()?);
            self.move_to(&queue)?;
            queue.synchronize()?;
        }
        self.host.take();
        self.to_read_on(gpu)
    }
}

impl<T> From<Vec<T>> for Vector<T> {
    /// Keeps the elements in host memory.
    fn from(values: Vec<T>) -> Self {
        Self::on_host(values.into())
    }
}

impl<T> Vector<T> {
    fn on_host(memory: HostMemory<T>) -> Self {
        Self {
            len: memory.values.len(),
            host: memory.into(),
            device: OnceLock::new(),
        }
    }
}
