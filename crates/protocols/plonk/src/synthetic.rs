//! A circuit that fills a domain with full-width values, for benchmarks and the self-test.

use std::marker::PhantomData;

use ark_ff::Field;
use proofmill_formats::{R1cs, SnarkjsCurve};

use crate::error::{Error, Result};
use crate::setup::Draft;
use crate::variant::Variant;
use crate::verifying_key::{LEAST_LOG_SIZE, most_log_size};

/// The constant, a public signal and a secret.
const INPUTS: usize = 3;

/// Each new wire is (p + k·s)·p, for the previous wire p and a scattered earlier one s. That takes an
/// addition and a product.
pub struct SyntheticCircuit<E> {
    wires: usize,
    curve: PhantomData<fn() -> E>,
}

impl<E: SnarkjsCurve> SyntheticCircuit<E> {
    /// The circuit of 2^`log_size` − 3 gates.
    pub fn new(log_size: u32) -> Result<Self> {
        let (least, most) = (LEAST_LOG_SIZE, most_log_size::<E::ScalarField>());
        if !(least..=most).contains(&log_size) {
            let problem =
                format!("the synthetic circuit has 2^{least} to 2^{most} rows on this curve");
            return Err(Error::Unsupported(problem));
        }
        Ok(Self {
            wires: INPUTS + (1 << log_size) / 2 - 2,
            curve: PhantomData,
        })
    }

    /// s and k for each new wire.
    fn steps(&self) -> impl Iterator<Item = (usize, usize, E::ScalarField)> {
        let base = E::ScalarField::from(3u8).pow([1000]);
        let factors = std::iter::successors(Some(base), move |factor| Some(*factor * base));
        let scattered = |wire: usize| 1 + wire.wrapping_mul(0x9e37_79b1) % (wire - 2);
        ((INPUTS..self.wires).zip(factors))
            .map(move |(wire, factor)| (wire, scattered(wire), factor))
    }

    /// Its constraints.
    pub fn constraints(&self) -> Result<R1cs<E::ScalarField>> {
        let alone = |wire: usize| (wire as u32, E::ScalarField::ONE);
        let constraint = |(wire, scattered, factor): (usize, usize, _)| {
            let sum = vec![alone(wire - 1), (scattered as u32, factor)];
            [sum, vec![alone(wire - 1)], vec![alone(wire)]]
        };
        Ok(R1cs::new(
            self.wires,
            1,
            &Vec::from_iter(self.steps().map(constraint)),
        )?)
    }

    /// Its gates.
    pub fn draft(&self, variant: Variant) -> Result<Draft<E>> {
        Draft::new(variant, &self.constraints()?)
    }

    /// A satisfying witness that depends only on `seed`.
    pub fn witness(&self, seed: u64) -> Vec<E::ScalarField> {
        let start = E::ScalarField::from(seed) + E::ScalarField::from(2u8);
        let mut values = vec![E::ScalarField::ONE, start.pow([1001]), start.pow([1002])];
        for (wire, scattered, factor) in self.steps() {
            values.push((values[wire - 1] + factor * values[scattered]) * values[wire - 1]);
        }
        values
    }
}
