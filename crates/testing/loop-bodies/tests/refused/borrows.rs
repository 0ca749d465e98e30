//! Bodies that the borrow checker refuses.
#![forbid(unsafe_code)]
#![allow(warnings)]

use proofmill_loops::*;

fn shared_vector(on: &Loops, n: usize) {
    let a = &on.zeros::<u32>(n).unwrap();
    let _ = parallel!(on, for i in 0..n { a[i] = 1 });
}

fn aliased_vector(on: &Loops, n: usize) {
    let out = &mut on.zeros::<u32>(n).unwrap();
    let same = &*out;
    let _ = parallel!(on, for i in 0..n { out[i] = same[0] });
}

fn main() {}
