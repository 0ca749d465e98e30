//! A timeline in Chrome's trace-event format, which Perfetto opens.
//!
//! The host and the devices are two processes, and each thread or stream is a named thread of one.

use std::collections::HashMap;
use std::io::{self, Write};
use std::time::Duration;

use proofmill_engine::timeline::Span;
use serde_json::{Value, json};

const HOST: u32 = 1;
const DEVICES: u32 = 2;

/// Writes `spans`, which are in order of their start, one event to a line.
pub fn write(spans: &[Span], out: &mut dyn Write) -> io::Result<()> {
    let process_name = |process, name| name_event("process_name", process, process, name);
    write!(out, "{{\"traceEvents\":[\n{}", process_name(HOST, "host"))?;
    let mut append = |event: Value| write!(out, ",\n{event}");
    append(process_name(DEVICES, "devices"))?;

    let mut threads = HashMap::new();
    for span in spans {
        let process = if span.on_device { DEVICES } else { HOST };
        // Perfetto takes a thread with the number of a process for that process's main thread.
        let unused = DEVICES + 1 + threads.len() as u32;
        let thread = *threads.entry(&span.track).or_insert(unused);
        if thread == unused {
            append(name_event("thread_name", process, thread, &span.track))?;
        }
        append(json!({
            "ph": "X",
            "name": span.name,
            "pid": process,
            "tid": thread,
            "ts": microseconds(span.start - spans[0].start),
            "dur": microseconds(span.duration),
        }))?;
    }
    writeln!(out, "\n]}}")
}

fn name_event(kind: &str, process: u32, thread: u32, name: &str) -> Value {
    json!({"ph": "M", "name": kind, "pid": process, "tid": thread, "args": {"name": name}})
}

fn microseconds(duration: Duration) -> f64 {
    duration.as_nanos() as f64 / 1e3
}
