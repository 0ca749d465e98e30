//! One opened GPU and what is pooled on it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use parking_lot::Mutex;

use crate::driver::{Driver, Handle, Resource};
use crate::loader::Loader;
use crate::memory::Pool;
use crate::staging::Ring;
use crate::{
    Buffer, DeviceId, Error, Event, Faults, GpuInfo, MemoryUse, Module, Program, Reservation,
    Result,
};

/// An opened CUDA or OpenCL device. Clones share it, and any thread may use it.
#[derive(Clone)]
pub struct Gpu(Arc<Opened>);

struct Opened {
    id: DeviceId,
    driver: Arc<dyn Driver>,
    pool: Arc<Pool>,
    ring: Ring,
    idle_streams: Mutex<BTreeMap<usize, Handle>>,
    info: GpuInfo,
    streams_made: AtomicUsize,
    loader: Loader,
    clock_origin: Mutex<Option<(Event, Instant)>>,
    faults: Option<Arc<dyn Faults>>,
}

impl Gpu {
    pub(crate) fn new(
        id: DeviceId,
        driver: Arc<dyn Driver>,
        budget: Option<usize>,
        faults: Option<Arc<dyn Faults>>,
    ) -> Result<Self> {
        let mut info = driver.info().clone();
        if let Some(faults) = &faults {
            faults.misreport(&mut info);
        }
        Ok(Self(Arc::new(Opened {
            id,
            info,
            pool: Arc::new(Pool::new(driver.clone(), id, budget, faults.clone())?),
            ring: Ring::new(driver.clone()),
            loader: Loader::new(id, driver.clone()),
            driver,
            idle_streams: Mutex::default(),
            streams_made: AtomicUsize::new(0),
            clock_origin: Mutex::default(),
            faults,
        })))
    }

    /// The name by which users choose it.
    pub fn id(&self) -> DeviceId {
        self.0.id
    }

    /// The properties and limits of this GPU.
    pub fn info(&self) -> &GpuInfo {
        &self.0.info
    }

    /// Whether `buffer` was allocated here.
    pub fn owns(&self, buffer: &Buffer) -> bool {
        Arc::ptr_eq(buffer.driver(), &self.0.driver)
    }

    /// Working memory, which returns to the pool when dropped. The pool clears it before the driver
    /// gets it back.
    pub fn scratch(&self, bytes: usize) -> Result<Buffer> {
        self.0.pool.take(bytes, true)
    }

    /// Memory for long-lived data that is no secret, which returns to the driver when dropped.
    pub fn resident(&self, bytes: usize) -> Result<Buffer> {
        self.0.pool.take(bytes, false)
    }

    /// The part of the budget that is neither reserved nor in use.
    pub fn unreserved(&self) -> usize {
        self.0.pool.unreserved()
    }

    /// Claims `bytes` of the budget.
    pub fn reserve(&self, bytes: usize) -> Result<Reservation> {
        self.0.pool.reserve(bytes)
    }

    /// The error for a job that needs `needed` bytes where `available` are left.
    pub fn shortage(&self, needed: usize, available: usize) -> Error {
        self.0.pool.shortage(needed, available)
    }

    /// What the pool holds.
    pub fn memory_use(&self) -> MemoryUse {
        self.0.pool.usage()
    }

    /// The loaded form of `program`, compiling it if need be.
    pub fn module(&self, program: &Program) -> Result<Module> {
        self.0.loader.module(program)
    }

    /// Loads programs from the disk cache, and compiles in parallel those that are not in it.
    pub fn load(&self, programs: &[Program]) -> Result<()> {
        self.0.loader.load(programs)
    }

    /// Clears the pooled and pinned memory that no work is using.
    pub(crate) fn erase(&self) {
        self.0.pool.erase();
        self.0.ring.erase();
    }

    pub(crate) fn driver(&self) -> &Arc<dyn Driver> {
        &self.0.driver
    }

    pub(crate) fn pool(&self) -> &Pool {
        &self.0.pool
    }

    pub(crate) fn ring(&self) -> &Ring {
        &self.0.ring
    }

    pub(crate) fn faults(&self) -> Option<&dyn Faults> {
        self.0.faults.as_deref()
    }

    /// The number and the handle of an idle stream, or of a new one.
    pub(crate) fn take_stream(&self) -> Result<(usize, Handle)> {
        if let Some(idle) = self.0.idle_streams.lock().pop_first() {
            return Ok(idle);
        }
        let number = self.0.streams_made.fetch_add(1, Ordering::Relaxed);
        Ok((number, self.0.driver.stream()?))
    }

    pub(crate) fn return_stream(&self, number: usize, handle: Handle) {
        self.0.idle_streams.lock().insert(number, handle);
    }

    /// One moment on both the device's clock and the host's.
    pub(crate) fn clock_origin(&self) -> Result<(Event, Instant)> {
        let mut origin = self.0.clock_origin.lock();
        if let Some(origin) = &*origin {
            return Ok(origin.clone());
        }
        let stream = self.0.driver.stream()?;
        let event = Event::record(&self.0.driver, stream, true)
            .and_then(|event| event.wait().map(|()| event));
        let now = Instant::now();
        self.0.driver.release(Resource::Stream(stream));
        Ok(origin.insert((event?, now)).clone())
    }
}

impl Drop for Opened {
    fn drop(&mut self) {
        for stream in self.idle_streams.get_mut().values() {
            self.driver.release(Resource::Stream(*stream));
        }
    }
}
