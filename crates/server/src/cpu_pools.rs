//! Threads for proofs on the CPU.
//!
//! In a single rayon pool, a short proof's tasks would queue behind a long one's. So circuits of
//! different sizes get different pools, and the system shares the cores among those.

use std::sync::OnceLock;

use proofmill_engine::{Cause, ErrorKind, KeyInfo, Result};
use rayon::{ThreadPool, ThreadPoolBuilder};

/// One for every two doublings of the domain, which has at most 2^31 rows.
const SIZE_CLASSES: usize = 16;

#[derive(Default)]
pub struct CpuPools([OnceLock<ThreadPool>; SIZE_CLASSES]);

impl CpuPools {
    /// The pool for keys of this size, which starts on first use.
    pub fn for_key(&self, key: &KeyInfo) -> Result<&ThreadPool> {
        let cell = &self.0[key.domain_size.ilog2() as usize / 2];
        if let Some(pool) = cell.get() {
            return Ok(pool);
        }
        let builder = ThreadPoolBuilder::new().num_threads(rayon::current_num_threads());
        let pool = builder.build().map_err(|error| {
            let message = format!("threads cannot be started: {error}");
            Cause::Other(ErrorKind::Device, message)
        })?;
        Ok(cell.get_or_init(|| pool))
    }
}
