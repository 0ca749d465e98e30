//! One walk over a loop's tree, which types it, prints it as C and summarises its indices.
//!
//! Every operation gets a variable of its own and helpers are printed in line, so the text is long
//! and flat; the device's compiler does the rest. rustc has checked the types already.

mod inner;
mod kernel;
mod nodes;
mod operators;
mod places;
mod printer;
mod types;

pub(crate) use self::kernel::lower;
pub(crate) use self::types::Libraries;
