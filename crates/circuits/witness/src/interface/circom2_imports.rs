//! The functions through which a generator of circom 2 reports failures and logs.

use num_bigint::BigUint;
use proofmill_formats::{Prime, printable};
use wasmtime::{Caller, Extern, Linker, Module};

use crate::Cause;
use crate::host::{Host, ask, getter, peek};
use crate::tracking::Position;

/// Templates that the report of a failed assertion lists.
const MOST_PLACES: usize = 16;
/// The size of circom's buffer for a message.
const LONGEST_MESSAGE: usize = 256;

pub(super) fn link(linker: &mut Linker<Host>, module: &Module) -> wasmtime::Result<()> {
    let ends_own_lines = module.imports().any(|it| it.name() == "writeBufferMessage");
    let show_window = move |caller: Caller<'_, Host>| log_value(caller, ends_own_lines);
    linker
        .func_wrap("runtime", "exceptionHandler", raise)?
        .func_wrap(
            "runtime",
            "printErrorMessage",
            |mut caller: Caller<'_, Host>| note_place(&mut caller),
        )?
        .func_wrap("runtime", "writeBufferMessage", log_message)?
        .func_wrap("runtime", "showSharedRWMemory", show_window)?
        .func_wrap("runtime", "printDebug", |_: i32| ())?;
    Ok(())
}

/// circom's other codes are for signals that are set wrongly, which is ruled out beforehand.
fn raise(mut caller: Caller<'_, Host>, code: i32) -> wasmtime::Result<()> {
    const ASSERTION_FAILED: i32 = 4;
    const OUT_OF_MEMORY: i32 = 5;
    if code == ASSERTION_FAILED && caller.data().places.is_empty() {
        note_place(&mut caller)?;
    }
    let host = caller.data_mut();
    let cause = match code {
        ASSERTION_FAILED => Cause::Assertion(std::mem::take(&mut host.places)),
        OUT_OF_MEMORY => Cause::OutOfMemory(host.memory_limit),
        _ => Cause::Crashed(format!("circom's error {code}")),
    };
    host.stop(cause)
}

/// Fetches a message such as `Error in template Name_3 line: 7`.
fn note_place(caller: &mut Caller<'_, Host>) -> wasmtime::Result<()> {
    let message = fetch_message(caller)?;
    let place = message
        .trim_start_matches("Error in ")
        .replace(" line: ", " at line ");
    let position = Position::read(|name| {
        let global = caller.get_export(name).and_then(Extern::into_global)?;
        global.get(&mut *caller).i32()
    });
    let host = caller.data_mut();
    host.failed_at = host.failed_at.or(position);
    if host.places.len() < MOST_PLACES && !place.is_empty() {
        host.places.push(printable(place));
    }
    Ok(())
}

fn fetch_message(caller: &mut Caller<'_, Host>) -> wasmtime::Result<String> {
    let next = getter(caller, "getMessageChar")?;
    let mut message = Vec::new();
    for _ in 0..LONGEST_MESSAGE {
        match next.call(&mut *caller, ())? as u8 {
            0 => break,
            byte => message.push(byte),
        }
    }
    Ok(String::from_utf8_lossy(&message).into_owned())
}

/// Takes a string that was passed to `log`, or the newline that ends the call.
fn log_message(mut caller: Caller<'_, Host>) -> wasmtime::Result<()> {
    if caller.data_mut().log.offer() {
        match fetch_message(&mut caller)?.as_str() {
            "\n" => caller.data_mut().log.end_line(),
            item => caller.data_mut().log.push(item),
        }
    }
    Ok(())
}

fn log_value(mut caller: Caller<'_, Host>, ends_own_lines: bool) -> wasmtime::Result<()> {
    if !caller.data_mut().log.offer() {
        return Ok(());
    }
    let window = ask(&mut caller, "getSharedRWMemoryStart")?;
    let width = (4 * ask(&mut caller, "getFieldNumLen32")?).min(Prime::MOST_BYTES);
    let value = BigUint::from_bytes_le(peek(&caller, window, width));
    let log = &mut caller.data_mut().log;
    log.push(&value.to_string());
    if !ends_own_lines {
        log.end_line();
    }
    Ok(())
}
