//! What the planner and the stages of a GPU MSM agree on.
//!
//! A [`Job`] says what is to be summed, and a [`Schedule`] holds the numbers that the planner chose
//! for it. A [`Pass`] is the two together, from which every buffer size and thread count follows.

mod choices;
mod job;
mod occupancy;
mod pass;

pub(crate) use choices::{BucketSets, MOST_BUCKETS, MOST_TABLE_POINTS, Schedule, TableShape};
pub(crate) use job::{Input, Job};
pub(crate) use occupancy::{
    COUNTED_STAGES, HELD, point_group, resident_pair_groups, resident_xyzz_groups, sort_counters,
    sort_group,
};
pub(crate) use pass::Pass;
