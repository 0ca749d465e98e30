//! A ceremony whose secrets are kept, for timing and checking a setup at any size.
//!
//! With τ at hand, each point of the prepared file is a known multiple of a generator, which takes
//! seconds where snarkjs's transforms over points take hours. So is each point of a key, which gives
//! a check of [`setup`](crate::setup()) that shares none of its sums.

use ark_ec::AffineRepr;
use ark_ff::Field;
use proofmill_arith::as_bytes;
use proofmill_device::Devices;
use proofmill_formats::internal::WholePtau;
use proofmill_formats::{R1cs, SnarkjsCurve, Zkey};
use proofmill_msm::internal::multiples;
use rayon::prelude::*;

use crate::Error;
use crate::circuit::{Circuit, Side, WithPublicRows};
use crate::lagrange::Domain;
use crate::random::secret_scalar;
use crate::setup::column_sums;

/// One party's τ, α and β. **Never for real keys.**
pub struct ThrowawayCeremony<E: SnarkjsCurve> {
    power: u32,
    tau: E::ScalarField,
    alpha: E::ScalarField,
    beta: E::ScalarField,
}

impl<E: SnarkjsCurve> ThrowawayCeremony<E> {
    /// Fresh secrets for domains of up to N = 2^`power` rows, where `power` is at least 1.
    pub fn new(power: u32) -> Result<Self, Error> {
        Ok(Self {
            power,
            tau: Domain::new(power.saturating_add(1))?.secret_point_outside()?,
            alpha: secret_scalar()?,
            beta: secret_scalar()?,
        })
    }

    /// The file's points, as `snarkjs powersoftau prepare phase2` would leave them.
    pub fn ptau(&self, devices: &Devices) -> Result<WholePtau<E>, Error> {
        let (device, most) = (&devices.open()?[0], 1usize << self.power);
        let powers: Vec<_> = powers_of(self.tau).take(2 * most).collect();
        let mut bases = Vec::new();
        for log_size in 0..=self.power + 1 {
            bases.extend(Domain::new(log_size)?.lagrange(self.tau, 1 << log_size));
        }
        // The file has no τ^(2N − 1), so the last basis lacks its term in that: ωⁱ·τ^(2N − 1)/2N.
        let lacking = powers[2 * most - 1] / E::ScalarField::from(2 * most as u64);
        let omega: E::ScalarField = Domain::new(self.power)?.g();
        for (member, power) in bases[2 * most - 1..].iter_mut().zip(powers_of(omega)) {
            *member -= lacking * power;
        }

        let (few_powers, few_bases) = (&powers[..most], &bases[..2 * most - 1]);
        let times = |factor: E::ScalarField, values: &[E::ScalarField]| {
            let products: Vec<_> = values.par_iter().map(|value| factor * value).collect();
            multiples::<E::G1Curve>(device, &products)
        };
        Ok(WholePtau {
            power: self.power,
            tau_g1: multiples(device, &powers[..2 * most - 1])?,
            tau_g2: multiples(device, few_powers)?,
            alpha_tau: times(self.alpha, few_powers)?,
            beta_tau: times(self.beta, few_powers)?,
            beta_g2: (E::G2Affine::generator() * self.beta).into(),
            lagrange_g1: multiples(device, &bases)?,
            lagrange_g2: multiples(device, few_bases)?,
            alpha_lagrange: times(self.alpha, few_bases)?,
            beta_lagrange: times(self.beta, few_bases)?,
        })
    }

    /// A test of whether a key's IC, A, B1, B2 and C are those of `circuit` in this ceremony.
    pub fn key_test(
        &self,
        devices: &Devices,
        circuit: &R1cs<E::ScalarField>,
    ) -> Result<impl Fn(&Zkey<E>) -> bool + use<E>, Error> {
        let (device, circuit) = (&devices.open()?[0], &WithPublicRows(circuit));
        let rows = circuit.constraints();
        let basis = Domain::new(rows.next_power_of_two().max(2).ilog2())?.lagrange(self.tau, rows);
        let [u, v, w] = [Side::A, Side::B, Side::C].map(|side| column_sums(circuit, side, &basis));
        let k = |wire: usize| self.beta * u[wire] + self.alpha * v[wire] + w[wire];
        let k: Vec<_> = (0..circuit.wires()).into_par_iter().map(k).collect();

        let in_g1 = |scalars| multiples::<E::G1Curve>(device, scalars);
        let (a, b1, k) = (in_g1(&u)?, in_g1(&v)?, in_g1(&k)?);
        let (b2, public) = (multiples::<E::G2Curve>(device, &v)?, circuit.public());
        Ok(move |key: &Zkey<E>| {
            key.verifying_key.ic == k[..=public]
                && key.c.bytes() == as_bytes(&k[public + 1..])
                && key.a.bytes() == as_bytes(&a)
                && key.b1.bytes() == as_bytes(&b1)
                && key.b2.bytes() == as_bytes(&b2)
        })
    }
}

fn powers_of<F: Field>(base: F) -> impl Iterator<Item = F> {
    std::iter::successors(Some(F::ONE), move |power| Some(*power * base))
}
