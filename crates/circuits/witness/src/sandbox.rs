//! What a running generator may use, and what stops it.

use std::convert::Infallible;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use proofmill_formats::printable;
use wasmtime::{Linker, Memory, MemoryType, Module, Store, Trap, UpdateDeadline};

use crate::circuit_log::CircuitLog;
use crate::host::{Host, malformed};
use crate::instance::Instance;
use crate::machine_code::STACK_BYTES;
use crate::{Cancel, Cause};

/// How often a run is checked for being cancelled or out of time.
const TICK: Duration = Duration::from_millis(10);
const PAGE_BYTES: usize = 1 << 16;
/// The memory that snarkjs gives a generator that imports one. Pages cost nothing until touched.
const MOST_IMPORTED_PAGES: usize = 32767;

/// What one calculation may use.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes of the generator's memory. The default, 4 GiB, is all that WebAssembly can address.
    pub memory: usize,
    /// Elapsed time, ten minutes by default. Compiling is not counted.
    pub time: Duration,
}

impl Limits {
    /// So many bytes of memory, and so much time.
    pub fn new(memory: usize, time: Duration) -> Self {
        Self { memory, time }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::new(4 << 30, Duration::from_secs(600))
    }
}

/// A compiled generator, and the host functions that are all that it can reach.
pub(crate) struct Sandbox {
    module: Module,
    linker: Linker<Host>,
    limits: Limits,
}

impl Sandbox {
    pub fn new(module: Module, linker: Linker<Host>, limits: Limits) -> Self {
        Self {
            module,
            linker,
            limits,
        }
    }

    /// Gives `job` a fresh instance, on a thread with room for its stack.
    ///
    /// The calling thread watches the clock and `cancel`. To stop the run it advances wasmtime's
    /// epoch, which compiled code checks in every function and loop. `spent` counts against the limit.
    pub fn run<T: Send>(
        &self,
        spent: Duration,
        cancel: &Cancel,
        log: CircuitLog,
        job: impl FnOnce(&mut Instance) -> Result<T, Cause> + Send,
    ) -> Result<T, Cause> {
        if cancel.is_cancelled() {
            return Err(Cause::Cancelled);
        }
        let start = Instant::now() - spent;
        let store = self.store(start, cancel.clone(), log);
        let (running, ended) = mpsc::channel::<Infallible>();
        let work = move || {
            let _running = running;
            job(&mut self.instantiate(store)?)
        };
        thread::scope(|scope| {
            let builder = thread::Builder::new().stack_size(2 * STACK_BYTES);
            let worker = (builder.spawn_scoped(scope, work))
                .map_err(|error| Cause::Host(printable(error)))?;
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                if cancel.is_cancelled() || start.elapsed() >= self.limits.time {
                    self.module.engine().increment_epoch();
                }
            }
            (worker.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn store(&self, start: Instant, cancel: Cancel, log: CircuitLog) -> Store<Host> {
        let Limits { memory, time } = self.limits;
        let host = Host::new(memory.min(Limits::default().memory), log);
        let mut store = Store::new(self.module.engine(), host);
        store.limiter(|host| host);
        // All runs of a generator share the epoch, so it may have advanced to stop another.
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(move |mut store| {
            if cancel.is_cancelled() {
                store.data_mut().stop(Cause::Cancelled)
            } else if start.elapsed() >= time {
                store.data_mut().stop(Cause::OutOfTime(time))
            } else {
                Ok(UpdateDeadline::Continue(1))
            }
        });
        store
    }

    /// A module that imports anything beyond circom's functions and a memory is refused.
    fn instantiate(&self, mut store: Store<Host>) -> Result<Instance, Cause> {
        let mut linker = self.linker.clone();
        let imported_memory = self
            .module
            .imports()
            .find_map(|it| it.ty().memory().cloned());
        if let Some(wanted) = &imported_memory {
            let provided = provide_memory(&mut store, &mut linker, wanted);
            provided.map_err(|error| store.data_mut().explain(error))?;
        }
        let linked =
            (linker.instantiate_pre(&self.module)).map_err(|error| malformed(printable(error)))?;
        match linked.instantiate(&mut store) {
            Ok(exports) => Instance::new(store, exports),
            // circom 0.5 asks for the same memory however much data it puts there.
            Err(error)
                if imported_memory.is_some()
                    && error.downcast_ref() == Some(&Trap::MemoryOutOfBounds) =>
            {
                Err(Cause::OutOfMemory(store.data().memory_limit))
            }
            Err(error) => Err(store.data_mut().explain(error)),
        }
    }
}

/// circom 0.5 imports its memory and never grows it, so it gets all that it may have at once.
fn provide_memory(
    store: &mut Store<Host>,
    linker: &mut Linker<Host>,
    wanted: &MemoryType,
) -> wasmtime::Result<()> {
    let allowed = (store.data().memory_limit / PAGE_BYTES).min(MOST_IMPORTED_PAGES) as u64;
    let pages = allowed.max(wanted.minimum()).try_into().unwrap_or(u32::MAX);
    let memory = Memory::new(&mut *store, MemoryType::new(pages, None))?;
    store.data_mut().memory = Some(memory);
    linker.define(store, "env", "memory", memory)?;
    Ok(())
}
