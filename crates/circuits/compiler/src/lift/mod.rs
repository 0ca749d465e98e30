//! From WebAssembly to statements over field cells, and the layout of a generator's memory.

mod decode;
mod idioms;
mod layout;
mod library;
mod module;
mod source;
mod syntax;

pub use layout::InputSignal;
pub(crate) use layout::Layout;
pub(crate) use source::Source;
pub(crate) use syntax::{
    Address, Atom, Base, CELL_BYTES, Callee, Condition, Expression, STACK_POINTER, Statement, Test,
};
