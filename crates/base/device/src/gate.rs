//! Limits how many jobs use a device's working memory at once.

use parking_lot::{Condvar, Mutex};

/// A counting semaphore that admits in order of arrival.
///
/// Do not call into rayon while holding a [`Pass`]: the thread could pick up another job that
/// waits for the same gate.
pub struct Gate {
    /// The next ticket to hand out, and the first that is not yet admitted.
    tickets: Mutex<(u64, u64)>,
    opened: Condvar,
}

/// Holds one of a gate's places until dropped.
pub struct Pass<'a>(&'a Gate);

impl Gate {
    /// A gate with this many places.
    pub fn new(places: usize) -> Self {
        Self {
            tickets: Mutex::new((0, places as u64)),
            opened: Condvar::new(),
        }
    }

    /// Waits for a place.
    pub fn enter(&self) -> Pass<'_> {
        let mut tickets = self.tickets.lock();
        let mine = tickets.0;
        tickets.0 += 1;
        self.opened
            .wait_while(&mut tickets, |tickets| mine >= tickets.1);
        Pass(self)
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        self.0.tickets.lock().1 += 1;
        self.0.opened.notify_all();
    }
}
