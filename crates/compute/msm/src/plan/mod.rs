//! The planner of a GPU MSM: a pure function of the sizes, the scalars' profile, the memory budget
//! and the card's properties.
//!
//! `tables` chooses what to precompute when bases are prepared, and `search` chooses a schedule for
//! each sum over them. Both keep whatever `cost` predicts to be fastest among what fits.

mod choice;
mod cost;
mod fitted;
mod search;
mod tables;
#[cfg(test)]
mod tests;

pub(crate) use choice::{Choice, Refusal};
pub(crate) use search::Planner;
pub(crate) use tables::{TableRequest, best_table};
