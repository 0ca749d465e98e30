//! Host tasks that launch loops, each on a stream of its own.

use std::sync::Arc;

use parking_lot::Mutex;
use proofmill_arith::parallel;

use crate::{Error, Loops};

impl Loops {
    /// Runs two tasks in parallel. Loops launched afterwards follow the loops of both, and the host
    /// waits for none of them.
    pub fn join<A: Send, B: Send, E: From<Error> + Send>(
        &self,
        first: impl FnOnce(&Self) -> Result<A, E> + Send,
        second: impl FnOnce(&Self) -> Result<B, E> + Send,
    ) -> Result<(A, B), E> {
        let (a, b) = parallel::join(|| self.task(first), || self.task(second));
        Ok((a?, b?))
    }

    /// Like [`Loops::join`], with a task for each of `items`.
    pub fn each<T: Send, R: Send, E: From<Error> + Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        task: impl Fn(&Self, T) -> Result<R, E> + Sync,
    ) -> Result<Vec<R>, E> {
        let mut jobs: Vec<_> = items.into_iter().map(|item| (Some(item), None)).collect();
        parallel::for_each_part(&mut jobs, 1, &|_, job| {
            let (item, result) = &mut job[0];
            *result = item.take().map(|item| self.task(|on| task(on, item)));
        });
        jobs.into_iter().filter_map(|(_, result)| result).collect()
    }

    fn task<R, E: From<Error>>(&self, work: impl FnOnce(&Self) -> Result<R, E>) -> Result<R, E> {
        let branch = self.fork()?;
        let result = work(&branch);
        self.absorb(branch)?;
        result
    }

    fn fork(&self) -> Result<Self, Error> {
        let task_stream = (self
            .task_stream
            .as_ref()
            .map(|task_stream| task_stream.lock().fork()))
        .transpose()?;
        Ok(Self {
            device: self.device.clone(),
            task_stream: task_stream.map(|task_stream| Arc::new(Mutex::new(task_stream))),
            ..*self
        })
    }

    fn absorb(&self, task: Self) -> Result<(), Error> {
        let (Some(task_stream), Some(branch)) = (&self.task_stream, task.task_stream) else {
            return Ok(());
        };
        match Arc::try_unwrap(branch) {
            Ok(branch) => task_stream.lock().join(branch.into_inner())?,
            // One of the task's totals is being read on another thread.
            Err(shared) => {
                let mut branch = shared.lock();
                branch.drain()?;
                task_stream.lock().checks.merge(&branch.checks);
            }
        }
        Ok(())
    }
}
