//! A ceremony whose secrets are kept, for timing and checking a setup at any size.
//!
//! With τ at hand, each point of the prepared file is a known multiple of a generator, which takes
//! seconds where snarkjs's transforms over points take hours. So is each point of a key, which gives
//! a check of the setup that shares none of its sums.

use ark_ec::AffineRepr;
use ark_ff::Field;
use proofmill_arith::as_bytes;
use proofmill_device::Devices;
use proofmill_device::DevicesExt;
use proofmill_formats::WholePtau;
use proofmill_formats::{R1cs, SnarkjsCurve};
use proofmill_groth16::Zkey;
use proofmill_groth16::ZkeyExt;
use proofmill_msm::multiples;

use crate::parallel;

use proofmill_groth16::{Circuit, Domain, Error, Side, WithPublicRows, column_sums, secret_scalar};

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
        let device = &devices.open()?[0];
        let most = 1usize << self.power;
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

        let few_powers = &powers[..most];
        let few_bases = &bases[..2 * most - 1];
        let times = |factor: E::ScalarField, values: &[E::ScalarField]| {
            let mut products = values.to_vec();
            parallel::for_each_chunk(&mut products, 1 << 12, |_, block| {
                block.iter_mut().for_each(|value| *value *= factor)
            });
            multiples::<E::G1Curve>(device, &products, &|_| ())
        };
        Ok(WholePtau {
            power: self.power,
            tau_g1: multiples(device, &powers[..2 * most - 1], &|_| ())?,
            tau_g2: multiples(device, few_powers, &|_| ())?,
            alpha_tau: times(self.alpha, few_powers)?,
            beta_tau: times(self.beta, few_powers)?,
            beta_g2: (E::G2Affine::generator() * self.beta).into(),
            lagrange_g1: multiples(device, &bases, &|_| ())?,
            lagrange_g2: multiples(device, few_bases, &|_| ())?,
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
        let device = &devices.open()?[0];
        let circuit = &WithPublicRows(circuit);
        let rows = circuit.constraints();
        let basis = Domain::new(rows.next_power_of_two().max(2).ilog2())?.lagrange(self.tau, rows);
        let [u, v, w] = [Side::A, Side::B, Side::C].map(|side| column_sums(circuit, side, &basis));
        let k = |wire: usize| self.beta * u[wire] + self.alpha * v[wire] + w[wire];
        let k: Vec<_> = (0..circuit.wires()).map(k).collect();

        let in_g1 = |scalars| multiples::<E::G1Curve>(device, scalars, &|_| ());
        let a = in_g1(&u)?;
        let b1 = in_g1(&v)?;
        let k = in_g1(&k)?;
        let b2 = multiples::<E::G2Curve>(device, &v, &|_| ())?;
        let public = circuit.public();
        Ok(move |key: &Zkey<E>| {
            key.verifying_key.ic == k[..=public]
                && key.queries().l.bytes() == as_bytes(&k[public + 1..])
                && key.queries().a.bytes() == as_bytes(&a)
                && key.queries().b1.bytes() == as_bytes(&b1)
                && key.queries().b2.bytes() == as_bytes(&b2)
        })
    }
}

fn powers_of<F: Field>(base: F) -> impl Iterator<Item = F> {
    std::iter::successors(Some(F::ONE), move |power| Some(*power * base))
}
