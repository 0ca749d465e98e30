//! Bodies whose types rustc refuses.
#![forbid(unsafe_code)]
#![allow(warnings)]

use proofmill_loops::*;

fn plain(x: u32) -> u32 {
    x
}

fn plain_function(on: &Loops, n: usize) {
    let a = &on.zeros::<u32>(n).unwrap();
    let out = &mut on.zeros::<u32>(n).unwrap();
    let _ = parallel!(on, for i in 0..n { out[i] = plain(a[i]) });
}

fn mixed_integers(on: &Loops, n: usize) {
    let a = &on.zeros::<u32>(n).unwrap();
    let out = &mut on.zeros::<u32>(n).unwrap();
    let _ = parallel!(on, for i in 0..n { let x = a[i]; out[i] = x + i });
}

fn float(on: &Loops, n: usize) {
    let _ = parallel!(on, for i in 0..n { let x = 1.5; });
}

fn ordered_arrays(on: &Loops, n: usize) {
    let a = &on.zeros::<u32>(n).unwrap();
    let _ = parallel!(on, for i in 0..n { let x = [a[i]] < [1]; });
}

fn main() {}
