//! The language of a body.

use ark_bn254::Fr;
use ark_ff::{AdditiveGroup, Field};
use proofmill_arith::{Scalar, Vector};
use proofmill_device::Devices;
use proofmill_loops::{Loops, helpers, map, parallel, sources};
use proofmill_testkit::{FourLimbs, SixLimbs, awkward_values, on_each_backend, rng};

use super::{lengths, loops, seeded};

helpers! {
    fn between<F: Scalar>(low: F, high: F, r: F) -> F {
        low + r * (high - low)
    }

    fn mix(mut state: [u32; 4], key: u32) -> ([u32; 4], u32) {
        for round in 0..3 {
            for k in 0..4 {
                state[k] = state[k].wrapping_add(state[ORDER[(k + round) % 4]] ^ key).rotate_left(5);
            }
        }
        let [a, b, _, d] = state;
        (state, select(a > b, a, d))
    }
}

const ORDER: [usize; 4] = [2, 0, 3, 1];

fn fold(on: &Loops, p: &mut Vector<Fr>, r: Fr) {
    let half = p.len() / 2;
    parallel!(
        on,
        for j in 0..half {
            p[j] = r * p[j + half] + (Fr::ONE - r) * p[j]
        }
    )
    .unwrap();
    p.truncate(half);
}

fn folds(devices: &Devices) {
    let on = loops(devices);
    for len in lengths(devices) {
        let (values, mut vector) = seeded(len, 1);
        let r = Fr::from(len as u64 + 7);
        fold(&on, &mut vector, r);
        let expected: Vec<_> = (0..len / 2)
            .map(|j| between(values[j], values[j + len / 2], r))
            .collect();
        assert!(vector.to_vec().unwrap() == expected, "length {len}");
    }
    let of_fold = sources()
        .into_iter()
        .filter(|source| source.body.contains("field0_dot(value"));
    let of_fold: Vec<_> = of_fold.filter(|source| source.file == file!()).collect();
    assert_eq!(
        of_fold.len(),
        1,
        "new challenges and lengths compile nothing"
    );
    assert!(of_fold[0].program.contains(&of_fold[0].body));
}

fn field_operations<F: Scalar>(devices: &Devices) {
    let on = loops(devices);
    let values = awkward_values::<F>(300, &mut rng(2));
    let a = Vector::from(values.clone());
    let r = values[0];
    let found = map!(
        on,
        for i in 1..a.len() {
            let wide = F::from((i as u64).reverse_bits() | 5);
            [
                between(a[i - 1], a[i], r),
                a[i].inverse().unwrap_or_default(),
                wide * a[i] + -r * a[i].square(),
            ]
        }
    );
    let expected = (1..values.len()).map(|i| {
        let x = values[i];
        let wide = F::from((i as u64).reverse_bits() | 5);
        [
            between(values[i - 1], x, r),
            x.inverse().unwrap_or(F::ZERO),
            wide * x - r * x * x,
        ]
    });
    assert!(found.unwrap().to_vec().unwrap() == expected.collect::<Vec<_>>());
}

fn any_field(devices: &Devices) {
    field_operations::<FourLimbs>(devices);
    field_operations::<SixLimbs>(devices);
    field_operations::<ark_mnt4_753::Fr>(devices);
}

/// Its modulus is the nearest to R / 2, up to which the host shares a reduction between two products.
#[test]
fn a_field_with_one_spare_bit() {
    field_operations::<ark_bls12_381::Fr>(&Devices::cpu());
}

