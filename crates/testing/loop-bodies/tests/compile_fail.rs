//! What rustc says about a loop that it refuses.
//!
//! Each file of `refused` holds the mistakes that one stage of the compiler finds, since an error in
//! an early stage can hide those of a later one. After a change of wording or of compiler, run this
//! test with `TRYBUILD=overwrite` and read the difference.
#![forbid(unsafe_code)]

use proofmill_loops::{Loops, parallel};

#[test]
fn each_mistake_is_explained_at_its_line() {
    trybuild::TestCases::new().compile_fail("tests/refused/*.rs");
}

/// As a case for trybuild, this would make it build every dependency instead of only checking it.
#[test]
fn a_valid_loop_compiles_where_unsafe_code_is_forbidden() {
    fn plain(x: u32) -> u32 {
        x
    }
    let on = Loops::host();
    let count = 5;
    let a = &on.upload(&[1u32, 2]).unwrap();
    let out = &mut on.zeros::<u32>(2).unwrap();
    parallel!(
        on,
        for i in 0..2 {
            out[i] = a[i] + plain(count)
        }
    )
    .unwrap();
    assert_eq!(out.to_vec().unwrap(), [6, 7]);
}
