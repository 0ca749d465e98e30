//! Kernel source, with what a compiler must know of its launches.

use std::sync::Arc;

use crate::GpuInfo;

const PRELUDE: &str = include_str!("../kernels/prelude.cl");
const REGISTERS_PER_UNIT: usize = 1 << 16;

/// One unit of compilation. Its text is generated only if the device has not loaded it yet.
#[derive(Clone)]
pub struct Program {
    name: String,
    pub(crate) group: usize,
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

    /// The same text for work-groups of another size.
    pub fn in_groups_of(self, group: usize) -> Self {
        Self { group, ..self }
    }

    /// The name that messages use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The threads that should fit on a multiprocessor at once.
    pub fn resident_threads(&self) -> usize {
        self.group * self.resident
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
        let registers = REGISTERS_PER_UNIT / self.resident_threads() / 8 * 8;
        (registers < 255).then_some(registers)
    }
}
