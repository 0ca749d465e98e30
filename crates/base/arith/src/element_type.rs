//! The type of an element, for code that is compiled once for all of them.

use crate::{FieldSpec, GroupSpec};

/// What a kernel needs to know of the type of an [`Element`](crate::Element).
#[derive(Clone, Copy)]
pub enum ElementType {
    /// `bool`
    Flag,
    /// `u32`
    Word,
    /// `u64` or `usize`
    Index,
    /// An element of this prime field.
    Field(fn() -> FieldSpec),
    /// An element of a quadratic extension, which kernels meet only as a coordinate.
    Extension,
    /// The point (x, y) of this group.
    Affine(fn() -> GroupSpec),
    /// The point (x / z^2, y / z^3) of this group.
    Jacobian(fn() -> GroupSpec),
    /// So many of one type.
    Array(&'static ElementType, usize),
}