fn words_and_arrays(devices: &Devices) {
    let on = loops(devices);
    let states: Vec<[u32; 4]> = (0..200).map(|i| [i, i * i, !i, i << 20]).collect();
    let mut vector = Vector::from(states.clone());
    let keys = Vec::from([3, u32::MAX, 77]);
    let is_odd = keys.len() % 2 == 1;
    let big = u64::MAX - 1;
    let wrapped = map!(
        on,
        for i in 0..states.len() {
            let (state, chosen) = mix(vector[i], keys[i % keys.len()]);
            vector[i] = state;
            vector[i][i % 4] = chosen;
            let mut pair = ([0u64; 2], is_odd && state == [0, 0, 0, 0]);
            pair.0[i % 2] = big * (i as u64) + u64::from((chosen - u32::MAX) << i);
            pair.0[0] + pair.0[1] + pair.1 as u64
        }
    );
    let wrapped = wrapped.unwrap().to_vec().unwrap();
    let found = vector.to_vec().unwrap();
    for (i, state) in states.into_iter().enumerate() {
        let (mut state, chosen) = mix(state, keys[i % 3]);
        state[i % 4] = chosen;
        assert_eq!(found[i], state);
        let shifted = chosen.wrapping_add(1).wrapping_shl(i as u32);
        assert_eq!(
            wrapped[i],
            big.wrapping_mul(i as u64).wrapping_add(shifted.into())
        );
    }
}

/// A kernel takes the trips of the first loop two at a time, and must not do so with the second.
fn inner_loops(devices: &Devices) {
    let on = loops(devices);
    let (values, a) = seeded(40, 18);
    let none = values.len() - 40;
    let len = values.len();
    let found = map!(
        on,
        for i in 0..len {
            let mut sum = Fr::ONE;
            let mut power = Fr::ONE;
            let mut horner = Fr::ZERO;
            for k in i / 3..i {
                power *= a[i];
                sum += power * a[k];
            }
            for k in 0..i {
                horner += (horner + a[k]) * a[i];
            }
            if none != 0 {
                sum += a[len / none];
            }
            [sum, power, horner]
        }
    );
    let expected = values.iter().enumerate().map(|(i, x)| {
        let terms = values[i / 3..i].iter().zip(1..);
        let sum: Fr = terms.map(|(term, power)| x.pow([power]) * term).sum();
        let horner = (values[..i].iter()).fold(Fr::ZERO, |sum, term| sum + (sum + term) * x);
        [sum + Fr::ONE, x.pow([(i - i / 3) as u64]), horner]
    });
    assert!(found.unwrap().to_vec().unwrap().into_iter().eq(expected));
}

fn several_ranges(devices: &Devices) {
    let on = loops(devices);
    for [a, b, c] in [
        [1..4, 5..7, 2..9],
        [0..40, 3..4, 0..300],
        [0..3, 2..2, 0..5],
    ] {
        let found = map!(
            on,
            for (x, y, z) in (a.clone(), b.clone(), c.clone()) {
                [x, y, z]
            }
        );
        let pairs = a.flat_map(|x| b.clone().map(move |y| (x, y)));
        let expected: Vec<_> = pairs
            .flat_map(|(x, y)| c.clone().map(move |z| [x, y, z]))
            .collect();
        assert!(found.unwrap().to_vec().unwrap() == expected);
    }
}

fn lists_of_vectors(devices: &Devices) {
    let on = loops(devices);
    let (values, mut tables): (Vec<_>, Vec<_>) = (0..3).map(|seed| seeded(100, seed)).unzip();
    let weights: Vec<_> = (0..100).map(Fr::from).collect();
    let weights: [Fr; 100] = weights.try_into().unwrap();
    parallel!(
        on,
        for (t, j) in (0..tables.len(), 0..50) {
            tables[t][j] = tables[t][j + 50].double() * weights[j] + tables[2 - t][99];
        }
    )
    .unwrap();
    for t in 0..3 {
        let mut expected = values[t].clone();
        for j in 0..50 {
            expected[j] = values[t][j + 50].double() * weights[j] + values[2 - t][99];
        }
        assert!(tables[t].to_vec().unwrap() == expected);
    }
}

on_each_backend! {
    a_fold_works_in_place => folds;
    fields_of_any_width => any_field;
    integers_wrap_and_arrays_nest => words_and_arrays;
    inner_loops_have_any_length => inner_loops;
    the_last_range_is_fastest => several_ranges;
    a_list_of_vectors_is_one_launch => lists_of_vectors;
}
