//! What a caller may ask of an MSM.

use std::fmt;
use std::str::FromStr;

use crate::plan::{MOST_ROUNDS, WIDEST_WINDOW};
use crate::{Error, Result};

/// How bases are prepared. The default suits bases that are used many times.
#[derive(Clone, Debug, Default)]
pub struct Options {
    no_table: bool,
    uses: Option<usize>,
    pub(crate) plan: Plan,
}

impl Options {
    /// Keeps the bases on the device, but precomputes no multiples of them.
    pub fn no_table(self) -> Self {
        Self {
            no_table: true,
            ..self
        }
    }

    /// Prepares only what `count` sums repay. For one sum that is nothing: the bases stream from
    /// host memory while it runs.
    pub fn uses(self, count: usize) -> Self {
        Self {
            uses: Some(count),
            ..self
        }
    }

    /// Fixes some of the planner's choices.
    pub fn plan(self, plan: Plan) -> Self {
        Self { plan, ..self }
    }

    /// The count given to [`Self::uses`].
    #[doc(hidden)]
    pub fn expected_uses(&self) -> Option<usize> {
        self.uses
    }

    pub(crate) fn is_single_use(&self) -> bool {
        self.uses.is_some_and(|count| count <= 1)
    }

    pub(crate) fn allows_table(&self) -> bool {
        // A table costs some 2,800 products for each base, and saves about 40 in each sum.
        const USES_THAT_REPAY: usize = 70;
        let is_repaid = self.uses.is_none_or(|count| count >= USES_THAT_REPAY);
        !self.no_table && !self.is_single_use() && (is_repaid || self.plan.levels.is_some())
    }
}

/// Manual settings for the stages of an MSM, parsed from text such as `window=16,affine=2`. The
/// planner picks the rest. The CPU back end heeds `window` alone.
///
/// | Key | Meaning |
/// |---|---|
/// | `window` | Bits in a digit, 1 to 24 |
/// | `levels` | The most copies of the bases that the table may hold; 1 is no table |
/// | `affine` | Rounds of batched affine addition, 0 to 6 |
/// | `chunk` | Terms sorted and accumulated at a time |
/// | `threads` | Threads that accumulate |
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Plan {
    pub(crate) window: Option<usize>,
    pub(crate) levels: Option<usize>,
    pub(crate) affine: Option<usize>,
    pub(crate) chunk: Option<usize>,
    pub(crate) threads: Option<usize>,
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let settings = [
            ("window", self.window),
            ("levels", self.levels),
            ("affine", self.affine),
            ("chunk", self.chunk),
            ("threads", self.threads),
        ];
        let given = settings.map(|(key, value)| Some(format!("{key}={}", value?)));
        f.write_str(&given.into_iter().flatten().collect::<Vec<_>>().join(","))
    }
}

impl FromStr for Plan {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut plan = Self::default();
        for setting in text
            .split(',')
            .map(str::trim)
            .filter(|setting| !setting.is_empty())
        {
            let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
            let (slot, range) = match key.trim() {
                "window" => (&mut plan.window, 1..=WIDEST_WINDOW),
                "levels" => (&mut plan.levels, 1..=1024),
                "affine" => (&mut plan.affine, 0..=MOST_ROUNDS),
                "chunk" => (&mut plan.chunk, 1..=1 << 31),
                "threads" => (&mut plan.threads, 1..=1 << 24),
                _ => {
                    return Err(Error::BadPlan(format!(
                        "{key:?} is not one of window, levels, affine, chunk and threads"
                    )));
                }
            };
            let value = value
                .trim()
                .parse()
                .ok()
                .filter(|value| range.contains(value));
            if value.is_none() {
                return Err(Error::BadPlan(format!(
                    "{key} needs a whole number from {} to {}",
                    range.start(),
                    range.end()
                )));
            }
            if std::mem::replace(slot, value).is_some() {
                return Err(Error::BadPlan(format!("{key} is given twice")));
            }
        }
        Ok(plan)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_parse_and_mistakes_are_named() {
        let plan: Plan = " window = 16, affine=0,".parse().unwrap();
        assert_eq!(
            plan,
            Plan {
                window: Some(16),
                affine: Some(0),
                ..Plan::default()
            }
        );
        for (text, cause) in [
            ("window=25", "1 to 24"),
            ("window", "whole number"),
            ("windw=3", "not one of"),
            ("chunk=1,chunk=2", "twice"),
        ] {
            assert!(
                text.parse::<Plan>()
                    .unwrap_err()
                    .to_string()
                    .contains(cause),
                "{text}"
            );
        }
    }
}
