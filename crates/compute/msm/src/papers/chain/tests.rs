use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::process::Command;

use ark_ff::BigInteger;
use num_bigint::{BigInt, BigUint};
use proofmill_testkit::rng;
use rand::Rng;

use super::suboptimal::{naf, naf_cost};
use super::*;
use crate::scalarmul::window::{binary_digits, naf_digits};

/// The cost of `terms`, which must be a chain for `scalar`.
fn checked_cost(scalar: Integer, terms: impl IntoIterator<Item = Term>) -> u32 {
    let terms: Vec<_> = terms.into_iter().collect();
    assert!(terms.is_sorted_by(|high, low| high.twos >= low.twos && high.threes >= low.threes));
    let value = |term: &Term| {
        let sign = if term.is_negative { -1 } else { 1 };
        (BigInt::from(3).pow(term.threes) << term.twos) * sign
    };
    let sum: BigInt = terms.iter().map(value).sum();
    assert_eq!(sum, BigUint::from(scalar).into());
    cost(terms.into_iter())
}

/// The least cost of reaching each number below `limit` from 1 by doubling, tripling and adding or
/// subtracting 1 in any order, by Dijkstra's algorithm.
fn least_costs(limit: usize) -> Vec<u32> {
    let mut costs = vec![u32::MAX; limit];
    let mut queue = BinaryHeap::from([Reverse((0, 1))]);
    while let Some(Reverse((cost, n))) = queue.pop() {
        if (1..limit).contains(&n) && cost < costs[n] {
            costs[n] = cost;
            let sums = [n - 1, n + 1];
            let products = [(DOUBLING, 2 * n), (TRIPLING, 3 * n)];
            let steps = sums.map(|sum| (ADDITION, sum)).into_iter().chain(products);
            queue.extend(steps.map(|(price, next)| Reverse((cost + price, next))));
        }
    }
    costs
}

#[test]
fn the_optimal_chain_matches_brute_force_and_bounds_the_others() {
    let costs = least_costs(1 << 17);
    let searches = [1, u32::MAX].map(|delta| SuboptimalSearch::new(16, delta));
    for (n, least) in costs[..1 << 16].iter().enumerate().skip(1) {
        let scalar = Integer::from(n as u64);
        assert_eq!(checked_cost(scalar, optimal(scalar)), *least, "{n}");
        let [first, all] = (searches.each_ref()).map(|s| checked_cost(scalar, s.chain(scalar)));
        assert!([*least, all, first, checked_cost(scalar, naf(scalar))].is_sorted());
    }
}

#[test]
fn chains_are_right_at_every_length_and_near_smooth_numbers() {
    let mut rng = rng(1);
    let search = SuboptimalSearch::new(MOST_BITS, 3);
    for bits in 0..=MOST_BITS {
        let ones = Integer::new([u64::MAX; _]) >> (64 * Integer::NUM_LIMBS as u32 - bits);
        let threes = rng.gen_range(0..=bits * 5 / 8);
        let power = BigUint::from(3u8).pow(threes);
        let smooth = &power << u64::from(bits).saturating_sub(power.bits());
        let near_smooth = Integer::try_from(smooth + rng.gen_range(0..3u8) - 1u8).unwrap();
        for scalar in [ones, ones & Integer::new(rng.r#gen()), near_smooth] {
            let greedy = checked_cost(scalar, search.chain(scalar));
            assert_eq!(naf_cost(scalar), checked_cost(scalar, naf(scalar)));
            assert!(greedy <= naf_cost(scalar));
            if bits % 16 <= 1 {
                assert!(checked_cost(scalar, optimal(scalar)) <= greedy);
            }
        }
    }
}

/// The cost of a list of digits, and of the odd multiples that it needs.
fn cost_of_digits(digits: &[i8], multiples: u32) -> u32 {
    let doublings = digits.iter().rposition(|digit| *digit != 0).unwrap() as u32;
    let terms = digits.iter().filter(|digit| **digit != 0).count() as u32;
    DOUBLING * (doublings + u32::from(multiples > 1)) + ADDITION * (terms - 1 + multiples - 1)
}

/// Table 4 of the paper. With `--nocapture`, it prints the table in the manual.
#[test]
fn mean_costs_are_within_one_percent_of_the_papers() {
    let mut rng = rng(2);
    let scalars: Vec<_> = (0..4000).map(|_| widen(&rng.r#gen::<[u64; 4]>())).collect();
    let mean = |name: &str, cost: &dyn Fn(Integer) -> u32| {
        let total: f64 = scalars.iter().map(|scalar| f64::from(cost(*scalar))).sum();
        let mean = total / 10.0 / scalars.len() as f64;
        println!("{name:20} {mean:.0}");
        mean
    };
    let check = |name: &str, paper: f64, cost: &dyn Fn(Integer) -> u32| {
        let mean = mean(name, cost);
        assert!((mean / paper - 1.0).abs() < 0.01, "{name} costs {mean}");
        mean
    };
    check("binary", 3704.0, &|n| {
        cost_of_digits(&binary_digits(&n.0), 1)
    });
    check("naf", 3054.0, &|n| {
        let cost = cost_of_digits(&naf_digits(&n.0, 2), 1);
        assert_eq!(checked_cost(n, naf(n)), cost);
        cost
    });
    for (delta, paper) in [(1, 2704), (2, 2694), (3, 2687), (10, 2677), (20, 2676)] {
        let search = SuboptimalSearch::new(256, delta);
        let name = format!("suboptimal-chain-{delta}");
        check(&name, paper.into(), &|n| checked_cost(n, search.chain(n)));
    }
    let optimal = check("optimal-chain", 2586.0, &|n| checked_cost(n, optimal(n)));
    assert!(mean("wnaf-5", &|n| cost_of_digits(&naf_digits(&n.0, 5), 8)) < optimal);
}

#[test]
fn the_order_of_leading_terms_is_what_the_script_derives() {
    let script = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../../scripts/leading_order.py"
    );
    let output = Command::new("python3").arg(script).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let derived = String::from_utf8(output.stdout).unwrap();
    assert!(derived.lines().eq(include_str!("leading_order.rs").lines()));
}
