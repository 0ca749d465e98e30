//! What a caller may ask of an MSM.

use crate::error::Result;
use crate::papers::{self, Algorithms, Method};
use crate::settings::Plan;
use crate::stages::Pipeline;

/// How bases are prepared and summed. The default suits bases that are used many times.
#[derive(Clone, Debug, Default)]
pub struct Options {
    no_table: bool,
    uses: Option<usize>,
    is_table_deferred: bool,
    method: Method,
    manual: Plan,
    /// The manual settings over the method's.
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

    /// Uses one of the papers' methods.
    pub fn method(self, method: Method) -> Self {
        Self {
            plan: self.manual.over(&method.plan()),
            method,
            ..self
        }
    }

    /// Fixes some of the method's and the planner's choices.
    pub fn plan(self, manual: Plan) -> Self {
        Self {
            plan: manual.over(&self.method.plan()),
            manual,
            ..self
        }
    }

    /// Refuses settings that no kernel implements.
    pub(crate) fn check(&self) -> Result<()> {
        Algorithms::of(&self.plan).check(&self.plan, self.no_table)
    }

    /// The stages that a GPU runs for these options.
    pub(crate) fn pipeline(&self) -> Pipeline {
        papers::pipeline(&self.plan, self.no_table)
    }

    /// Whether every stage has its default algorithm, which is all that the CPU back end offers.
    pub(crate) fn has_default_stages(&self) -> bool {
        Algorithms::of(&self.plan) == Algorithms::default()
    }

    pub(crate) fn is_single_use(&self) -> bool {
        self.uses.is_some_and(|count| count <= 1)
    }

    /// Whether the planner may build a table of window multiples.
    pub(crate) fn allows_levels(&self) -> bool {
        // A table costs some 2,800 products for each base, and saves about 40 in each sum.
        const USES_THAT_REPAY: usize = 70;
        let is_repaid = self.uses.is_none_or(|count| count >= USES_THAT_REPAY);
        let is_wanted = is_repaid || self.plan.levels.is_some();
        is_wanted
            && !self.no_table
            && !self.is_single_use()
            && Algorithms::of(&self.plan).takes_levels()
    }
}

/// What other layers need of [`Options`], and users do not.
pub trait OptionsExt: Sized {
    /// The count given to [`Options::uses`], if the CPU could do the job instead of a GPU.
    fn uses_on_any_device(&self) -> Option<usize>;

    /// These options, with a small sum made to use the kernels that a large one would.
    fn for_self_test(&self) -> Self;

    /// For a caller that cannot tell whether a second proof will follow, and so puts off tables until one does.
    fn deferring_table(self) -> Self;

    /// What to load with for the first proof, if that is not these.
    fn for_first_use(&self) -> Option<Self>;
}

impl OptionsExt for Options {
    fn uses_on_any_device(&self) -> Option<usize> {
        self.uses.filter(|_| self.has_default_stages())
    }

    fn for_self_test(&self) -> Self {
        let affine = (self.has_default_stages()).then_some(2);
        let manual = Plan {
            affine,
            ..Plan::default()
        };
        self.clone().plan(self.manual.over(&manual))
    }

    fn deferring_table(self) -> Self {
        Self {
            is_table_deferred: true,
            ..self
        }
    }

    fn for_first_use(&self) -> Option<Self> {
        self.is_table_deferred.then(|| self.clone().no_table())
    }
}
