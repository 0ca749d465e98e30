//! The user's choice of devices, opened on first use.

use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, LazyLock, OnceLock};

use crate::driver::Driver;
use crate::{
    Device, DeviceId, Error, Faults, Gpu, Instructions, MemoryUse, Result, cuda, host_pool, opencl,
    survey, timeline,
};

/// Where work runs: [`Devices::auto`], or parsed from `cpu`, `cuda[:N]`, `opencl[:N]` or a
/// comma-separated list of those, which divides each job among them.
///
/// Devices are opened on first use. Clones share them, with their memory pools and loaded kernels,
/// so keep one value for the life of the program.
#[derive(Clone, Default)]
pub struct Devices {
    choice: Choice,
    memory: Option<usize>,
    /// The most threads in a work-group, once a kernel has had a lower limit than its device.
    work_group: Option<usize>,
    faults: Option<Arc<dyn Faults>>,
    opened: Arc<OnceLock<Result<Opened>>>,
}

#[derive(Clone, Default)]
enum Choice {
    #[default]
    Auto,
    /// The first of these that opens; the rest stand by.
    FirstOf(Vec<DeviceId>),
    AllOf(Vec<DeviceId>),
}

struct Opened {
    devices: Vec<Device>,
    standby: Vec<DeviceId>,
}

impl Devices {
    /// The fastest GPU, or the CPU if that is faster or if a single job is too small to repay
    /// starting a GPU. A proof whose device fails is redone on the next.
    pub fn auto() -> Self {
        Self::default()
    }

    /// The CPU alone, in the caller's rayon pool. No driver is loaded.
    pub fn cpu() -> Self {
        Self {
            choice: Choice::AllOf(vec![DeviceId::Cpu]),
            ..Self::default()
        }
    }

    /// The devices that `PROOFMILL_DEVICE` names, or `auto` if it is unset or empty. The variable
    /// is read once, and every call in the process shares the same opened devices.
    pub fn from_environment() -> Result<Self> {
        static SHARED: LazyLock<Result<Devices>> = LazyLock::new(|| {
            let names = std::env::var_os("PROOFMILL_DEVICE").unwrap_or_default();
            match names.to_string_lossy().trim() {
                "" => Ok(Devices::auto()),
                names => names.parse(),
            }
        });
        SHARED.clone()
    }

    /// The same choice, opened afresh, with at most `bytes` of buffers on each GPU.
    pub fn with_memory(self, bytes: usize) -> Self {
        Self {
            memory: Some(bytes),
            opened: Arc::default(),
            ..self
        }
    }

    /// Opens the devices now rather than on first use, and describes them.
    pub fn start(&self) -> Result<String> {
        Ok(self
            .open()?
            .iter()
            .map(Device::to_string)
            .collect::<Vec<_>>()
            .join(", "))
    }

    /// The memory use of the opened GPUs, added up.
    pub fn memory_use(&self) -> MemoryUse {
        (self.opened_gpus().map(Gpu::memory_use)).fold(MemoryUse::default(), |sum, one| MemoryUse {
            held: sum.held + one.held,
            peak: sum.peak + one.peak,
            allocations: sum.allocations + one.allocations,
        })
    }

    fn opened_gpus(&self) -> impl Iterator<Item = &Gpu> {
        (self.opened.get().into_iter().flatten())
            .flat_map(|opened| &opened.devices)
            .filter_map(Device::gpu)
    }

    fn opened(&self) -> Result<&Opened> {
        let open = || {
            let _span = timeline::span("open devices");
            match &self.choice {
                Choice::Auto => self.open_first(&survey::by_preference()),
                Choice::FirstOf(ids) => self.open_first(ids),
                Choice::AllOf(ids) => {
                    let devices = ids
                        .iter()
                        .map(|id| self.open_one(*id))
                        .collect::<Result<_>>()?;
                    Ok(Opened {
                        devices,
                        standby: Vec::new(),
                    })
                }
            }
        };
        self.opened.get_or_init(open).as_ref().map_err(Error::clone)
    }

