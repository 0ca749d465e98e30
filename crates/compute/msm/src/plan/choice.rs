//! What a search finds, and how two findings compare.

use crate::schedule::Schedule;

/// A schedule with its predicted time and the memory that one pass of it takes.
#[derive(Clone, Debug)]
pub(crate) struct Choice {
    pub schedule: Schedule,
    pub seconds: f64,
    pub working_bytes: usize,
}

/// Why there is no schedule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    /// The least memory that would do.
    Needs(usize),
    /// The settings are beyond the kernels' or the device's limits.
    Impossible,
}

pub(super) type Outcome = Result<Choice, Refusal>;

/// The faster of two choices, or failing that the smaller of two needs. `old` wins a tie.
pub(super) fn better(old: Outcome, new: Outcome) -> Outcome {
    let is_better = match (&old, &new) {
        (Ok(old), Ok(new)) => new.seconds < old.seconds,
        (Err(Refusal::Needs(old)), Err(Refusal::Needs(new))) => new < old,
        (Ok(_), Err(_)) | (_, Err(Refusal::Impossible)) => false,
        (Err(_), _) => true,
    };
    if is_better { new } else { old }
}

/// The predicted time, which is infinite for a refusal.
pub(super) fn seconds(outcome: &Outcome) -> f64 {
    outcome
        .as_ref()
        .map_or(f64::INFINITY, |choice| choice.seconds)
}
