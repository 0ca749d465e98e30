//! Keeping the catalog in step with the folder.
//!
//! The folder is polled, since notifications miss network file systems and the targets of links. A
//! circuit's files are read once they have stopped changing, and they replace the version in service
//! only if all of them are usable together. So a key and its generator may arrive in either order.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use proofmill_engine::{Cause, FileCause};

use crate::admission::Account;
use crate::catalog::{Catalog, Entry};
use crate::circuit::{Circuit, ServedKey};
use crate::error::Error;
use crate::event::one_line;
use crate::folder::{Files, Folder};
use crate::metrics::Metrics;
use crate::scheduler::Scheduler;

/// The time between two looks at the folder. Files must be the same in both to be read.
const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// How long a key or a generator must be gone to count as removed, and not as being replaced.
const REMOVAL_TIME: Duration = Duration::from_millis(1500);

pub struct Watcher {
    folder: Folder,
    catalog: Arc<Catalog>,
    metrics: Metrics,
    histories: BTreeMap<String, History>,
    is_unlistable: bool,
}

/// What has been seen of one circuit's files.
struct History {
    /// What the last look found, which is nothing if the key was gone.
    seen: Option<Files>,
    /// When a look first found that.
    since: Instant,
    /// Whether that has been acted on.
    is_handled: bool,
    /// The last key that was read, so that it is not read again when its generator follows.
    key: Option<(Files, Arc<ServedKey>)>,
}

/// The watcher's thread, which ends after this is dropped.
pub struct Watching(Arc<Mutex<Option<Arc<Scheduler>>>>);

/// Taking the scheduler away lets the service clear its devices without waiting for a long read.
impl Drop for Watching {
    fn drop(&mut self) {
        self.0.lock().take();
    }
}

impl Watcher {
    /// Fills `catalog`. At the start there must be a key, and every file must be usable.
    pub fn new(folder: Folder, catalog: Arc<Catalog>, metrics: Metrics) -> Result<Self, Error> {
        let mut histories = BTreeMap::new();
        for (name, files) in folder.list()? {
            let key = folder.read_key(&name, &files)?;
            let circuit = folder.read_circuit(key.clone(), &files, Arc::new(Account::new()))?;
            catalog.set(&name, serving(circuit));
            let history = History {
                seen: Some(files.clone()),
                since: Instant::now(),
                is_handled: true,
                key: Some((files, key)),
            };
            histories.insert(name, history);
        }
        if histories.is_empty() {
            return Err(Error::NoKeys(folder.path));
        }
        Ok(Self {
            folder,
            catalog,
            metrics,
            histories,
            is_unlistable: false,
        })
    }

    pub fn spawn(mut self, scheduler: Arc<Scheduler>) -> io::Result<Watching> {
        let scheduler = Arc::new(Mutex::new(Some(scheduler)));
        let watching = Watching(scheduler.clone());
        let watch = move || {
            loop {
                std::thread::sleep(POLL_INTERVAL);
                let new_keys = self.look();
                let Some(scheduler) = &*scheduler.lock() else {
                    return;
                };
                // The old keys leave first, so that the new ones can have their memory.
                scheduler.release_unused_keys();
                new_keys.iter().for_each(|key| scheduler.preload(key));
            }
        };
        let builder = std::thread::Builder::new().name("watcher".into());
        builder.spawn(watch)?;
        Ok(watching)
    }

    /// Acts on whatever has changed and settled, and returns the keys that went into service.
    fn look(&mut self) -> Vec<Arc<ServedKey>> {
        let listing = self.folder.list();
        if let Err(error) = &listing
            && !self.is_unlistable
        {
            log::error!("the circuits stay as they are: {}", one_line(error));
        }
        self.is_unlistable = listing.is_err();
        let Ok(mut listing) = listing else {
            return Vec::new();
        };

        let mut histories = std::mem::take(&mut self.histories);
        for name in listing.keys() {
            histories.entry(name.clone()).or_insert_with(|| History {
                seen: None,
                since: Instant::now(),
                is_handled: false,
                key: None,
            });
        }
        let mut new_keys = Vec::new();
        histories.retain(|name, history| {
            let files = listing.remove(name);
            if files != history.seen {
                history.seen = files;
                history.since = Instant::now();
                history.is_handled = false;
            } else if let Some(files) = files {
                new_keys.extend(self.reload(name, &files, history));
            } else if history.since.elapsed() >= REMOVAL_TIME {
                history.key = None;
                return !self.remove(name);
            }
            true
        });
        self.histories = histories;
        new_keys
    }

    /// Serves `files` under `name` if they are new and usable, and then returns their key.
    fn reload(&self, name: &str, files: &Files, history: &mut History) -> Option<Arc<ServedKey>> {
        if history.is_handled {
            return None;
        }
        let old = self.catalog.entry(name).unwrap_or_else(|| Entry {
            circuit: None,
            problem: None,
            account: Arc::new(Account::new()),
        });
        let had_generator = (old.circuit.as_ref()).is_some_and(|it| it.generator.is_some());
        if had_generator && !files.have_generator() && history.since.elapsed() < REMOVAL_TIME {
            return None;
        }
        let outcome = self.read(name, files, history, &old);
        if files.have_changed() {
            history.key = None;
            return None;
        }
        history.is_handled = !outcome.as_ref().is_err_and(may_pass);
        match outcome {
            Ok(circuit) => {
                let key = circuit.key.clone();
                self.catalog.set(name, serving(circuit));
                log::info!("Serving {name:?} from its new files.");
                Some(key)
            }
            Err(error) => {
                let problem = Some(error.without_path());
                if problem != old.problem {
                    log::error!("{name:?} is not taken up: {}", one_line(&error));
                }
                self.catalog.set(name, Entry { problem, ..old });
                None
            }
        }
    }

    fn read(
        &self,
        name: &str,
        files: &Files,
        history: &mut History,
        old: &Entry,
    ) -> Result<Circuit, Error> {
        let key = match history.key.take() {
            Some((read_from, key)) if read_from.have_same_key(files) => key,
            _ => {
                let current = old.circuit.as_ref().map(|circuit| &circuit.key);
                self.folder.read_new_key(name, files, current)?
            }
        };
        history.key = Some((files.clone(), key.clone()));
        self.folder.read_circuit(key, files, old.account.clone())
    }

    /// Takes no more jobs for `name`, and says whether the last of them has ended.
    fn remove(&self, name: &str) -> bool {
        if let Some(old) = self.catalog.entry(name) {
            if old.circuit.is_some() {
                log::warn!("{name:?} is no longer served, since its key has been removed");
            }
            let removed = Entry {
                circuit: None,
                problem: None,
                account: old.account,
            };
            self.catalog.set(name, removed);
        }
        let is_idle = self.catalog.forget_if_idle(name);
        if is_idle {
            self.metrics.forget(name);
        }
        is_idle
    }
}

fn serving(circuit: Circuit) -> Entry {
    Entry {
        account: circuit.account.clone(),
        circuit: Some(Arc::new(circuit)),
        problem: None,
    }
}

/// Whether the same files may be usable later, as when the process had too many files open.
fn may_pass(error: &Error) -> bool {
    matches!(error, Error::Engine(error) if matches!(*error.cause, Cause::File(FileCause::Read(_))))
}
