//! Whether two accesses can reach one element from different iterations.
//!
//! Equating their forms gives one linear equation in bounded integers. Where both have the same
//! coefficient for an index, the unknown is the difference of its two values, and the iterations
//! differ if some difference is not zero. The search takes the largest coefficient first, and the
//! bounds of the rest then leave few values for each unknown: for strides and blocks, one or none.
//!
//! This is the dependence problem of parallelising compilers: see Banerjee, "Dependence analysis for
//! supercomputing" (1988).

use std::ops::Range;

use super::form::Form;

/// After this many trials the accesses are taken to meet.
const MOST_TRIALS: usize = 1 << 12;

/// An unknown of the equation, in `least..=most`, with a positive coefficient or none.
#[derive(Clone, Copy)]
struct Unknown {
    coefficient: i128,
    least: i128,
    most: i128,
    is_difference: bool,
}

/// Which vector of a list, if it is one, and the index.
type Place<'a> = (Option<&'a Form>, &'a Form);

/// The position of a place if the vectors of its list lay end to end. An index past the end is
/// skipped when the loop runs, so at worst it makes the analysis report an overlap that cannot
/// happen.
fn flattened((part, index): Place<'_>, longest: usize) -> Option<Form> {
    match part {
        Some(part) => index.plus(longest as i128, part),
        None => index.is_within_reach().then(|| index.clone()),
    }
}

/// Whether `a` in one iteration and `b` in another may be the same element. `false` is a proof, and
/// `true` may be mere caution. `longest` is the greatest length among the operand's vectors.
pub(super) fn may_meet(
    a: Place<'_>,
    b: Place<'_>,
    longest: usize,
    ranges: &[Range<usize>],
) -> bool {
    if longest == 0 || ranges.iter().all(|range| range.len() == 1) {
        return false;
    }
    let are_apart = |a: &Form, b: &Form| {
        let (a_least, a_most) = a.bounds();
        let (b_least, b_most) = b.bounds();
        a.is_within_reach() && b.is_within_reach() && (a_most < b_least || b_most < a_least)
    };
    if are_apart(a.1, b.1) || a.0.zip(b.0).is_some_and(|(a, b)| are_apart(a, b)) {
        return false;
    }
    let (Some(a), Some(b)) = (flattened(a, longest), flattened(b, longest)) else {
        return true;
    };

    let mut unknowns = Vec::with_capacity(8);
    let mut may_differ = false;
    let mut separate = Vec::new();
    for (axis, range) in ranges
        .iter()
        .enumerate()
        .filter(|(_, range)| range.len() > 1)
    {
        let left = a.axes[axis].0;
        let right = b.axes[axis].0;
        let most = range.len() as i128 - 1;
        if left == right {
            unknowns.push(Unknown {
                coefficient: left.abs(),
                least: -most,
                most,
                is_difference: true,
            });
        } else {
            may_differ = true;
            separate.extend([(left, most), (-right, most)]);
        }
    }
    separate.extend(a.free.iter().map(|free| (free.coefficient, free.most)));
    separate.extend(b.free.iter().map(|free| (-free.coefficient, free.most)));
    for (signed, most) in separate.into_iter().filter(|(signed, _)| *signed != 0) {
        let (least, most) = if signed > 0 { (0, most) } else { (-most, 0) };
        let is_like =
            |other: &&mut Unknown| other.coefficient == signed.abs() && !other.is_difference;
        match unknowns.iter_mut().find(is_like) {
            Some(other) => (other.least, other.most) = (other.least + least, other.most + most),
            None => unknowns.push(Unknown {
                coefficient: signed.abs(),
                least,
                most,
                is_difference: false,
            }),
        }
    }
    unknowns.sort_unstable_by_key(|unknown| -unknown.coefficient);
    has_solution(&unknowns, b.constant - a.constant, may_differ, &mut {
        MOST_TRIALS
    })
}

/// Whether the unknowns can add up to `target`, with some difference not zero unless `differs`.
fn has_solution(unknowns: &[Unknown], target: i128, differs: bool, trials: &mut usize) -> bool {
    let Some((first, rest)) = unknowns
        .split_first()
        .filter(|(first, _)| first.coefficient != 0)
    else {
        // What is left are differences that the position does not depend on.
        return target == 0 && (differs || !unknowns.is_empty());
    };
    // The GCD test: every sum is a multiple of the greatest common divisor of the coefficients.
    let divisor = unknowns.iter().fold(0, |divisor, unknown| {
        gcd(divisor, unknown.coefficient as u64)
    });
    if target % i128::from(divisor) != 0 {
        return false;
    }
    // Banerjee's bounds: the first unknown must leave a remainder that the others can reach.
    let rest_least: i128 = rest
        .iter()
        .map(|other| other.coefficient * other.least)
        .sum();
    let rest_most: i128 = rest
        .iter()
        .map(|other| other.coefficient * other.most)
        .sum();
    let least = (-(rest_most - target).div_euclid(first.coefficient)).max(first.least);
    let most = ((target - rest_least).div_euclid(first.coefficient)).min(first.most);
    (least..=most).any(|value| {
        *trials = trials.saturating_sub(1);
        let differs = differs || first.is_difference && value != 0;
        *trials == 0 || has_solution(rest, target - first.coefficient * value, differs, trials)
    })
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
