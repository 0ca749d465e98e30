//! Sums of multiples against arkworks, on each back end.

use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{AdditiveGroup, Field};
use proofmill_arith::{Curve, Points};
use proofmill_device::DevicesExt;
use proofmill_device::{Devices, Error, Faults, Result};
use proofmill_msm::combine::Weights;
use proofmill_testkit::{
    accelerator, awkward_points, awkward_values, on_each_backend, random_points, random_values,
    rng, small_only,
};
use rand::Rng;

type G1 = ark_bn254::g1::Config;
type Fr = ark_bn254::Fr;

struct Case<C: Curve> {
    rows: usize,
    bases: Vec<Affine<C>>,
    terms: Vec<(u32, u32, C::ScalarField)>,
}

impl<C: Curve> Case<C> {
    /// Rows of these lengths, whose terms draw on `bases` and `weights`.
    fn new(lengths: &[usize], bases: Vec<Affine<C>>, weights: &[C::ScalarField]) -> Self {
        let rng = &mut rng(7);
        let mut terms = Vec::new();
        for (row, length) in lengths.iter().enumerate().rev() {
            terms.extend((0..*length).map(|_| {
                let base = rng.gen_range(0..bases.len());
                let weight = weights[rng.gen_range(0..weights.len())];
                (row as u32, base as u32, weight)
            }));
        }
        let rows = lengths.len();
        Self { rows, bases, terms }
    }

    fn combine(&self, devices: &Devices) -> Result<Vec<Affine<C>>> {
        let weights = Weights::new(self.rows, &|visit| {
            (self.terms.iter()).for_each(|&(row, base, weight)| visit(row, base, weight));
        });
        let (first, second) = self.bases.split_at(self.bases.len() / 3);
        let [first, empty, second] = [first, &[], second].map(|list| Points::from(list.to_vec()));
        let done = AtomicUsize::new(0);
        let count = |terms| _ = done.fetch_add(terms, Ordering::Relaxed);
        let sums = weights.combine(&devices.open()?[0], &[&first, &empty, &second], &count)?;
        assert_eq!(done.into_inner(), weights.terms());
        Ok(sums)
    }

    #[track_caller]
    fn check(&self, devices: &Devices) {
        let mut matrix = vec![vec![C::ScalarField::ZERO; self.bases.len()]; self.rows];
        for &(row, base, weight) in &self.terms {
            matrix[row as usize][base as usize] += weight;
        }
        let sum = |row: &Vec<C::ScalarField>| -> Projective<C> {
            let terms = self.bases.iter().zip(row);
            terms.map(|(base, weight)| *base * weight).sum()
        };
        let expected = Projective::normalize_batch(&matrix.iter().map(sum).collect::<Vec<_>>());
        assert!(self.combine(devices).unwrap() == expected);
    }
}

fn awkward<C: Curve>(devices: &Devices) {
    let rng = &mut rng(1);
    let lengths = [0, 1, 2, 0, 0, 7, 8, 9, 1, 1, 3, 17, 33, 0];
    let small = [0, 1, -1, 2, -2, 3, 1 << 40].map(|weight: i64| weight.into());
    for weights in [&awkward_values(60, rng), &random_values(2, rng), &small[..]] {
        Case::<C>::new(&lengths, random_points(9, rng), weights).check(devices);
        Case::<C>::new(&lengths, awkward_points(9, rng), weights).check(devices);
    }
}

/// The more a point is used, the wider are its digits on the CPU.
fn every_width(devices: &Devices) {
    let rng = &mut rng(2);
    for terms in [1, 2, 4, 8, 16, 32] {
        for bits in [4, 10, 30, 127, 128, 253] {
            let top = Fr::from(2).pow([bits]);
            let weights: Vec<_> = (1..12).map(|less| top - Fr::from(less)).collect();
            Case::<G1>::new(&vec![1; terms], random_points(1, rng), &weights).check(devices);
        }
    }
}

/// Rows that fill levels of the GPU's tree exactly or barely, and that span blocks.
fn long_rows() -> Case<G1> {
    let lengths = [3, 128, 129, 0, 2048, 1, 2049, 6000, 0, 2];
    let lengths = lengths.map(|length| if small_only() { length % 200 } else { length });
    let weights = [1, -1, 5, -6, 64].map(Fr::from);
    Case::new(&lengths, random_points(20, &mut rng(3)), &weights)
}

fn nothing(devices: &Devices) {
    for lengths in [&[][..], &[0, 0]] {
        Case::<G1>::new(lengths, Vec::new(), &[]).check(devices);
    }
    let bases = vec![Affine::generator()];
    Case::<G1>::new(&[3], bases, &[Fr::ZERO]).check(devices);
}

on_each_backend! {
    bn254_g1 => awkward::<G1>;
    bn254_g2 => awkward::<ark_bn254::g2::Config>;
    bls12_381_g1 => awkward::<ark_bls12_381::g1::Config>;
    bls12_381_g2 => awkward::<ark_bls12_381::g2::Config>;
    widths => every_width;
    long => |devices| long_rows().check(devices);
    empty => nothing;
}

#[test]
fn a_small_budget_only_shortens_the_blocks() {
    const BUDGET: usize = 256 << 10;
    let devices = accelerator().with_memory(BUDGET);
    long_rows().check(&devices);
    assert!((1..=BUDGET).contains(&devices.memory_use().peak));
}

#[test]
fn a_flipped_bit_is_a_failure_of_the_device() {
    struct Flipper;

    impl Faults for Flipper {
        fn after_download(&self, bytes: &mut [u8]) {
            bytes[0] ^= 1;
        }
    }

    let outcome = long_rows().combine(&accelerator().with_faults(Arc::new(Flipper)));
    assert!(matches!(outcome, Err(Error::Failed { .. })));
}

/// A process chooses its instructions once, so this runs the CPU's tests again in another.
#[test]
fn portable_instructions_give_the_same_sums() {
    let (_, module) = module_path!().split_once("::").unwrap();
    let names = [
        "bn254_g1",
        "bn254_g2",
        "bls12_381_g1",
        "bls12_381_g2",
        "widths",
        "long",
        "empty",
    ];
    let mut again = Command::new(std::env::current_exe().unwrap());
    again
        .arg("--exact")
        .args(names.map(|name| format!("{module}::{name}::cpu")));
    let output = again.env("PROOFMILL_CPU", "portable").output();
    let report = String::from_utf8(output.unwrap().stdout).unwrap();
    assert!(report.contains("ok. 7 passed"), "{report}");
}
