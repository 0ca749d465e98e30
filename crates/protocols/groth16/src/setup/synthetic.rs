//! A circuit of any size that gives a prover no short cut, for benchmarks.
//!
//! In a domain of n rows it has m = n − 2 constraints and m wires, one of them public, so the two
//! rows for the constant and that signal fill the domain. The wires lie in layers of L. The first
//! layer is free, and row i fixes each later wire:
//!
//! ```text
//! (w[i − L] + k·w[p]) · w[i − L] = w[i]
//! ```
//!
//! Here k is one of 256 full-width constants, and p is scattered over the earlier layers. A layer
//! depends only on those before it, so its values are computed in parallel. That puts every wire
//! into A and B except the last L, which the first L rows take in pairs s = w\[j\] + w\[j + 1\], as
//! s·1 = s and 1·s = s.

use std::ops::Range;

use ark_ff::{AdditiveGroup, Field, UniformRand};
use proofmill_arith::PairingCurve;
use proofmill_device::Devices;
use proofmill_device::DevicesExt;
use proofmill_formats::Witness;
use rand::SeedableRng;
use rand::rngs::StdRng;
use rayon::prelude::*;

use super::circuit::{Circuit, Side};
use super::dev::DevSetup;
use crate::error::Error;
use crate::lagrange::Domain;
use crate::zkey::Zkey;

const PUBLIC: usize = 1;
const LAYERS: usize = 64;
const CONSTANTS: usize = 256;

/// The hard case for a prover: a circuit that fills its domain, with as many wires as constraints,
/// each wire in both A and B, and witnesses of distinct full-width values.
#[derive(Clone, Debug)]
pub struct SyntheticCircuit<E: PairingCurve> {
    /// m, which is even.
    size: usize,
    /// L, a power of two from 2 to m.
    layer: usize,
    constants: Vec<E::ScalarField>,
}

impl<E: PairingCurve> SyntheticCircuit<E> {
    /// The circuit for a domain of 2^`log_size` rows, from 2^2 up to what the curve allows.
    pub fn new(log_size: u32) -> Result<Self, Error> {
        if log_size < 2 {
            return Err(Error::DomainTooSmall(log_size));
        }
        Domain::<E::ScalarField>::new(log_size)?;
        let rows = 1usize << log_size;
        let mut rng = StdRng::seed_from_u64(u64::MAX);
        Ok(Self {
            size: rows - PUBLIC - 1,
            layer: (rows / LAYERS).max(2),
            constants: (0..CONSTANTS)
                .map(|_| UniformRand::rand(&mut rng))
                .collect(),
        })
    }

    /// A fresh key, made by [`DevSetup`] on the first of `devices`.
    pub fn dev_setup(&self, devices: &Devices) -> Result<Zkey<E>, Error> {
        let setup = DevSetup::new(self)?;
        let devices = devices.for_one_job(setup.cpu_seconds());
        setup.run(&devices.open()?[0], &|_| ())
    }

    /// A satisfying witness that depends only on `seed`, and so is no secret.
    pub fn witness(&self, seed: u64) -> Witness<E::ScalarField> {
        let mut values = Vec::new();
        values.par_extend(rayon::iter::repeat_n(E::ScalarField::ZERO, self.size));
        let mut rng = StdRng::seed_from_u64(seed);
        values[0] = E::ScalarField::ONE;
        values[1..self.layer].fill_with(|| UniformRand::rand(&mut rng));

        for start in (self.layer..self.size).step_by(self.layer) {
            let (known, unknown) = values.split_at_mut(start);
            let layer = unknown.par_iter_mut().take(self.layer).with_min_len(256);
            layer.enumerate().for_each(|(offset, value)| {
                let (scattered, constant) = self.scattered_term(start + offset);
                let above = known[start + offset - self.layer];
                *value = (above + constant * known[scattered]) * above;
            });
        }
        values.into()
    }

    /// p and k of a row beyond the first layer. p is never the constant wire, so every value
    /// depends on the seed.
    fn scattered_term(&self, row: usize) -> (usize, E::ScalarField) {
        // Multiples of 2^64 over the golden ratio spread evenly, with neighbours far apart.
        let fraction = (row as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        let candidates = (row & !(self.layer - 1)) as u64 - 1;
        let wire = 1 + ((fraction * candidates) >> 32) as usize;
        (wire, self.constants[fraction as usize % CONSTANTS])
    }
}

impl<E: PairingCurve> Circuit<E::ScalarField> for SyntheticCircuit<E> {
    fn wires(&self) -> usize {
        self.size
    }

    fn public(&self) -> usize {
        PUBLIC
    }

    fn constraints(&self) -> usize {
        self.size
    }

    fn terms(
        &self,
        side: Side,
        row: usize,
        among: Range<u32>,
        visit: &mut dyn FnMut(u32, E::ScalarField),
    ) {
        let one = E::ScalarField::ONE;
        let mut term = |wire: usize, coefficient| {
            if among.contains(&(wire as u32)) {
                visit(wire as u32, coefficient);
            }
        };
        match (row.checked_sub(self.layer), side) {
            (Some(above), Side::A) => {
                let (scattered, constant) = self.scattered_term(row);
                term(above, one);
                term(scattered, constant);
            }
            (Some(above), Side::B) => term(above, one),
            (Some(_), Side::C) => term(row, one),
            (None, _) if side == [Side::B, Side::A][row % 2] => term(0, one),
            (None, _) => {
                let pair = self.size - self.layer + row / 2 * 2;
                term(pair, one);
                term(pair + 1, one);
            }
        }
    }
}
