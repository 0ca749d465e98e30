//! The [`Driver`] calls on an opened OpenCL device, using nothing newer than OpenCL 1.2.
#![allow(unsafe_code)]

use std::ffi::CString;
use std::mem::ManuallyDrop;
use std::ops::Range;
use std::ptr::{null, null_mut};
use std::time::Duration;

use opencl3::error_codes::{
    CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES, ClError,
};
use opencl3::types::{CL_BLOCKING, CL_NON_BLOCKING, cl_event, cl_int};
use opencl3::{command_queue as queue, event, kernel, memory, program};
use parking_lot::Mutex;

use super::Card;
use crate::driver::{Driver, Handle, Pinned, RawArg, Resource};
use crate::error::ErrorExt;
use crate::watchdog::Watchdog;
use crate::{Error, GpuInfo, Program, Result};

pub(crate) struct Context {
    card: Card,
    /// Maps and unmaps pinned memory, and places new buffers.
    mapping_queue: ManuallyDrop<queue::CommandQueue>,
    context: ManuallyDrop<opencl3::context::Context>,
    watchdog: Watchdog,
    /// A kernel's arguments are shared state until it is enqueued.
    launching: Mutex<()>,
}

impl Context {
    pub fn open(card: Card) -> Result<Self> {
        card.check()?;
        let refused = |error| {
            Error::unavailable(
                card.id,
                format!("no context could be created ({error}); check that the card is not full"),
            )
        };
        let context = opencl3::context::Context::from_device(&card.device).map_err(refused)?;
        #[allow(deprecated, reason = "its replacement needs OpenCL 2.0")]
        let mapping_queue = queue::CommandQueue::create_default(&context, 0).map_err(refused)?;
        Ok(Self {
            watchdog: Watchdog::new(card.id)?,
            card,
            mapping_queue: ManuallyDrop::new(mapping_queue),
            context: ManuallyDrop::new(context),
            launching: Mutex::new(()),
        })
    }

    fn check<T>(&self, action: &'static str, status: std::result::Result<T, cl_int>) -> Result<T> {
        self.watchdog.check()?;
        status.map_err(|code| match code {
            CL_MEM_OBJECT_ALLOCATION_FAILURE => Error::full(self.card.id, action),
            _ => Error::failed(self.card.id, action, ClError(code)),
        })
    }

    /// Checks an enqueued command and drops its event.
    fn enqueued(
        &self,
        action: &'static str,
        status: std::result::Result<cl_event, cl_int>,
    ) -> Result<()> {
        self.check(action, status)
            .map(|done| drop(event::Event::new(done)))
    }

    fn options(&self, program: &Program) -> String {
        match program.register_limit() {
            Some(registers) if self.card.info.has_ptx => {
                format!("-w -cl-std=CL1.2 -cl-nv-maxrregcount={registers}")
            }
            _ => "-w -cl-std=CL1.2".into(),
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        if self.watchdog.check().is_ok() {
            // SAFETY: nothing uses them after this.
            unsafe {
                ManuallyDrop::drop(&mut self.mapping_queue);
                ManuallyDrop::drop(&mut self.context);
            }
        }
    }
}

/// Views a handle as an event without taking it over.
fn borrowed(handle: Handle) -> ManuallyDrop<event::Event> {
    ManuallyDrop::new(event::Event::new(handle.pointer()))
}

// Every block below relies on the contract of `Driver`: live handles and ranges inside their buffers.
#[allow(clippy::undocumented_unsafe_blocks)]
impl Driver for Context {
    fn info(&self) -> &GpuInfo {
        &self.card.info
    }

    fn toolchain(&self, program: &Program) -> String {
        format!(
            "{} {} {}",
            self.card.info.name,
            self.card.software,
            self.options(program)
        )
    }

    fn build(
        &self,
        program: &Program,
        text: &str,
        wants_binary: bool,
    ) -> Result<(Handle, Vec<u8>)> {
        let built = program::Program::create_and_build_from_source(
            &self.context,
            text,
            &self.options(program),
        )
        .map_err(|log| Error::Compile {
            program: program.name().into(),
            log,
        })?;
        let binaries = wants_binary.then(|| built.get_binaries().map_err(|error| error.0));
        let mut binaries = self.check(
            "fetching compiled kernels",
            binaries.unwrap_or(Ok(Vec::new())),
        )?;
        Ok((
            Handle::of(Box::into_raw(Box::new(built))),
            binaries.pop().unwrap_or_default(),
        ))
    }

    fn load(&self, program: &Program, binary: &[u8]) -> Result<Handle> {
        let built = program::Program::create_and_build_from_binary(
            &self.context,
            &[binary],
            &self.options(program),
        );
        let built = self.check("loading kernels", built.map_err(|error| error.0))?;
        Ok(Handle::of(Box::into_raw(Box::new(built))))
    }

