//! One task's stream, and the bookkeeping that lets its launches be deferred.

use proofmill_device::{Buffer, Checks, Error, Event, Gpu, Outstanding, Queue, Result, Stream};

/// A stream holds the buffers of its launches until the host has waited for it, so the host runs
/// no further ahead than this.
const MOST_LAUNCHES_AHEAD: usize = 512;

/// With this many joined tasks, the next takes over the stream of the oldest. Cards have no more
/// queues than that to run side by side.
const MOST_BRANCHES: usize = 32;

/// The work on a buffer that a launch uses, and whether the launch writes it.
pub(crate) type Use<'a> = (&'a Outstanding, bool);

/// The stream on which one task launches its loops, with the work that it has not waited for.
pub(crate) struct TaskStream {
    pub queue: Queue,
    /// The end of the last launch, unless the host has waited for it.
    last: Option<Event>,
    launches: usize,
    /// The streams of tasks that have joined this one, oldest first.
    branches: Vec<TaskStream>,
    /// The checks that `Loops::wait` has yet to report.
    pub checks: Checks,
}

impl TaskStream {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            queue: Queue::Gpu(gpu.stream()?),
            last: None,
            launches: 0,
            branches: Vec::new(),
            checks: Checks::default(),
        })
    }

    pub fn stream(&self) -> &Stream {
        match &self.queue {
            Queue::Gpu(stream) => stream,
            Queue::Cpu => unreachable!("only a GPU has streams"),
        }
    }

    /// Waits for all work, which returns its temporary buffers to the pool.
    pub fn drain(&mut self) -> Result<()> {
        self.last = None;
        self.launches = 0;
        self.stream().synchronize()?;
        self.branches.iter_mut().try_for_each(Self::drain)
    }

    /// Whether nothing has been launched since `event`.
    pub fn ends_at(&self, event: &Event) -> bool {
        self.last.as_ref().is_some_and(|last| last.is(event))
    }

    pub fn allocate(&mut self, bytes: usize, is_pooled: bool) -> Result<Buffer> {
        // Below this size, asking the driver how far the stream has come costs more than it saves.
        const LEAST_TO_RECLAIM: usize = 1 << 20;
        let gpu = self.stream().gpu().clone();
        let take = || {
            if is_pooled {
                gpu.scratch(bytes)
            } else {
                gpu.resident(bytes)
            }
        };
        if bytes >= LEAST_TO_RECLAIM && self.last.as_ref().map_or(Ok(false), Event::is_done)? {
            self.drain()?;
        }
        match take() {
            Err(Error::OutOfMemory { .. }) => self.drain().and_then(|()| take()),
            other => other,
        }
    }

    /// Orders the next launch after the work on what it uses, and returns the checks that it inherits.
    pub fn begin(&mut self, uses: &[Use<'_>]) -> Result<Checks> {
        if self.launches >= MOST_LAUNCHES_AHEAD {
            self.drain()?;
        }
        let mut checks = Checks::default();
        for (work, writes) in uses {
            work.order(self.stream(), *writes, &mut checks)?;
        }
        Ok(checks)
    }

    /// Marks the end of a launch.
    pub fn record(&mut self) -> Result<Event> {
        // Without an event nothing could wait for the launch later, so wait for it now.
        let done = (self.stream().record()).inspect_err(|_| _ = self.stream().synchronize())?;
        self.launches += 1;
        Ok(self.last.insert(done).clone())
    }

    /// A stream for a new task. The vectors that the task uses order it after this one.
    pub fn fork(&mut self) -> Result<Self> {
        let is_idle = |branch: &Self| branch.last.is_none();
        let oldest = (self.branches.len() >= MOST_BRANCHES).then_some(0);
        match self.branches.iter().position(is_idle).or(oldest) {
            Some(position) => Ok(self.branches.remove(position)),
            None => Self::new(self.stream().gpu()),
        }
    }

    /// Makes later launches follow those of a finished task, without blocking the host.
    pub fn join(&mut self, mut branch: Self) -> Result<()> {
        self.checks.merge(&std::mem::take(&mut branch.checks));
        if let Some(done) = &branch.last {
            self.stream().wait_for(done)?;
            self.record()?;
        }
        self.branches.push(branch);
        Ok(())
    }
}

/// Tells the vectors of a launch when it ends, and what its results depend on.
pub(crate) fn publish(uses: &[Use<'_>], done: &Event, checks: &Checks) {
    for (work, writes) in uses {
        if *writes {
            work.written_until(done, checks)
        } else {
            work.read_until(done)
        }
    }
}
