//! All that the user sees: results on standard output; the log and progress on standard error.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::sync::LazyLock;

use env_logger::Target;
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use log::{Level, LevelFilter};

use crate::error::{Error, Result};

/// Draws on standard error, and only if that is a terminal.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Standard error, with any progress bar moved out of the way.
struct AboveBars;

impl Write for AboveBars {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        BARS.suspend(|| io::stderr().write_all(line))?;
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// How much to say.
#[derive(Clone, Copy, clap::Args)]
#[command(next_display_order = 100)]
pub struct Verbosity {
    /// Also show the plans and the time of each stage
    #[arg(short, long, global = true, conflicts_with = "quiet")]
    verbose: bool,
    /// Show no notes, warnings or progress
    #[arg(short, long, global = true)]
    quiet: bool,
}

/// Installs the logger. From here on its level is the verbosity.
pub fn start(Verbosity { verbose, quiet }: Verbosity) {
    let level = if verbose {
        LevelFilter::Debug
    } else if quiet {
        LevelFilter::Error
    } else {
        LevelFilter::Info
    };
    env_logger::Builder::new()
        // A prefix: it takes in every crate of ours and leaves out the dependencies.
        .filter_module("proofmill", level)
        .format(|out, record| {
            let prefix = match record.level() {
                Level::Error => "error: ",
                Level::Warn => "warning: ",
                _ => "",
            };
            writeln!(out, "{prefix}{}", record.args())
        })
        .target(Target::Pipe(Box::new(AboveBars)))
        .init();
}

pub fn is_verbose() -> bool {
    log::log_enabled!(Level::Debug)
}

fn is_quiet() -> bool {
    !log::log_enabled!(Level::Info)
}

/// A bar that counts to `total`, or just a count if that is unknown. It disappears when dropped.
pub fn progress(total: Option<usize>) -> ProgressBar {
    match total {
        Some(total) => bar(
            total as u64,
            "{wide_bar} {pos}/{len}, {per_sec:1}, {eta} left",
        ),
        None => bar(u64::MAX, "{pos} done, {per_sec:1}"),
    }
}

/// A bar for work that has no natural count. It disappears when dropped.
pub struct Fraction(ProgressBar);

impl Fraction {
    const STEPS: u64 = 1 << 20;

    pub fn new() -> Self {
        let bar = bar(Self::STEPS, "{wide_bar} {percent}%, {eta} left");
        bar.tick();
        Self(bar)
    }

    /// `done` runs from 0 to 1.
    pub fn set(&self, done: f64) {
        self.0.set_position((done * Self::STEPS as f64) as u64);
    }
}

fn bar(total: u64, template: &str) -> ProgressBar {
    if is_quiet() {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template(template).expect("the template is well formed");
    let bar = ProgressBar::new(total).with_style(style);
    BARS.add(bar.with_finish(ProgressFinish::AndClear))
}

/// Prints a command's result. A reader that has left, such as `head`, is no failure.
pub fn print(text: impl Display) -> Result<()> {
    printed(writeln!(io::stdout(), "{text}"))
}

/// What the `outcome` of writing a result means for the command.
pub fn printed(outcome: io::Result<()>) -> Result<()> {
    match outcome {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::Stdout(error)),
        _ => Ok(()),
    }
}

/// Prints a line that the user asked for on standard error, however quiet the rest is.
pub fn report(line: &str) {
    _ = AboveBars.write_all(format!("{line}\n").as_bytes());
}

/// Prints what leads up to a verdict, unless the user asked for quiet.
pub fn detail(text: impl Display) -> Result<()> {
    if is_quiet() { Ok(()) } else { print(text) }
}

/// Prints a verdict that the exit status gives too, unless the user asked for quiet.
pub fn confirm(text: impl Display) -> Result<()> {
    detail(format_args!("OK! {text}"))
}
