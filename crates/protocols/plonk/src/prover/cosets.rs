//! Transforms on the domain and on three of its cosets, and division by Z_H through them.
//!
//! On coset j, Xⁿ is a constant cⱼ, so interpolating any polynomial's values there gives its remainder by
//! Xⁿ − cⱼ. For t·Z_H with t = Σ tₖ·Xᵏⁿ, that is (cⱼ − 1)·Σ tₖ·cⱼᵏ, and Lagrange's formula in Xⁿ recovers
//! the tₖ. One coset is in memory at a time.

use proofmill_arith::{Scalar, Vector};
use proofmill_device::Device;
use proofmill_loops::{Loops, LoopsExt, parallel};
use proofmill_poly::ntt::{Domain, Ntt, NttExt, Transform, Tuning};

use crate::error::{Error, Result};
use crate::variant::OVERHANG;

pub(super) const COSETS: usize = 3;

pub(super) struct Cosets<F> {
    /// Their shifts are powers of the field's generator, so the cⱼ differ from each other and from 1.
    ntts: Vec<Ntt<F>>,
}

impl<F: Scalar> Cosets<F> {
    pub fn new(device: &Device, domain: Domain<F>) -> Result<Self> {
        let mut ntts = Vec::new();
        for power in 1..=COSETS as u64 {
            let coset = domain.with_shift(F::GENERATOR.pow([power]))?;
            ntts.push(Ntt::on(device, &coset, Tuning::default())?);
        }
        Ok(Self { ntts })
    }

    pub fn shift(&self, coset: usize) -> F {
        self.ntts[coset].domain().shift()
    }

    /// cⱼ.
    pub fn constant(&self, coset: usize) -> F {
        self.shift(coset).pow([self.size() as u64])
    }

    fn size(&self) -> usize {
        self.ntts[0].domain().size()
    }

    /// Transforms `batch`. The coset counts only if `transform` is on one.
    pub fn apply(
        &self,
        on: &Loops,
        coset: usize,
        transform: Transform,
        mut batch: Vector<F>,
    ) -> Result<Vector<F>> {
        on.enqueue::<F, _, _, Error>(&[], &mut batch, |queue, batch| {
            Ok(self.ntts[coset].enqueue(queue, transform, batch)?)
        })?;
        Ok(batch)
    }

    /// (`numerator` + `low`) / Z_H, with room for `count`·n + 6 coefficients. `numerator` gives its values
    /// on a coset, `low` is n coefficients, and `top` is the quotient's own from X^(`count`·n) on.
    pub fn over_vanishing(
        &self,
        on: &Loops,
        count: usize,
        numerator: &dyn Fn(usize) -> Result<Vector<F>>,
        low: Option<&Vector<F>>,
        top: &[F],
    ) -> Result<Vector<F>> {
        let n = self.size();
        let constants = Vec::from_iter((0..count).map(|coset| self.constant(coset)));
        let mut t = on.zeros::<F>(count * n + OVERHANG)?;
        for (coset, own) in constants.iter().enumerate() {
            let inverse = Transform::INVERSE.on_coset();
            let mut remainder = self.apply(on, coset, inverse, numerator(coset)?)?;
            if let Some(low) = low {
                parallel!(
                    on,
                    for i in 0..n {
                        remainder[i] += low[i]
                    }
                )?;
            }
            let others = || constants.iter().copied().filter(|other| other != own);
            let scale = others()
                .chain([F::ONE])
                .map(|other| *own - other)
                .product::<F>();
            let weights = with_roots(others()).map(|coefficient| coefficient / scale);
            parallel!(
                on,
                for (k, i) in (0..count, 0..n) {
                    t[k * n + i] += weights[k] * remainder[i];
                }
            )?;
        }
        if !top.is_empty() {
            // The cosets see t only modulo Π (Xⁿ − cⱼ).
            let (top, weights) = (on.upload(top)?, with_roots(constants.iter().copied()));
            parallel!(
                on,
                for (k, i) in (0..count + 1, 0..top.len()) {
                    t[k * n + i] += weights[k] * top[i];
                }
            )?;
        }
        Ok(t)
    }
}

/// The coefficients of Π (Y − root).
fn with_roots<F: Scalar>(roots: impl Iterator<Item = F>) -> [F; COSETS + 1] {
    let one = std::array::from_fn(|k| F::from(k == 0));
    roots.fold(one, |product: [F; COSETS + 1], root| {
        let shifted = |k: usize| k.checked_sub(1).map_or(F::ZERO, |below| product[below]);
        std::array::from_fn(|k| shifted(k) - root * product[k])
    })
}
