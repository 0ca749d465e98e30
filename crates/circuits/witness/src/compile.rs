//! From WebAssembly to machine code, by way of the disk cache.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use proofmill_device::{Cache, timeline};
use proofmill_formats::printable;
use wasmtime::{Config, Engine, Module};

use crate::{Cause, tracking};

/// Several times what Node gives a generator.
pub(crate) const STACK_BYTES: usize = 8 << 20;

pub(crate) fn compile(wasm: &[u8]) -> Result<Module, Cause> {
    let _span = timeline::span("load generator");
    let mut config = Config::new();
    config
        .epoch_interruption(true)
        .max_wasm_stack(STACK_BYTES)
        .async_stack_size(STACK_BYTES)
        // Its image of the memory would be a file, which a limit on the size of files can refuse.
        .memory_init_cow(false)
        // Traps are reported without a backtrace, which halves what is stored and loaded.
        .wasm_backtrace_max_frames(None)
        .generate_address_map(false);
    let engine = Engine::new(&config).map_err(|error| Cause::Host(printable(error)))?;

    // The hash covers wasmtime's version, these settings and the processor's features.
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    let toolchain = hasher.hash_one(engine.precompile_compatibility_hash());
    let toolchain = format!("{toolchain}-{}", tracking::VERSION);
    let source = blake3::hash(wasm).to_hex();
    let cache = Cache::of_user("generators");
    let entry = cache.as_ref().and_then(|it| it.get(&toolchain, &source));
    if let Some(module) = entry.and_then(|code| load(&engine, &code)) {
        return Ok(module);
    }

    log::info!("compiling the witness generator (later runs find it cached)");
    let tracked = tracking::instrument(wasm);
    let module = Module::from_binary(&engine, tracked.as_deref().unwrap_or(wasm))
        .map_err(|error| Cause::NotAGenerator(printable(error.root_cause())))?;
    if let (Some(cache), Ok(code)) = (cache, module.serialize()) {
        cache.put(&toolchain, &source, &code);
    }
    Ok(module)
}

#[allow(unsafe_code)]
fn load(engine: &Engine, code: &[u8]) -> Option<Module> {
    // SAFETY: the entry matched its checksum, so these bytes are what `serialize` made. The folder
    // is the user's own, and is trusted as the program itself is.
    unsafe { Module::deserialize(engine, code) }.ok()
}
