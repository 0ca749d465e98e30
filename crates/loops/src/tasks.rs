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
        let (one, other) = (self.fork()?, self.fork()?);
        let (a, b) = rayon::join(|| first(&one), || second(&other));
        self.absorb(one).and(self.absorb(other))?;
        Ok((a?, b?))
    }

    /// Like [`Loops::join`], with a task for each of `items`.
    pub fn each<T: Send, R: Send, E: From<Error> + Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        task: impl Fn(&Self, T) -> Result<R, E> + Sync,
    ) -> Result<Vec<R>, E> {
        let forked = items.into_iter().map(|item| Ok((item, self.fork()?)));
        let (items, branches): (Vec<_>, Vec<_>) = forked.collect::<Result<_, Error>>()?;
        let results: Vec<_> = (items.into_par_iter().zip(&branches))
            .map(|(item, on)| task(on, item))
            .collect();
        (branches.into_iter()).try_for_each(|branch| self.absorb(branch))?;
        results.into_iter().collect()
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
