//! From the witness to the sum over a range of H, on one device.

use ark_ec::short_weierstrass::Projective;
use proofmill_arith::VectorExt;
use proofmill_arith::{Curve, Scalar, Vector};
use proofmill_device::{Device, Queue, footprint, timeline};
use proofmill_msm::SumsExt;
use proofmill_msm::{Layout, Pending, Profile, ResidentBases, Sums};
use proofmill_poly::ntt::NttExt;
use proofmill_poly::ntt::{Ntt, QuotientNumerator, Transform, Tuning};
use proofmill_poly::sparse::CsrExt;
use proofmill_poly::sparse::Matrix;
use proofmill_poly::sparse::MatrixExt;

use super::key::Matrices;
use super::origin::Origin;
use crate::Error;

pub(super) struct Quotient<F> {
    size: usize,
    matrices: [Matrix<F>; 2],
    numerator: QuotientNumerator<F>,
    division: Option<Division<F>>,
    first_row: usize,
    points: ResidentBases<'static, F>,
}

/// Turns the values of A·B − C on the coset of g into the coefficients of (A·B − C)/Z.
///
/// Z is the constant gⁿ − 1 there. Transforms and sums are linear, so the values are interpolated
/// as they are, and only the one point that results is divided.
struct Division<F> {
    interpolation: Ntt<F>,
    z_inverse: F,
}

impl<F: Scalar> Quotient<F> {
    /// What it keeps on a GPU beside its points: the NTT's tables and the matrices.
    pub fn resident_bytes(origin: Origin, matrices: &Matrices<F>) -> usize {
        let rows = matrices[0].rows();
        let mut bytes = QuotientNumerator::<F>::resident_bytes(rows.ilog2(), Tuning::default());
        if origin.has_powers_of_tau() {
            bytes += Ntt::<F>::resident_bytes(rows.ilog2());
        }
        for matrix in matrices {
            bytes += Matrix::<F>::resident_bytes(rows, matrix.entries(), matrix.table_len());
        }
        bytes
    }

    /// What each proof borrows: the values of A, B and C, the scalars for H, and the products' scratch.
    pub fn working_bytes(matrices: &Matrices<F>) -> usize {
        let vector = matrices[0].rows() * size_of::<F>();
        let scratch = matrices
            .iter()
            .map(|matrix| Matrix::<F>::scratch_bytes(matrix.entries()));
        footprint(3 * vector) + footprint(vector) + scratch.sum::<usize>()
    }

    pub fn prepare(
        device: &Device,
        origin: Origin,
        [a, b]: &Matrices<F>,
        first_row: usize,
        points: ResidentBases<'static, F>,
    ) -> Result<Self, Error> {
        let _span = timeline::span("prepare quotient");
        let size = a.rows();
        let domain = origin.domain::<F>(size.ilog2())?;
        let mut division = None;
        if origin.has_powers_of_tau() {
            let z = domain.shift().pow([size as u64]) - F::ONE;
            let inside = || Error::Unsupported("the field's generator is a root of unity".into());
            division = Some(Division {
                interpolation: Ntt::on(device, &domain, Tuning::default())?,
                z_inverse: z.inverse().ok_or_else(inside)?,
            });
        }
        Ok(Self {
            size,
            matrices: [
                Matrix::on(device, a.clone(), None)?,
                Matrix::on(device, b.clone(), None)?,
            ],
            numerator: QuotientNumerator::on(device, &domain, Tuning::default())?,
            division,
            first_row,
            points,
        })
    }

    /// Starts the sums for `count` witnesses, which lie end to end.
    pub fn enqueue(
        &self,
        queue: &Queue,
        witnesses: &Vector<F>,
        count: usize,
    ) -> Result<Pending, Error> {
        let size = count * self.size;
        let mut rows = Vector::unwritten(queue, 3 * size)?.secret();
        let mut scalars = Vector::unwritten(queue, size)?.secret();
        for (position, matrix) in self.matrices.iter().enumerate() {
            matrix.enqueue(queue, witnesses, count, &mut rows, position * size)?;
        }
        self.numerator.enqueue(queue, &mut rows, &mut scalars)?;
        drop(rows);
        if let Some(Division { interpolation, .. }) = &self.division {
            interpolation.enqueue(queue, Transform::INVERSE.on_coset(), &mut scalars)?;
        }
        let layout = Layout {
            first: self.first_row,
            vectors: count,
            stride: self.size,
        };
        Ok((self.points).enqueue(queue, &scalars, layout, Profile::DENSE)?)
    }

    /// The point that one of those sums stands for.
    pub fn finish<C: Curve<ScalarField = F>>(&self, sums: &Sums) -> Projective<C> {
        let sum = sums.column::<C>(0);
        (self.division.as_ref()).map_or(sum, |division| sum * division.z_inverse)
    }
}
