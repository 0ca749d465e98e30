//! The bounds on unfinished work. A request is counted before its body is read.
//!
//! Each circuit has an account. An account may not hold more bytes than it leaves free, as in
//! Choudhury and Hahne's dynamic thresholds, so n busy circuits leave about 1/(n + 1) of the bytes
//! to the next one. The same goes for the connections that wait for its proofs.

use tokio::sync::watch;

use crate::Limits;
use crate::refusal::{Refusal, Result};

#[derive(Clone)]
pub struct Admission {
    ledger: watch::Sender<Ledger>,
    limits: Limits,
}

struct Ledger {
    accounts: Vec<Held>,
    total: Held,
    is_closed: bool,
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
    account: usize,
    bytes: usize,
    connections: usize,
}

impl Ledger {
    fn change(&mut self, account: usize, change: impl Fn(&mut Held)) {
        change(&mut self.accounts[account]);
        change(&mut self.total);
    }
}

impl Admission {
    pub fn new(accounts: usize, limits: Limits) -> Self {
        let ledger = watch::Sender::new(Ledger {
            accounts: vec![Held::default(); accounts],
            total: Held::default(),
            is_closed: false,
        });
        Self { ledger, limits }
    }

    /// A place in `account`'s queue, with no bytes yet.
    pub fn claim(&self, account: usize) -> Result<Claim> {
        self.update(|ledger| {
            if ledger.is_closed {
                return Err(Refusal::unavailable("the service is stopping"));
            }
            if ledger.accounts[account].jobs >= self.limits.queue {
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

    pub fn held(&self, account: usize) -> Held {
        self.ledger.borrow().accounts[account]
    }

    pub fn total(&self) -> Held {
        self.ledger.borrow().total
    }

    pub fn is_closed(&self) -> bool {
        self.ledger.borrow().is_closed
    }

    /// Admits nothing more, and returns when every claim has been dropped.
    pub async fn close(&self) {
        self.ledger.send_modify(|ledger| ledger.is_closed = true);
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
            if ledger.accounts[self.account].connections + ledger.total.connections >= in_all {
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
            let of_other_jobs = ledger.accounts[self.account].bytes - self.bytes;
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
