//! Timing two rivals in turn, so that a drifting clock or a busy host falls on both alike.

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

/// The first pair loads kernels, and the second finds the memory pools as they will stay.
const WARM_UP_PAIRS: usize = 2;

/// A result, and how long it took.
pub struct Timed<T> {
    value: T,
    milliseconds: f64,
}

/// Times `work` by the host's clock, so it must wait for the device before it returns.
pub fn timed<T, E: Into<anyhow::Error>>(work: impl FnOnce() -> Result<T, E>) -> Result<Timed<T>> {
    let start = Instant::now();
    let value = work().map_err(Into::into)?;
    Ok(Timed {
        value,
        milliseconds: start.elapsed().as_secs_f64() * 1e3,
    })
}

/// The medians of the pairs that followed the warm-up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timing {
    pub(crate) ours_ms: f64,
    pub(crate) peer_ms: f64,
    /// The peer's time over ours, taken within each pair.
    pub(crate) ratio: f64,
}

/// Every run of both sides, the warm-up included.
pub struct Pairs<T> {
    runs: Vec<[Timed<T>; 2]>,
    warm_up: usize,
}

impl<T> Pairs<T> {
    /// Warms up, then runs `ours` and `peer` in turn `count` times.
    pub fn run(
        count: NonZeroUsize,
        ours: impl FnMut() -> Result<Timed<T>>,
        peer: impl FnMut() -> Result<Timed<T>>,
    ) -> Result<Self> {
        Self::run_after(WARM_UP_PAIRS, count, ours, peer)
    }

    /// The same for two sides that are warm already.
    pub fn run_warm(
        count: NonZeroUsize,
        ours: impl FnMut() -> Result<Timed<T>>,
        peer: impl FnMut() -> Result<Timed<T>>,
    ) -> Result<Self> {
        Self::run_after(0, count, ours, peer)
    }

    fn run_after(
        warm_up: usize,
        count: NonZeroUsize,
        mut ours: impl FnMut() -> Result<Timed<T>>,
        mut peer: impl FnMut() -> Result<Timed<T>>,
    ) -> Result<Self> {
        let pair = |_| Ok([ours().context("proofmill failed")?, peer()?]);
        let runs: Result<_> = (0..warm_up + count.get()).map(pair).collect();
        runs.map(|runs| Self { runs, warm_up })
    }

    /// The median of each side's times, and of their ratios.
    pub fn timing(&self) -> Timing {
        self.timing_of(|run| run.milliseconds)
    }

    /// The same for a `part` of each run that its result tells of, and for the rest of it.
    pub fn timing_apart(&self, part: impl Fn(&T) -> Duration) -> [Timing; 2] {
        let part = |run: &Timed<T>| part(&run.value).as_secs_f64() * 1e3;
        [
            self.timing_of(part),
            self.timing_of(|run| run.milliseconds - part(run)),
        ]
    }

    fn timing_of(&self, time: impl Fn(&Timed<T>) -> f64) -> Timing {
        let median_of = |figure: fn(f64, f64) -> f64| {
            let pairs = self.runs[self.warm_up..].iter();
            let figures = pairs.map(|[ours, peer]| figure(time(ours), time(peer)));
            let mut sorted: Vec<_> = figures.collect();
            sorted.sort_by(f64::total_cmp);
            sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
        };
        Timing {
            ours_ms: median_of(|ours, _| ours),
            peer_ms: median_of(|_, peer| peer),
            ratio: median_of(|ours, peer| peer / ours),
        }
    }

    /// Puts every result of both sides to `is_right`, and says how many of whose failed.
    pub fn check(&self, is_right: impl Fn(&T) -> bool) -> Result<()> {
        let wrong = |side: usize| {
            let results = self.runs.iter().map(|pair| &pair[side].value);
            results.filter(|result| !is_right(result)).count()
        };
        let ours = wrong(0);
        let peer = wrong(1);
        let runs = self.runs.len();
        anyhow::ensure!(
            ours + peer == 0,
            "in {runs} runs each, proofmill gave {ours} wrong results and the peer {peer}"
        );
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replay(runs: [(u32, f64); 5]) -> impl FnMut() -> Result<Timed<u32>> {
        let mut runs = runs.into_iter();
        move || {
            let (value, milliseconds) = runs.next().context("one run too many")?;
            Ok(Timed {
                value,
                milliseconds,
            })
        }
    }

    #[test]
    fn the_warm_up_is_checked_but_not_timed() {
        let ours = replay([(7, 900.0), (7, 900.0), (7, 1.0), (7, 2.0), (7, 4.0)]);
        let peer = replay([(0, 900.0), (7, 900.0), (7, 8.0), (7, 2.0), (7, 12.0)]);
        let pairs = Pairs::run(NonZeroUsize::new(3).unwrap(), ours, peer).unwrap();
        let expected = Timing {
            ours_ms: 2.0,
            peer_ms: 8.0,
            ratio: 3.0,
        };
        assert_eq!(pairs.timing(), expected);
        let message = pairs.check(|value| *value == 7).unwrap_err().to_string();
        assert!(message.ends_with("0 wrong results and the peer 1"));
    }
}
