//! How witnesses share the cores with one another, and with the threads that feed a card.

use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// The witnesses that wait for their proofs take at most this much memory, or there is only one.
const MOST_WAITING_BYTES: usize = 1 << 30;
/// A job that has fewer cores than this to itself gains less from them than waking them costs.
const LEAST_CORES_TO_SPREAD: usize = 4;

/// How many witnesses of this size to calculate ahead of the proofs that are running.
pub(crate) fn witnesses_ahead(witness_bytes: usize) -> usize {
    (MOST_WAITING_BYTES / witness_bytes).clamp(1, rayon::current_num_threads())
}

/// Runs the calculation of one of so many `jobs` that are under way.
///
/// A generator spreads over the current rayon pool, which shortens a lone job. Among many, that adds
/// only the cost of waking threads, and takes cores from those that feed the card. So there it gets
/// a pool of one thread. A caller that is in a pool has chosen for itself.
pub(crate) fn calculate_among<T: Send>(jobs: usize, calculate: impl FnOnce() -> T + Send) -> T {
    static IDLE_POOLS: Mutex<Vec<ThreadPool>> = Mutex::new(Vec::new());
    let cores = rayon::current_num_threads();
    let has_room = jobs <= 1 || jobs * LEAST_CORES_TO_SPREAD <= cores;
    if has_room || cores == 1 || rayon::current_thread_index().is_some() {
        return calculate();
    }
    let idle = IDLE_POOLS.lock().pop();
    let new = || {
        let builder = ThreadPoolBuilder::new().thread_name(|_| "proofmill-witness".into());
        builder.num_threads(1).build().ok()
    };
    let Some(pool) = idle.or_else(new) else {
        return calculate();
    };
    let outcome = pool.install(calculate);
    IDLE_POOLS.lock().push(pool);
    outcome
}
