//! The option in force at each stage, and which options go together.

use std::fmt;

use proofmill_device::GpuInfo;

use crate::settings::{Accumulation, Addition, Digits, Finish, Grouping, Lazy, Reduction};
use crate::{Error, Options, Plan, Result};

/// WLC's choices.
const ODD_WINDOW: usize = 16;
const TAU: usize = 6;
/// A scanning thread has buckets of its own.
const WIDEST_SCAN: usize = 4;

/// The default is what `auto` runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stages {
    pub digits: Digits,
    pub group: Grouping,
    pub accumulate: Accumulation,
    pub add: Addition,
    pub lazy: Lazy,
    pub reduce: Reduction,
    pub finish: Finish,
}

impl Stages {
    pub fn of(plan: &Plan) -> Self {
        let mut stages = Self {
            accumulate: plan.accumulate.unwrap_or_default(),
            group: plan.group.unwrap_or_default(),
            add: plan.add.unwrap_or_default(),
            lazy: plan.lazy.unwrap_or_default(),
            finish: plan.finish.unwrap_or_default(),
            ..Self::default()
        };
        if !stages.sorts() {
            (stages.digits, stages.reduce) = (Digits::Unsigned, Reduction::Sum);
        }
        stages.digits = plan.digits.unwrap_or(stages.digits);
        stages.reduce = plan.reduce.unwrap_or(stages.reduce);
        stages
    }

    /// Whether digits are sorted into buckets. If not, threads leave partial sums in their place.
    pub fn sorts(&self) -> bool {
        self.accumulate != Accumulation::Scan && !self.is_per_term()
    }

    pub fn is_per_term(&self) -> bool {
        use Accumulation::{Binary, Chain, Window};
        matches!(self.accumulate, Binary | Window | Chain)
    }

    pub fn has_buffer(&self) -> bool {
        matches!(
            self.accumulate,
            Accumulation::Snapped | Accumulation::Buffer
        )
    }

    /// Whether it can use a table of window multiples.
    pub fn takes_levels(&self) -> bool {
        self.sorts() && self.digits != Digits::Odd
    }

    /// The window, unless it is the planner's to choose.
    pub fn window(&self, plan: &Plan, info: &GpuInfo, bits: usize, terms: usize) -> Option<usize> {
        plan.window.or(match self {
            _ if self.is_per_term() => Some(1),
            _ if !self.sorts() => Some(WIDEST_SCAN),
            Self {
                digits: Digits::Odd,
                ..
            } => Some(ODD_WINDOW),
            Self {
                reduce: Reduction::Ranges,
                ..
            } => Some(cuzk_window(
                bits,
                terms,
                plan.threads.unwrap_or(128 * info.units),
            )),
            _ => None,
        })
    }

    /// The doublings of each base that the table holds.
    pub fn doublings(&self, options: &Options) -> usize {
        if self.digits != Digits::Odd || options.no_table {
            return 0;
        }
        let all = options.plan.window.unwrap_or(ODD_WINDOW) - 1;
        let usual = if self.add == Addition::Xyzz { TAU } else { all };
        options.plan.tau.unwrap_or(usual).min(all)
    }

    /// Refuses settings that no kernel implements.
    pub fn check(&self, options: &Options) -> Result<()> {
        let (plan, is_odd) = (&options.plan, self.digits == Digits::Odd);
        let above = |value: Option<usize>, most| value.is_some_and(|value| value > most);
        let is_plain = (self.digits, self.group) == (Digits::Unsigned, Grouping::Sort);
        let is_full = || self.doublings(options) + 1 == plan.window.unwrap_or(ODD_WINDOW);
        let is_balanced = (self.group, self.accumulate, self.reduce)
            == (Grouping::Sort, Accumulation::Buffer, Reduction::Layers);
        let conflicts = [
            (
                self.sorts() == (self.reduce == Reduction::Sum),
                "reduce=sum goes with accumulate=scan, binary, window and chain, and they with no other",
            ),
            (
                !self.sorts() && !is_plain,
                "accumulate=scan, binary, window and chain take no digits or group",
            ),
            (
                self.is_per_term() && plan.window.is_some(),
                "accumulate=binary, window and chain take no window",
            ),
            (
                !self.sorts() && above(plan.window, WIDEST_SCAN),
                "accumulate=scan needs a window of at most 4",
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

impl fmt::Display for Stages {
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

/// The s that minimises cuZK's count for each of t threads: ceil(bits / s) (n + 2^(s+1)) / t + s
/// additions and s doublings, beside terms that do not depend on s.
pub(super) fn cuzk_window(bits: usize, terms: usize, threads: usize) -> usize {
    let cost = |s: &usize| bits.div_ceil(*s) * (terms + (2 << s)) + 2 * s * threads;
    let fits = |s: &usize| bits.div_ceil(*s) << s <= super::sizes::MOST_BUCKETS;
    (1..=super::WIDEST_WINDOW)
        .filter(fits)
        .min_by_key(cost)
        .unwrap_or(1)
}
