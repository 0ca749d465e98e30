//! Host tasks that launch loops, each on a stream of its own.

use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;

use crate::{Error, Loops};

impl Loops {
    /// Runs two tasks in parallel. Loops launched afterwards follow the loops of both, and the host
    /// waits for none of them.
    pub fn join<A: Send, B: Send, E: From<Error> + Send>(
        &self,
        first: impl FnOnce(&Self) -> Result<A, E> + Send,
        second: impl FnOnce(&Self) -> Result<B, E> + Send,
    ) -> Result<(A, B), E> {
        let (a, b) = rayon::join(|| self.task(first), || self.task(second));
        Ok((a?, b?))
    }

    /// Like [`Loops::join`], with a task for each of `items`.
    pub fn each<T: Send, R: Send, E: From<Error> + Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        task: impl Fn(&Self, T) -> Result<R, E> + Sync,
    ) -> Result<Vec<R>, E> {
        let items: Vec<_> = items.into_iter().collect();
        let results: Vec<_> = (items.into_par_iter())
            .map(|item| self.task(|on| task(on, item)))
            .collect();
        results.into_iter().collect()
    }

    fn task<R, E: From<Error>>(&self, work: impl FnOnce(&Self) -> Result<R, E>) -> Result<R, E> {
        let branch = self.fork()?;
        let result = work(&branch);
        self.absorb(branch)?;
        result
    }

    fn fork(&self) -> Result<Self, Error> {
        let lane = (self.lane.as_ref().map(|lane| lane.lock().fork())).transpose()?;
        Ok(Self {
            device: self.device.clone(),
            lane: lane.map(|lane| Arc::new(Mutex::new(lane))),
            ..*self
        })
    }

    fn absorb(&self, task: Self) -> Result<(), Error> {
        let (Some(lane), Some(branch)) = (&self.lane, task.lane) else {
            return Ok(());
        };
        match Arc::try_unwrap(branch) {
            Ok(branch) => lane.lock().join(branch.into_inner())?,
            // One of the task's totals is being read on another thread.
            Err(shared) => {
                let mut branch = shared.lock();
                branch.drain()?;
                lane.lock().checks.merge(&branch.checks);
            }
        }
        Ok(())
    }
}
