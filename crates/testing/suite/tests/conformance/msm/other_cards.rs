//! Cards that are unlike the one at hand: a slow one with a watchdog, and one with little shared memory.

use std::collections::HashMap;
use std::sync::Arc;

use ark_bn254::{Fq, Fr};
use ark_ec::CurveGroup;
use ark_ff::Field;
use parking_lot::Mutex;
use proofmill_arith::Points;
use proofmill_device::{Devices, DevicesExt, Error, Faults, GpuInfo};
use proofmill_engine::{Input, Key, Source};
use proofmill_msm::combine::Weights;
use proofmill_msm::pointwise::{Progression, scale};
use proofmill_msm::roots::square_roots;
use proofmill_msm::{Bases, Options, OptionsExt};
use proofmill_testkit::{accelerator_name, cpu, random_points, random_values, rng};

use super::cases::*;
use crate::groth16::cases::{Dense, unshared};

struct Card {
    change: fn(&mut GpuInfo),
    launches: Mutex<HashMap<String, usize>>,
}

impl Faults for Card {
    fn misreport(&self, info: &mut GpuInfo) {
        info.is_cpu = false;
        (self.change)(info);
    }

    fn before_launch(&self, kernel: &str) -> proofmill_device::Result<()> {
        *self.launches.lock().entry(kernel.into()).or_default() += 1;
        Ok(())
    }
}

impl Card {
    fn open(change: fn(&mut GpuInfo)) -> (Arc<Self>, Devices) {
        let launches = Mutex::default();
        let card = Arc::new(Self { change, launches });
        let devices = unshared(&accelerator_name()).with_faults(card.clone());
        (card, devices)
    }

    fn slow() -> (Arc<Self>, Devices) {
        Self::open(|info| info.multiplies_per_second = 1e7)
    }

    /// Since it was last asked.
    fn launches_of(&self, kernel: &str) -> usize {
        self.launches.lock().remove(kernel).unwrap_or(0)
    }
}

#[test]
fn a_table_is_filled_in_pieces() {
    let (card, devices) = Card::slow();
    let rng = &mut rng(3);
    let bases = random_points::<Bn254G1>(300, rng);
    let scalars = random_values(300, rng);
    let prepared = Bases::prepare(&devices, &bases, &planned("window=8,levels=4")).unwrap();
    assert_eq!(prepared.msm(&scalars).unwrap(), expected(&bases, &scalars));
    assert!(card.launches_of("fill_table") > 10);
}

#[test]
fn a_ceremony_s_products_are_made_in_pieces() {
    let (card, devices) = Card::slow();
    let rng = &mut rng(4);
    let mut points = random_points::<Bn254G1>(40, rng);
    let ratio = &random_values::<Fr>(1, rng)[0];
    let product = |(power, point)| ark_ec::AffineRepr::into_group(point) * ratio.pow([power]);
    let expected = Vec::from_iter((1..).zip(points.clone()).map(product));
    let terms = Progression {
        first: ratio,
        ratio,
        start: 0,
    };
    let device = &devices.open().unwrap()[0];
    scale(device, &mut points, terms, &|_| Ok::<_, Error>(())).unwrap();
    assert_eq!(points, expected);
    assert!(card.launches_of("multiply_points") > 3);
}

#[test]
fn a_setup_s_sums_are_made_in_pieces() {
    let (card, devices) = Card::slow();
    let rng = &mut rng(5);
    let bases = random_points::<Bn254G1>(40, rng);
    let scalars = random_values(40, rng);
    let weights = Weights::new(1, &|visit| {
        (0..)
            .zip(&scalars)
            .for_each(|(base, it)| visit(0, base, *it));
    });
    let device = &devices.open().unwrap()[0];
    let sums = weights.combine(device, &[&Points::from(bases.clone())], &|_| ());
    assert_eq!(sums.unwrap(), [expected(&bases, &scalars).into_affine()]);
    assert!(card.launches_of("sum_pieces") > 3);
}

#[test]
fn roots_are_taken_in_pieces() {
    let (card, devices) = Card::slow();
    let squares = Vec::from_iter((1..400u32).map(|root| Fq::from(root).square()));
    let mut roots = squares.clone();
    square_roots::<Bn254G1>(&devices.open().unwrap()[0], &mut roots).unwrap();
    assert!(roots.iter().map(Field::square).eq(squares));
    assert!(card.launches_of("square_roots") > 3);
}

#[test]
fn a_proof_needs_only_16_kib_of_shared_memory() {
    let (_, devices) = Card::open(|info| info.shared_memory = 16 << 10);
    let dense = Dense::new(11);
    dense.assert_proves(&dense.prover(&devices), 0);
}

/// gnark 0.16 wrote the key, and the Go module the rest, by `go run ./bench -log-size 8 -load`.
#[test]
fn tables_that_were_put_off_are_built_for_the_second_proof() {
    let [key, matrices, solved] = [
        &include_bytes!("../../data/dense.pk")[..],
        include_bytes!("../../data/dense.matrices"),
        include_bytes!("../../data/dense.solved"),
    ]
    .map(|bytes| Source::new("file", bytes));
    let key = Key::for_gnark(key, matrices, &cpu()).unwrap();
    let (card, devices) = Card::open(|_| ());
    let prover = key
        .load(&devices, &Options::default().deferring_table())
        .unwrap();
    let builds_tables = [(); 3].map(|()| {
        prover.prove(Input::Wtns(solved.clone())).unwrap();
        card.launches_of("fill_table") > 0
    });
    assert_eq!(builds_tables, [false, true, false]);
}
