//! A small ceremony in memory, and ways to tamper with its files.

use ark_ec::CurveGroup;
use ark_ec::scalar_mul::double_and_add_affine;
use ark_ec::short_weierstrass::Affine;
use ark_ff::PrimeField;
use proofmill_arith::{Curve, ElementExt, as_bytes};
use proofmill_ceremony::phase1::{self, Ptau};
use proofmill_ceremony::{Check, Contributor, Draft, Error, Job, Result, phase2};
use proofmill_engine::typed::groth16::setup;
use proofmill_formats::{PtauFile, R1cs, SnarkjsCurve, Source};
use proofmill_testkit::{cpu, random_values, rng};

pub const POWER: u32 = 3;

pub fn source(file: &[u8]) -> Source {
    Source::new("input", file.to_vec())
}

pub fn ptau(file: &[u8]) -> Ptau {
    Ptau::open(&source(file)).unwrap()
}

pub fn party() -> Contributor {
    Contributor::new("", b"")
}

pub fn beacon() -> Contributor {
    Contributor::beacon("", "c0ffee", 10).unwrap()
}

/// What `command` writes.
#[track_caller]
pub fn output<T>(command: impl FnOnce(&mut dyn Draft) -> Result<T>) -> Vec<u8> {
    let mut file = Vec::new();
    command(&mut file).unwrap();
    file
}

#[track_caller]
pub fn assert_fails<T>(outcome: Result<T>, expected: Check) {
    match outcome {
        Err(Error::Invalid { check, .. }) => assert_eq!(check, expected),
        Err(other) => panic!("{other}, and not: {expected}"),
        Ok(_) => panic!("passes, and not: {expected}"),
    }
}

#[track_caller]
pub fn assert_says<T>(outcome: Result<T>, phrase: &str) {
    let message = outcome.err().expect("it fails").to_string();
    assert!(message.contains(phrase), "{message}");
}

/// Each step of both phases. Beacons make them the same every time.
pub struct Files {
    pub fresh: Vec<u8>,
    /// After two beacons.
    pub powers: Vec<u8>,
    pub prepared: Vec<u8>,
    pub first_key: Vec<u8>,
    /// After two beacons.
    pub key: Vec<u8>,
}

impl Files {
    pub fn new<E: SnarkjsCurve>(job: &Job<'_>) -> Self {
        let fresh = output(|out| phase1::create(job, E::ID, POWER, out));
        let to_ptau =
            |old: &[u8]| output(|out| phase1::contribute(job, &ptau(old), &beacon(), out));
        let powers = to_ptau(&to_ptau(&fresh));
        let prepared = output(|out| phase1::prepare(job, &ptau(&powers), out));
        let first_key = first_key::<E>(&prepared, 4);
        let to_key =
            |old: &[u8]| output(|out| phase2::contribute(job, &source(old), &beacon(), out));
        Self {
            key: to_key(&to_key(&first_key)),
            fresh,
            powers,
            prepared,
            first_key,
        }
    }
}

/// That of a circuit of so many `wires`, and a domain of four rows.
pub fn first_key<E: SnarkjsCurve>(ptau: &[u8], wires: usize) -> Vec<u8> {
    let side = |seed| (0..).zip(random_values(wires, &mut rng(seed))).collect();
    let circuit = R1cs::new(wires, 1, &[[0, 1, 2].map(side), [3, 4, 5].map(side)]).unwrap();
    let ptau = PtauFile::from_bytes("ptau", ptau.to_vec().into()).unwrap();
    output(|out| {
        Ok(setup::<E>(&cpu(), &circuit, &ptau, &|_| ())
            .unwrap()
            .write(out)?)
    })
}

/// Points whose order divides the cofactor.
pub fn outside_points<C: Curve>() -> impl Iterator<Item = Affine<C>> {
    let on_curve = (1u64..).filter_map(|x| Affine::<C>::get_point_from_x_unchecked(x.into(), true));
    on_curve.map(|point| double_and_add_affine(&point, C::ScalarField::MODULUS).into_affine())
}

/// A change to the stored point at the start of some bytes.
pub type Change = fn(&mut [u8]);

fn add<C: Curve>(bytes: &mut [u8], other: Affine<C>) {
    let bytes = &mut bytes[..size_of::<Affine<C>>()];
    let sum = (Affine::<C>::from_limb_bytes(bytes) + other).into_affine();
    bytes.copy_from_slice(as_bytes(&[sum]));
}

/// It stays in the group.
pub fn shift<C: Curve>(bytes: &mut [u8]) {
    add(bytes, C::GENERATOR);
}

pub fn shift_back<C: Curve>(bytes: &mut [u8]) {
    add(bytes, -C::GENERATOR);
}

/// In G1, no pairing notices this.
pub fn leave_subgroup<C: Curve>(bytes: &mut [u8]) {
    add(bytes, outside_points::<C>().next().unwrap());
}

pub fn erase<C: Curve>(bytes: &mut [u8]) {
    bytes[..size_of::<Affine<C>>()].fill(0);
}

pub fn flip(bytes: &mut [u8]) {
    bytes[0] ^= 1;
}

/// `file` with `change` made at an `offset` of the section `id`.
pub fn changed(file: &[u8], id: u8, offset: usize, change: Change) -> Vec<u8> {
    let mut start = 12;
    while file[start] != id {
        start += 12 + u64::from_le_bytes(file[start + 4..][..8].try_into().unwrap()) as usize;
    }
    let mut file = file.to_vec();
    change(&mut file[start + 12 + offset..]);
    file
}

/// `file` with two neighbours of `size` bytes exchanged.
pub fn swapped(file: &[u8], offset: usize, size: usize) -> Vec<u8> {
    let mut file = file.to_vec();
    file[offset..][..2 * size].rotate_left(size);
    file
}