    fn kernel(&self, module: Handle, name: &'static str, group: usize) -> Result<Handle> {
        let action = "finding a kernel";
        let built = unsafe { &*module.pointer::<program::Program>() };
        let text = CString::new(name).unwrap_or_default();
        let function = self.check(action, kernel::create_kernel(built.get(), &text))?;
        let owner = kernel::Kernel::new(function);
        let most = owner.get_work_group_size(self.card.device.id());
        let most = self.check(action, most.map_err(|error| error.0))?;
        // NVIDIA's compiler fits a kernel to its work-groups, and may report less than it can run.
        if most < group && !self.card.info.has_ptx {
            return Err(Error::WorkGroup {
                device: self.card.id.to_string(),
                kernel: name,
                most,
            });
        }
        std::mem::forget(owner);
        Ok(Handle::of(function))
    }

    fn free_memory(&self) -> Result<Option<usize>> {
        Ok(None)
    }

    fn allocate(&self, bytes: usize) -> Result<Option<Handle>> {
        self.watchdog.check()?;
        if bytes > self.card.info.max_buffer {
            return Ok(None);
        }
        let context = self.context.get();
        let flags = memory::CL_MEM_READ_WRITE;
        let created = unsafe { memory::create_buffer(context, flags, bytes, null_mut()) };
        // A driver may find memory for a buffer only at its first use, where a full card would look
        // like a broken one.
        let place = |buffer| unsafe {
            let queue = self.mapping_queue.get();
            let flags = memory::CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
            queue::enqueue_migrate_mem_object(queue, 1, &buffer, flags, 0, null())
                .and_then(|done| event::Event::new(done).wait().map_err(|error| error.0))
                .map(|()| Handle::of(buffer))
                .inspect_err(|_| self.release(Resource::Memory(Handle::of(buffer))))
        };
        match created.and_then(place) {
            Err(CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_RESOURCES | CL_OUT_OF_HOST_MEMORY) => {
                Ok(None)
            }
            other => self.check("allocating", other).map(Some),
        }
    }

    fn pin(&self, bytes: usize) -> Result<Pinned> {
        self.watchdog.check()?;
        let action = "pinning host memory";
        let flags = memory::CL_MEM_READ_WRITE | memory::CL_MEM_ALLOC_HOST_PTR;
        let buffer = self.check(action, unsafe {
            memory::create_buffer(self.context.get(), flags, bytes, null_mut())
        })?;
        let mut address = null_mut();
        let mapped = unsafe {
            queue::enqueue_map_buffer(
                self.mapping_queue.get(),
                buffer,
                CL_BLOCKING,
                memory::CL_MAP_WRITE,
                0,
                bytes,
                &mut address,
                0,
                null(),
            )
        };
        let owner = Handle::of(buffer);
        self.enqueued(action, mapped)
            .inspect_err(|_| self.release(Resource::Memory(owner)))?;
        Ok(Pinned {
            owner,
            address: Handle::of(address),
        })
    }

    fn release(&self, resource: Resource) {
        if self.watchdog.check().is_err() {
            return;
        }
        // After a fault every call may fail, and the context's end frees what is left.
        let _ = unsafe {
            match resource {
                Resource::Memory(buffer) => memory::release_mem_object(buffer.pointer()),
                Resource::Pinned(Pinned { owner, address }) => {
                    let unmapped = queue::enqueue_unmap_mem_object(
                        self.mapping_queue.get(),
                        owner.pointer(),
                        address.pointer(),
                        0,
                        null(),
                    );
                    let _ = unmapped.map(|done| event::Event::new(done).wait());
                    memory::release_mem_object(owner.pointer())
                }
                Resource::Stream(stream) => queue::release_command_queue(stream.pointer()),
                Resource::Event(done) => event::release_event(done.pointer()),
                Resource::Kernel(function) => kernel::release_kernel(function.pointer()),
                Resource::Module(module) => {
                    drop(Box::from_raw(module.pointer::<program::Program>()));
                    Ok(())
                }
            }
        };
    }

    #[allow(deprecated, reason = "its replacement needs OpenCL 2.0")]
    fn stream(&self) -> Result<Handle> {
        let created = unsafe {
            queue::create_command_queue(
                self.context.get(),
                self.card.device.id(),
                queue::CL_QUEUE_PROFILING_ENABLE,
            )
        };
        self.check("creating a stream", created).map(Handle::of)
    }

    fn synchronize(&self, stream: Handle) -> Result<()> {
        if self.card.info.is_cpu {
            return self.check("running kernels", queue::finish(stream.pointer()));
        }
        let end = self.record(stream, false)?;
        let waited = self.host_wait(end);
        self.release(Resource::Event(end));
        waited
    }

