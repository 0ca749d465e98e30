//! The threads that kernels compile on.

use parking_lot::Mutex;

use crate::{Error, ErrorExt, Result};

/// Runs `work` on every job, on a thread for each core. These are plain threads because a job
/// holds a lock, and a waiting rayon thread could start a job that wants it.
pub(crate) fn on_threads<T: Send>(
    jobs: Vec<T>,
    work: impl Fn(T) -> Result<()> + Sync,
) -> Result<()> {
    // Compilers recurse deeply on long straight-line code.
    const STACK_BYTES: usize = 32 << 20;
    let threads = std::thread::available_parallelism()
        .map_or(1, usize::from)
        .min(jobs.len());
    let jobs = Mutex::new(jobs);
    let next = || jobs.lock().pop();
    std::thread::scope(|scope| {
        let start = |_| {
            std::thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, || std::iter::from_fn(next).try_for_each(&work))
        };
        let workers: Vec<_> = (0..threads).map(start).collect();
        workers.into_iter().try_for_each(|worker| {
            let worker =
                worker.map_err(|error| Error::failed("the host", "starting a thread", error))?;
            worker
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    })
}
