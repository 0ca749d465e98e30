//! The flags of every comparison.

use std::num::NonZeroUsize;

use anyhow::Result;
use bytesize::ByteSize;
use proofmill_device::Devices;

/// How to measure and how to print.
#[derive(clap::Args)]
pub struct Flags {
    /// Timed runs of each side, taken in turn
    #[arg(long, value_name = "N", default_value = "30")]
    pub pairs: NonZeroUsize,
    /// Base-2 logarithms of the sizes, in place of each case's usual ones
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = clap::value_parser!(u32).range(10..=26))]
    log_sizes: Option<Vec<u32>>,
    /// The most device memory that proofmill may take; the peer needs the rest
    #[arg(long, value_name = "SIZE", default_value = "30GiB")]
    memory: ByteSize,
    /// Print one JSON object a line instead of a table
    #[arg(long)]
    pub json: bool,
}

impl Flags {
    /// The sizes that were asked for, or else the `usual` ones.
    pub fn log_sizes<'a>(&'a self, usual: &'a [u32]) -> &'a [u32] {
        self.log_sizes.as_deref().unwrap_or(usual)
    }

    /// The first CUDA card, which is the one that the shims give the peers.
    pub fn devices(&self) -> Result<Devices> {
        let devices: Devices = "cuda:0".parse()?;
        Ok(devices.with_memory(self.memory.as_u64().try_into()?))
    }
}
