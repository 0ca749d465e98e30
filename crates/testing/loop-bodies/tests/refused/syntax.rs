//! Bodies that the macros refuse.
#![forbid(unsafe_code)]
#![allow(warnings)]

use proofmill_loops::*;

fn while_loop(on: &Loops, n: usize) {
    let _ = parallel!(on, for i in 0..n { while i > 0 {} });
}

fn early_exit(on: &Loops, n: usize) {
    let _ = parallel!(on, for i in 0..n { if i > 2 { break; } });
}

fn match_expression(on: &Loops, n: usize) {
    let out = &mut on.zeros::<u32>(n).unwrap();
    let _ = parallel!(on, for i in 0..n { out[i] = match i { _ => 1 } });
}

fn macro_call(on: &Loops, n: usize) {
    let _ = parallel!(on, for i in 0..n { println!("{i}"); });
}

fn method_with_effects(on: &Loops, n: usize) {
    let mut list = vec![0u32];
    let _ = parallel!(on, for i in 0..n { list.push(1); });
}

fn captured_variable(on: &Loops, n: usize) {
    let a = &on.zeros::<u32>(n).unwrap();
    let mut count = 0u32;
    let _ = parallel!(on, for i in 0..n { count += a[i] });
}

fn unknown_method(on: &Loops, n: usize) {
    let a = &on.zeros::<u32>(n).unwrap();
    let out = &mut on.zeros::<u32>(n).unwrap();
    let _ = parallel!(on, for i in 0..n { out[i] = a[i].isqrt() });
}

fn reference(on: &Loops, n: usize) {
    let a = &on.zeros::<u32>(n).unwrap();
    let out = &mut on.zeros::<u32>(n).unwrap();
    let _ = parallel!(on, for i in 0..n { out[i] = *&a[i] });
}

fn closure(on: &Loops, n: usize) {
    let _ = parallel!(on, for i in 0..n { let f = |x| x; });
}

fn reversed_range(on: &Loops, n: usize) {
    let _ = parallel!(on, for i in 0..n { for k in (0..i).rev() {} });
}

fn reading_a_reducer(on: &Loops, n: usize) {
    let out = &mut on.zeros::<u32>(n).unwrap();
    let _ = parallel!(on, sum = Sum, for i in 0..n { out[i] = sum });
}

fn wrong_operator_for_reducer(on: &Loops, n: usize) {
    let a = &on.zeros::<u32>(n).unwrap();
    let _ = parallel!(on, sum = Sum, for i in 0..n { sum *= a[i] });
}

fn unknown_reducer(on: &Loops, n: usize) {
    let a = &on.zeros::<u32>(n).unwrap();
    let _ = parallel!(on, sum = 0, for i in 0..n { sum += a[i] });
}

fn no_loop(on: &Loops, n: usize) {
    let _ = parallel!(on, |i| i);
}

fn batch_of_one_range(on: &Loops, n: usize) {
    let a = &on.zeros::<u32>(n).unwrap();
    let _ = batch!(on, sum = Sum, for i in 0..n { sum += a[i] });
}

fn map_without_value(on: &Loops, n: usize) {
    let a = &on.zeros::<u32>(n).unwrap();
    let _ = map!(on, for i in 0..n { a[i]; });
}

fn filter_without_condition(on: &Loops, n: usize) {
    let a = &on.zeros::<u32>(n).unwrap();
    let _ = filter!(on, for i in 0..n { a[i] });
}

fn main() {}
