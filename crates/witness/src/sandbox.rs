//! All that a running generator can reach, and what stops it.

use std::convert::Infallible;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use wasmtime::{
    Caller, Extern, InstancePre, Linker, Module, ResourceLimiter, Store, Trap, UpdateDeadline,
    format_err,
};

use crate::Cause;
use crate::compile::STACK_BYTES;
use crate::error::printable;

/// Templates that the report of a failed assertion lists.
const MOST_PLACES: usize = 16;
/// The size of circom's buffer for a message.
const LONGEST_MESSAGE: usize = 256;
/// circom's table has an entry for each distinct template.
const LONGEST_TABLE: usize = 1 << 20;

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

/// The host's side of one run.
pub(crate) struct Host {
    memory: usize,
    /// Why the host ended the run, if it did.
    stop: Option<Cause>,
    /// Where an assertion failed, innermost first.
    pub places: Vec<String>,
    pub has_logged: bool,
}

impl Host {
    fn stop<T>(&mut self, cause: Cause) -> wasmtime::Result<T> {
        self.stop = Some(cause);
        Err(format_err!("the host stopped the generator"))
    }

    /// Why a call into the generator failed.
    pub fn explain(&mut self, error: wasmtime::Error) -> Cause {
        match (self.stop.take(), error.downcast_ref::<Trap>()) {
            (Some(cause), _) => cause,
            (None, Some(Trap::IntegerDivisionByZero)) => Cause::DivisionByZero,
            (None, Some(trap)) => Cause::Crashed(printable(trap)),
            (None, None) => Cause::Host(printable(error.root_cause())),
        }
    }
}

impl ResourceLimiter for Host {
    fn memory_growing(&mut self, _: usize, to: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        match to <= self.memory {
            true => Ok(true),
            false => self.stop(Cause::OutOfMemory(self.memory)),
        }
    }

    fn table_growing(&mut self, _: usize, to: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        Ok(to <= LONGEST_TABLE)
    }

    fn memories(&self) -> usize {
        1
    }

    fn tables(&self) -> usize {
        1
    }
}

/// A compiled generator, linked to the host.
pub(crate) struct Sandbox {
    module: InstancePre<Host>,
    limits: Limits,
}

impl Sandbox {
    /// A module that imports anything beyond circom's functions is refused.
    pub fn new(module: &Module, limits: Limits) -> Result<Self, Cause> {
        let link = || {
            let drop_log = |mut caller: Caller<'_, Host>| caller.data_mut().has_logged = true;
            let mut linker = Linker::new(module.engine());
            linker
                .func_wrap("runtime", "exceptionHandler", raise)?
                .func_wrap("runtime", "printErrorMessage", note_place)?
                .func_wrap("runtime", "writeBufferMessage", drop_log)?
                .func_wrap("runtime", "showSharedRWMemory", drop_log)?
                .func_wrap("runtime", "printDebug", |_: i32| ())?;
            linker.instantiate_pre(module)
        };
        let module = link().map_err(|error| Cause::NotAGenerator(printable(error)))?;
        Ok(Self { module, limits })
    }

    /// Gives `job` a fresh instance, on a thread with room for its stack. This one keeps the time.
    pub fn run<T: Send>(
        &self,
        job: impl FnOnce(Store<Host>, wasmtime::Instance) -> Result<T, Cause> + Send,
    ) -> Result<T, Cause> {
        let mut store = self.store();
        let (running, ended) = mpsc::channel::<Infallible>();
        let work = move || {
            let _running = running;
            match self.module.instantiate(&mut store) {
                Ok(instance) => job(store, instance),
                Err(error) => Err(store.data_mut().explain(error)),
            }
        };
        thread::scope(|scope| {
            let builder = thread::Builder::new().stack_size(2 * STACK_BYTES);
            let worker = (builder.spawn_scoped(scope, work))
                .map_err(|error| Cause::Host(printable(error)))?;
            let mut wait = self.limits.time;
            while ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                self.module.module().engine().increment_epoch();
                wait = Duration::from_millis(10);
            }
            (worker.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn store(&self) -> Store<Host> {
        let (Limits { memory, time }, start) = (self.limits, Instant::now());
        let host = Host {
            memory: memory.min(Limits::default().memory),
            stop: None,
            places: Vec::new(),
            has_logged: false,
        };
        let mut store = Store::new(self.module.module().engine(), host);
        store.limiter(|host| host);
        // All runs of a generator share the epoch, so a tick may be for another's deadline.
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(move |mut store| match start.elapsed() < time {
            true => Ok(UpdateDeadline::Continue(1)),
            false => store.data_mut().stop(Cause::OutOfTime(time)),
        });
        store
    }
}

/// circom's other codes are for signals that are set wrongly, which is ruled out beforehand.
fn raise(mut caller: Caller<'_, Host>, code: i32) -> wasmtime::Result<()> {
    let host = caller.data_mut();
    let cause = match code {
        4 => Cause::Assertion(std::mem::take(&mut host.places)),
        5 => Cause::OutOfMemory(host.memory),
        _ => Cause::Crashed(format!("circom's error {code}")),
    };
    host.stop(cause)
}

/// Called for each template on the way out of a failed assertion, with a message such as
/// `Error in template Name_3 line: 7` to fetch.
fn note_place(mut caller: Caller<'_, Host>) -> wasmtime::Result<()> {
    let next = caller
        .get_export("getMessageChar")
        .and_then(Extern::into_func);
    let next = next.ok_or_else(|| format_err!("getMessageChar is not exported"))?;
    let (next, mut message) = (next.typed::<(), u32>(&caller)?, String::new());
    for _ in 0..LONGEST_MESSAGE {
        match next.call(&mut caller, ())? as u8 {
            0 => break,
            byte => message.push(byte.into()),
        }
    }
    let place = message.trim_start_matches("Error in ");
    let places = &mut caller.data_mut().places;
    if places.len() < MOST_PLACES {
        places.push(printable(place.replace(" line: ", " at line ")));
    }
    Ok(())
}
