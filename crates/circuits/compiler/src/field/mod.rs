//! The arithmetic of circom, which constant folding, procedures and programs all share.

pub(crate) mod integer;
mod modular;
mod operator;
#[cfg(test)]
mod tests;

pub use integer::Wide;
pub(crate) use modular::Field;
pub(crate) use operator::Operator;