    /// `ids` is not empty.
    fn open_first(&self, ids: &[DeviceId]) -> Result<Opened> {
        let standby = &ids[1..];
        match self.open_one(ids[0]) {
            Err(error) if !standby.is_empty() => {
                log::warn!("passing over a GPU: {error}");
                self.open_first(standby)
            }
            first => Ok(Opened {
                devices: vec![first?],
                standby: standby.to_vec(),
            }),
        }
    }

    fn open_one(&self, id: DeviceId) -> Result<Device> {
        let absent = || {
            Error::unavailable(
                id,
                "there is no such device; `proofmill devices` lists those present",
            )
        };
        let driver: Arc<dyn Driver> = match id {
            DeviceId::Cpu => return Instructions::chosen().map(|_| Device::Cpu),
            DeviceId::Cuda(index) => Arc::new(cuda::Context::open(
                cuda::cards()?.into_iter().nth(index).ok_or_else(absent)?,
            )?),
            DeviceId::OpenCl(index) => {
                let card = opencl::cards()?.into_iter().nth(index).ok_or_else(absent)?;
                Arc::new(opencl::Context::open(
                    card.with_groups_of(self.work_group)?,
                )?)
            }
        };
        Gpu::new(id, driver, self.memory, self.faults.clone()).map(Device::Gpu)
    }
}

/// Opening, replacing and clearing [`Devices`], which the library does on its users' behalf.
pub trait DevicesExt: Sized {
    /// The same choice, opened afresh, with GPUs that misbehave as `faults` says.
    fn with_faults(self, faults: Arc<dyn Faults>) -> Self;

    /// Treats the named devices as `auto` treats those it finds: one at a time, in this order.
    fn in_turn(self) -> Self;

    /// Clears what finished work has left in the opened GPUs' pooled and pinned memory, and in the
    /// host's pool.
    fn erase(&self);

    /// The opened devices, at least one.
    fn open(&self) -> Result<&[Device]>;

    /// The devices for one job that the CPU would finish in about `cpu_seconds`: under `auto`, the
    /// CPU if that is sooner than a GPU could start.
    fn for_one_job(&self, cpu_seconds: f64) -> Self;

    /// How often the opened GPUs' drivers have refused memory that the budget allowed.
    fn refusals(&self) -> u64;

    /// The same devices with another budget or smaller work-groups, if a new plan for those could avoid
    /// `fault`. The job that met it began at so many [`Self::refusals`].
    fn scaled_down(&self, fault: &Error, refusals: u64) -> Option<Self>;

    /// What to use when the opened device has failed. Devices named outright have no stand-in.
    fn stand_in(&self) -> Option<Self>;

    /// Each device by itself and with no stand-in, opened afresh, for a caller that deals out whole
    /// jobs. Under `auto` those are all the usable GPUs, and the second value is the CPU, which stands
    /// by.
    fn one_by_one(&self) -> (Vec<Self>, Option<Self>);
}

impl DevicesExt for Devices {
    fn with_faults(self, faults: Arc<dyn Faults>) -> Self {
        Self {
            faults: Some(faults),
            opened: Arc::default(),
            ..self
        }
    }

    fn in_turn(self) -> Self {
        let choice = match self.choice {
            Choice::AllOf(ids) => Choice::FirstOf(ids),
            other => other,
        };
        Self {
            choice,
            opened: Arc::default(),
            ..self
        }
    }

    fn erase(&self) {
        self.opened_gpus().for_each(Gpu::erase);
        host_pool::empty();
    }

    fn open(&self) -> Result<&[Device]> {
        self.opened().map(|opened| opened.devices.as_slice())
    }

    fn for_one_job(&self, cpu_seconds: f64) -> Self {
        // Loading the driver, creating a context and leaving it again.
        const GPU_START_SECONDS: f64 = 0.3;
        if matches!(self.choice, Choice::Auto)
            && self.opened.get().is_none()
            && cpu_seconds < GPU_START_SECONDS
        {
            log::debug!("auto takes the CPU: this job is shorter than starting a GPU");
            return Self::cpu();
        }
        self.clone()
    }

