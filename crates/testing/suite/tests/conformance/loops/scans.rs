//! Scan and filter.

use ark_bn254::Fr;
use proofmill_arith::Vector;
use proofmill_device::Devices;
use proofmill_loops::{filter, scan};
use proofmill_testkit::{on_each_backend, rng};
use rand::Rng;

use super::{lengths, loops, seeded};

/// Maps x -> a x + b do not commute, so any change of order shows.
fn keeps_order(devices: &Devices) {
    let on = loops(devices);
    for len in lengths(devices) {
        let (values, a) = seeded(len, 6);
        let found = scan!(
            on,
            |f, g| [g[0] * f[0], g[0] * f[1] + g[1]],
            for i in 0..len {
                [a[i], a[len - 1 - i]]
            }
        );
        let mut so_far = [Fr::from(1), Fr::from(0)];
        let expected = values.iter().zip(values.iter().rev()).map(|(a, b)| {
            so_far = [so_far[0] * a, so_far[1] * a + b];
            so_far
        });
        assert!(
            found.unwrap().to_vec().unwrap().into_iter().eq(expected),
            "length {len}"
        );
    }
}

fn filters(devices: &Devices) {
    let on = loops(devices);
    let mut rng = rng(7);
    for len in lengths(devices) {
        let words: Vec<u32> = (0..len).map(|_| rng.gen_range(0..100)).collect();
        let vector = Vector::from(words.clone());
        for limit in [0, 3, 50, 100] {
            let found = filter!(
                on,
                for i in 0..len {
                    let word = vector[i];
                    if word < limit {
                        [word, i as u32]
                    }
                }
            );
            let all = words.iter().zip(0..).map(|(word, i)| [*word, i]);
            let expected = all.filter(|[word, _]| *word < limit);
            assert!(
                found.unwrap().to_vec().unwrap().into_iter().eq(expected),
                "length {len}"
            );
        }
    }
}

on_each_backend! {
    a_scan_keeps_the_order_of_its_terms => keeps_order;
    a_filter_keeps_none_some_or_all => filters;
}

#[test]
fn sums_and_products_have_names() {
    let on = proofmill_loops::Loops::host();
    let sums = scan!(
        on,
        Sum,
        for i in 1..5 {
            i
        }
    )
    .unwrap();
    let products = scan!(
        on,
        Product,
        for i in 1..5 {
            Fr::from(i as u64)
        }
    )
    .unwrap();
    assert_eq!(sums.to_vec().unwrap(), [1, 3, 6, 10]);
    assert_eq!(products.to_vec().unwrap(), [1, 2, 6, 24].map(Fr::from));
}
