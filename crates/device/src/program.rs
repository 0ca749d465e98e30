//! Kernel source, and what it becomes once loaded.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::driver::{Driver, Handle, Resource};
use crate::{GpuInfo, Result};

const PRELUDE: &str = include_str!("../kernels/prelude.cl");
const REGISTERS_PER_UNIT: usize = 1 << 16;

/// One unit of compilation. Its text is generated only if the device has not loaded it yet.
#[derive(Clone)]
pub struct Program {
    name: String,
    group: usize,
    resident: usize,
    body: Arc<dyn Fn() -> String + Send + Sync>,
}

impl Program {
    /// Kernels launched in work-groups of `group` threads. Within a process, programs of one name,
    /// group size and residency must have one body.
    pub fn new(
        name: impl Into<String>,
        group: usize,
        body: impl Fn() -> String + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            group,
            resident: 1,
            body: Arc::new(body),
        }
    }

    /// Asks for few enough registers that `groups` work-groups fit on a multiprocessor.
    pub fn resident(self, groups: usize) -> Self {
        Self {
            resident: groups,
            ..self
        }
    }

    /// The name that messages use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The whole text as a device with these properties compiles it.
    pub fn text(&self, info: &GpuInfo) -> String {
        format!(
            "#define GROUP {}u\n#define RESIDENT {}\n#define HAS_PTX {}\n#define IS_CPU {}\n{PRELUDE}\n{}",
            self.group,
            self.resident,
            u8::from(info.has_ptx),
            u8::from(info.is_cpu),
            (self.body)()
        )
    }

    pub(crate) fn identity(&self) -> (String, usize, usize) {
        (self.name.clone(), self.group, self.resident)
    }

    /// The cap on registers that the residency implies on NVIDIA cards, which allot them in eights.
    pub(crate) fn register_limit(&self) -> Option<usize> {
        let registers = REGISTERS_PER_UNIT / (self.group * self.resident) / 8 * 8;
        (registers < 255).then_some(registers)
    }
}

/// A program loaded on one device.
#[derive(Clone)]
pub struct Module(Arc<Loaded>);

struct Loaded {
    driver: Arc<dyn Driver>,
    handle: Handle,
    group: usize,
    kernels: Mutex<HashMap<&'static str, Handle>>,
}

impl Module {
    pub(crate) fn new(driver: Arc<dyn Driver>, handle: Handle, program: &Program) -> Self {
        Self(Arc::new(Loaded {
            driver,
            handle,
            group: program.group,
            kernels: Mutex::default(),
        }))
    }

    /// The kernel of this name.
    pub fn kernel(&self, name: &'static str) -> Result<Kernel> {
        let mut kernels = self.0.kernels.lock();
        let handle = match kernels.get(name) {
            Some(handle) => *handle,
            None => *kernels
                .entry(name)
                .or_insert(self.0.driver.kernel(self.0.handle, name)?),
        };
        Ok(Kernel {
            module: self.clone(),
            handle,
            name,
        })
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        for (_, kernel) in self.kernels.get_mut().drain() {
            self.driver.release(Resource::Kernel(kernel));
        }
        self.driver.release(Resource::Module(self.handle));
    }
}

/// A kernel ready to launch.
#[derive(Clone)]
pub struct Kernel {
    module: Module,
    pub(crate) handle: Handle,
    pub(crate) name: &'static str,
}

impl Kernel {
    /// Threads in each of its work-groups.
    pub fn group(&self) -> usize {
        self.module.0.group
    }

    pub(crate) fn driver(&self) -> &Arc<dyn Driver> {
        &self.module.0.driver
    }
}
