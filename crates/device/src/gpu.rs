//! One opened GPU and what is pooled on it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use parking_lot::Mutex;

use crate::cache::Cache;
use crate::driver::{Driver, Handle, Resource};
use crate::memory::Pool;
use crate::staging::Ring;
use crate::{
    Buffer, DeviceId, Error, Event, GpuInfo, MemoryUse, Module, Program, Reservation, Result,
    Stream, timeline,
};

/// Makes a device misbehave, so that tests can exercise recovery.
pub trait Faults: Send + Sync {
    /// An error here fails the launch of the named kernel.
    fn before_launch(&self, _kernel: &str) -> Result<()> {
        Ok(())
    }

    /// May change what was read from the device.
    fn after_download(&self, _bytes: &mut [u8]) {}
}

/// An opened CUDA or OpenCL device. Clones share it, and any thread may use it.
#[derive(Clone)]
pub struct Gpu(Arc<Opened>);

type Identity = (String, usize, usize);

struct Opened {
    id: DeviceId,
    driver: Arc<dyn Driver>,
    pool: Arc<Pool>,
    ring: Ring,
    idle_streams: Mutex<BTreeMap<usize, Handle>>,
    streams_made: AtomicUsize,
    modules: Mutex<HashMap<Identity, Module>>,
    /// A lock for each program, so that two threads do not compile the same one.
    compiling: Mutex<HashMap<Identity, Arc<Mutex<()>>>>,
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
        Ok(Self(Arc::new(Opened {
            id,
            pool: Arc::new(Pool::new(driver.clone(), id, budget)?),
            ring: Ring::new(driver.clone()),
            driver,
            idle_streams: Mutex::default(),
            streams_made: AtomicUsize::new(0),
            modules: Mutex::default(),
            compiling: Mutex::default(),
            clock_origin: Mutex::default(),
            faults,
        })))
    }

    /// Its name on the command line.
    pub fn id(&self) -> DeviceId {
        self.0.id
    }

    /// Its properties.
    pub fn info(&self) -> &GpuInfo {
        self.0.driver.info()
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

    /// A stream that nothing else is using.
    pub fn stream(&self) -> Result<Stream> {
        let idle = self.0.idle_streams.lock().pop_first();
        let (number, handle) = match idle {
            Some(idle) => idle,
            None => (
                self.0.streams_made.fetch_add(1, Ordering::Relaxed),
                self.0.driver.stream()?,
            ),
        };
        Ok(Stream::new(self.clone(), number, handle))
    }

    /// The loaded form of `program`, compiling it if need be.
    pub fn module(&self, program: &Program) -> Result<Module> {
        let identity = program.identity();
        if let Some(module) = self.0.modules.lock().get(&identity) {
            return Ok(module.clone());
        }
        self.load(std::slice::from_ref(program))?;
        Ok(self.0.modules.lock()[&identity].clone())
    }

    /// Loads programs from the disk cache, and compiles in parallel those that are not in it.
    pub fn load(&self, programs: &[Program]) -> Result<()> {
        let is_loaded = |program: &Program| self.0.modules.lock().contains_key(&program.identity());
        if programs.iter().all(is_loaded) {
            return Ok(());
        }
        let _span = timeline::span("load kernels");
        let driver = &self.0.driver;
        // PoCL has a cache of its own. Asked for a binary, it compiles every kernel, launched or not.
        let cache = match self.info().is_cpu {
            true => Cache::if_named("kernels"),
            false => Cache::of_user("kernels"),
        };
        let keep = |program: &Program, handle| {
            let module = Module::new(driver.clone(), handle, program);
            (self.0.modules.lock().entry(program.identity())).or_insert(module);
        };

        let wanted: BTreeMap<_, _> = programs
            .iter()
            .filter(|program| !is_loaded(program))
            .map(|program| (program.identity(), program))
            .collect();
        let missing = Mutex::new(Vec::new());
        on_threads(wanted.into_values().collect(), |program| {
            let (toolchain, text) = (driver.toolchain(program), program.text(self.info()));
            let cached = cache
                .as_ref()
                .and_then(|cache| cache.get(&toolchain, &text));
            match cached.and_then(|binary| driver.load(program, &binary).ok()) {
                Some(handle) => keep(program, handle),
                None => missing.lock().push((program, toolchain, text)),
            }
            Ok(())
        })?;

        let missing = missing.into_inner();
        if !missing.is_empty() && (cache.is_some() || !self.info().is_cpu) {
            log::info!(
                "compiling kernels for {} ({} to build; later runs find them cached)",
                self.id(),
                missing.len()
            );
        }
        on_threads(missing, |(program, toolchain, text)| {
            let turn = (self
                .0
                .compiling
                .lock()
                .entry(program.identity())
                .or_default())
            .clone();
            let _alone = turn.lock();
            if is_loaded(program) {
                return Ok(());
            }
            let start = Instant::now();
            let (handle, binary) = driver.build(program, &text, cache.is_some())?;
            log::debug!("compiled {} in {:.1?}", program.name(), start.elapsed());
            keep(program, handle);
            cache
                .as_ref()
                .inspect(|cache| cache.put(&toolchain, &text, &binary));
            Ok(())
        })
    }

    /// Clears the pooled and pinned memory that no work is using.
    pub(crate) fn erase(&self) {
        self.0.pool.erase();
        self.0.ring.erase();
    }

    pub(crate) fn driver(&self) -> &Arc<dyn Driver> {
        &self.0.driver
    }

    pub(crate) fn ring(&self) -> &Ring {
        &self.0.ring
    }

    pub(crate) fn faults(&self) -> Option<&dyn Faults> {
        self.0.faults.as_deref()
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

/// Runs `work` on every job, on a thread for each core. These are plain threads because a job
/// holds a lock, and a waiting rayon thread could start a job that wants it.
fn on_threads<T: Send>(jobs: Vec<T>, work: impl Fn(T) -> Result<()> + Sync) -> Result<()> {
    // Compilers recurse deeply on long straight-line code.
    const STACK_BYTES: usize = 32 << 20;
    let threads = std::thread::available_parallelism()
        .map_or(1, usize::from)
        .min(jobs.len());
    let jobs = Mutex::new(jobs);
    let next = || jobs.lock().pop();
    std::thread::scope(|scope| {
        let start = |_| {
            std::thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, || std::iter::from_fn(next).try_for_each(&work))
        };
        let workers: Vec<_> = (0..threads).map(start).collect();
        workers.into_iter().try_for_each(|worker| {
            let worker =
                worker.map_err(|error| Error::failed("the host", "starting a thread", error))?;
            worker
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    })
}
