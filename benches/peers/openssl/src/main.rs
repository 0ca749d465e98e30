//! Prints a table of microseconds for one scalar multiplication, by method and curve.

mod peer;

use std::time::Instant;

use anyhow::{Result, ensure};
use ark_ec::CurveGroup;
use ark_ff::UniformRand;
use openssl::nid::Nid;
use proofmill_arith::curves::{secp128r1, secp521r1};
use proofmill_msm::scalarmul::Multiplier;
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::peer::{Peer, PrimeCurve, Route, number};

const SCALARS: usize = 200;
/// Each product counts with its shortest time in this many passes over all scalars and methods,
/// which leaves out whatever else the machine was doing.
const PASSES: usize = 15;

const METHODS: [&str; 9] = [
    "binary",
    "naf",
    "wnaf-4",
    "wnaf-5",
    "wnaf-6",
    "glv",
    "suboptimal-chain-1",
    "suboptimal-chain-10",
    "optimal-chain",
];
const ROUTES: [(&str, Route); 2] = [
    ("OpenSSL, kP", Route::Alone),
    ("OpenSSL, 0G + kP", Route::WithGenerator),
];

/// The shortest time so far for each scalar, in microseconds.
#[derive(Clone)]
struct Shortest(Vec<f64>);

impl Shortest {
    fn time<T>(&mut self, index: usize, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = std::hint::black_box(work());
        self.0[index] = self.0[index].min(start.elapsed().as_secs_f64() * 1e6);
        result
    }

    /// The mean, or nothing for a method that does not suit the curve.
    fn cell(&self) -> String {
        match self.0.iter().sum::<f64>() / SCALARS as f64 {
            f64::INFINITY => String::new(),
            mean => format!("{mean:.1}"),
        }
    }
}

/// A cell for each method, then one for each of OpenSSL's routes.
fn column<C: PrimeCurve>(name: Option<Nid>) -> Result<Vec<String>> {
    let mut rng = StdRng::seed_from_u64(1);
    let point = (C::GENERATOR * C::ScalarField::rand(&mut rng)).into_affine();
    let scalars: Vec<C::ScalarField> = (0..SCALARS).map(|_| UniformRand::rand(&mut rng)).collect();
    let expected: Vec<_> = scalars.iter().map(|k| (point * k).into_affine()).collect();
    let mut peer = Peer::new::<C>(name)?;
    let peer_point = peer.point(&point)?;

    let mut times = vec![Shortest(vec![f64::INFINITY; SCALARS]); METHODS.len() + ROUTES.len()];
    for _ in 0..PASSES {
        let (ours, theirs) = times.split_at_mut(METHODS.len());
        for (method, times) in METHODS.iter().zip(ours) {
            let Ok(multiplier) = Multiplier::new(method.parse()?) else {
                continue;
            };
            for (index, scalar) in scalars.iter().enumerate() {
                let product = times.time(index, || multiplier.mul_vartime(&point, scalar));
                ensure!(product == expected[index], "{method} gave a wrong product");
            }
        }
        for ((label, route), times) in ROUTES.iter().zip(theirs) {
            for (index, scalar) in scalars.iter().enumerate() {
                let scalar = number(*scalar)?;
                let expected = peer.point(&expected[index])?;
                let product = times.time(index, || peer.mul(*route, &peer_point, &scalar))?;
                ensure!(
                    peer.equal(&product, &expected)?,
                    "{label} gave a wrong product"
                );
            }
        }
    }
    Ok(times.iter().map(Shortest::cell).collect())
}

fn main() -> Result<()> {
    let columns = [
        (
            "secp128r1",
            column::<secp128r1::Config>(Some(Nid::SECP128R1))?,
        ),
        (
            "secp256k1",
            column::<ark_secp256k1::Config>(Some(Nid::SECP256K1))?,
        ),
        (
            "secp384r1",
            column::<ark_secp384r1::Config>(Some(Nid::SECP384R1))?,
        ),
        (
            "secp521r1",
            column::<secp521r1::Config>(Some(Nid::SECP521R1))?,
        ),
        ("bn254", column::<ark_bn254::g1::Config>(None)?),
        ("bls12-381", column::<ark_bls12_381::g1::Config>(None)?),
    ];
    println!("{}; results checked\n", openssl::version::version());
    let heading = columns.each_ref().map(|(curve, _)| *curve).join(" | ");
    println!(
        "| Microseconds | {heading} |\n|---|{}",
        "--:|".repeat(columns.len())
    );
    let labels = METHODS.into_iter().chain(ROUTES.map(|(label, _)| label));
    for (row, label) in labels.enumerate() {
        let cells = columns.each_ref().map(|(_, cells)| cells[row].as_str());
        println!("| {label} | {} |", cells.join(" | "));
    }
    Ok(())
}
