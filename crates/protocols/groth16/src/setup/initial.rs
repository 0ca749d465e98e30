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

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use ark_ec::AffineRepr;
use ark_ff::FftField;
use proofmill_arith::{GroupSpec, Points, Scalar, parallel};
use proofmill_device::{Device, timeline};
use proofmill_formats::mapping::Scratch;
use proofmill_formats::{PreparedPtau, R1cs, SnarkjsCurve};
use proofmill_msm::combine::prepare;

use super::circuit::{Circuit, Progress, Side, WithPublicRows, coefficients};
use super::circuit_hash::InitialZkey;
use super::columns::{Columns, batches};
use crate::error::Error;
use crate::proof::VerifyingKey;
use crate::queries::Queries;
use crate::zkey::Zkey;

/// K draws on three points for each row, and a point's index must fit in 32 bits.
const MOST_LOG_SIZE: u32 = 30;
/// A term in G2 takes about as long as this many in G1.
const G2_COST: usize = 3;
/// The terms that are transposed at a time. They fill a card, and take under 600 bytes each even if all differ.
const BATCH_TERMS: usize = 1 << 20;
/// The rows from which the work is estimated.
const SAMPLED_ROWS: usize = 1 << 10;

/// A circuit and a ceremony that fit each other, ready to make snarkjs's first key.
pub struct Setup<'a, E: SnarkjsCurve> {
    circuit: WithPublicRows<'a, E::ScalarField>,
    ptau: PreparedPtau<E>,
    batches: Vec<Range<usize>>,
    /// The terms of A, B and C.
    terms: [usize; 3],
}

/// Some rows of the matrices, transposed. `k` has A, B and C side by side.
struct Batch<F: Scalar> {
    a: Columns<F>,
    b: Columns<F>,
    k: Columns<F>,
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

    /// `ptau` is for a domain of [`Self::log_size`].
    pub fn new(circuit: &'a R1cs<E::ScalarField>, ptau: PreparedPtau<E>) -> Self {
        Self::in_batches_of(BATCH_TERMS, circuit, ptau)
    }

    /// The same with so many terms transposed at a time, on which the key does not depend.
    pub fn in_batches_of(
        terms: usize,
        circuit: &'a R1cs<E::ScalarField>,
        ptau: PreparedPtau<E>,
    ) -> Self {
        let circuit = WithPublicRows(circuit);
        if ptau.lacks_contribution {
            log::warn!(
                "the powers of tau have had no contribution, so anyone can forge proofs for this \
                 key, even after contributions to it"
            );
        }
        let (batches, terms) = batches(&circuit, terms);
        Self {
            circuit,
            ptau,
            batches,
            terms,
        }
    }

    fn transpose(&self, rows: impl Iterator<Item = usize> + Clone + Sync) -> Batch<E::ScalarField> {
        let _span = timeline::span("transpose circuit");
        let of = |sides: &[Side]| Columns::new(&self.circuit, sides, rows.clone());
        let (k, (a, b)) = parallel::join(
            || of(&[Side::A, Side::B, Side::C]),
            || (of(&[Side::A]), of(&[Side::B])),
        );
        Batch { a, b, k }
    }

    /// A rough time for [`Self::sum`] on the CPU.
    pub fn cpu_seconds(&self) -> f64 {
        let rows = self.circuit.constraints();
        // An odd step does not keep pace with the rows of a word.
        let sample = (0..rows).step_by((rows / SAMPLED_ROWS) | 1);
        let is_short = |row: &usize| {
            self.circuit.term_counts(*row).iter().sum::<usize>() <= BATCH_TERMS / SAMPLED_ROWS
        };
        let Batch { a, b, k } = self.transpose(sample.filter(is_short));
        let g1 = GroupSpec::of::<E::G1Curve>();
        let in_g1 = [&a, &b, &k].map(|columns| columns.weights.cpu_seconds(&g1));
        let in_g2 = b.weights.cpu_seconds(&GroupSpec::of::<E::G2Curve>());
        let scale = self.terms.iter().sum::<usize>() as f64 / k.weights.terms().max(1) as f64;
        (in_g1.iter().sum::<f64>() + in_g2) * scale
    }

    /// Sums the ceremony's points for every wire, which is nearly all of the work.
    pub fn sum(&self, device: &Device, progress: Progress<'_>) -> Result<WirePoints<E>, Error> {
        prepare::<E>(device)?;
        let [in_a, in_b, in_c] = self.terms;
        let total = 2 * in_a + (2 + G2_COST) * in_b + in_c;
        log::debug!("{device} sums {} terms of A, B and C", in_a + in_b + in_c);
        let done = AtomicUsize::new(0);
        let count = |terms: usize| {
            progress((done.fetch_add(terms, Ordering::Relaxed) + terms) as f64 / total as f64);
        };
        let count_g2 = |terms| count(G2_COST * terms);

        let (ptau, wires) = (&self.ptau, self.circuit.wires());
        let for_k = [&ptau.beta_lagrange, &ptau.alpha_lagrange, &ptau.lagrange_g1];
        let [mut a, mut b1, mut k] = [(); 3].map(|()| Scratch::for_points::<E::G1Curve>(wires));
        let mut b2 = Scratch::for_points::<E::G2Curve>(wires);
        let mut add = |batch: Batch<E::ScalarField>| {
            let _span = timeline::span("sum points");
            (batch.a).add_to(&mut a, device, &[&ptau.lagrange_g1], &count)?;
            (batch.b).add_to(&mut b1, device, &[&ptau.lagrange_g1], &count)?;
            (batch.b).add_to(&mut b2, device, &[&ptau.lagrange_g2], &count_g2)?;
            (batch.k).add_to(&mut k, device, &for_k, &count)
        };
        // Each batch is transposed while the one before it is summed.
        let mut batches = (self.batches.iter()).map(|rows| self.transpose(rows.clone()));
        let mut ready = batches.next();
        while let Some(batch) = ready {
            let outcome;
            (outcome, ready) = parallel::join(|| add(batch), || batches.next());
            outcome?;
        }
        // Terms of weight zero were never counted.
        progress(1.0);
        Ok(WirePoints {
            a: a.into_points(),
            b1: b1.into_points(),
            b2: b2.into_points(),
            k: k.into_points(),
        })
    }

    /// Puts the key together, and hashes it.
    pub fn finish(self, WirePoints { a, b1, b2, k }: WirePoints<E>) -> InitialZkey<E> {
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
