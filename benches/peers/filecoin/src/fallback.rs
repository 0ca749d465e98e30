//! bellperson moves to the CPU when its GPU fails, and says so only in its log.

use std::sync::Mutex;

use anyhow::{Result, ensure};
use log::{Level, LevelFilter, Log, Metadata, Record};

static MESSAGES: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct Listener;

impl Log for Listener {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.level() <= Level::Info
    }

    fn log(&self, record: &Record) {
        MESSAGES.lock().unwrap().push(record.args().to_string());
    }

    fn flush(&self) {}
}

/// Starts keeping the log.
pub fn listen() {
    log::set_logger(&Listener).expect("nothing else sets a logger");
    log::set_max_level(LevelFilter::Info);
}

/// Checks that both of its kernels loaded, and that neither gave up.
pub fn check_gpu_was_used() -> Result<()> {
    let messages = MESSAGES.lock().unwrap();
    let find = |text| messages.iter().find(|message| message.contains(text));
    let failure = find("Falling back").or(find("Cannot instantiate"));
    let loaded = find("GPU FFT kernel instantiated").and(find("GPU Multiexp kernel instantiated"));
    ensure!(
        loaded.is_some() && failure.is_none(),
        "bellperson left its GPU ({}); set BELLMAN_NO_GPU=1 to time its CPU prover",
        failure.map_or("no kernel loaded", String::as_str)
    );
    Ok(())
}
