//! Committing and opening: one MSM each.

use ark_ec::CurveGroup;
use ark_ff::AdditiveGroup;
use proofmill_arith::PairingCurve;
use proofmill_device::Devices;
use proofmill_loops::Loops;
use proofmill_msm::{Bases, Options};
use proofmill_poly::dense::{divide, evaluate};

use crate::polynomial::Coefficients;
use crate::{Error, Polynomial, Result};

/// A polynomial's value at a point, and the proof of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Opening<E: PairingCurve> {
    /// The value of the polynomial at the point.
    pub value: E::ScalarField,
    /// The commitment to the quotient: `w` in ark-poly-commit's `kzg10::Proof`.
    pub proof: E::G1Affine,
}

/// The G1 half of a reference string, prepared once on the devices. Any thread may use it.
///
/// Commitments do not hide, and the time to make one depends on the coefficients.
pub struct Committer<E: PairingCurve> {
    powers: Bases<E::G1Curve>,
    max_degree: usize,
    devices: Devices,
}

impl<E: PairingCurve> Committer<E> {
    /// Prepares G, τG, τ²G and so on, which are trusted to lie in G1: `powers_g1` of a `Ptau`, or
    /// `powers_of_g` of ark-poly-commit's `UniversalParams`.
    pub fn new(devices: &Devices, powers: &[E::G1Affine], options: &Options) -> Result<Self> {
        Ok(Self {
            max_degree: powers.len().checked_sub(1).ok_or(Error::NoPowers)?,
            powers: Bases::prepare(devices, powers, options)?,
            devices: devices.clone(),
        })
    }

    /// The highest degree that it takes.
    pub fn max_degree(&self) -> usize {
        self.max_degree
    }

    /// The commitment to `polynomial`. For a sparse one, the time depends on the number of terms
    /// and not on the degree.
    pub fn commit(&self, polynomial: &impl Polynomial<E::ScalarField>) -> Result<E::G1Affine> {
        match self.within_degree(polynomial.coefficients())? {
            Coefficients::Dense(values) => self.commit_dense(values),
            Coefficients::Sparse(terms) => Ok(self.powers.msm_sparse(&terms)?.into_affine()),
        }
    }

    /// The value of `polynomial` at `point`, with its proof. The time depends on the degree even
    /// for a sparse polynomial, whose quotient is dense.
    pub fn open(
        &self,
        polynomial: &impl Polynomial<E::ScalarField>,
        point: E::ScalarField,
    ) -> Result<Opening<E>> {
        let coefficients = self.within_degree(polynomial.coefficients())?;
        let (len, powers) = (coefficients.degree() + 1, self.max_degree + 1);
        let room = if len > powers / 2 { powers } else { len };
        let on = Loops::new(&self.devices)?;
        // A sixteenth more is for the carries. Without room on the device, the quotient is streamed to it.
        let claim =
            (on.for_size(room)).reserve_if_spare((room + room / 16) * size_of::<E::ScalarField>());
        let on = claim.as_ref().map_or(Loops::host(), |_| on.for_size(room));
        let mut quotient = on.upload(&coefficients.padded(room))?;
        let value = evaluate(on, &quotient, point)?;
        divide(on, &mut quotient, 0..len, 1, point)?;
        let proof = if room == powers {
            self.powers.msm_vector(&quotient)?.into_affine()
        } else {
            self.commit_dense(quotient.as_slice().map_err(proofmill_msm::Error::from)?)?
        };
        Ok(Opening { value, proof })
    }

    fn within_degree<'a>(
        &self,
        coefficients: Coefficients<'a, E::ScalarField>,
    ) -> Result<Coefficients<'a, E::ScalarField>> {
        let degree = coefficients.degree();
        let max_degree = self.max_degree;
        (degree <= max_degree)
            .then_some(coefficients)
            .ok_or(Error::DegreeTooLarge { degree, max_degree })
    }

    /// A dense MSM takes a scalar for every power. Where most would be padding, naming the powers
    /// keeps the time in proportion to the polynomial rather than to the string.
    fn commit_dense(&self, values: &[E::ScalarField]) -> Result<E::G1Affine> {
        let powers = self.max_degree + 1;
        let sum = if values.len() == powers {
            self.powers.msm(values)
        } else if values.len() > powers / 2 {
            let padding = vec![E::ScalarField::ZERO; powers - values.len()];
            self.powers.msm(&[values, &padding].concat())
        } else {
            let terms: Vec<_> = values.iter().copied().enumerate().collect();
            self.powers.msm_sparse(&terms)
        };
        Ok(sum?.into_affine())
    }
}
