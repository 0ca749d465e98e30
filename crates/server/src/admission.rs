//! The bounds on unfinished work. A request is counted before its body is read.
//!
//! Each circuit has an account. An account may not hold more bytes than it leaves free, as in
//! Choudhury and Hahne's dynamic thresholds, so n busy circuits leave about 1/(n + 1) of the bytes
//! to the next one. The same goes for the connections that wait for its proofs.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use tokio::sync::{Semaphore, watch};
use tokio::time::Instant;

use crate::config::Limits;
use crate::refusal::{Refusal, Result};

/// Whose work a job counts as: a circuit's, through all of its reloads, or verification's.
pub struct Account {
    id: u64,
    /// Turns to run a generator or a verifier, of which there is one for each thread.
    pub turns: Arc<Semaphore>,
}

impl Account {
    pub fn new() -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self {
            id: NEXT_ID.fetch_add(1, Relaxed),
            turns: Arc::new(Semaphore::new(rayon::current_num_threads())),
        }
    }
}

#[derive(Clone)]
pub struct Admission {
    ledger: watch::Sender<Ledger>,
    limits: Limits,
}

#[derive(Default)]
struct Ledger {
    /// Only the accounts that have jobs.
    accounts: HashMap<u64, Held>,
    total: Held,
    /// When the service began to stop.
    closed: Option<Instant>,
}

#[derive(Clone, Copy, Default)]
pub struct Held {
    pub jobs: usize,
    pub bytes: usize,
    connections: usize,
}

/// One job's part of the bounds, until it is dropped.
pub struct Claim {
    admission: Admission,
    account: u64,
    bytes: usize,
    connections: usize,
}

impl Ledger {
    fn held(&self, account: u64) -> Held {
        self.accounts.get(&account).copied().unwrap_or_default()
    }

    fn change(&mut self, account: u64, change: impl Fn(&mut Held)) {
        change(&mut self.total);
        let held = self.accounts.entry(account).or_default();
        change(held);
        if held.jobs == 0 {
            self.accounts.remove(&account);
        }
    }
}

impl Admission {
    pub fn new(limits: Limits) -> Self {
        let ledger = watch::Sender::new(Ledger::default());
        Self { ledger, limits }
    }

    /// A place in `account`'s queue, with no bytes yet.
    pub fn claim(&self, account: &Account) -> Result<Claim> {
        let account = account.id;
        self.update(|ledger| {
            if ledger.closed.is_some() {
                return Err(Refusal::unavailable("the service is stopping"));
            }
            if ledger.held(account).jobs >= self.limits.queue {
                return Err(Refusal::busy(format_args!(
                    "the queue is full, with {} jobs; try again later",
                    self.limits.queue
                )));
            }
            ledger.change(account, |held| held.jobs += 1);
            Ok(())
        })?;
        Ok(Claim {
            admission: self.clone(),
            account,
            bytes: 0,
            connections: 0,
        })
    }

    pub fn held(&self, account: &Account) -> Held {
        self.ledger.borrow().held(account.id)
    }

    pub fn total(&self) -> Held {
        self.ledger.borrow().total
    }

    pub fn is_closed(&self) -> bool {
        self.ledger.borrow().closed.is_some()
    }

    /// Waits for the service to begin stopping, and says when it did.
    pub async fn closed(&self) -> Instant {
        let mut ledger = self.ledger.subscribe();
        let ledger = ledger.wait_for(|ledger| ledger.closed.is_some()).await;
        let closed = ledger.ok().and_then(|ledger| ledger.closed);
        closed.expect("the sender is alive, so the wait ends only with the closing")
    }

    /// Admits nothing more, and returns when every claim has been dropped.
    pub async fn close(&self) {
        self.ledger
            .send_modify(|ledger| ledger.closed = Some(Instant::now()));
        let mut ledger = self.ledger.subscribe();
        _ = ledger.wait_for(|ledger| ledger.total.jobs == 0).await;
    }

    fn update(&self, change: impl FnOnce(&mut Ledger) -> Result<()>) -> Result<()> {
        let mut outcome = Ok(());
        self.ledger.send_modify(|ledger| outcome = change(ledger));
        outcome
    }
}

impl Claim {
    /// Counts a client that stays connected until the job ends.
    pub fn hold_connection(&mut self) -> Result<()> {
        self.admission.update(|ledger| {
            let in_all = self.admission.limits.connections;
            if ledger.held(self.account).connections + ledger.total.connections >= in_all {
                return Err(Refusal::busy(
                    "too many connections are waiting; try again later, or submit a job",
                ));
            }
            ledger.change(self.account, |held| held.connections += 1);
            Ok(())
        })?;
        self.connections += 1;
        Ok(())
    }

    pub fn grow(&mut self, bytes: usize) -> Result<()> {
        self.admission.update(|ledger| {
            let free = self.admission.limits.buffered - ledger.total.bytes;
            let of_other_jobs = ledger.held(self.account).bytes - self.bytes;
            if of_other_jobs.saturating_add(bytes) > free {
                return Err(Refusal::busy(
                    "the memory for waiting jobs is full; try again later",
                ));
            }
            ledger.change(self.account, |held| held.bytes += bytes);
            Ok(())
        })?;
        self.bytes += bytes;
        Ok(())
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.admission.ledger.send_modify(|ledger| {
            ledger.change(self.account, |held| {
                held.jobs -= 1;
                held.bytes -= self.bytes;
                held.connections -= self.connections;
            });
        });
    }
}
