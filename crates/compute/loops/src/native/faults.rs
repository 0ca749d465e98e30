//! Faults on the CPU. As in a kernel, the iteration notes its fault and goes on.

use parking_lot::Mutex;
use proofmill_device::Fault;

use crate::{Error, Result};

/// The fault that comes first in the source, of those that a launch has met.
#[derive(Default)]
pub struct Faults(Mutex<Option<Fault>>);

/// One place where a body can go wrong.
#[derive(Clone, Copy)]
pub struct Guard<'a>(&'a Faults, &'static Fault);

impl Faults {
    #[inline(always)]
    pub fn guard(&self, fault: &'static Fault) -> Guard<'_> {
        Guard(self, fault)
    }

    pub(crate) fn verdict(self) -> Result<()> {
        (self.0.into_inner()).map_or(Ok(()), |fault| Err(Error::Fault(fault)))
    }
}

impl Guard<'_> {
    /// Returns `condition`, and notes the fault if that is false.
    #[inline(always)]
    pub(crate) fn holds(self, condition: bool) -> bool {
        if !condition {
            self.note();
        }
        condition
    }

    #[cold]
    fn note(self) {
        let mut first = self.0.0.lock();
        *first = Some(first.map_or(*self.1, |first| first.min(*self.1)));
    }
}
