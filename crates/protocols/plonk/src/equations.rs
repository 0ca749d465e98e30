//! The terms of the circuit's equations, as the prover's loops and the verifiers share them.

use ark_ec::CurveGroup;
use ark_ff::Field;
use proofmill_arith::{PairingCurve, Scalar};
use proofmill_loops::helpers;

use crate::transcript::{Transcript, after};
use crate::verifying_key::VerifyingKey;

/// The places of a key's eight polynomials: qL, qR, qO, qM, qC, σ1, σ2 and σ3.
pub const QM: usize = 3;
pub const QC: usize = 4;
pub const SIGMA: usize = 5;
pub const FIXED: usize = 8;
/// Where each of PLONK's commitments and sections is among those.
pub const PLONK_ORDER: [usize; FIXED] = [QM, 0, 1, 2, QC, 5, 6, 7];
/// The same for FFLONK's evaluations and sections.
pub const FFLONK_ORDER: [usize; FIXED] = [0, 1, QM, 2, QC, 5, 6, 7];

helpers! {
    /// A gate's equation without qC and PI, from qL, qR, qO and qM.
    pub fn gate<F: Scalar>(cells: [F; 3], q: [F; 4]) -> F {
        (q[0] + q[3] * cells[1]) * cells[0] + (q[1] * cells[1] + q[2] * cells[2])
    }

    /// Π (cell + β·name + γ) over a row.
    pub fn named<F: Scalar>(cells: [F; 3], names: [F; 3], beta: F, gamma: F) -> F {
        (cells[0] + beta * names[0] + gamma)
            * (cells[1] + beta * names[1] + gamma)
            * (cells[2] + beta * names[2] + gamma)
    }
}

/// β and γ, once the prover has made its `first` commitments.
pub fn copy_challenges<E: PairingCurve>(
    key: &VerifyingKey<E>,
    public: &[E::ScalarField],
    first: &[E::G1Affine],
) -> [E::ScalarField; 2] {
    let statement = Transcript::default()
        .points(&key.commitments)
        .scalars(public);
    let beta = statement.points(first).challenge();
    [beta, after(&[beta]).challenge()]
}

/// What depends only on the domain and the public signals, at a point ξ outside the domain.
pub struct AtPoint<F> {
    /// Z_H(ξ) = ξⁿ − 1.
    pub vanishing: F,
    /// L₀(ξ) / Z_H(ξ).
    pub first: F,
    /// PI(ξ) / Z_H(ξ).
    pub public: F,
    /// Π n(ξ − ωⁱ), over the first row and those of the signals.
    pub denominators: F,
}

impl<F: Scalar> AtPoint<F> {
    /// Lᵢ(ξ) / Z_H(ξ) is ωⁱ / n(ξ − ωⁱ), and the fractions are added up before one inversion.
    pub fn new<E: PairingCurve<ScalarField = F>>(
        key: &VerifyingKey<E>,
        public: &[F],
        xi: F,
    ) -> Option<Self> {
        let n = key.domain_size() as u64;
        let vanishing = Field::pow(&xi, [n]) - F::ONE;
        let (size, mut root) = (F::from(n), F::ONE);
        let mut numerator = public.first().copied().unwrap_or_default();
        let mut denominators = size * (xi - root);
        let mut others = F::ONE;
        for signal in public.iter().skip(1) {
            root *= key.root;
            let denominator = size * (xi - root);
            numerator = numerator * denominator + *signal * root * denominators;
            denominators *= denominator;
            others *= denominator;
        }
        let inverse = denominators.inverse().filter(|_| !vanishing.is_zero())?;
        Some(Self {
            vanishing,
            first: others * inverse,
            public: -numerator * inverse,
            denominators,
        })
    }
}

/// The claim e(Σ `opened`, τH) = e(Σ `shifted`, H), in which each term is a point and its weight.
pub struct Claim<E: PairingCurve> {
    pub opened: Vec<(E::G1Affine, E::ScalarField)>,
    pub shifted: Vec<(E::G1Affine, E::ScalarField)>,
}

impl<E: PairingCurve> Claim<E> {
    /// `lines` are those of τH and H.
    pub fn holds(&self, lines: &[E::G2Prepared; 2]) -> bool {
        let terms = [&self.opened[..], &self.shifted].concat();
        let product = |index: usize| E::G1::from(terms[index].0) * terms[index].1;
        let products = proofmill_msm::map_each(terms.len(), product);
        let (opened, shifted) = products.split_at(self.opened.len());
        let [opened, shifted] = [opened, shifted].map(|side| side.iter().sum::<E::G1>());
        let pairs = [
            (-opened.into_affine(), &lines[0]),
            (shifted.into_affine(), &lines[1]),
        ];
        E::pairs_to_one(E::miller_product(&pairs))
    }
}
