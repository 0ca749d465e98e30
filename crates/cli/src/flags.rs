//! Flags that several commands share.

use std::path::{Path, PathBuf};
use std::time::Duration;

use bytesize::ByteSize;
use proofmill_engine::{
    DeviceError, Devices, Forgeable, Generator, Limits, Method, Options, Plan, Source,
};

use crate::console;
use crate::error::Result;
use crate::recorder::Recorder;

/// The flags of every command that computes on a device. They are global so that a command with
/// subcommands of its own takes them at the end of the line too.
#[derive(clap::Args)]
pub struct DeviceFlags {
    /// auto, cpu, cuda[:N] or opencl[:N]; a comma-separated list divides the work
    #[arg(long, global = true, env = "PROOFMILL_DEVICE", default_value = "auto", value_parser = device_names)]
    device: Devices,
    /// The most memory to use on each GPU, such as 512M or 2G
    #[arg(long, global = true, value_name = "SIZE", value_parser = memory_size)]
    memory: Option<usize>,
    /// Write a timeline of host and device work that Perfetto opens
    #[arg(long, global = true, value_name = "FILE")]
    trace: Option<PathBuf>,
}

impl DeviceFlags {
    /// The chosen devices, not yet opened.
    pub fn devices(&self) -> Devices {
        match self.memory {
            Some(bytes) => self.device.clone().with_memory(bytes),
            None => self.device.clone(),
        }
    }

    pub fn is_tracing(&self) -> bool {
        self.trace.is_some()
    }

    /// What serves `--trace` and `-v` for a command with these files.
    pub fn recorder(&self, inputs: &[&Path], outputs: &[&Path]) -> Result<Recorder> {
        Recorder::new(self.trace.as_deref(), inputs, outputs)
    }
}

/// The flags that steer a proof's MSMs.
#[derive(clap::Args)]
pub struct PlanFlags {
    /// auto, cuzk, wlc, wlc-homogeneous, input-balanced, dbc, binary, window, pippenger-1, pippenger-4
    /// or pippenger-4-local
    #[arg(long, default_value = "auto")]
    method: Method,
    /// Manual MSM settings such as window=16,affine=2
    #[arg(long, value_name = "SETTINGS")]
    plan: Option<Plan>,
}

impl PlanFlags {
    pub fn options(&self) -> Options {
        Options::default()
            .method(self.method)
            .plan(self.plan.clone().unwrap_or_default())
    }
}

/// The flags of every command that runs a witness generator.
#[derive(clap::Args)]
pub struct GeneratorFlags {
    /// The most memory for the witness generator, such as 512M [default: 4G]
    #[arg(long, value_name = "SIZE", value_parser = memory_size)]
    wasm_memory: Option<usize>,
    /// The most seconds for the witness generator [default: 600]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    wasm_timeout: Option<Duration>,
}

impl GeneratorFlags {
    pub fn limits(&self) -> Limits {
        Limits::new(
            self.wasm_memory.unwrap_or(Limits::default().memory),
            self.wasm_timeout.unwrap_or(Limits::default().time),
        )
    }
}

/// The flags of the commands that run a witness generator once, for somebody who is watching.
#[derive(clap::Args)]
pub struct WitnessFlags {
    /// Show what the circuit passes to log(), which may be secret, on standard error
    #[arg(long)]
    log: bool,
    #[command(flatten)]
    limits: GeneratorFlags,
}

impl WitnessFlags {
    pub fn open(&self, wasm: Source) -> proofmill_engine::Result<Generator> {
        let generator = Generator::open(wasm, self.limits.limits())?;
        Ok(if self.log {
            generator.with_log(console::report)
        } else {
            generator
        })
    }
}

/// The flag of every command that would trust a proof.
#[derive(clap::Args)]
pub struct TrustFlag {
    /// For tests: take a key that has had no contribution, for which anyone can forge proofs
    #[arg(long)]
    allow_forgeable_key: bool,
}

impl TrustFlag {
    pub fn forgeable(&self) -> Forgeable {
        if self.allow_forgeable_key {
            Forgeable::Allow
        } else {
            Forgeable::Refuse
        }
    }
}

pub fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    let seconds = text.trim().trim_end_matches('s').parse().ok();
    (seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()))
        .filter(|time| !time.is_zero())
        .ok_or("give a number of seconds above zero, such as 30")
}

/// Scripts clear a variable by leaving it empty.
fn device_names(text: &str) -> std::result::Result<Devices, DeviceError> {
    match text {
        "" => Ok(Devices::auto()),
        names => names.parse(),
    }
}

/// People who write `2G` of memory mean 2 GiB, where bytesize would read 2 GB.
pub fn memory_size(text: &str) -> std::result::Result<usize, &'static str> {
    let text = text.trim().to_ascii_uppercase();
    let is_bare = text.ends_with(['K', 'M', 'G', 'T']);
    let size = (text + if is_bare { "iB" } else { "" }).parse::<ByteSize>();
    let size = size.map_err(|_| "give a size such as 512M, 1.5G or 2GB")?;
    Ok(size.as_u64().try_into().unwrap_or(usize::MAX))
}
