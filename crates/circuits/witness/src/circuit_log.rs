//! What a circuit passes to `log`. It may be secret, so it is read only if somebody asked for it.

use std::sync::Arc;

use proofmill_formats::escaped;

use crate::events::Watch;

/// A line is broken after this many bytes, so that a generator cannot make one grow without end.
const LONGEST_LINE: usize = 1 << 20;

/// Takes each line, which has no ending and is safe to print.
pub(crate) type Sink = Arc<dyn Fn(&str) + Send + Sync>;

/// The output of one run. As in snarkjs, a space separates the arguments of one call to `log`.
pub(crate) struct CircuitLog {
    sink: Option<Sink>,
    /// The steps to show besides.
    pub watch: Option<Arc<Watch>>,
    line: String,
    has_hidden_output: bool,
}

impl CircuitLog {
    pub fn new(sink: Option<Sink>, watch: Option<Arc<Watch>>) -> Self {
        Self {
            sink,
            watch,
            line: String::new(),
            has_hidden_output: false,
        }
    }

    /// Notes that the circuit has something to log, and says whether to fetch it.
    pub fn offer(&mut self) -> bool {
        self.has_hidden_output = self.sink.is_none();
        self.sink.is_some()
    }

    pub fn push(&mut self, item: &str) {
        if !self.line.is_empty() {
            self.line.push(' ');
        }
        self.line.push_str(item);
        if self.line.len() > LONGEST_LINE {
            self.end_line();
        }
    }

    pub fn end_line(&mut self) {
        if let Some(sink) = &self.sink {
            self.line.split('\n').for_each(|line| sink(&escaped(line)));
        }
        self.line.clear();
    }

    /// Passes on a line that a failure interrupted, and says whether any output was dropped.
    pub fn finish(&mut self) -> bool {
        if !self.line.is_empty() {
            self.end_line();
        }
        self.has_hidden_output
    }
}
