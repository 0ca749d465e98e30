//! Where loops run.

use std::sync::Arc;

use parking_lot::Mutex;
use proofmill_device::{Device, Devices, DevicesExt, Gpu};

use crate::Result;
use crate::task_stream::TaskStream;

/// A launch and the reading of its result take as long as this many light iterations on the host.
const LEAST_ITERATIONS_TO_LAUNCH: usize = 256;

/// The device on which loops run, and on a GPU the stream that they are enqueued on.
///
/// On a GPU a launch returns at once, and whatever needs its result waits for it. On the CPU a loop
/// runs in the caller's rayon pool before the launch returns.
pub struct Loops {
    pub(crate) device: Device,
    pub(crate) task_stream: Option<Arc<Mutex<TaskStream>>>,
    pub(crate) is_eager: bool,
    pub(crate) is_pooled: bool,
}

impl Loops {
    /// Loops on the first of `devices`.
    pub fn new(devices: &Devices) -> Result<Self> {
        let device = &devices.open()?[0];
        let task_stream = device.gpu().map(TaskStream::new).transpose()?;
        Ok(Self {
            device: device.clone(),
            task_stream: task_stream.map(|task_stream| Arc::new(Mutex::new(task_stream))),
            is_eager: false,
            is_pooled: true,
        })
    }

    /// Loops on the CPU.
    pub fn host() -> &'static Self {
        static HOST: Loops = Loops {
            device: Device::Cpu,
            task_stream: None,
            is_eager: false,
            is_pooled: true,
        };
        &HOST
    }

    /// Makes every launch wait for its kernel and report its own faults, for debugging.
    pub fn eager(self) -> Self {
        Self {
            is_eager: true,
            ..self
        }
    }

    /// These loops, or the host's if so few iterations do not repay a launch. The vectors that a
    /// loop uses follow it, each as a whole.
    pub fn for_size(&self, iterations: usize) -> &Self {
        if iterations < LEAST_ITERATIONS_TO_LAUNCH {
            return Self::host();
        }
        self
    }

    /// Waits for every loop so far, those of joined tasks included, and returns the first fault
    /// since the last call.
    pub fn wait(&self) -> Result<()> {
        let Some(task_stream) = &self.task_stream else {
            return Ok(());
        };
        let mut task_stream = task_stream.lock();
        task_stream.drain()?;
        Ok(std::mem::take(&mut task_stream.checks).verdict()?)
    }

    pub(crate) fn gpu(&self) -> Option<&Gpu> {
        self.device.gpu()
    }

    /// Ends a launch.
    pub(crate) fn wait_if_eager(&self) -> Result<()> {
        if self.is_eager { self.wait() } else { Ok(()) }
    }
}
