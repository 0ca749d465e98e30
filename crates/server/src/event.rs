//! The log's line for a request or a job, as `name=value` pairs.
//!
//! No text of a client's goes into a line. A path may hold a job's id or a mistyped secret, so a line
//! has the route's pattern, and the circuit's name only if the folder has such a circuit.

use std::fmt::{Display, Write};
use std::net::SocketAddr;
use std::time::{Instant, SystemTime};

use axum::http::StatusCode;
use log::Level;
use uuid::Uuid;

use crate::refusal::Refusal;

/// The status that nginx logs for a client which left before its answer.
pub const CLIENT_LEFT: u16 = 499;

/// A line that is being put together.
pub struct Event {
    start: Instant,
    fields: String,
}

impl Event {
    /// `kind` is `request` or `job`. The line will give the time from now until its end.
    pub fn begin(kind: &str) -> Self {
        Self {
            start: Instant::now(),
            fields: format!("event={kind}"),
        }
    }

    pub fn request(client: Option<&SocketAddr>) -> Self {
        let mut event = Self::begin("request");
        if let Some(client) = client {
            event.add("client", client);
        }
        event
    }

    /// `value` is one word of the service's own.
    pub fn add(&mut self, name: &str, value: impl Display) {
        _ = write!(self.fields, " {name}={value}");
    }

    pub fn add_circuit(&mut self, name: &str) {
        self.add("circuit", format_args!("{name:?}"));
    }

    /// Whoever has a whole id can read and cancel its job, so only the first eight digits are given.
    pub fn add_job(&mut self, id: Uuid) {
        self.add("job", format_args!("{:08x}", id.as_fields().0));
    }

    /// Writes the line. Only a fault of the service's own counts as an error.
    pub fn end(&mut self, status: u16, refusal: Option<&Refusal>) {
        self.add("status", status);
        let milliseconds = self.start.elapsed().as_secs_f64() * 1e3;
        self.add("ms", format_args!("{milliseconds:.1}"));
        // These two describe the body, and what is learnt from a body is as secret as the body.
        let is_about_body = [StatusCode::BAD_REQUEST, StatusCode::UNPROCESSABLE_ENTITY]
            .iter()
            .any(|code| *code == status);
        if let Some(refusal) = refusal.filter(|_| !is_about_body) {
            self.add("error", format_args!("{:?}", refusal.error));
        }
        let level = if status == StatusCode::INTERNAL_SERVER_ERROR {
            Level::Error
        } else {
            Level::Info
        };
        let time = humantime::format_rfc3339_millis(SystemTime::now());
        log::log!(level, "time={time} {}", self.fields);
    }
}

/// `message` with its control characters escaped, since it may hold a file's name.
pub fn one_line(message: &dyn Display) -> String {
    let mut line = String::new();
    for letter in message.to_string().chars() {
        if letter.is_control() {
            line.extend(letter.escape_default());
        } else {
            line.push(letter);
        }
    }
    line
}