    unsafe fn write(
        &self,
        stream: Handle,
        source: Pinned,
        target: Handle,
        at: Range<usize>,
    ) -> Result<()> {
        self.enqueued("uploading", unsafe {
            queue::enqueue_write_buffer(
                stream.pointer(),
                target.pointer(),
                CL_NON_BLOCKING,
                at.start,
                at.len(),
                source.address.pointer(),
                0,
                null(),
            )
        })
    }

    fn read(&self, stream: Handle, source: Handle, offset: usize, target: &mut [u8]) -> Result<()> {
        self.watchdog.check()?;
        self.enqueued("downloading", unsafe {
            queue::enqueue_read_buffer(
                stream.pointer(),
                source.pointer(),
                CL_BLOCKING,
                offset,
                target.len(),
                target.as_mut_ptr().cast(),
                0,
                null(),
            )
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
        self.enqueued("copying", unsafe {
            queue::enqueue_copy_buffer(
                stream.pointer(),
                source.pointer(),
                target.pointer(),
                from.start,
                offset,
                from.len(),
                0,
                null(),
            )
        })
    }

    fn zero(&self, stream: Handle, target: Handle, at: Range<usize>) -> Result<()> {
        let pattern = [0u32; 4];
        let width = if (at.start | at.end).is_multiple_of(16) {
            16
        } else {
            4
        };
        self.enqueued("clearing memory", unsafe {
            queue::enqueue_fill_buffer(
                stream.pointer(),
                target.pointer(),
                pattern.as_ptr().cast(),
                width,
                at.start,
                at.len(),
                0,
                null(),
            )
        })
    }

    fn launch(
        &self,
        stream: Handle,
        function: Handle,
        groups: usize,
        group: usize,
        args: &[RawArg],
    ) -> Result<()> {
        let action = "launching a kernel";
        // PoCL 3.1 aborts if launches of one kernel with different widths overlap, even across
        // contexts. So on a processor a launch waits for the last one on any other stream.
        static LAST_ON_CPU: Mutex<Option<(usize, event::Event)>> = Mutex::new(None);
        let mut last = self.card.info.is_cpu.then(|| LAST_ON_CPU.lock());
        let own: *mut std::ffi::c_void = stream.pointer();
        if let Some(Some((other, done))) = last.as_deref()
            && *other != own.addr()
        {
            // Its own stream reports any failure.
            let _ = done.wait();
        }
        let _alone = self.launching.lock();
        for (index, arg) in (0..).zip(args) {
            self.check(action, unsafe {
                kernel::set_kernel_arg(function.pointer(), index, arg.size, arg.value)
            })?;
        }
        let threads = groups * group;
        let done = event::Event::new(self.check(action, unsafe {
            queue::enqueue_nd_range_kernel(
                stream.pointer(),
                function.pointer(),
                1,
                null(),
                &threads,
                &group,
                0,
                null(),
            )
        })?);
        if let Some(last) = &mut last {
            **last = Some((own.addr(), done));
        }
        self.check(action, queue::flush(stream.pointer()))
    }

    fn record(&self, stream: Handle, _: bool) -> Result<Handle> {
        let action = "recording an event";
        let marker = Handle::of(self.check(action, unsafe {
            queue::enqueue_marker_with_wait_list(stream.pointer(), 0, null())
        })?);
        // Another queue may wait only for commands that were flushed.
        self.check(action, queue::flush(stream.pointer()))
            .inspect_err(|_| self.release(Resource::Event(marker)))?;
        Ok(marker)
    }

    fn stream_wait(&self, stream: Handle, done: Handle) -> Result<()> {
        let list: [cl_event; 1] = [done.pointer()];
        self.enqueued("ordering streams", unsafe {
            queue::enqueue_barrier_with_wait_list(stream.pointer(), 1, list.as_ptr())
        })
    }

    fn host_wait(&self, done: Handle) -> Result<()> {
        // Polling would take a core from a processor's kernels, whose time has no bound either.
        if !self.card.info.is_cpu {
            self.watchdog.wait_until(|| self.is_done(done))?;
        }
        // Only this makes what the commands did visible to the host.
        self.check("running kernels", event::wait_for_events(&[done.pointer()]))
    }

    fn is_done(&self, done: Handle) -> Result<bool> {
        // A negative status is the error that ended the command.
        let status = borrowed(done)
            .command_execution_status()
            .map_err(|error| error.0);
        let status = status.and_then(|status| {
            if status.0 < 0 {
                Err(status.0)
            } else {
                Ok(status.0)
            }
        });
        Ok(self.check("running kernels", status)? == event::CL_COMPLETE)
    }

    fn elapsed(&self, start: Handle, end: Handle) -> Result<Duration> {
        let time = |done| {
            self.check(
                "reading a timer",
                borrowed(done)
                    .profiling_command_end()
                    .map_err(|error| error.0),
            )
        };
        Ok(Duration::from_nanos(
            time(end)?.saturating_sub(time(start)?),
        ))
    }
}
