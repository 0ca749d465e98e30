//! `bench`

use std::num::NonZeroUsize;

use clap::ArgMatches;
use clap::parser::ValueSource;
use proofmill_bench::{Benchmark, Report, Runner};

use crate::error::{Error, Result};
use crate::flags::DeviceFlags;
use crate::{console, stages};

/// Measure this machine; every result is checked
#[derive(clap::Args)]
pub struct Bench {
    #[command(subcommand)]
    benchmark: Benchmark,
    /// Print one JSON object for each case, a line each
    #[arg(long, global = true)]
    json: bool,
    /// Timed runs of each case [default: 30, or at least 5 within a second]
    #[arg(long, global = true, value_name = "COUNT")]
    runs: Option<NonZeroUsize>,
    #[command(flatten)]
    flags: DeviceFlags,
}

impl Bench {
    pub fn run(&self, typed: &ArgMatches) -> Result<()> {
        if matches!(self.benchmark, Benchmark::ScalarMul(_)) && names_a_gpu(typed) {
            let cause =
                "`bench scalar-mul` runs on one CPU thread; leave out --device, or give it cpu";
            return Err(Error::Unsupported(cause.into()));
        }
        if matches!(self.benchmark, Benchmark::Witness(_)) && names_a_gpu(typed) {
            let cause = "`bench witness` runs on the CPU; leave out --device, or give it cpu";
            return Err(Error::Unsupported(cause.into()));
        }
        let recorder = self.flags.recorder(&self.benchmark.inputs(), &[])?;
        let mut printed = Ok(());
        let mut is_first = true;
        let mut last_spans = Vec::new();
        let mut sink = |report: Report| {
            let text = if self.json {
                serde_json::json!(report).to_string()
            } else {
                rows(&report, std::mem::take(&mut is_first))
            };
            if printed.is_ok() {
                printed = console::print(text);
            }
            log::debug!("{}", stages::table(&report.spans));
            last_spans = report.spans;
        };
        self.benchmark.run(&mut Runner {
            devices: self.flags.devices(),
            runs: self.runs.map(NonZeroUsize::get),
            with_stages: recorder.is_wanted(),
            sink: &mut sink,
        })?;
        printed?;
        recorder.write_trace(&last_spans)
    }
}

/// Whether `--device` asks for a GPU. PROOFMILL_DEVICE is only a default, and asks for nothing.
fn names_a_gpu(typed: &ArgMatches) -> bool {
    let Some((_, bench)) = typed.subcommand() else {
        return false;
    };
    let mut names = bench.get_raw("device").into_iter().flatten();
    let is_cpu = |name: &str| ["", "auto", "cpu"].contains(&name.trim().to_lowercase().as_str());
    bench.value_source("device") == Some(ValueSource::CommandLine)
        && !names.all(|name| is_cpu(&name.to_string_lossy()))
}

/// A case's row of the table, under the heading if it is the first.
fn rows(report: &Report, is_first: bool) -> String {
    let case = &report.case;
    let mut words = vec![case.benchmark.to_owned(), case.curve.clone()];
    words.extend(case.log_size.map(|log_size| format!("2^{log_size}")));
    words.extend(case.settings.values().cloned());
    words.extend(report.per_second.map(|rate| match rate {
        1e8.. => format!("({:.2} billion a second)", rate / 1e9),
        1e5.. => format!("({:.2} million a second)", rate / 1e6),
        _ => format!("({rate:.1} a second)"),
    }));
    words.extend(
        report
            .ratio
            .map(|ratio| format!("({ratio:.2} times as long)")),
    );
    words.extend(
        (report.share_of_ceiling).map(|share| format!("({:.0}% of the ceiling)", 100.0 * share)),
    );
    let row = format!(
        "{:10.3} {:10.3} {:5}  {}",
        report.median_ms,
        report.min_ms,
        report.runs,
        words.join(" ")
    );
    if is_first {
        format!(
            "{}, results checked\n median ms     min ms  runs  case\n{row}",
            report.device
        )
    } else {
        row
    }
}
