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

/// C definitions of the routines that `kernels/field.cl` otherwise writes in C, for a type `name`.
pub(crate) fn functions(field: &FieldSpec, name: &str) -> String {
    use montgomery::{product_by_factor, sum_of_products, sum_of_squares};
    let reduced = || montgomery::reduced(field);
    let loose = || montgomery::loose(field);
    [
        ("add", montgomery::add(field)),
        ("sub", montgomery::sub(field)),
        ("flip_if", montgomery::flip_if(field)),
        ("mul", sum_of_products(field, 1, reduced())),
        ("mul_loose", sum_of_products(field, 1, loose())),
        ("dot", sum_of_products(field, 2, reduced())),
        ("sqr", sum_of_squares(field, 1, reduced())),
        ("sqr_loose", sum_of_squares(field, 1, loose())),
        ("squares", sum_of_squares(field, 2, reduced())),
        ("to_plain", montgomery::to_plain(field)),
        ("over_h", montgomery::over_h(field)),
        ("mul_halves", product_by_factor(field, reduced())),
        ("mul_halves_loose", product_by_factor(field, loose())),
    ]
    .map(|(operation, routine)| routine.function(name, operation))
    .concat()
}
