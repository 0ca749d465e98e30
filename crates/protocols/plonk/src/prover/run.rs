//! The steps of one proof.
//!
//! Values on the domain or a coset take n elements for each polynomial. Coefficients take n + 6.

use std::sync::Arc;

use ark_ec::CurveGroup;
use ark_ec::pairing::Pairing;
use ark_ff::Field;
use proofmill_arith::{PairingCurve, Vector};
use proofmill_device::Queue;
use proofmill_loops::{Loops, map, parallel, scan};
use proofmill_msm::{Layout, Profile, SumsExt};
use proofmill_poly::dense::{divide, invert};
use proofmill_poly::ntt::Transform;

use super::resident::Resident;
use crate::equations::{gate, named};
use crate::error::Result;
use crate::variant::OVERHANG;
use crate::zkey::Zkey;

type Values<E> = Vector<<E as Pairing>::ScalarField>;

/// One proof's stream, and the key that it works with.
pub struct Run<'a, E: PairingCurve> {
    pub on: &'a Loops,
    pub key: &'a Zkey<E>,
    pub n: usize,
    resident: &'a Resident<E>,
}

impl<'a, E: PairingCurve> Run<'a, E> {
    pub fn new(on: &'a Loops, resident: &'a Resident<E>) -> Self {
        Self {
            on,
            key: &resident.key,
            n: resident.key.verifying_key.domain_size(),
            resident,
        }
    }

    /// The three columns on the domain.
    pub fn cells(&self, witness: &[E::ScalarField]) -> Result<Values<E>> {
        self.resident.wiring.cells(self.on, witness)
    }

    /// The coefficients of the key's eight polynomials, n for each.
    pub fn fixed(&self) -> Result<Arc<Values<E>>> {
        self.resident.fixed(self.on)
    }

    pub fn copy_of(&self, vector: &Values<E>) -> Result<Values<E>> {
        Ok(map!(
            self.on,
            for i in 0..vector.len() {
                vector[i]
            }
        )?)
    }

    /// The polynomials with these `values` on the domain. They share out `blinders`, as the coefficients
    /// of a multiple of Z_H that each gains.
    pub fn interpolate(
        &self,
        values: &Values<E>,
        blinders: &[E::ScalarField],
    ) -> Result<Values<E>> {
        let (on, n, width) = (self.on, self.n, self.n + OVERHANG);
        let count = values.len() / n;
        let cosets = &self.resident.cosets;
        let bare = cosets.apply(on, 0, Transform::INVERSE, self.copy_of(values)?)?;
        let mut blinded = on.zeros::<E::ScalarField>(count * width)?;
        for k in 0..count {
            on.copy(&bare, k * n..(k + 1) * n, &mut blinded, k * width)?;
        }
        let (each, blinders) = (blinders.len() / count, on.upload(blinders)?);
        parallel!(
            on,
            for (k, i) in (0..count, 0..each) {
                blinded[k * width + i] -= blinders[k * each + i];
                blinded[k * width + n + i] = blinders[k * each + i];
            }
        )?;
        Ok(blinded)
    }

    /// The values of `polynomials` on a coset.
    pub fn on_coset(&self, coset: usize, polynomials: &Values<E>) -> Result<Values<E>> {
        let (on, n, width) = (self.on, self.n, self.n + OVERHANG);
        let (cosets, count) = (&self.resident.cosets, polynomials.len() / width);
        let constant = cosets.constant(coset);
        let folded = map!(
            on,
            for (k, i) in (0..count, 0..n) {
                let mut coefficient = polynomials[k * width + i];
                if i < OVERHANG {
                    coefficient += constant * polynomials[k * width + n + i.min(OVERHANG - 1)];
                }
                coefficient
            }
        )?;
        cosets.apply(on, coset, Transform::FORWARD.on_coset(), folded)
    }

    /// The commitment to each polynomial in `coefficients`, which has one for each power of τ.
    pub fn commit(&self, coefficients: &Values<E>) -> Result<Vec<E::G1Affine>> {
        let stride = self.key.verifying_key.variant.used_powers(self.n);
        let layout = Layout {
            first: 0,
            vectors: coefficients.len() / stride,
            stride,
        };
        // This frees the round's other vectors too.
        self.on.wait()?;
        let queue = Queue::new(&self.resident.device)?;
        let sums = (self.resident.powers).enqueue(&queue, coefficients, layout, Profile::DENSE)?;
        let sums = sums.wait()?;
        let point = |index: usize| sums[index].column::<E::G1Curve>(0).into_affine();
        Ok(proofmill_msm::map_each(sums.len(), point))
    }

