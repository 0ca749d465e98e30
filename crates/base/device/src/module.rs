//! A program once a device has loaded it, and its kernels.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::driver::{Driver, Handle, Resource};
use crate::{Program, Result};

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
            None => {
                let handle = self.0.driver.kernel(self.0.handle, name, self.0.group)?;
                *kernels.entry(name).or_insert(handle)
            }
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