    fn refusals(&self) -> u64 {
        self.opened_gpus().map(|gpu| gpu.pool().refusals()).sum()
    }

    fn scaled_down(&self, fault: &Error, refusals: u64) -> Option<Self> {
        let pool = |device: &str| {
            let gpu = (self.opened_gpus()).find(|gpu| gpu.id().to_string() == device);
            gpu.map(Gpu::pool)
        };
        match fault {
            Error::WorkGroup { most, .. } => {
                return Some(Self {
                    work_group: Some(*most),
                    opened: Arc::default(),
                    ..self.clone()
                });
            }
            Error::Full { device, .. } => pool(device)?.shrink(),
            Error::OutOfMemory { device, .. } if self.refusals() > refusals => {
                pool(device)?.shrink()
            }
            // It is the budget that is too small. If that was lowered, the job's least is worth a try.
            Error::OutOfMemory {
                device,
                needed,
                available,
            } if pool(device)?.relax(needed.saturating_sub(*available)) => {}
            _ => return None,
        }
        Some(self.clone())
    }

    fn stand_in(&self) -> Option<Self> {
        let standby = self.opened().ok()?.standby.clone();
        (!standby.is_empty()).then(|| Self {
            choice: Choice::FirstOf(standby),
            opened: Arc::default(),
            ..self.clone()
        })
    }

    fn one_by_one(&self) -> (Vec<Self>, Option<Self>) {
        let alone = |id: &DeviceId| Self {
            choice: Choice::AllOf(vec![*id]),
            opened: Arc::default(),
            ..self.clone()
        };
        let in_turn = |ids: &[DeviceId]| match ids {
            [gpus @ .., last] if !gpus.is_empty() => {
                (gpus.iter().map(alone).collect(), Some(alone(last)))
            }
            _ => (ids.iter().map(alone).collect(), None),
        };
        match &self.choice {
            Choice::Auto => in_turn(&survey::by_preference()),
            Choice::FirstOf(ids) => in_turn(ids),
            Choice::AllOf(ids) => (ids.iter().map(alone).collect(), None),
        }
    }
}

impl FromStr for Devices {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let names = text.trim().to_ascii_lowercase();
        if names == "auto" {
            return Ok(Self::auto());
        }
        let ids: Option<_> = names
            .split(',')
            .map(|name| DeviceId::parse(name.trim()))
            .collect();
        let choice = Choice::AllOf(ids.ok_or_else(|| Error::BadName(text.into()))?);
        Ok(Self {
            choice,
            ..Self::default()
        })
    }
}

impl fmt::Debug for Devices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.choice {
            Choice::Auto => write!(f, "auto"),
            Choice::FirstOf(ids) => write!(f, "first of {ids:?}"),
            Choice::AllOf(ids) => write!(f, "all of {ids:?}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_parse_as_people_type_them() {
        let parsed = |text: &str| format!("{:?}", text.parse::<Devices>().unwrap());
        assert_eq!(parsed(" Auto "), "auto");
        assert_eq!(parsed("CUDA"), "all of [Cuda(0)]");
        assert_eq!(
            parsed("cuda:1, opencl:2,cpu"),
            "all of [Cuda(1), OpenCl(2), Cpu]"
        );
    }

    #[test]
    fn other_names_are_refused() {
        for text in ["", "gpu", "cpu:0", "cuda:", "cuda:-1", "cuda,", "auto,cpu"] {
            assert!(
                matches!(text.parse::<Devices>(), Err(Error::BadName(_))),
                "{text}"
            );
        }
    }

    #[test]
    fn auto_keeps_a_short_job_on_the_cpu_without_opening_anything() {
        let devices = Devices::auto();
        assert_eq!(
            devices.for_one_job(0.01).open().unwrap()[0].id(),
            DeviceId::Cpu
        );
        assert!(devices.opened.get().is_none());
        assert_eq!(format!("{:?}", devices.for_one_job(10.0)), "auto");
        let named: Devices = "cuda".parse().unwrap();
        assert_eq!(format!("{:?}", named.for_one_job(0.01)), "all of [Cuda(0)]");
    }
}
