//! The [`Driver`] calls on an opened CUDA card.
#![allow(unsafe_code)]

use std::ffi::CString;
use std::ops::Range;
use std::time::Duration;

use cudarc::driver::{DriverError, result, sys};

use super::nvrtc::Nvrtc;
use super::{Card, describe};
use crate::driver::{Driver, Handle, Pinned, RawArg, Resource};
use crate::error::ErrorExt;
use crate::watchdog::Watchdog;
use crate::{Error, GpuInfo, Program, Result};

const RUNNING: &str = "running kernels";

/// The card's primary context, which other CUDA libraries in the process share.
pub(crate) struct Context {
    card: Card,
    context: Handle,
    nvrtc: &'static Nvrtc,
    architecture: i32,
    watchdog: Watchdog,
}

impl Context {
    pub fn open(card: Card) -> Result<Self> {
        let (nvrtc, architecture) = card.compiler()?;
        let watchdog = Watchdog::new(card.id)?;
        // SAFETY: the device came from the driver.
        let context = unsafe { result::primary_ctx::retain(card.device) }.map_err(|error| {
            let reason = format!("no context could be created ({}); check that the card is not full or in exclusive use", describe(error));
            Error::unavailable(card.id, reason)
        })?;
        Ok(Self {
            card,
            context: Handle::of(context),
            nvrtc,
            architecture,
            watchdog,
        })
    }

    /// Runs driver calls with the context current on this thread. The thread then gets its own back,
    /// since that decides which card the CUDA runtime, and so a library like PyTorch, uses.
    fn call<T>(
        &self,
        action: &'static str,
        body: impl FnOnce() -> std::result::Result<T, DriverError>,
    ) -> Result<T> {
        self.watchdog.check()?;
        // SAFETY: the context is retained for as long as `self` lives.
        let pushed = unsafe { sys::cuCtxPushCurrent_v2(self.context.pointer()) };
        let run = |()| {
            let outcome = body();
            let mut popped = std::ptr::null_mut();
            // SAFETY: this balances the push, and the pointer is to a local.
            let restored = unsafe { sys::cuCtxPopCurrent_v2(&mut popped) };
            outcome.and_then(|value| restored.result().map(|()| value))
        };
        (pushed.result().and_then(run)).map_err(|error| self.explain(action, error))
    }

    /// Waits until `query` finds its stream or event finished.
    fn wait(&self, query: impl Fn() -> sys::CUresult) -> Result<()> {
        let poll = || {
            let finished = has_finished(query());
            finished.map_err(|error| self.explain(RUNNING, error))
        };
        self.call(RUNNING, || Ok(self.watchdog.wait_until(poll)))?
    }

    fn explain(&self, action: &'static str, error: DriverError) -> Error {
        match error.0 {
            sys::CUresult::CUDA_ERROR_OUT_OF_MEMORY => Error::full(self.card.id, action),
            _ => Error::failed(self.card.id, action, describe(error)),
        }
    }
}

fn has_finished(answer: sys::CUresult) -> std::result::Result<bool, DriverError> {
    match answer {
        sys::CUresult::CUDA_ERROR_NOT_READY => Ok(false),
        other => other.result().map(|()| true),
    }
}

fn address(buffer: Handle, offset: usize) -> sys::CUdeviceptr {
    (buffer.0 + offset) as sys::CUdeviceptr
}

// Every block below relies on the contract of `Driver`: live handles and ranges inside their buffers.
#[allow(clippy::undocumented_unsafe_blocks)]
impl Driver for Context {
    fn info(&self) -> &GpuInfo {
        &self.card.info
    }

    fn toolchain(&self, _: &Program) -> String {
        self.nvrtc.toolchain(self.architecture)
    }

    fn build(&self, program: &Program, text: &str, _: bool) -> Result<(Handle, Vec<u8>)> {
        let cubin = self.nvrtc.compile(program, text, self.architecture)?;
        Ok((self.load(program, &cubin)?, cubin))
    }

    fn load(&self, _: &Program, binary: &[u8]) -> Result<Handle> {
        self.call("loading kernels", || unsafe {
            result::module::load_data(binary.as_ptr().cast())
        })
        .map(Handle::of)
    }

    /// The kernel's launch bounds have made the compiler fit it to its work-groups.
    fn kernel(&self, module: Handle, name: &'static str, _: usize) -> Result<Handle> {
        let name = CString::new(name).unwrap_or_default();
        self.call("finding a kernel", || unsafe {
            result::module::get_function(module.pointer(), name)
        })
        .map(Handle::of)
    }

    fn free_memory(&self) -> Result<Option<usize>> {
        self.call("measuring free memory", result::mem_get_info)
            .map(|(free, _)| Some(free))
    }

    fn allocate(&self, bytes: usize) -> Result<Option<Handle>> {
        self.call("allocating", || {
            match unsafe { result::malloc_sync(bytes) } {
                Err(DriverError(sys::CUresult::CUDA_ERROR_OUT_OF_MEMORY)) => Ok(None),
                other => other.map(|address| Some(Handle(address as usize))),
            }
        })
    }

