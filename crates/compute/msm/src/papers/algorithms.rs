//! The algorithm in force at each stage, and which of them go together.

use std::fmt;

use super::{unsorted, wlc};
use crate::error::{Error, Result};
use crate::settings::{Accumulation, Addition, Digits, Finish, Grouping, Lazy, Plan, Reduction};

/// The named settings of a [`Plan`], with its gaps filled. The default is what `auto` runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Algorithms {
    pub digits: Digits,
    pub group: Grouping,
    pub accumulate: Accumulation,
    pub add: Addition,
    pub lazy: Lazy,
    pub reduce: Reduction,
    pub finish: Finish,
}

impl Algorithms {
    pub fn of(plan: &Plan) -> Self {
        let mut algorithms = Self {
            accumulate: plan.accumulate.unwrap_or_default(),
            group: plan.group.unwrap_or_default(),
            add: plan.add.unwrap_or_default(),
            lazy: plan.lazy.unwrap_or_default(),
            finish: plan.finish.unwrap_or_default(),
            ..Self::default()
        };
        if !algorithms.sorts() {
            algorithms.digits = Digits::Unsigned;
            algorithms.reduce = Reduction::Sum;
        }
        algorithms.digits = plan.digits.unwrap_or(algorithms.digits);
        algorithms.reduce = plan.reduce.unwrap_or(algorithms.reduce);
        algorithms
    }

    /// Whether digits are sorted into buckets. If not, threads leave partial sums in their place.
    pub fn sorts(&self) -> bool {
        !matches!(self.accumulate, Accumulation::Scan | Accumulation::Local) && !self.is_per_term()
    }

    /// Whether a thread multiplies a whole term by itself.
    pub fn is_per_term(&self) -> bool {
        use Accumulation::{Binary, Chain, Window};
        matches!(self.accumulate, Binary | Window | Chain)
    }

    fn has_buffer(&self) -> bool {
        matches!(
            self.accumulate,
            Accumulation::Snapped | Accumulation::Buffer
        )
    }

    /// Whether it can use a table of window multiples.
    pub fn takes_levels(&self) -> bool {
        self.sorts() && self.digits != Digits::Odd
    }

    /// The doublings of each base that the table holds.
    pub fn doublings(&self, plan: &Plan, no_table: bool) -> usize {
        if self.digits != Digits::Odd || no_table {
            return 0;
        }
        let all = plan.window.unwrap_or(wlc::WINDOW) - 1;
        let usual = if self.add == Addition::Xyzz {
            wlc::TAU
        } else {
            all
        };
        plan.tau.unwrap_or(usual).min(all)
    }

    /// Refuses settings that no kernel implements.
    pub fn check(&self, plan: &Plan, no_table: bool) -> Result<()> {
        let is_odd = self.digits == Digits::Odd;
        let above = |value: Option<usize>, most| value.is_some_and(|value| value > most);
        let is_plain = (self.digits, self.group) == (Digits::Unsigned, Grouping::Sort);
        let is_full = || self.doublings(plan, no_table) + 1 == plan.window.unwrap_or(wlc::WINDOW);
        let is_balanced = (self.group, self.accumulate, self.reduce)
            == (Grouping::Sort, Accumulation::Buffer, Reduction::Layers);
        let conflicts = [
            (
                self.sorts() == (self.reduce == Reduction::Sum),
                "reduce=sum goes with accumulate=scan, local, binary, window and chain, and they with no other",
            ),
            (
                !self.sorts() && !is_plain,
                "accumulate=scan, local, binary, window and chain take no digits or group",
            ),
            (
                self.is_per_term() && plan.window.is_some(),
                "accumulate=binary, window and chain take no window",
            ),
            (
                !self.sorts() && above(plan.window, unsorted::WIDEST_WINDOW),
                "accumulate=scan and local need a window of at most 4",
            ),
            (
                above(plan.affine, 0) && self.accumulate != Accumulation::Segments,
                "affine needs accumulate=segments",
            ),
            (
                above(plan.levels, 1) && !self.takes_levels(),
                "levels needs sorted digits that are signed or unsigned",
            ),
            (plan.tau.is_some() && !is_odd, "tau needs digits=odd"),
            (
                is_odd && !self.has_buffer(),
                "digits=odd needs accumulate=buffer or snapped",
            ),
            (
                is_odd && plan.window == Some(1),
                "digits=odd needs a window of at least 2",
            ),
            (
                is_odd && self.reduce == Reduction::Ranges,
                "digits=odd needs reduce=tree or layers",
            ),
            (
                self.add != Addition::Xyzz && !(is_odd && is_full()),
                "add=homogeneous and uniform need digits=odd and a table of every doubling",
            ),
            (
                self.add == Addition::Uniform && !is_balanced,
                "add=uniform needs group=sort, accumulate=buffer and reduce=layers",
            ),
        ];
        match conflicts.into_iter().find(|(applies, _)| *applies) {
            Some((_, cause)) => Err(Error::BadPlan(cause.into())),
            None => Ok(()),
        }
    }
}

impl fmt::Display for Algorithms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            digits,
            group,
            accumulate,
            add,
            lazy,
            reduce,
            finish,
        } = self;
        write!(
            f,
            "digits={digits},group={group},accumulate={accumulate},add={add},"
        )?;
        write!(f, "lazy={lazy},reduce={reduce},finish={finish}")
    }
}
