//! The circuits by name, as they stand now. A request's name is only ever looked up here, so no
//! request names a file.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::http::StatusCode;
use parking_lot::RwLock;

use crate::admission::Account;
use crate::circuit::{Circuit, ServedKey};
use crate::refusal::{Refusal, Result};

#[derive(Default)]
pub struct Catalog(RwLock<BTreeMap<String, Entry>>);

/// What is known of one name.
#[derive(Clone)]
pub struct Entry {
    /// Absent if its files have never been usable, or if it has been removed and still has jobs.
    pub circuit: Option<Arc<Circuit>>,
    /// Why the files that are now in the folder are not served, in words fit for a client.
    pub problem: Option<String>,
    pub account: Arc<Account>,
}

impl Catalog {
    pub fn circuit(&self, name: &str) -> Result<Arc<Circuit>> {
        let error = match self.entry(name).map(|it| (it.circuit, it.problem)) {
            Some((Some(circuit), _)) => return Ok(circuit),
            Some((None, Some(problem))) => format!("there is no such circuit yet: {problem}"),
            _ => "there is no such circuit; GET /v1/circuits lists them".to_owned(),
        };
        Err(Refusal::new(StatusCode::NOT_FOUND, error))
    }

    pub fn entry(&self, name: &str) -> Option<Entry> {
        self.0.read().get(name).cloned()
    }

    pub fn entries(&self) -> BTreeMap<String, Entry> {
        self.0.read().clone()
    }

    /// The keys that new jobs get, in the order of their names.
    pub fn keys(&self) -> Vec<Arc<ServedKey>> {
        let entries = self.0.read();
        let circuits = entries.values().filter_map(|entry| entry.circuit.as_ref());
        circuits.map(|circuit| circuit.key.clone()).collect()
    }

    pub fn set(&self, name: &str, entry: Entry) {
        let old = self.0.write().insert(name.to_owned(), entry);
        // Freeing a key takes a while, so it waits until the lock has been given back.
        drop(old);
    }

    /// Forgets a name that has been removed, once its last job has ended. Says whether it did.
    pub fn forget_if_idle(&self, name: &str) -> bool {
        let mut entries = self.0.write();
        let is_in_use = |entry: &Entry| Arc::strong_count(&entry.account) > 1;
        let is_idle = !entries.get(name).is_some_and(is_in_use);
        if is_idle {
            entries.remove(name);
        }
        is_idle
    }
}
