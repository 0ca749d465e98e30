//! From WebAssembly to wasmtime's machine code, by way of the disk cache.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::atomic::{AtomicBool, Ordering};

use proofmill_device::Cache;
use proofmill_formats::printable;
use wasmtime::{Config, Engine, Module};

use crate::{Cause, tracking};

/// Several times what Node gives a generator.
pub(crate) const STACK_BYTES: usize = 8 << 20;
/// The folder of the cache.
pub(crate) const GENERATORS: &str = "generators";

pub(crate) struct MachineCode {
    pub module: Module,
    toolchain: String,
    digest: String,
    is_cached: AtomicBool,
}

impl MachineCode {
    /// Calls `announce` if the cache lacks it, and then compiles it.
    pub fn new(wasm: &[u8], announce: &dyn Fn()) -> Result<Self, Cause> {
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
        let digest = blake3::hash(wasm).to_string();
        let entry = Cache::of_user(GENERATORS).and_then(|it| it.get(&toolchain, &digest));
        let cached = entry.and_then(|code| load(&engine, &code));
        let is_cached = cached.is_some().into();
        let compile = || {
            announce();
            let tracked = tracking::instrument(wasm);
            Module::from_binary(&engine, tracked.as_deref().unwrap_or(wasm))
                .map_err(|error| Cause::NotAGenerator(printable(error.root_cause())))
        };
        Ok(Self {
            module: cached.map_or_else(compile, Ok)?,
            toolchain,
            digest,
            is_cached,
        })
    }

    /// Puts it in the cache, unless it is there.
    pub fn store(&self) {
        if !self.is_cached.swap(true, Ordering::Relaxed)
            && let Some(cache) = Cache::of_user(GENERATORS)
            && let Ok(code) = self.module.serialize()
        {
            cache.put(&self.toolchain, &self.digest, &code);
        }
    }
}

#[allow(unsafe_code)]
fn load(engine: &Engine, code: &[u8]) -> Option<Module> {
    // SAFETY: the entry matched its checksum, so these bytes are what `serialize` made. The folder
    // is the user's own, and is trusted as the program itself is.
    unsafe { Module::deserialize(engine, code) }.ok()
}
