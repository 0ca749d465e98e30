//! Where each stage hands over to a paper's variant.

use proofmill_arith::Products;

use super::reduction::{FinishOnDevice, PlainSum};
use super::unsorted::{PerTerm, PrivateBuckets};
use super::{Algorithms, cuzk, unsorted, wlc};
use crate::settings::{Accumulation, Addition, Digits, Finish, Grouping, Lazy, Plan, Reduction};
use crate::stages::Pipeline;
use crate::stages::accumulate::{AccumulationStage, Segments};
use crate::stages::reduce::{ReductionStage, Tree};
use crate::stages::sort::{CountingSort, SIGNED_DIGITS, SortStage};

/// The pipeline that `plan` asks for. With `no_table`, no multiple of a base may be stored.
pub(crate) fn pipeline(plan: &Plan, no_table: bool) -> Pipeline {
    let algorithms = Algorithms::of(plan);
    if algorithms == Algorithms::default() {
        return Pipeline::default();
    }
    let mut pipeline = Pipeline {
        sort: algorithms.sorts().then(|| sort(algorithms)),
        accumulation: accumulation(algorithms, plan),
        reduction: reduction(algorithms),
        heeds_profile: algorithms.add != Addition::Uniform,
        settings: format!(",{algorithms}"),
        ..Pipeline::default()
    };
    if algorithms.is_per_term() {
        pipeline.window = |_, _| Some(1);
    } else if !algorithms.sorts() {
        pipeline.window = |_, _| Some(unsorted::WIDEST_WINDOW);
    } else if algorithms.digits == Digits::Odd {
        let doublings = algorithms.doublings(plan, no_table);
        pipeline.doublings = Some(doublings);
        pipeline.window = |_, _| Some(wlc::WINDOW);
        pipeline.settings += &format!(",tau={doublings}");
    } else if algorithms.reduce == Reduction::Ranges {
        pipeline.window = |job, plan| Some(cuzk::window(job, plan));
    }
    pipeline
}

fn sort(algorithms: Algorithms) -> SortStage {
    SortStage {
        recoding: match algorithms.digits {
            Digits::Signed => SIGNED_DIGITS,
            Digits::Unsigned => cuzk::UNSIGNED_DIGITS,
            Digits::Odd if algorithms.add == Addition::Uniform => wlc::ODD_AND_ZERO_DIGITS,
            Digits::Odd => wlc::ODD_DIGITS,
        },
        binning: match algorithms.group {
            Grouping::Sort => &CountingSort,
            Grouping::Transpose => &cuzk::Transposition,
        },
    }
}

fn accumulation(algorithms: Algorithms, plan: &Plan) -> Box<dyn AccumulationStage> {
    let inlined = match algorithms.lazy {
        Lazy::Yes => Products::Inlined,
        Lazy::No => Products::InlinedApart,
    };
    let per_term = |multiplier| {
        Box::new(PerTerm {
            multiplier,
            inlined,
        })
    };
    match algorithms.accumulate {
        Accumulation::Segments => Box::new(Segments { inlined }),
        Accumulation::Rows => Box::new(cuzk::BalancedRows { inlined }),
        Accumulation::Buffer | Accumulation::Snapped => Box::new(wlc::Buffered {
            inlined,
            addition: algorithms.add,
            has_odd_digits: algorithms.digits == Digits::Odd,
            is_snapped: algorithms.accumulate == Accumulation::Snapped,
        }),
        Accumulation::Scan | Accumulation::Local => Box::new(PrivateBuckets {
            inlined,
            window: plan.window.unwrap_or(unsorted::WIDEST_WINDOW),
            joins_locally: algorithms.accumulate == Accumulation::Local,
        }),
        Accumulation::Binary => per_term(unsorted::DOUBLE_AND_ADD),
        Accumulation::Window => per_term(unsorted::FIXED_WINDOW),
        Accumulation::Chain => per_term(unsorted::DOUBLE_BASE_CHAIN),
    }
}

fn reduction(algorithms: Algorithms) -> Box<dyn ReductionStage> {
    // Odd digits go up in steps of two.
    let step_bits = usize::from(algorithms.digits == Digits::Odd);
    let is_uniform = algorithms.add == Addition::Uniform;
    let reduction: Box<dyn ReductionStage> = match algorithms.reduce {
        Reduction::Tree => Box::new(Tree { step_bits }),
        Reduction::Ranges => Box::new(cuzk::RunningSums),
        Reduction::Layers => Box::new(wlc::Layers {
            step_bits,
            is_uniform,
        }),
        Reduction::Sum => Box::new(PlainSum),
    };
    match algorithms.finish {
        Finish::Host => reduction,
        Finish::Device => Box::new(FinishOnDevice {
            reduction,
            is_uniform,
        }),
    }
}
