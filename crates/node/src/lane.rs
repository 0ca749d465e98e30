//! The threads that run jobs, in order of arrival.
//!
//! They are not libuv's, of which a few proofs would take all, and so hold up the application's files
//! and DNS. Nor are they rayon's, since a job waits for others. A thread ends when nothing is queued.

use std::collections::VecDeque;
use std::{io, thread};

use parking_lot::Mutex;

type Job = Box<dyn FnOnce() + Send>;

/// For proofs, witnesses and whatever else reads a whole key or circuit.
pub static LONG: Lane = Lane::new();
/// For what takes milliseconds, and should not wait behind a thousand proofs.
pub static SHORT: Lane = Lane::new();

/// Threads beyond one for each core, which may all be waiting for a card.
const SPARE_THREADS: usize = 4;

pub struct Lane(Mutex<Queue>);

struct Queue {
    jobs: VecDeque<Job>,
    threads: usize,
}

impl Lane {
    const fn new() -> Self {
        let jobs = VecDeque::new();
        Self(Mutex::new(Queue { jobs, threads: 0 }))
    }

    /// `job` must not panic.
    pub fn submit(&'static self, job: Job) -> io::Result<()> {
        let mut queue = self.0.lock();
        if queue.threads < rayon::current_num_threads() + SPARE_THREADS {
            let builder = thread::Builder::new().name("proofmill-job".into());
            match builder.spawn(|| self.work()) {
                Ok(_) => queue.threads += 1,
                Err(error) if queue.threads == 0 => return Err(error),
                Err(_) => {}
            }
        }
        queue.jobs.push_back(job);
        Ok(())
    }

    fn work(&self) {
        while let Some(job) = self.next() {
            job();
        }
    }

    fn next(&self) -> Option<Job> {
        let mut queue = self.0.lock();
        let job = queue.jobs.pop_front();
        queue.threads -= usize::from(job.is_none());
        job
    }
}
