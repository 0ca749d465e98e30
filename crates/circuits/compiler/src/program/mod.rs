//! The typed form of a whole circuit, and the way from it to something that runs.

mod allocate;
mod check;
mod executable;
mod ir;
mod print;
mod run;
mod schedule;
mod slots;

pub(crate) use allocate::allocate;
pub(crate) use executable::Executable;
pub(crate) use ir::{MONTGOMERY, Op, Operand, PLAIN, Program, Register, Table, Type};
pub(crate) use run::Context;
pub(crate) use schedule::schedule;
