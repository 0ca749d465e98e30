//! A proving key from one party's secrets τ, α, β, γ and δ.
//!
//! With the secrets at hand, every point of the key is a known multiple of a generator:
//!
//! 1. Evaluate the Lagrange basis Lᵢ of the n-point domain at τ.
//! 2. For each wire j, sum uⱼ = Σᵢ A\[i\]\[j\]·Lᵢ, and likewise vⱼ from B and wⱼ from C.
//! 3. Form kⱼ = β·uⱼ + α·vⱼ + wⱼ, over γ for the public wires and over δ for the rest.
//! 4. Evaluate the odd members of the 2n-point Lagrange basis at τ, over δ, for H.
//! 5. Multiply the generators by all of these, which is nearly all of the cost.
//!
//! This is the setup of Groth, "On the Size of Pairing-based Non-interactive Arguments" (Eurocrypt
//! 2016), section 3.2, except that H is in a Lagrange basis, as snarkjs has it.

use std::sync::atomic::{AtomicUsize, Ordering};

use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::Affine;
use ark_ff::Field;
use proofmill_arith::{FieldSpec, GroupSpec, PairingCurve, Secret};
use proofmill_device::{Device, timeline};
use proofmill_msm::{cpu_seconds, multiples, multiples_program};
use rayon::prelude::*;

use super::circuit::{Circuit, Progress, Side, WithPublicRows, coefficients, column_sums};
use crate::error::Error;
use crate::lagrange::Domain;
use crate::proof::VerifyingKey;
use crate::queries::Queries;
use crate::random::secret_scalar;
use crate::zkey::Zkey;

/// A multiple in G2 takes about as long as this many in G1.
const G2_COST: usize = 3;

/// A circuit that is small enough for its curve, ready for a setup that is fit for tests only.
pub struct DevSetup<'a, E: PairingCurve> {
    circuit: WithPublicRows<'a, E::ScalarField>,
    domain: Domain<E::ScalarField>,
}

impl<'a, E: PairingCurve> DevSetup<'a, E> {
    /// Checks the size of `circuit`.
    pub fn new(circuit: &'a dyn Circuit<E::ScalarField>) -> Result<Self, Error> {
        let circuit = WithPublicRows(circuit);
        let domain = Domain::new(circuit.domain_size().ilog2())?;
        Ok(Self { circuit, domain })
    }

    /// The work, counted in scalar multiplications in G1. Each wire takes three in G1 and one in
    /// G2, and each row takes one in G1.
    fn work(&self) -> usize {
        (3 + G2_COST) * self.circuit.wires() + self.circuit.domain_size()
    }

    /// A rough time on the CPU, where a multiple costs about as much as a term of an MSM.
    pub fn cpu_seconds(&self) -> f64 {
        let bits = FieldSpec::of::<E::ScalarField>().bits();
        cpu_seconds(&GroupSpec::of::<E::G1Curve>(), bits, self.work())
    }

    /// Makes a key from fresh secrets. It records that it has had no contribution.
    pub fn run(&self, device: &Device, progress: Progress<'_>) -> Result<Zkey<E>, Error> {
        if let Some(gpu) = device.gpu() {
            let groups = [GroupSpec::of::<E::G1Curve>(), GroupSpec::of::<E::G2Curve>()];
            let scalar = FieldSpec::of::<E::ScalarField>;
            gpu.load(&groups.map(|group| multiples_program(gpu.info(), group, scalar())))?;
        }
        let _span = timeline::span("make key");
        let circuit = &self.circuit;
        let public = circuit.public();

        let tau = self.domain.secret_point_outside()?;
        let alpha = secret_scalar()?;
        let beta = secret_scalar()?;
        let gamma: E::ScalarField = secret_scalar()?;
        let delta: E::ScalarField = secret_scalar()?;
        let over_gamma = E::ScalarField::ONE / gamma;
        let over_delta = E::ScalarField::ONE / delta;

        // Any of these vectors gives the secrets away.
        let lagrange = Secret::from(self.domain.lagrange(tau, circuit.constraints()));
        let u = Secret::from(column_sums(circuit, Side::A, &lagrange));
        let v = Secret::from(column_sums(circuit, Side::B, &lagrange));
        let mut k = Secret::from(column_sums(circuit, Side::C, &lagrange));
        drop(lagrange);
        k.par_iter_mut().enumerate().for_each(|(wire, k)| {
            let factor = if wire <= public {
                over_gamma
            } else {
                over_delta
            };
            *k = (*k + u[wire] * beta + v[wire] * alpha) * factor;
        });

        let done = AtomicUsize::new(0);
        let total = self.work() as f64;
        let count =
            |more| progress((done.fetch_add(more, Ordering::Relaxed) + more) as f64 / total);
        let in_g1 = |scalars: &[_]| multiples::<E::G1Curve>(device, scalars, &count);
        let g1 = |secret| Affine::from(E::G1Affine::generator() * secret);
        let g2 = |secret| Affine::from(E::G2Affine::generator() * secret);
        Ok(Zkey {
            verifying_key: VerifyingKey {
                alpha_g1: g1(alpha),
                beta_g2: g2(beta),
                gamma_g2: g2(gamma),
                delta_g2: g2(delta),
                ic: in_g1(&k[..=public])?,
            },
            wires: circuit.wires(),
            public,
            domain_size: circuit.domain_size(),
            coefficients: coefficients(circuit),
            queries: Queries {
                beta_g1: g1(beta),
                delta_g1: g1(delta),
                a: in_g1(&u)?.into(),
                b1: in_g1(&v)?.into(),
                b2: multiples(device, &v, &|more| count(G2_COST * more))?.into(),
                l: in_g1(&k[public + 1..])?.into(),
                h: in_g1(&Secret::from(self.domain.odd_lagrange(tau, over_delta)))?.into(),
            },
            contributions: Some(0),
        })
    }
}
