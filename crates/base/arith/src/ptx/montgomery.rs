//! The field's routines. All take and return values in [0, p), with R = 2^(32 limbs).
//!
//! Results are fully reduced because the last subtraction runs on the adder pipe beside other
//! warps' multiplications, and so costs next to nothing. What is saved is multiplications: with n
//! limbs a product takes 2n^2 + n, a square (3n^2 + 3n) / 2, and a sum of two products 3n^2 + n.
//!
//! The reduction is that of Montgomery, "Modular multiplication without trial division" (1985),
//! done a word at a time between the rows of the product. Sums of products follow Longa, "Efficient
//! algorithms for large prime characteristic fields and their application to bilinear pairings"
//! (ePrint 2022/367), section 3.

use num_bigint::BigUint;

use super::columns::Columns;
use super::routine::{Operation, Routine, Word, ZERO};
use crate::FieldSpec;

fn modulus_words(field: &FieldSpec) -> Vec<Word> {
    field
        .words(field.modulus())
        .into_iter()
        .map(Word::Constant)
        .collect()
}

/// How many words a value up to `most` needs, and never fewer than an element has.
fn words_for(field: &FieldSpec, most: &BigUint) -> usize {
    field.limbs().max(most.bits().div_ceil(32) as usize)
}

/// Ends the routine with `value` mod p, where `value` is at most `most`, a small multiple of p.
fn return_reduced(
    mut code: Routine,
    field: &FieldSpec,
    mut value: Vec<Word>,
    mut most: BigUint,
) -> Routine {
    while most >= *field.modulus() {
        // One word more than an element holds the sign of the difference.
        let difference = code.ripple(
            Operation::Sub,
            &value,
            &modulus_words(field),
            field.limbs() + 1,
        );
        let test = difference[field.limbs()];
        most = (most - field.modulus()).max(field.modulus() - 1u8);
        value = (0..words_for(field, &most))
            .map(|i| {
                code.plain(Operation::Select {
                    test,
                    negative: value[i],
                    otherwise: difference[i],
                })
            })
            .collect();
    }
    code.result = value;
    code
}

/// Ends the routine with T / R mod p, where T is at most `most` and is `initial` plus what
/// `add_rows` adds. That is called before each column is cleared, and must not touch earlier ones.
fn return_divided(
    mut code: Routine,
    field: &FieldSpec,
    initial: &[Word],
    most: BigUint,
    add_rows: impl Fn(&mut Routine, &mut Columns, usize),
) -> Routine {
    let limbs = field.limbs();
    let modulus = field.modulus();
    let mut sum = Columns::new(initial, 2 * limbs + 1);
    for column in 0..limbs {
        add_rows(&mut code, &mut sum, column);
        sum.clear_column(
            &mut code,
            column,
            modulus,
            &modulus_words(field),
            field.negated_inverse(),
        );
    }
    // The multiple of p that was added is at most (R - 1) p.
    let most = (most + (modulus << (32 * limbs)) - modulus) >> (32 * limbs);
    let value = sum.finish(&mut code, limbs, words_for(field, &most));
    return_reduced(code, field, value, most)
}

/// x0 + x1 mod p. The sum is at most 2p - 2, so one conditional subtraction reduces it.
pub(super) fn add(field: &FieldSpec) -> Routine {
    let mut code = Routine::new(field.limbs(), 2);
    let most = (field.modulus() - 1u8) * 2u8;
    let sum = code.ripple(
        Operation::Add,
        &code.argument(0),
        &code.argument(1),
        words_for(field, &most),
    );
    return_reduced(code, field, sum, most)
}

/// x0 - x1 mod p, with p added back if the difference is negative.
pub(super) fn sub(field: &FieldSpec) -> Routine {
    let limbs = field.limbs();
    let mut code = Routine::new(limbs, 2);
    let difference = code.ripple(
        Operation::Sub,
        &code.argument(0),
        &code.argument(1),
        limbs + 1,
    );
    // The extra word is all ones if the difference is negative, and zero otherwise.
    let correction: Vec<_> = (modulus_words(field).into_iter())
        .map(|word| code.plain(Operation::And(difference[limbs], word)))
        .collect();
    code.result = code.ripple(Operation::Add, &difference, &correction, limbs);
    code
}

/// (x0 x1 + x2 x3 + ...) / R, with one reduction for all `products`.
pub(super) fn sum_of_products(field: &FieldSpec, products: usize) -> Routine {
    let largest = field.modulus() - 1u8;
    let code = Routine::new(field.limbs(), 2 * products);
    return_divided(
        code,
        field,
        &[],
        largest.pow(2) * products,
        |code, sum, column| {
            for product in 0..products {
                let row = code.argument(2 * product);
                let factor = code.argument(2 * product + 1)[column];
                sum.add_row(code, column, factor, &row, &largest);
            }
        },
    )
}

/// x^2 / R. With B = 2^32, x^2 is the sum of x_i B^(2i) (x_i + 2B floor(x / B^(i+1))), which has
/// each cross product once. The doubled words need a spare top bit.
pub(super) fn square(field: &FieldSpec) -> Routine {
    let limbs = field.limbs();
    let largest = field.modulus() - 1u8;
    let mut code = Routine::new(limbs, 1);
    let x = code.argument(0);
    if field.modulus().bits() == 32 * limbs as u64 {
        return return_divided(code, field, &[], largest.pow(2), |code, sum, i| {
            sum.add_row(code, i, x[i], &x, &largest)
        });
    }
    let doubled: Vec<_> = (2..limbs)
        .map(|j| {
            code.plain(Operation::Doubled {
                low: x[j - 1],
                high: x[j],
            })
        })
        .collect();
    return_divided(code, field, &[], largest.pow(2), |code, sum, i| {
        let mut row = vec![x[i]];
        if i + 1 < limbs {
            row.push(code.plain(Operation::Doubled {
                low: ZERO,
                high: x[i + 1],
            }));
            row.extend(&doubled[i..]);
        }
        sum.add_row(code, 2 * i, x[i], &row, &((&largest >> (32 * i)) * 2u8));
    })
}

/// x / R, which leaves Montgomery form.
pub(super) fn to_plain(field: &FieldSpec) -> Routine {
    let code = Routine::new(field.limbs(), 1);
    let x = code.argument(0);
    return_divided(code, field, &x, field.modulus() - 1u8, |_, _, _| {})
}
