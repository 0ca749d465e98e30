//! Turning programs into modules: from memory, from the disk cache, or by compiling them.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;

use crate::driver::{Driver, Handle};
use crate::threads::on_threads;
use crate::{Cache, DeviceId, Module, Program, Result, timeline};

/// What tells programs apart within a process: see [`Program::new`].
type Identity = (String, usize, usize);

/// The modules of one device.
pub(crate) struct Loader {
    id: DeviceId,
    driver: Arc<dyn Driver>,
    modules: Mutex<HashMap<Identity, Module>>,
    /// A lock for each program, so that two threads do not compile the same one.
    compiling: Mutex<HashMap<Identity, Arc<Mutex<()>>>>,
}

impl Loader {
    pub fn new(id: DeviceId, driver: Arc<dyn Driver>) -> Self {
        Self {
            id,
            driver,
            modules: Mutex::default(),
            compiling: Mutex::default(),
        }
    }

    pub fn module(&self, program: &Program) -> Result<Module> {
        let identity = program.identity();
        if let Some(module) = self.modules.lock().get(&identity) {
            return Ok(module.clone());
        }
        self.load(std::slice::from_ref(program))?;
        Ok(self.modules.lock()[&identity].clone())
    }

    pub fn load(&self, programs: &[Program]) -> Result<()> {
        let wanted: BTreeMap<_, _> = programs
            .iter()
            .filter(|program| !self.is_loaded(program))
            .map(|program| (program.identity(), program))
            .collect();
        if wanted.is_empty() {
            return Ok(());
        }
        let _span = timeline::span("load kernels");
        let info = self.driver.info();
        // PoCL has a cache of its own. Asked for a binary, it compiles every kernel, launched or not.
        let cache = if info.is_cpu {
            Cache::if_named("kernels")
        } else {
            Cache::of_user("kernels")
        };
        let cache = cache.as_ref();

        let missing = Mutex::new(Vec::new());
        on_threads(wanted.into_values().collect(), |program| {
            let text = program.text(info);
            let cached = cache.and_then(|cache| cache.get(&self.driver.toolchain(program), &text));
            match cached.and_then(|binary| self.driver.load(program, &binary).ok()) {
                Some(handle) => self.keep(program, handle),
                None => missing.lock().push((program, text)),
            }
            Ok(())
        })?;

        let missing = missing.into_inner();
        if !missing.is_empty() && (cache.is_some() || !info.is_cpu) {
            log::info!(
                "compiling kernels for {} ({} to build; later runs find them cached)",
                self.id,
                missing.len()
            );
        }
        on_threads(missing, |(program, text)| {
            self.compile(program, &text, cache)
        })
    }

    /// Compiles and keeps `program`, unless another thread does so first.
    fn compile(&self, program: &Program, text: &str, cache: Option<&Cache>) -> Result<()> {
        let turn = Arc::clone(self.compiling.lock().entry(program.identity()).or_default());
        let _alone = turn.lock();
        if self.is_loaded(program) {
            return Ok(());
        }
        let start = Instant::now();
        let (handle, binary) = self.driver.build(program, text, cache.is_some())?;
        log::debug!("compiled {} in {:.1?}", program.name(), start.elapsed());
        self.keep(program, handle);
        if let Some(cache) = cache {
            cache.put(&self.driver.toolchain(program), text, &binary);
        }
        Ok(())
    }

    fn is_loaded(&self, program: &Program) -> bool {
        self.modules.lock().contains_key(&program.identity())
    }

    fn keep(&self, program: &Program, handle: Handle) {
        let module = Module::new(self.driver.clone(), handle, program);
        let mut modules = self.modules.lock();
        modules.entry(program.identity()).or_insert(module);
    }
}
