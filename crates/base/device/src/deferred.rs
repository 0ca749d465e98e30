//! Launches return before their kernels have run. Each buffer therefore records the events at which
//! its last reads and its last write end, and the fault checks that its contents depend on.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use crate::{Buffer, Error, Event, Fault, Gpu, Result, Stream};

/// A list of events or checks is thinned out when it grows longer than this.
const MOST_KEPT: usize = 32;

/// Whether one launch met a fault. It is read from the device once, when first asked for.
pub struct Check {
    gpu: Gpu,
    /// A word for each of `faults`, which the kernel sets if it meets that one.
    flags: Buffer,
    faults: Arc<[Fault]>,
    done: Event,
    verdict: OnceLock<Result<()>>,
}

impl Check {
    /// The check of the launch that ends at `done`.
    pub fn new(gpu: &Gpu, flags: Buffer, faults: Arc<[Fault]>, done: Event) -> Self {
        Self {
            gpu: gpu.clone(),
            flags,
            faults,
            done,
            verdict: OnceLock::new(),
        }
    }

    fn verdict(&self) -> Result<()> {
        let read = || {
            self.done.wait()?;
            let mut flags = vec![0; 4 * self.faults.len()];
            self.gpu.stream()?.download(&self.flags, 0, &mut flags)?;
            let met = (self.faults.iter().zip(flags.chunks(4)))
                .filter_map(|(fault, flag)| (flag != [0; 4]).then_some(*fault));
            met.min().map_or(Ok(()), |fault| Err(Error::Fault(fault)))
        };
        self.verdict.get_or_init(read).clone()
    }
}

/// The checks that a result depends on, oldest first.
#[derive(Clone, Default)]
pub struct Checks(Vec<Arc<Check>>);

impl Checks {
    /// Adds `check`, unless it is there or known to have passed.
    pub fn add(&mut self, check: &Arc<Check>) {
        let has_passed = matches!(check.verdict.get(), Some(Ok(())));
        if has_passed || self.0.iter().any(|held| Arc::ptr_eq(held, check)) {
            return;
        }
        if self.0.len() >= MOST_KEPT {
            let first_failure = self.0.drain(..).find(|held| held.verdict().is_err());
            self.0.extend(first_failure);
        }
        self.0.push(check.clone());
    }

    /// Adds all of `other`.
    pub fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|check| self.add(check));
    }

    /// Waits for their launches, and returns the first fault.
    pub fn verdict(&self) -> Result<()> {
        self.0.iter().try_for_each(|check| check.verdict())
    }
}

/// The deferred work on one buffer. All of it is on that buffer's device.
#[derive(Default)]
pub struct Outstanding(Mutex<Uses>);

#[derive(Clone, Default)]
struct Uses {
    write: Option<Event>,
    /// The last read on each stream since `write`.
    reads: Vec<Event>,
    checks: Checks,
}

impl Outstanding {
    /// Holds `stream` back until it may read the buffer, or write it, and adds to `checks` what the
    /// contents depend on.
    pub fn order(&self, stream: &Stream, writes: bool, checks: &mut Checks) -> Result<()> {
        let uses = self.0.lock();
        checks.merge(&uses.checks);
        let reads = uses.reads.iter().filter(|_| writes);
        (uses.write.iter().chain(reads)).try_for_each(|event| stream.wait_for(event))
    }

    /// Notes a read that ends at `done`.
    pub fn read_until(&self, done: &Event) {
        let reads = &mut self.0.lock().reads;
        reads.retain(|earlier| !earlier.shares_stream_with(done));
        if reads.len() >= MOST_KEPT {
            reads.retain(|earlier| !matches!(earlier.is_done(), Ok(true)));
        }
        reads.push(done.clone());
    }

    /// Notes a write that was ordered as such and ends at `done`.
    pub fn written_until(&self, done: &Event, checks: &Checks) {
        *self.0.lock() = Uses {
            write: Some(done.clone()),
            reads: Vec::new(),
            checks: checks.clone(),
        };
    }

    /// Blocks until the contents are final, and returns the first fault on the way to them.
    pub fn wait_to_read(&self) -> Result<()> {
        let uses = self.0.lock().clone();
        uses.write.iter().try_for_each(Event::wait)?;
        uses.checks.verdict()
    }

    /// Blocks until nothing uses the buffer.
    pub fn wait_to_write(&mut self) -> Result<()> {
        self.wait_to_read()?;
        self.0.get_mut().reads.iter().try_for_each(Event::wait)?;
        *self = Self::default();
        Ok(())
    }
}
