//! The library's warnings, kept until a job's reply takes them to JavaScript.

use log::{Level, LevelFilter, Log, Metadata, Record};
use parking_lot::Mutex;

/// More than any job gives, unless it repeats itself.
const MOST_KEPT: usize = 100;

static KEPT: Kept = Kept(Mutex::new(Vec::new()));

struct Kept(Mutex<Vec<String>>);

impl Log for Kept {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.level() <= Level::Warn && metadata.target().starts_with("proofmill")
    }

    fn log(&self, record: &Record<'_>) {
        let mut kept = self.0.lock();
        if self.enabled(record.metadata()) && kept.len() < MOST_KEPT {
            kept.push(record.args().to_string());
        }
    }

    fn flush(&self) {}
}

/// Starts keeping them, unless that has begun.
pub fn collect() {
    if log::set_logger(&KEPT).is_ok() {
        log::set_max_level(LevelFilter::Warn);
    }
}

pub fn take() -> Vec<String> {
    std::mem::take(&mut KEPT.0.lock())
}