    /// z on the domain. It starts at 1, and each row multiplies it by its cells under their own names,
    /// over the same under σ's.
    pub fn running_product(
        &self,
        cells: Values<E>,
        [beta, gamma]: [E::ScalarField; 2],
    ) -> Result<Values<E>> {
        let (on, n, shifts) = (self.on, self.n, self.key.verifying_key.shifts);
        let (sigmas, roots) = (self.resident.sigmas(on)?, self.resident.roots(on)?);
        let (sigmas, roots) = (&*sigmas, &*roots);
        let mut permuted = map!(
            on,
            for i in 0..n {
                let row = [cells[i], cells[n + i], cells[2 * n + i]];
                named(
                    row,
                    [sigmas[i], sigmas[n + i], sigmas[2 * n + i]],
                    beta,
                    gamma,
                )
            }
        )?;
        invert(on, &mut permuted)?;
        let one = E::ScalarField::ONE;
        Ok(scan!(
            on,
            Product,
            for next in 0..n {
                let i = next.max(1) - 1;
                let row = [cells[i], cells[n + i], cells[2 * n + i]];
                select(
                    next == 0,
                    one,
                    named(row, shifts, beta * roots[i], gamma) * permuted[i],
                )
            }
        )?)
    }

    /// The gates' equation on a coset, without its constant terms.
    pub fn gates(&self, coset: usize, cells: &Values<E>) -> Result<Values<E>> {
        let (q, n) = (self.resident.selectors_on(self.on, coset)?, self.n);
        let q = &*q;
        Ok(map!(
            self.on,
            for i in 0..n {
                let row = [cells[i], cells[n + i], cells[2 * n + i]];
                gate(row, [q[i], q[n + i], q[2 * n + i], q[3 * n + i]])
            }
        )?)
    }

    /// The n coefficients of qC + PI.
    pub fn constant_terms(&self, public: &[E::ScalarField]) -> Result<Values<E>> {
        let on = self.on;
        let mut signals = on.zeros(self.n)?;
        if !public.is_empty() {
            on.copy(&on.upload(public)?, 0..public.len(), &mut signals, 0)?;
        }
        let mut sum = (self.resident.cosets).apply(on, 0, Transform::INVERSE, signals)?;
        let (constants, first) = self.resident.constants(on)?;
        let constants = &*constants;
        parallel!(
            on,
            for i in 0..self.n {
                sum[i] = constants[first + i] - sum[i]
            }
        )?;
        Ok(sum)
    }

    /// Adds `weight` times the copy constraints on a coset to `sum`. `z` is given by its coefficients.
    pub fn add_copies(
        &self,
        coset: usize,
        sum: &mut Values<E>,
        weight: E::ScalarField,
        cells: &Values<E>,
        z: &Values<E>,
        [beta, gamma]: [E::ScalarField; 2],
    ) -> Result<()> {
        let (on, n, shifts) = (self.on, self.n, self.key.verifying_key.shifts);
        let (sigmas, roots) = (
            self.resident.sigmas_on(on, coset)?,
            self.resident.roots(on)?,
        );
        let (sigmas, roots, z) = (&*sigmas, &*roots, self.on_coset(coset, z)?);
        let shifted_beta = beta * self.resident.cosets.shift(coset);
        Ok(parallel!(
            on,
            for i in 0..n {
                let row = [cells[i], cells[n + i], cells[2 * n + i]];
                let own = named(row, shifts, shifted_beta * roots[i], gamma);
                let permuted = named(
                    row,
                    [sigmas[i], sigmas[n + i], sigmas[2 * n + i]],
                    beta,
                    gamma,
                );
                sum[i] += weight * (z[i] * own + z[(i + 1) & (n - 1)] * -permuted);
            }
        )?)
    }

    /// (z − 1)·L₀ / Z_H, which is (z − 1) / n(X − 1) and so needs no transform.
    pub fn start_of_product(&self, z: &Values<E>) -> Result<Values<E>> {
        let one = E::ScalarField::ONE;
        let scale = one / E::ScalarField::from(self.n as u64);
        let mut quotient = map!(
            self.on,
            for i in 0..z.len() {
                scale * z[i]
            }
        )?;
        divide(self.on, &mut quotient, 0..z.len(), 1, one)?;
        Ok(quotient)
    }

    /// See [`super::cosets::Cosets::over_vanishing`].
    pub fn over_vanishing(
        &self,
        count: usize,
        numerator: &dyn Fn(usize) -> Result<Values<E>>,
        low: Option<&Values<E>>,
        top: &[E::ScalarField],
    ) -> Result<Values<E>> {
        (self.resident.cosets).over_vanishing(self.on, count, numerator, low, top)
    }
}
