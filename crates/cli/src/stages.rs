//! A timeline summed by stage.

use std::time::Duration;

use proofmill_engine::timeline::Span;

struct Stage<'a> {
    first: &'a Span,
    calls: usize,
    total: Duration,
}

/// A row for each stage: the host's and then the device's, each in the order that they began.
/// Stages nest and overlap, so the totals do not add up to the elapsed time.
pub fn table(spans: &[Span]) -> String {
    let mut stages: Vec<Stage> = Vec::new();
    for span in spans {
        let is_same = |stage: &&mut Stage| {
            (stage.first.name, stage.first.on_device) == (span.name, span.on_device)
        };
        match stages.iter_mut().find(is_same) {
            Some(stage) => {
                stage.calls += 1;
                stage.total += span.duration;
            }
            None => stages.push(Stage {
                first: span,
                calls: 1,
                total: span.duration,
            }),
        }
    }
    stages.sort_by_key(|stage| stage.first.on_device);

    let names = stages.iter().map(|stage| stage.first.name);
    let width = names.chain(["stage"]).map(str::len).max().unwrap_or(0);
    let mut table = format!("{:width$}  where   calls   start ms   total ms", "stage");
    for stage in stages {
        let first = stage.first;
        table += &format!(
            "\n{:width$}  {:6} {:6} {:10.3} {:10.3}",
            first.name,
            if first.on_device { "device" } else { "host" },
            stage.calls,
            (first.start - spans[0].start).as_secs_f64() * 1e3,
            stage.total.as_secs_f64() * 1e3,
        );
    }
    table
}
