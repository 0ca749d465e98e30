//! Recording a command's timeline, for `--trace` and for the table of `-v`.

use std::path::Path;

use proofmill_engine::FileKind;
use proofmill_engine::output::Outputs;
use proofmill_engine::timeline::{self, Span};

use crate::error::Result;
use crate::{console, stages, trace};

#[must_use]
pub struct Recorder {
    trace: Option<Outputs<1>>,
}

impl Recorder {
    /// Checks that `trace` can be written, and is none of the command's other files.
    pub fn new(trace: Option<&Path>, inputs: &[&Path], outputs: &[&Path]) -> Result<Self> {
        let Some(trace) = trace else {
            return Ok(Self { trace: None });
        };
        let trace = Outputs::check([(FileKind::Trace, trace)], inputs)?;
        let trace = Some(
            outputs
                .iter()
                .copied()
                .try_fold(trace, Outputs::apart_from)?,
        );
        Ok(Self { trace })
    }

    /// Whether anything will be made of a timeline.
    pub fn is_wanted(&self) -> bool {
        self.trace.is_some() || console::is_verbose()
    }

    /// Starts recording, if that is wanted.
    pub fn start(self) -> Self {
        if self.is_wanted() {
            timeline::start();
        }
        self
    }

    /// Logs the table and writes the trace of what was recorded since [`Self::start`].
    pub fn finish(self) -> Result<()> {
        let spans = timeline::finish();
        if !spans.is_empty() {
            log::debug!("{}", stages::table(&spans));
        }
        self.write_trace(&spans)
    }

    /// Writes the trace, if one was asked for. `spans` are in order of their start.
    pub fn write_trace(self, spans: &[Span]) -> Result<()> {
        if let Some(output) = self.trace {
            output.stream(&mut |out| trace::write(spans, out))?;
        }
        Ok(())
    }
}
