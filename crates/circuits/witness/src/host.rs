//! The host's side of one run: what the generator has reported, and why it was stopped.

use proofmill_formats::printable;
use wasmtime::{Caller, Extern, Memory, ResourceLimiter, Trap, TypedFunc, format_err};

use crate::Cause;
use crate::circuit_log::CircuitLog;
use crate::tracking::Position;

/// circom 0.5's table has an entry for each component, and circom 2's one for each template.
const LONGEST_TABLE: usize = 10_000_000;

pub(crate) struct Host {
    /// The most bytes that the memory may have.
    pub memory_limit: usize,
    /// It is known once the module has been instantiated.
    pub memory: Option<Memory>,
    pub log: CircuitLog,
    /// Where an assertion failed, innermost first.
    pub places: Vec<String>,
    /// The components that were running then, if they have returned since.
    pub failed_at: Option<Position>,
    /// Whether a generator of circom 0.5 has read a signal before giving it a value.
    pub has_read_unassigned: bool,
    /// Why the host ended the run, if it did.
    stop: Option<Cause>,
}

impl Host {
    pub fn new(memory_limit: usize, log: CircuitLog) -> Self {
        Self {
            memory_limit,
            memory: None,
            log,
            places: Vec::new(),
            failed_at: None,
            has_read_unassigned: false,
            stop: None,
        }
    }

    /// The error that ends the run, and that [`Self::explain`] turns back into `cause`.
    pub fn stop<T>(&mut self, cause: Cause) -> wasmtime::Result<T> {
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
        if to <= self.memory_limit {
            Ok(true)
        } else {
            self.stop(Cause::OutOfMemory(self.memory_limit))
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

/// For a host function: the generator's function `name`, which takes nothing and gives a number.
pub(crate) fn getter(
    caller: &mut Caller<'_, Host>,
    name: &str,
) -> wasmtime::Result<TypedFunc<(), u32>> {
    let function = caller.get_export(name).and_then(Extern::into_func);
    match function.and_then(|function| function.typed(&caller).ok()) {
        Some(function) => Ok(function),
        None => caller.data_mut().stop(lacks(name)),
    }
}

/// For a host function: the number that the generator's function `name` gives.
pub(crate) fn ask(caller: &mut Caller<'_, Host>, name: &str) -> wasmtime::Result<usize> {
    Ok(getter(caller, name)?.call(caller, ())? as usize)
}

/// For a host function: at most `length` bytes of the generator's memory from `address`.
pub(crate) fn peek<'a>(caller: &'a Caller<'_, Host>, address: usize, length: usize) -> &'a [u8] {
    let memory = caller.data().memory.map(|memory| memory.data(caller));
    let rest = memory
        .and_then(|bytes| bytes.get(address..))
        .unwrap_or_default();
    &rest[..rest.len().min(length)]
}

pub(crate) fn malformed(problem: impl ToString) -> Cause {
    Cause::NotAGenerator(problem.to_string())
}

pub(crate) fn lacks(function: &str) -> Cause {
    malformed(format_args!("it lacks the function {function}"))
}
