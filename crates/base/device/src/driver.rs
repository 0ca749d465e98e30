//! The one interface that CUDA and OpenCL both implement.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ops::Range;
use std::time::Duration;

use crate::{GpuInfo, Program, Result};

/// A driver's object: memory, a stream, an event, a module or a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Handle(pub usize);

impl Handle {
    pub fn of<T>(pointer: *mut T) -> Self {
        Self(pointer.expose_provenance())
    }

    pub fn pointer<T>(self) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.0)
    }
}

/// Page-locked host memory.
#[derive(Clone, Copy)]
pub(crate) struct Pinned {
    /// What the driver frees.
    pub owner: Handle,
    /// The host address.
    pub address: Handle,
}

/// Something that a driver made and must release.
pub(crate) enum Resource {
    Memory(Handle),
    Pinned(Pinned),
    Stream(Handle),
    Event(Handle),
    Module(Handle),
    Kernel(Handle),
}

/// One kernel argument: the address and size of its value. A buffer's value is its [`Handle`].
pub(crate) struct RawArg {
    pub value: *const c_void,
    pub size: usize,
}

/// Raw calls on one opened GPU, from any thread.
///
/// Every handle passed in must be live and come from this driver, and every range must lie inside
/// its buffer. The owning types (`Buffer`, `Stream`, `Event`, `Module`) see to both. Work on one
/// stream runs in order.
pub(crate) trait Driver: Send + Sync {
    fn info(&self) -> &GpuInfo;

    /// The compiler, its options for `program` and the card: all but the source that decides a binary.
    fn toolchain(&self, program: &Program) -> String;
    /// Compiles and loads `text`, returning the module and its binary, which is empty unless wanted
    /// or at hand.
    fn build(&self, program: &Program, text: &str, wants_binary: bool)
    -> Result<(Handle, Vec<u8>)>;
    fn load(&self, program: &Program, binary: &[u8]) -> Result<Handle>;
    /// Fails unless the kernel can run in work-groups of `group` threads.
    fn kernel(&self, module: Handle, name: &'static str, group: usize) -> Result<Handle>;

    /// Bytes that can still be allocated, where the driver tells.
    fn free_memory(&self) -> Result<Option<usize>>;
    /// `None` means that the card is full.
    fn allocate(&self, bytes: usize) -> Result<Option<Handle>>;
    fn pin(&self, bytes: usize) -> Result<Pinned>;
    fn release(&self, resource: Resource);

    fn stream(&self) -> Result<Handle>;
    fn synchronize(&self, stream: Handle) -> Result<()>;
    /// # Safety
    /// `source` must stay allocated and unchanged until the stream has passed the copy.
    unsafe fn write(
        &self,
        stream: Handle,
        source: Pinned,
        target: Handle,
        at: Range<usize>,
    ) -> Result<()>;
    /// Returns when `target` is filled.
    fn read(&self, stream: Handle, source: Handle, offset: usize, target: &mut [u8]) -> Result<()>;
    fn copy(
        &self,
        stream: Handle,
        source: Handle,
        from: Range<usize>,
        target: Handle,
        offset: usize,
    ) -> Result<()>;
    /// Both ends of `at` are multiples of four.
    fn zero(&self, stream: Handle, target: Handle, at: Range<usize>) -> Result<()>;
    fn launch(
        &self,
        stream: Handle,
        kernel: Handle,
        groups: usize,
        group: usize,
        args: &[RawArg],
    ) -> Result<()>;

    fn record(&self, stream: Handle, timed: bool) -> Result<Handle>;
    fn stream_wait(&self, stream: Handle, event: Handle) -> Result<()>;
    fn host_wait(&self, event: Handle) -> Result<()>;
    fn is_done(&self, event: Handle) -> Result<bool>;
    /// The time between two timed events that are done.
    fn elapsed(&self, start: Handle, end: Handle) -> Result<Duration>;
}
