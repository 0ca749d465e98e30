//! Recording a command's timeline, for `--trace` and for the table of `-v`.

use std::path::Path;

use proofmill::formats::Outputs;
use proofmill::timeline::{self, Span};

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
        for output in outputs {
            Outputs::check([output, trace], &[])?;
        }
        let trace = Some(Outputs::check([trace], inputs)?);
        Ok(Self { trace })
    }

    /// Starts recording, if anything will be made of it.
    pub fn start(self) -> Self {
        if self.trace.is_some() || console::is_verbose() {
            timeline::start();
        }
        self
    }

    /// Reports what was recorded since [`Self::start`].
    pub fn finish(self) -> Result<()> {
        self.report(&timeline::finish())
    }

    /// Logs the table and writes the trace of `spans`, which are in order of their start.
    pub fn report(self, spans: &[Span]) -> Result<()> {
        if !spans.is_empty() {
            log::debug!("{}", stages::table(spans));
        }
        if let Some(output) = self.trace {
            output.stream(|out| trace::write(spans, out))?;
        }
        Ok(())
    }
}
