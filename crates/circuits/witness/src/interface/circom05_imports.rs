//! The functions through which a generator of circom 0.5 reports failures, logs and steps.

use num_bigint::BigUint;
use proofmill_formats::{Prime, printable};
use wasmtime::{Caller, Linker};

use super::circom05_values::{TAG_BYTES, decode};
use crate::Cause;
use crate::events::Watch;
use crate::host::{Host, ask, malformed, peek};

/// The most bytes that are read of a place in the source.
const LONGEST_PLACE: usize = 4096;

/// The codes that `error` is called with.
const STACK_OUT_OF_MEMORY: u32 = 1;
const STACK_TOO_SMALL: u32 = 2;
const SIGNAL_UNASSIGNED: u32 = 5;
const SIGNAL_ASSIGNED_TWICE: u32 = 6;
const CONSTRAINT_FAILED: u32 = 7;
const ASSERTION_FAILED: u32 = 9;

pub(super) fn link(linker: &mut Linker<Host>) -> wasmtime::Result<()> {
    linker
        .func_wrap("runtime", "error", report)?
        .func_wrap("runtime", "log", log_value)?
        .func_wrap("runtime", "logGetSignal", log_read)?
        .func_wrap("runtime", "logSetSignal", log_write)?
        .func_wrap("runtime", "logStartComponent", log_component("START"))?
        .func_wrap("runtime", "logFinishComponent", log_component("FINISH"))?;
    Ok(())
}

/// If this returns, the generator goes on as it would have without its checks.
fn report(
    mut caller: Caller<'_, Host>,
    code: u32,
    _: u32,
    _: u32,
    _: u32,
    third: u32,
    fourth: u32,
) -> wasmtime::Result<()> {
    let cause = match code {
        // The compiler allows both, and snarkjs gives a witness.
        SIGNAL_UNASSIGNED | SIGNAL_ASSIGNED_TWICE => {
            caller.data_mut().has_read_unassigned |= code == SIGNAL_UNASSIGNED;
            return Ok(());
        }
        // A constraint that is stated before its signals are set may yet hold in the end.
        CONSTRAINT_FAILED | ASSERTION_FAILED if caller.data().has_read_unassigned => return Ok(()),
        CONSTRAINT_FAILED => Cause::Assertion(vec![place(&caller, fourth)]),
        ASSERTION_FAILED => Cause::Assertion(vec![place(&caller, third)]),
        STACK_OUT_OF_MEMORY | STACK_TOO_SMALL => {
            Cause::OutOfMemory(peek(&caller, 0, usize::MAX).len())
        }
        _ => Cause::Crashed(format!("circom's error {code}")),
    };
    caller.data_mut().stop(cause)
}

/// `circuit.circom at line 7`, for the string `/folder/circuit.circom:7:4` at `address`.
fn place(caller: &Caller<'_, Host>, address: u32) -> String {
    let bytes = peek(caller, address as usize, LONGEST_PLACE);
    let text = String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default());
    let in_file = text.rsplit(['/', '\\']).next().unwrap_or_default();
    match in_file.rsplitn(3, ':').collect::<Vec<_>>()[..] {
        [_column, line, file] => printable(format_args!("{file} at line {line}")),
        _ => printable(in_file),
    }
}

fn log_value(mut caller: Caller<'_, Host>, address: u32) -> wasmtime::Result<()> {
    if !caller.data_mut().log.offer() {
        return Ok(());
    }
    log_with_value(caller, "", address)
}

fn log_read(caller: Caller<'_, Host>, label: u32, address: u32) -> wasmtime::Result<()> {
    let Some(watch) = watch(&caller).filter(|it| it.events.reads) else {
        return Ok(());
    };
    let start = format!("GET {} --> ", watch.signal(label as usize));
    log_with_value(caller, &start, address)
}

fn log_write(caller: Caller<'_, Host>, label: u32, address: u32) -> wasmtime::Result<()> {
    let Some(watch) = watch(&caller).filter(|it| it.events.writes) else {
        return Ok(());
    };
    let start = format!("SET {} <-- ", watch.signal(label as usize));
    log_with_value(caller, &start, address)
}

fn log_component(step: &'static str) -> impl Fn(Caller<'_, Host>, u32) {
    move |mut caller, number| {
        if let Some(watch) = watch(&caller).filter(|it| it.events.components) {
            let line = format!("{step}: {}", watch.component(number as usize));
            log_line(&mut caller, &line);
        }
    }
}

fn watch<'a>(caller: &'a Caller<'_, Host>) -> Option<&'a Watch> {
    caller.data().log.watch.as_deref()
}

/// Logs a line of `start` and the value at `address`.
fn log_with_value(mut caller: Caller<'_, Host>, start: &str, address: u32) -> wasmtime::Result<()> {
    let width = ask(&mut caller, "getFrLen")?.saturating_sub(TAG_BYTES);
    let prime_address = ask(&mut caller, "getPRawPrime")?;
    let prime = Prime::new(peek(&caller, prime_address, width)).ok();
    let stored = peek(&caller, address as usize, TAG_BYTES + width);
    let is_whole = width >= 8 && stored.len() == TAG_BYTES + width;
    let Some(prime) = prime.filter(|_| is_whole) else {
        return caller
            .data_mut()
            .stop(malformed("it logs something that is no value"));
    };
    let mut value = vec![0; width];
    decode(&prime, stored, &mut value);
    let value = BigUint::from_bytes_le(&value);
    log_line(&mut caller, &format!("{start}{value}"));
    Ok(())
}

fn log_line(caller: &mut Caller<'_, Host>, line: &str) {
    let log = &mut caller.data_mut().log;
    log.push(line);
    log.end_line();
}
