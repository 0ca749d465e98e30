//! Multi-scalar multiplication (MSM): the sum of `scalars[i] * bases[i]`, by Pippenger's bucket method.
//!
//! Each scalar is cut into digits of a few bits, one for each window. A base goes into the bucket
//! of its digit, every bucket is added up, and the buckets are then multiplied by their digits and
//! added. Bases must lie in the prime-order subgroup: any others give a meaningless sum, though
//! never a panic or a hang. Running time depends on the scalars.
//!
//! The method is from Pippenger, *On the Evaluation of Powers and Monomials* (1980). Its form with
//! buckets is in Bernstein, Doumen, Lange and Oosterwijk, *Faster Batch Forgery Identification*
//! (ePrint 2012/549), section 4.
//!
//! # What a caller chooses
//!
//! [`Options`] say how the bases will be used. They may hold a [`Method`], which is a preset of one
//! paper's algorithms, and a [`Plan`], which fixes single settings by hand. The planner picks the rest.
//!
//! # Where things are
//!
//! | Modules | What they hold |
//! |---|---|
//! | `bases`, `shared`, `resident` | The typed interfaces, which only turn their arguments into bytes |
//! | `divided`, `speeds`, `backend` | The division of bases among devices, and the choice of a back end |
//! | `gpu` | Placing bases in a card's memory, and running the stages a chunk of terms at a time |
//! | `plan`, `schedule` | The planner with its cost model, and the numbers that it chooses |
//! | `stages` | The default sort, accumulation and reduction, which launch `kernels/*.cl` |
//! | `papers` | The papers' variants of those stages, which launch `kernels/papers/*.cl` |
//! | `cpu`, `affine` | The CPU back end, and the batched affine addition under all work on the CPU |
//! | `curve`, `scalars` | The few functions that are compiled for each curve and each scalar field |
//! | `multiples`, [`combine`], [`scalarmul`] | One point times many scalars, many short sums, and one product |
//! | [`pointwise`], [`subgroup`] | A ceremony's work: each point times its own scalar, NTTs of points, and subgroup checks |
//! | [`roots`] | Square roots of coordinates, for compressed points |

mod affine;
mod backend;
mod bases;
mod blinder;
mod budget;
mod column;
pub mod combine;
mod cpu;
mod curve;
mod divided;
mod error;
mod gpu;
mod multiples;
mod options;
mod papers;
mod parallel;
mod plan;
pub mod pointwise;
mod resident;
pub mod roots;
pub mod scalarmul;
mod scalars;
mod schedule;
mod settings;
mod shared;
mod speeds;
mod stages;
pub mod subgroup;
mod sums;

pub use backend::Pending;
pub use bases::{Bases, msm, msm_with};
pub use blinder::Blinder;
pub use budget::Budget;
pub use column::Column;
pub use cpu::cpu_seconds;
pub use error::{Error, Result};
pub use gpu::{Layout, programs};
pub use multiples::{multiples, multiples_program};
pub use options::{Options, OptionsExt};
pub use papers::Method;
pub use parallel::{map_each, on_each};
pub use resident::ResidentBases;
pub use scalars::Profile;
pub use settings::Plan;
pub use shared::{SharedBases, SharedBasesBuilder};
pub use speeds::{divide, relative_speeds};
pub use stages::programs::program_like_accumulation;
pub use sums::{Handle, Sums, SumsExt};