    fn pin(&self, bytes: usize) -> Result<Pinned> {
        let address = Handle::of(self.call("pinning host memory", || unsafe {
            result::malloc_host(bytes, 0)
        })?);
        Ok(Pinned {
            owner: address,
            address,
        })
    }

    fn release(&self, resource: Resource) {
        // After a fault every call fails, and the context's end frees what is left.
        let _ = self.call("releasing", || unsafe {
            match resource {
                Resource::Memory(memory) => result::free_sync(address(memory, 0)),
                Resource::Pinned(pinned) => result::free_host(pinned.owner.pointer()),
                Resource::Stream(stream) => result::stream::destroy(stream.pointer()),
                Resource::Event(event) => result::event::destroy(event.pointer()),
                Resource::Module(module) => result::module::unload(module.pointer()),
                Resource::Kernel(_) => Ok(()),
            }
        });
    }

    fn stream(&self) -> Result<Handle> {
        self.call("creating a stream", || {
            result::stream::create(result::stream::StreamKind::NonBlocking)
        })
        .map(Handle::of)
    }

    fn synchronize(&self, stream: Handle) -> Result<()> {
        self.wait(|| unsafe { sys::cuStreamQuery(stream.pointer()) })
    }

    unsafe fn write(
        &self,
        stream: Handle,
        source: Pinned,
        target: Handle,
        at: Range<usize>,
    ) -> Result<()> {
        self.call("uploading", || unsafe {
            sys::cuMemcpyHtoDAsync_v2(
                address(target, at.start),
                source.address.pointer(),
                at.len(),
                stream.pointer(),
            )
            .result()
        })
    }

    fn read(&self, stream: Handle, source: Handle, offset: usize, target: &mut [u8]) -> Result<()> {
        self.call("downloading", || unsafe {
            result::memcpy_dtoh_async(target, address(source, offset), stream.pointer())?;
            result::stream::synchronize(stream.pointer())
        })
    }

    fn copy(
        &self,
        stream: Handle,
        source: Handle,
        from: Range<usize>,
        target: Handle,
        offset: usize,
    ) -> Result<()> {
        self.call("copying", || unsafe {
            result::memcpy_dtod_async(
                address(target, offset),
                address(source, from.start),
                from.len(),
                stream.pointer(),
            )
        })
    }

    fn zero(&self, stream: Handle, target: Handle, at: Range<usize>) -> Result<()> {
        self.call("clearing memory", || unsafe {
            sys::cuMemsetD32Async(address(target, at.start), 0, at.len() / 4, stream.pointer())
                .result()
        })
    }

    fn launch(
        &self,
        stream: Handle,
        kernel: Handle,
        groups: usize,
        group: usize,
        args: &[RawArg],
    ) -> Result<()> {
        let mut values: Vec<_> = args.iter().map(|arg| arg.value.cast_mut()).collect();
        let grid = (groups as u32, 1, 1);
        let block = (group as u32, 1, 1);
        self.call("launching a kernel", || unsafe {
            result::launch_kernel(
                kernel.pointer(),
                grid,
                block,
                0,
                stream.pointer(),
                &mut values,
            )
        })
    }

    fn record(&self, stream: Handle, timed: bool) -> Result<Handle> {
        use sys::CUevent_flags::{CU_EVENT_DEFAULT, CU_EVENT_DISABLE_TIMING};
        self.call("recording an event", || unsafe {
            let event = result::event::create(if timed {
                CU_EVENT_DEFAULT
            } else {
                CU_EVENT_DISABLE_TIMING
            })?;
            result::event::record(event, stream.pointer())
                .inspect_err(|_| _ = result::event::destroy(event))?;
            Ok(Handle::of(event))
        })
    }

    fn stream_wait(&self, stream: Handle, event: Handle) -> Result<()> {
        self.call("ordering streams", || unsafe {
            sys::cuStreamWaitEvent(stream.pointer(), event.pointer(), 0).result()
        })
    }

    fn host_wait(&self, event: Handle) -> Result<()> {
        self.wait(|| unsafe { sys::cuEventQuery(event.pointer()) })
    }

    fn is_done(&self, event: Handle) -> Result<bool> {
        self.call(RUNNING, || {
            has_finished(unsafe { sys::cuEventQuery(event.pointer()) })
        })
    }

    fn elapsed(&self, start: Handle, end: Handle) -> Result<Duration> {
        let milliseconds = self.call("reading a timer", || unsafe {
            result::event::elapsed(start.pointer(), end.pointer())
        })?;
        Ok(Duration::from_secs_f64(
            f64::from(milliseconds).max(0.0) / 1e3,
        ))
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        if self.watchdog.check().is_ok() {
            // SAFETY: this balances the `retain` in `open`; everything made in the context holds `self`.
            let _ = unsafe { result::primary_ctx::release(self.card.device) };
        }
    }
}
