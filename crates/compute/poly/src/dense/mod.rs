//! Polynomials as vectors of coefficients, from the constant term up. Every operation is written as
//! loops, so it runs wherever those do, and leaves its result there.

mod division;
mod evaluation;
mod inversion;
mod powers;

pub use division::divide;
pub use evaluation::{Rows, evaluate, evaluate_rows};
pub use inversion::invert;
pub use powers::powers;
