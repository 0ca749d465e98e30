//! One line for each comparison, printed as soon as it ends.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use serde_json::json;

use crate::{Flags, Timing};

/// What is compared.
pub struct Case<'a> {
    /// The operation and its setting.
    pub name: &'a str,
    /// The curve.
    pub curve: &'a str,
    /// The base-2 logarithm of the size.
    pub log_size: u32,
}

/// A comparison that ran to its end.
pub struct Outcome {
    /// How long each side took.
    pub timing: Timing,
    /// Whether the results were right.
    pub check: Result<()>,
}

/// Runs comparisons and prints them, as a table or as JSON.
pub struct Report<'a> {
    flags: &'a Flags,
    peer: &'a str,
    device: String,
    has_failure: bool,
}

impl<'a> Report<'a> {
    /// Starts the report on `peer`, which runs on `device` as proofmill does.
    pub fn new(flags: &'a Flags, peer: &'a str, device: String) -> Self {
        if !flags.json {
            println!("{peer} on {device}, medians of {} pairs\n", flags.pairs);
            print_row([
                "case",
                "curve",
                "size",
                "ours ms",
                "peer ms",
                "peer/ours",
                "results",
            ]);
        }
        Self {
            flags,
            peer,
            device,
            has_failure: false,
        }
    }

    /// Runs one comparison. If it fails or panics, its line says so and the next can still run.
    pub fn compare(&mut self, case: Case, comparison: impl FnOnce() -> Result<Outcome>) {
        let outcome = catch_unwind(AssertUnwindSafe(comparison))
            .unwrap_or_else(|_| Err(anyhow!("it panicked; the message is on standard error")));
        let (timing, error) = match outcome {
            Ok(Outcome { timing, check }) => (Some(timing), check.err()),
            Err(error) => (None, Some(error)),
        };
        let error = error.map(|error| format!("{error:#}"));
        self.has_failure |= error.is_some();
        if self.flags.json {
            self.print_json(&case, timing, error);
        } else {
            print_line(&case, timing, error);
        }
    }

    /// Success if every comparison ran and gave right results.
    pub fn exit_code(&self) -> ExitCode {
        ExitCode::from(u8::from(self.has_failure))
    }

    fn print_json(&self, case: &Case, timing: Option<Timing>, error: Option<String>) {
        let line = json!({
            "peer": self.peer,
            "device": self.device,
            "case": case.name,
            "curve": case.curve,
            "log_size": case.log_size,
            "pairs": self.flags.pairs,
            "ours_ms": timing.map(|timing| timing.ours_ms),
            "peer_ms": timing.map(|timing| timing.peer_ms),
            "ratio": timing.map(|timing| timing.ratio),
            "checked": error.is_none(),
            "error": error,
        });
        println!("{line}");
    }
}

fn print_line(case: &Case, timing: Option<Timing>, error: Option<String>) {
    let figures = timing.map(|timing| {
        [(timing.ours_ms, 3), (timing.peer_ms, 3), (timing.ratio, 2)]
            .map(|(figure, decimals)| format!("{figure:.decimals$}"))
    });
    let [ours, peer, ratio] = figures.unwrap_or_else(|| ["-"; 3].map(String::from));
    let size = format!("2^{}", case.log_size);
    let results = error.map_or("right".into(), |error| format!("FAILED: {error}"));
    print_row([case.name, case.curve, &size, &ours, &peer, &ratio, &results]);
}

fn print_row([case, curve, size, ours, peer, ratio, results]: [&str; 7]) {
    println!("{case:<14}{curve:<11}{size:<5}{ours:>10}{peer:>10}{ratio:>11}  {results}");
}
