//! The field's routines, with R = 2^(32 limbs). `kernels/field.cl` gives the range of each.
//!
//! A wide multiplication takes four of a scheduler's cycles and any other instruction one, with no
//! overlap, so both kinds count. With n limbs a product takes 2n^2 + n multiplications, a square
//! (3n^2 + 3n) / 2, and a sum of two products 3n^2 + n. Preparing a factor takes (n^2 + n) / 2, and
//! saves as many in each product by it.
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

/// The largest value below p.
pub(super) fn reduced(field: &FieldSpec) -> BigUint {
    field.modulus() - 1u8
}

/// The largest factor of a product. Where R >= 4p, two below 2p give a product below 2p with no
/// subtraction at all.
pub(super) fn loose(field: &FieldSpec) -> BigUint {
    if field.bits() + 2 <= 32 * field.limbs() {
        field.modulus() * 2u8 - 1u8
    } else {
        field.modulus().clone()
    }
}

/// Ends the routine with `value` mod p, brought down from at most `most` to at most `wanted`.
fn return_reduced(
    mut code: Routine,
    field: &FieldSpec,
    mut value: Vec<Word>,
    [mut most, wanted]: [BigUint; 2],
) -> Routine {
    while most > wanted {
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

/// Ends the routine with T / 2^(32 `columns`) mod p, as a value of at most `wanted`. T is at most `most`,
/// and is `initial` plus what `add_rows` adds. That is called before each column is cleared, and must
/// not touch earlier ones.
fn return_divided(
    mut code: Routine,
    field: &FieldSpec,
    columns: usize,
    initial: &[Word],
    [most, wanted]: [BigUint; 2],
    add_rows: impl Fn(&mut Routine, &mut Columns, usize),
) -> Routine {
    let modulus = field.modulus();
    let mut sum = Columns::new(initial, field.limbs() + columns + 1);
    for column in 0..columns {
        add_rows(&mut code, &mut sum, column);
        sum.clear_column(
            &mut code,
            column,
            modulus,
            &modulus_words(field),
            field.negated_inverse(),
        );
    }
    // p was added fewer times than the divisor.
    let most = (most + (modulus << (32 * columns)) - modulus) >> (32 * columns);
    let value = sum.finish(&mut code, columns, words_for(field, &most));
    return_reduced(code, field, value, [most, wanted])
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
    return_reduced(code, field, sum, [most, reduced(field)])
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
    let (value, sign) = difference.split_at(limbs);
    code.result = code.ripple_if(
        sign[0],
        Operation::Add,
        [value, &modulus_words(field), value],
    );
    code
}

/// p - x0 if the flag's top bit is set, and otherwise x0.
pub(super) fn flip_if(field: &FieldSpec) -> Routine {
    let mut code = Routine::new(field.limbs(), 1);
    let x = code.argument(0);
    code.result = code.ripple_if(Word::Flag, Operation::Sub, [&modulus_words(field), &x, &x]);
    code
}

/// A lone product's factors may be loose, and those of a sum may equal p.
fn largest_factor(field: &FieldSpec, products: usize) -> BigUint {
    if products == 1 {
        loose(field)
    } else {
        field.modulus().clone()
    }
}

/// (x0 x1 + x2 x3 + ...) / R, with one reduction for all `products`.
pub(super) fn sum_of_products(field: &FieldSpec, products: usize, wanted: BigUint) -> Routine {
    let largest = largest_factor(field, products);
    let code = Routine::new(field.limbs(), 2 * products);
    let bounds = [largest.pow(2) * products, wanted];
    return_divided(
        code,
        field,
        field.limbs(),
        &[],
        bounds,
        |code, sum, column| {
            for product in 0..products {
                let row = code.argument(2 * product);
                let factor = code.argument(2 * product + 1)[column];
                sum.add_row(code, column, factor, &row, &largest);
            }
        },
    )
}

/// (x0^2 + x1^2 + ...) / R. With B = 2^32, x^2 is the sum of x_i B^(2i) (x_i + 2B floor(x / B^(i+1))),
/// which has each cross product once. The doubled words need a spare top bit.
pub(super) fn sum_of_squares(field: &FieldSpec, squares: usize, wanted: BigUint) -> Routine {
    let limbs = field.limbs();
    let largest = largest_factor(field, squares);
    let bounds = [largest.pow(2) * squares, wanted];
    let mut code = Routine::new(limbs, squares);
    let arguments = Vec::from_iter((0..squares).map(|index| code.argument(index)));
    if largest.bits() == 32 * limbs as u64 {
        return return_divided(code, field, limbs, &[], bounds, |code, sum, i| {
            (arguments.iter()).for_each(|x| sum.add_row(code, i, x[i], x, &largest));
        });
    }
    let mut double = |pair: &[Word]| {
        code.plain(Operation::Doubled {
            low: pair[0],
            high: pair[1],
        })
    };
    let doubled: Vec<Vec<_>> = (arguments.iter())
        .map(|x| x[1..].windows(2).map(&mut double).collect())
        .collect();
    return_divided(code, field, limbs, &[], bounds, |code, sum, i| {
        for (x, doubled) in arguments.iter().zip(&doubled) {
            let mut row = vec![x[i]];
            if i + 1 < limbs {
                row.push(code.plain(Operation::Doubled {
                    low: ZERO,
                    high: x[i + 1],
                }));
                row.extend(&doubled[i..]);
            }
            sum.add_row(code, 2 * i, x[i], &row, &((&largest >> (32 * i)) * 2u8));
        }
    })
}

/// x0 x1 / R, where x2 = x1 / H and H^2 = R. With x0 = low + high H, that is (low x2 + high x1) / H,
/// so only half the columns are cleared.
pub(super) fn product_by_factor(field: &FieldSpec, wanted: BigUint) -> Routine {
    let half = field.limbs() / 2;
    let quotient = &largest_quotient(field);
    let largest = loose(field);
    let code = Routine::new(field.limbs(), 3);
    let [x, whole, divided] = [0, 1, 2].map(|index| code.argument(index));
    let most = (quotient << (32 * half)) - quotient + (&largest >> (32 * half)) * &largest;
    return_divided(
        code,
        field,
        half,
        &[],
        [most, wanted],
        |code, sum, column| {
            sum.add_row(code, column, x[column], &divided, quotient);
            sum.add_row(code, column, x[half + column], &whole, &largest);
        },
    )
}

/// A bound on (x + m p) / H, for a loose x and m below H.
pub(super) fn largest_quotient(field: &FieldSpec) -> BigUint {
    field.modulus() + ((loose(field) - field.modulus()) >> (16 * field.limbs()))
}

/// x / H, with no final subtraction.
pub(super) fn over_h(field: &FieldSpec) -> Routine {
    let code = Routine::new(field.limbs(), 1);
    let x = code.argument(0);
    let bounds = [loose(field), largest_quotient(field)];
    return_divided(code, field, field.limbs() / 2, &x, bounds, |_, _, _| {})
}

/// x / R, which leaves Montgomery form.
pub(super) fn to_plain(field: &FieldSpec) -> Routine {
    let code = Routine::new(field.limbs(), 1);
    let x = code.argument(0);
    let bounds = [reduced(field), reduced(field)];
    return_divided(code, field, field.limbs(), &x, bounds, |_, _, _| {})
}
