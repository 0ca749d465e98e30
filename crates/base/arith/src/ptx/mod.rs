//! Field operations as PTX carry chains, generated from the modulus.
//!
//! Each operation is built as a straight-line [`Routine`](routine::Routine) and printed as one
//! `asm` block, so no compiler can come between a carry and its use. The same routines run in an
//! interpreter in the tests, which checks them without an NVIDIA card.

mod columns;
mod montgomery;
mod routine;
#[cfg(test)]
mod tests;

use crate::FieldSpec;

/// C definitions of the field's `add`, `sub`, `mul`, `sqr`, `dot` and `to_plain`, for a type `name`.
pub(crate) fn functions(field: &FieldSpec, name: &str) -> String {
    [
        ("add", montgomery::add(field)),
        ("sub", montgomery::sub(field)),
        ("mul", montgomery::sum_of_products(field, 1)),
        ("dot", montgomery::sum_of_products(field, 2)),
        ("sqr", montgomery::square(field)),
        ("to_plain", montgomery::to_plain(field)),
    ]
    .map(|(operation, routine)| routine.function(name, operation))
    .concat()
}
