//! A circuit's first proving key, from a ceremony's powers of τ.
//!
//! Nobody knows τ, α or β, so each point of the key is a sum of the ceremony's points. With Lᵢ the
//! Lagrange basis of the circuit's domain at τ, and γ = δ = 1, wire j has
//!
//! ```text
//! Aⱼ = Σᵢ A[i][j]·Lᵢ      Bⱼ = Σᵢ B[i][j]·Lᵢ, in both groups
//! Kⱼ = Σᵢ A[i][j]·βLᵢ + B[i][j]·αLᵢ + C[i][j]·Lᵢ
//! ```
//!
//! K is IC for the public wires and L for the rest. H is in the ceremony as it is.
//!
//! This starts the second phase of the ceremony of Bowe, Gabizon and Miers, "Scalable Multi-party
//! Computation for zk-SNARK Parameters in the Random Beacon Model" (ePrint 2017/1050).

use std::sync::atomic::{AtomicUsize, Ordering};

use ark_ec::AffineRepr;
use ark_ff::FftField;
use proofmill_arith::{GroupSpec, Points, Scalar};
use proofmill_device::{Device, timeline};
use proofmill_formats::{PreparedPtau, R1cs, SnarkjsCurve};
use proofmill_msm::combine::{Weights, prepare};

use super::circuit::{Circuit, Progress, Side, WithPublicRows, coefficients};
use super::circuit_hash::InitialZkey;
use crate::error::Error;
use crate::proof::VerifyingKey;
use crate::queries::Queries;
use crate::zkey::Zkey;

/// K draws on three points for each row, and a point's index must fit in 32 bits.
const MOST_LOG_SIZE: u32 = 30;
/// A term in G2 takes about as long as this many in G1.
const G2_COST: usize = 3;

/// A circuit and a ceremony that fit each other, ready to make snarkjs's first key.
pub struct Setup<'a, E: SnarkjsCurve> {
    circuit: WithPublicRows<'a, E::ScalarField>,
    ptau: PreparedPtau<E>,
    /// The matrices, transposed. `k` has A, B and C side by side.
    a: Weights<E::ScalarField>,
    b: Weights<E::ScalarField>,
    k: Weights<E::ScalarField>,
}

/// The points that depend on the circuit: one of each kind for every wire.
pub struct WirePoints<E: SnarkjsCurve> {
    a: Points<E::G1Curve>,
    b1: Points<E::G1Curve>,
    b2: Points<E::G2Curve>,
    k: Points<E::G1Curve>,
}

impl<'a, E: SnarkjsCurve> Setup<'a, E> {
    /// The base-2 logarithm of the size of the circuit's domain, if a key can have that.
    pub fn log_size(circuit: &R1cs<E::ScalarField>) -> Result<u32, Error> {
        let log_size = WithPublicRows(circuit).domain_size().ilog2();
        let limit = MOST_LOG_SIZE.min(E::ScalarField::TWO_ADICITY - 1);
        if log_size > limit {
            return Err(Error::DomainTooLarge { log_size, limit });
        }
        Ok(log_size)
    }

    /// Transposes the matrices. `ptau` is for a domain of [`Self::log_size`].
    pub fn new(circuit: &'a R1cs<E::ScalarField>, ptau: PreparedPtau<E>) -> Self {
        let circuit = WithPublicRows(circuit);
        if ptau.lacks_contribution {
            log::warn!(
                "the powers of tau have had no contribution, so anyone can forge proofs for this \
                 key, even after contributions to it"
            );
        }

        let _span = timeline::span("transpose circuit");
        let of = |sides: &[Side]| transpose(&circuit, sides);
        let (k, (a, b)) = rayon::join(
            || of(&[Side::A, Side::B, Side::C]),
            || (of(&[Side::A]), of(&[Side::B])),
        );
        Self {
            circuit,
            ptau,
            a,
            b,
            k,
        }
    }

    /// A rough time for [`Self::sum`] on the CPU.
    pub fn cpu_seconds(&self) -> f64 {
        let g1 = GroupSpec::of::<E::G1Curve>();
        let in_g1 = [&self.a, &self.b, &self.k].map(|weights| weights.cpu_seconds(&g1));
        in_g1.iter().sum::<f64>() + self.b.cpu_seconds(&GroupSpec::of::<E::G2Curve>())
    }

    /// Sums the ceremony's points for every wire, which is nearly all of the work.
    pub fn sum(&self, device: &Device, progress: Progress<'_>) -> Result<WirePoints<E>, Error> {
        prepare::<E>(device)?;
        let total = self.a.terms() + (1 + G2_COST) * self.b.terms() + self.k.terms();
        log::debug!("{device} sums {} terms of A, B and C", self.k.terms());
        let _span = timeline::span("sum points");
        let done = AtomicUsize::new(0);
        let count = |terms: usize| {
            progress((done.fetch_add(terms, Ordering::Relaxed) + terms) as f64 / total as f64);
        };
        let count_g2 = |terms| count(G2_COST * terms);

        let ptau = &self.ptau;
        let for_k = [&ptau.beta_lagrange, &ptau.alpha_lagrange, &ptau.lagrange_g1];
        Ok(WirePoints {
            a: self.a.combine(device, &[&ptau.lagrange_g1], &count)?.into(),
            b1: self.b.combine(device, &[&ptau.lagrange_g1], &count)?.into(),
            b2: (self.b.combine(device, &[&ptau.lagrange_g2], &count_g2)?).into(),
            k: self.k.combine(device, &for_k, &count)?.into(),
        })
    }

    /// Puts the key together, and hashes it.
    pub fn finish(self, WirePoints { a, b1, b2, k }: WirePoints<E>) -> InitialZkey<E> {
        // Freed first, so that they and the coefficients are never in memory together.
        drop((self.a, self.b, self.k));
        let _span = timeline::span("finish key");
        let public = self.circuit.public();
        let key = Zkey {
            verifying_key: VerifyingKey {
                alpha_g1: self.ptau.alpha_g1,
                beta_g2: self.ptau.beta_g2,
                gamma_g2: E::G2Affine::generator(),
                delta_g2: E::G2Affine::generator(),
                ic: k.iter().take(public + 1).collect(),
            },
            wires: self.circuit.wires(),
            public,
            domain_size: self.circuit.domain_size(),
            coefficients: coefficients(&self.circuit),
            queries: Queries {
                beta_g1: self.ptau.beta_g1,
                delta_g1: E::G1Affine::generator(),
                a,
                b1,
                b2,
                l: k.slice(public + 1..k.len()),
                h: self.ptau.h.clone(),
            },
            contributions: Some(0),
        };
        InitialZkey::new(key, &self.ptau)
    }
}

/// Each wire's column of the matrices `sides`. The bases of each matrix follow those of the last.
fn transpose<F: Scalar>(circuit: &WithPublicRows<'_, F>, sides: &[Side]) -> Weights<F> {
    let domain_size = circuit.domain_size();
    Weights::new(circuit.wires(), &|visit| {
        for row in 0..circuit.constraints() {
            for (position, side) in sides.iter().enumerate() {
                let base = (position * domain_size + row) as u32;
                circuit.terms(*side, row, 0..u32::MAX, &mut |wire, weight| {
                    visit(wire, base, weight);
                });
            }
        }
    })
}
