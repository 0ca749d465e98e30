//! Timing one case, and what is reported of it.

use std::collections::BTreeMap;
use std::time::Instant;

use proofmill_device::ErrorExt;
use proofmill_device::timeline::{self, Span};
use proofmill_device::{Devices, Error as DeviceError};
use serde::Serialize;

use crate::Result;

/// The first run compiles and allocates; the second raises the card's clock.
const WARM_UP_RUNS: usize = 2;
/// Unless a count is given, a case runs this often. After one second it stops early, once it has
/// had [`LEAST_RUNS`].
const MOST_RUNS: usize = 30;
const LEAST_RUNS: usize = 5;

/// What was measured.
#[derive(Clone, Default, Serialize)]
pub struct Case {
    /// The subcommand, such as `msm`.
    pub benchmark: &'static str,
    /// The curve, as `--curve` names it.
    pub curve: String,
    /// The base-2 logarithm of the number of terms, points or rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log_size: Option<u32>,
    /// The benchmark's other settings.
    #[serde(flatten)]
    pub settings: BTreeMap<&'static str, String>,
    /// Operations in one run, where a rate is of interest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operations: Option<usize>,
}

/// The measurement of one case.
#[derive(Serialize)]
pub struct Report {
    /// What was measured.
    #[serde(flatten)]
    pub case: Case,
    /// Where it ran.
    pub device: String,
    /// The median time of a run.
    pub median_ms: f64,
    /// The time of the fastest run.
    pub min_ms: f64,
    /// Operations a second at the median.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub per_second: Option<f64>,
    /// In a comparison, the median ratio of a run's time to that of the first case just before it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ratio: Option<f64>,
    /// The median's speed as a share of the tighter of the device's product and memory ceilings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub share_of_ceiling: Option<f64>,
    /// The number of timed runs, without those that warm up.
    pub runs: usize,
    /// Whether every run's result was checked. A wrong one is an error, never a report.
    pub checked: bool,
    /// The most bytes that the command has held on its GPUs so far.
    pub peak_device_bytes: usize,
    /// The time of each stage in one further run, if that was asked for.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub stages_ms: BTreeMap<&'static str, f64>,
    /// The timeline of that run.
    #[serde(skip)]
    pub spans: Vec<Span>,
}

/// Runs cases, and hands each report on as soon as it is ready.
pub struct Runner<'a> {
    /// Where to run.
    pub devices: Devices,
    /// Timed runs of each case, if not left to the runner.
    pub runs: Option<usize>,
    /// Whether to record one further run stage by stage.
    pub with_stages: bool,
    /// Is given each case's report as soon as it is measured.
    pub sink: &'a mut dyn FnMut(Report),
}

/// Times the part of a run that counts.
pub(crate) struct Clock {
    is_recording: bool,
    milliseconds: f64,
    spans: Vec<Span>,
}

impl Clock {
    pub fn time<T>(&mut self, work: impl FnOnce() -> T) -> T {
        self.is_recording.then(timeline::start);
        let start = Instant::now();
        let result = work();
        self.milliseconds = start.elapsed().as_secs_f64() * 1e3;
        self.spans = timeline::finish();
        result
    }
}

/// One way to do what a comparison measures.
pub(crate) struct Contender<'a> {
    case: Case,
    /// Puts its work on the clock once, and says whether the result was right.
    run: &'a mut dyn FnMut(&mut Clock) -> Result<bool>,
    floor_ms: Option<f64>,
    times: Vec<f64>,
}

impl<'a> Contender<'a> {
    pub fn new(case: Case, run: &'a mut dyn FnMut(&mut Clock) -> Result<bool>) -> Self {
        Self {
            case,
            run,
            floor_ms: None,
            times: Vec::new(),
        }
    }

    /// Sets the least time that the device's ceilings allow.
    pub fn floor_ms(self, floor_ms: Option<f64>) -> Self {
        Self { floor_ms, ..self }
    }

    /// Runs the case once, and turns a wrong result into an error.
    fn once(&mut self, device: &str, is_recording: bool) -> Result<Clock> {
        let mut clock = Clock {
            is_recording,
            milliseconds: 0.0,
            spans: Vec::new(),
        };
        if (self.run)(&mut clock)? {
            Ok(clock)
        } else {
            Err(DeviceError::failed(device, "being timed", "it gave a wrong answer").into())
        }
    }
}

impl Runner<'_> {
    /// Measures `run`, which puts its work on the clock once and says whether the result was right.
    pub(crate) fn measure(
        &mut self,
        case: Case,
        run: &mut dyn FnMut(&mut Clock) -> Result<bool>,
    ) -> Result<()> {
        self.compare(vec![Contender::new(case, run)])
    }

    /// Measures contenders in turn, so that a change in the machine's speed affects all alike.
    pub(crate) fn compare(&mut self, contenders: Vec<Contender<'_>>) -> Result<()> {
        self.compare_after(WARM_UP_RUNS, contenders)
    }

    /// The same after so many runs of each that are not timed.
    pub(crate) fn compare_after(
        &mut self,
        warm_up_runs: usize,
        mut contenders: Vec<Contender<'_>>,
    ) -> Result<()> {
        let device = self.devices.start()?;
        for contender in &mut contenders {
            (0..warm_up_runs).try_for_each(|_| contender.once(&device, false).map(drop))?;
        }
        let start = Instant::now();
        let mut runs = 0;
        while runs
            < self.runs.unwrap_or(if start.elapsed().as_secs() < 1 {
                MOST_RUNS
            } else {
                LEAST_RUNS
            })
        {
            for contender in &mut contenders {
                let time = contender.once(&device, false)?.milliseconds;
                contender.times.push(time);
            }
            runs += 1;
        }

        let first = contenders[0].times.clone();
        for (position, mut contender) in contenders.into_iter().enumerate() {
            let spans = if self.with_stages {
                contender.once(&device, true)?.spans
            } else {
                Vec::new()
            };
            let mut stages_ms = BTreeMap::new();
            for span in &spans {
                *stages_ms.entry(span.name).or_default() += span.duration.as_secs_f64() * 1e3;
            }

            let case = contender.case;
            let times = contender.times;
            let median_ms = median(times.clone());
            let ratios = times.iter().zip(&first).map(|(own, first)| own / first);
            (self.sink)(Report {
                per_second: case.operations.map(|count| count as f64 * 1e3 / median_ms),
                ratio: (position > 0).then(|| median(ratios.collect())),
                share_of_ceiling: contender.floor_ms.map(|floor_ms| floor_ms / median_ms),
                case,
                device: device.clone(),
                median_ms,
                min_ms: times.iter().copied().fold(f64::INFINITY, f64::min),
                runs,
                checked: true,
                peak_device_bytes: self.devices.memory_use().peak,
                stages_ms,
                spans,
            });
        }
        Ok(())
    }
}

/// The median of at least one value.
pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}
