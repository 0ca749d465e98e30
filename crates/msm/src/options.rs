//! What a caller may ask of an MSM.

use crate::plan::Stages;
use crate::{Method, Plan};

/// How bases are prepared and summed. The default suits bases that are used many times.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(crate) no_table: bool,
    uses: Option<usize>,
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

    /// The count given to [`Self::uses`], if the CPU could do the job instead of a GPU.
    #[doc(hidden)]
    pub fn uses_on_any_device(&self) -> Option<usize> {
        self.uses.filter(|_| self.stages() == Stages::default())
    }

    /// The same, with a small sum made to use the kernels that a large one would.
    #[doc(hidden)]
    pub fn for_self_test(&self) -> Self {
        let affine = (self.stages() == Stages::default()).then_some(1);
        let manual = Plan {
            affine,
            ..Plan::default()
        };
        self.clone().plan(self.manual.over(&manual))
    }

    pub(crate) fn stages(&self) -> Stages {
        Stages::of(&self.plan)
    }

    pub(crate) fn is_single_use(&self) -> bool {
        self.uses.is_some_and(|count| count <= 1)
    }

    /// Whether the planner may build a table of window multiples.
    pub(crate) fn allows_table(&self) -> bool {
        // A table costs some 2,800 products for each base, and saves about 40 in each sum.
        const USES_THAT_REPAY: usize = 70;
        let is_repaid = self.uses.is_none_or(|count| count >= USES_THAT_REPAY);
        let is_wanted = is_repaid || self.plan.levels.is_some();
        is_wanted && !self.no_table && !self.is_single_use() && self.stages().takes_levels()
    }
}
