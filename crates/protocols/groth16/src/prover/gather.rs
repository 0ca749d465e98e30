//! Gathering the jobs that wait for a device, so that they can share its launches.
//!
//! No job ever waits for company. One that finds a free place runs alone, and when a place comes free
//! its first waiter leads as many of the others as may go together.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};

use parking_lot::Mutex;
use proofmill_arith::Secret;

/// Places on a device, for jobs that are slices of `T` and each give an `Outcome`.
///
/// A rayon thread must not use it, since the job that it waits for may need that very thread.
pub(super) struct Gatherer<T, Outcome> {
    most_together: usize,
    queue: Mutex<Queue<T, Outcome>>,
}

/// Jobs wait only while no place is free.
struct Queue<T, Outcome> {
    free_places: usize,
    waiting: VecDeque<Waiter<T, Outcome>>,
}

struct Waiter<T, Outcome> {
    job: Arc<Secret<T>>,
    reply: Sender<Reply<T, Outcome>>,
}

enum Reply<T, Outcome> {
    /// The waiter now holds a place, for itself and these others.
    Lead(Vec<Waiter<T, Outcome>>),
    Done(Outcome),
}

/// Dropping it lets the next jobs begin.
pub(super) struct Place<'a, T, Outcome>(&'a Gatherer<T, Outcome>);

impl<T: Clone, Outcome> Gatherer<T, Outcome> {
    pub fn new(places: usize, most_together: usize) -> Self {
        let queue = Mutex::new(Queue {
            free_places: places,
            waiting: VecDeque::new(),
        });
        Self {
            most_together,
            queue,
        }
    }

    /// The outcome of `job`, from this caller's `work` or from another's, which gives one for each of
    /// its jobs. If another's fails, the job waits again, so an error reaches only the thread that met it.
    ///
    /// The number of jobs is a power of two, which keeps the sizes of their buffers few.
    pub fn run<E>(
        &self,
        job: &[T],
        work: impl FnOnce(&[&[T]], Place<'_, T, Outcome>) -> Result<Vec<Outcome>, E>,
    ) -> Result<Outcome, E> {
        let followers = match self.wait(job) {
            Reply::Lead(followers) => followers,
            Reply::Done(outcome) => return Ok(outcome),
        };
        let place = Place(self);
        let mut jobs = Vec::from_iter(followers.iter().map(|follower| &follower.job[..]));
        jobs.push(job);
        let mut outcomes = work(&jobs, place)?;
        let own = outcomes.pop().expect("each job has an outcome");
        for (Waiter { job, reply }, outcome) in followers.into_iter().zip(outcomes) {
            // That leaves the clearing of the copy to its owner.
            drop(job);
            _ = reply.send(Reply::Done(outcome));
        }
        Ok(own)
    }

    fn wait(&self, job: &[T]) -> Reply<T, Outcome> {
        let mut copy: Option<Arc<Secret<T>>> = None;
        loop {
            let mut queue = self.queue.lock();
            if queue.free_places > 0 {
                queue.free_places -= 1;
                return Reply::Lead(Vec::new());
            }
            let Some(job) = copy.clone() else {
                drop(queue);
                copy = Some(Arc::new(job.to_vec().into()));
                continue;
            };
            let (reply, replies) = mpsc::channel();
            queue.waiting.push_back(Waiter { job, reply });
            drop(queue);
            if let Ok(reply) = replies.recv() {
                return reply;
            }
        }
    }
}

impl<T, Outcome> Drop for Place<'_, T, Outcome> {
    fn drop(&mut self) {
        let mut queue = self.0.queue.lock();
        let Some(leader) = queue.waiting.pop_front() else {
            queue.free_places += 1;
            return;
        };
        // They leave the queue with it, or a place that came free before it woke would split them.
        let count = 1 << (1 + queue.waiting.len()).min(self.0.most_together).ilog2();
        let followers = Vec::from_iter(queue.waiting.drain(..count - 1));
        _ = leader.reply.send(Reply::Lead(followers));
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    #[test]
    fn places_that_come_free_at_once_do_not_split_the_waiters() {
        let gatherer = &Gatherer::<u8, (u8, usize)>::new(0, 4);
        let work = |jobs: &[&[u8]], _: Place<'_, _, _>| {
            Ok::<_, ()>(Vec::from_iter(jobs.iter().map(|job| (job[0], jobs.len()))))
        };
        thread::scope(|scope| {
            let jobs = [0, 1, 2, 3].map(|job| scope.spawn(move || gatherer.run(&[job], work)));
            while gatherer.queue.lock().waiting.len() < jobs.len() {
                thread::yield_now();
            }
            drop([Place(gatherer), Place(gatherer)]);
            let outcomes = jobs.map(|job| job.join().unwrap().unwrap());
            assert_eq!(outcomes, [(0, 4), (1, 4), (2, 4), (3, 4)]);
        });
        assert_eq!(gatherer.queue.lock().free_places, 2);
    }
}
