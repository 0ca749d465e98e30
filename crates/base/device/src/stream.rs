//! Ordered, asynchronous work on one GPU.

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::driver::{Driver, Handle, RawArg};
use crate::{Arg, Buffer, Error, Event, Gpu, Kernel, Result, timeline};

/// A queue of work that runs in order, borrowed from the device's pool. Dropping it waits for that
/// work.
///
/// Its methods panic on a range outside a buffer and on a buffer or kernel of another device.
pub struct Stream {
    gpu: Gpu,
    /// Its position among the device's streams, which names its track in a timeline.
    number: usize,
    handle: Handle,
    pending: Mutex<Pending>,
}

#[derive(Default)]
struct Pending {
    buffers: Vec<Buffer>,
    spans: Vec<(&'static str, Event, Event)>,
    has_work: bool,
}

impl Gpu {
    /// A stream that nothing else is using.
    pub fn stream(&self) -> Result<Stream> {
        let (number, handle) = self.take_stream()?;
        Ok(Stream {
            gpu: self.clone(),
            number,
            handle,
            pending: Mutex::default(),
        })
    }
}

impl Stream {
    /// The device that it belongs to.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Keeps `buffer` alive until the stream is idle, and returns its handle.
    fn hold(&self, buffer: &Buffer, end: usize) -> Handle {
        assert!(self.gpu.owns(buffer) && end <= buffer.size());
        let mut pending = self.pending.lock();
        if !pending
            .buffers
            .iter()
            .any(|held| held.handle() == buffer.handle())
        {
            pending.buffers.push(buffer.clone());
        }
        *buffer.handle()
    }

    /// Enqueues work, between two timers if a timeline is being recorded.
    fn enqueue(
        &self,
        name: &'static str,
        work: impl FnOnce(&dyn Driver) -> Result<()>,
    ) -> Result<()> {
        let driver = self.gpu.driver();
        self.pending.lock().has_work = true;
        if !timeline::is_recording() {
            return work(driver.as_ref());
        }
        self.gpu.clock_origin()?;
        let start = Event::record(driver, self.handle, true)?;
        work(driver.as_ref())?;
        let end = Event::record(driver, self.handle, true)?;
        self.pending.lock().spans.push((name, start, end));
        Ok(())
    }

    /// Copies `source` into `target` at `offset`. It returns once `source` has been read.
    pub fn upload(&self, source: &[u8], target: &Buffer, offset: usize) -> Result<()> {
        let target = self.hold(target, offset + source.len());
        self.enqueue("upload", |_| {
            self.gpu.ring().upload(self.handle, source, target, offset)
        })
    }

    /// Waits for the work so far, then fills `target` from `source` at `offset`.
    pub fn download(&self, source: &Buffer, offset: usize, target: &mut [u8]) -> Result<()> {
        assert!(self.gpu.owns(source) && offset + target.len() <= source.size());
        // Waiting first keeps a driver from blocking other threads inside the copy.
        self.synchronize()?;
        if !target.is_empty() {
            self.gpu
                .driver()
                .read(self.handle, *source.handle(), offset, target)?;
            self.gpu
                .faults()
                .inspect(|faults| faults.after_download(target));
        }
        Ok(())
    }

    /// Copies the bytes `from` of `source` into `target` at `offset`. The ranges must not overlap.
    pub fn copy(
        &self,
        source: &Buffer,
        from: Range<usize>,
        target: &Buffer,
        offset: usize,
    ) -> Result<()> {
        if from.is_empty() {
            return Ok(());
        }
        let source = self.hold(source, from.end);
        let target = self.hold(target, offset + from.len());
        self.enqueue("copy", |driver| {
            driver.copy(self.handle, source, from, target, offset)
        })
    }

    /// Clears the bytes `at` of `target`. Both ends are multiples of four.
    pub fn zero(&self, target: &Buffer, at: Range<usize>) -> Result<()> {
        assert!((at.start | at.end).is_multiple_of(4));
        if at.is_empty() {
            return Ok(());
        }
        let target = self.hold(target, at.end);
        self.enqueue("zero", |driver| driver.zero(self.handle, target, at))
    }

    /// Launches enough whole work-groups to give `threads` threads; the kernel ignores the excess.
    pub fn launch(&self, kernel: &Kernel, threads: usize, args: &[Arg<'_>]) -> Result<()> {
        self.launch_groups(kernel, threads.div_ceil(kernel.group()), args)
    }

    /// Launches `groups` work-groups. The arguments must match the kernel's parameters.
    pub fn launch_groups(&self, kernel: &Kernel, groups: usize, args: &[Arg<'_>]) -> Result<()> {
        assert!(Arc::ptr_eq(kernel.driver(), self.gpu.driver()));
        assert!(
            groups * kernel.group() <= 1 << 32,
            "thread indices are 32 bits wide"
        );
        if groups == 0 {
            return Ok(());
        }
        self.gpu
            .faults()
            .map_or(Ok(()), |faults| faults.before_launch(kernel.name))?;
        fn raw<T: ?Sized>(value: &T) -> RawArg {
            RawArg {
                value: std::ptr::from_ref(value).cast(),
                size: size_of_val(value),
            }
        }
        let args: Vec<_> = (args.iter())
            .map(|arg| match arg {
                Arg::Word(word) => raw(word),
                Arg::Bytes(bytes) => raw(*bytes),
                Arg::Buffer(buffer) => {
                    self.hold(buffer, 0);
                    raw(buffer.handle())
                }
            })
            .collect();
        // No argument is aligned to more than 16 bytes.
        let after = |at: usize, arg: &RawArg| {
            at.next_multiple_of(1 << arg.size.trailing_zeros().min(4)) + arg.size
        };
        let bytes = args.iter().fold(0, after);
        let most = self.gpu.info().max_arguments;
        if bytes > most {
            return Err(Error::Arguments {
                device: self.gpu.id().to_string(),
                bytes,
                most,
            });
        }
        self.enqueue(kernel.name, |driver| {
            driver.launch(self.handle, kernel.handle, groups, kernel.group(), &args)
        })
    }

    /// Marks the end of the work so far.
    pub fn record(&self) -> Result<Event> {
        Event::record(self.gpu.driver(), self.handle, false)
    }

    /// Makes later work wait for `event`, without blocking the host.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        if event.is_on(self.gpu.driver(), self.handle) {
            return Ok(());
        }
        self.pending.lock().has_work = true;
        event.hold_back(self.gpu.driver(), self.handle)
    }

    /// Blocks until the work so far is done, and lets go of its buffers.
    pub fn synchronize(&self) -> Result<()> {
        let finished = std::mem::take(&mut *self.pending.lock());
        if finished.has_work {
            self.gpu.driver().synchronize(self.handle)?;
        }
        for (name, start, end) in &finished.spans {
            let (origin, origin_time) = self.gpu.clock_origin()?;
            let track = format!("{} stream {}", self.gpu.id(), self.number);
            timeline::add(
                name,
                track,
                true,
                origin_time + start.since(&origin)?,
                end.since(start)?,
            );
        }
        Ok(())
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // A caller who wants the result has already seen this error.
        let _ = self.synchronize();
        self.gpu.return_stream(self.number, self.handle);
    }
}
