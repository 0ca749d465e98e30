//! Several base vectors under one scalar vector, on any number of devices.

use std::marker::PhantomData;

use ark_ec::short_weierstrass::Affine;
use proofmill_arith::{Curve, Scalar, Vector, VectorExt, as_bytes};
use proofmill_device::Devices;

use crate::column::{Column, HostPoints};
use crate::divided::DividedBases;
use crate::error::{Error, Result, check_length};
use crate::options::Options;
use crate::sums::{Handle, Sums};

/// Collects the base vectors of a [`SharedBases`].
pub struct SharedBasesBuilder<'a, F> {
    columns: Vec<HostPoints<'a>>,
    scalars: PhantomData<F>,
}

impl<'a, F: Scalar> SharedBasesBuilder<'a, F> {
    /// Adds a vector of bases in any group whose scalars are `F`.
    pub fn add<C: Curve<ScalarField = F>>(&mut self, bases: &'a [Affine<C>]) -> Handle<C> {
        self.columns.push(Column::borrowed(bases).points);
        Handle(self.columns.len() - 1, PhantomData)
    }

    /// Prepares the vectors, which must have one length.
    pub fn prepare(self, devices: &Devices, options: &Options) -> Result<SharedBases<F>> {
        Ok(SharedBases {
            bases: DividedBases::prepare(devices, &self.columns, options)?.into_owned(),
            scalars: PhantomData,
        })
    }
}

/// Prepared base vectors of one length, perhaps in different groups, that are summed under the same
/// scalars. The scalars are uploaded once, and sorted once wherever that pays. Any thread may use it.
///
/// ```
/// # use ark_bn254::{Fr, G1Affine, G2Affine};
/// # use ark_ec::AffineRepr;
/// # use proofmill_device::Devices;
/// # use proofmill_msm::{Options, SharedBases};
/// let in_g1 = [G1Affine::generator()];
/// let in_g2 = [G2Affine::generator()];
/// let mut builder = SharedBases::builder();
/// let first = builder.add(&in_g1);
/// let second = builder.add(&in_g2);
/// let bases = builder.prepare(&Devices::cpu(), &Options::default())?;
///
/// let sums = bases.msm(&[Fr::from(5)])?;
/// assert_eq!(sums.get(first), in_g1[0] * Fr::from(5));
/// assert_eq!(sums.get(second), in_g2[0] * Fr::from(5));
/// # Ok::<(), proofmill_msm::Error>(())
/// ```
pub struct SharedBases<F> {
    bases: DividedBases<'static>,
    scalars: PhantomData<F>,
}

impl<F: Scalar> SharedBases<F> {
    /// Starts with no base vectors.
    pub fn builder<'a>() -> SharedBasesBuilder<'a, F> {
        SharedBasesBuilder {
            columns: Vec::new(),
            scalars: PhantomData,
        }
    }

    /// The sums for one scalar for each base.
    pub fn msm(&self, scalars: &[F]) -> Result<Sums> {
        Ok(self.msm_batch(&[scalars])?.remove(0))
    }

    /// The sums for each of several scalar vectors. Short ones go through the device together.
    pub fn msm_batch(&self, vectors: &[&[F]]) -> Result<Vec<Sums>> {
        let mut bytes = Vec::with_capacity(vectors.len());
        for vector in vectors {
            check_length(self.bases.len, vector.len())?;
            bytes.push(as_bytes(vector));
        }
        self.bases.sum_batch(&bytes)
    }

    /// The sums for scalars that may already be on the device.
    pub fn msm_vector(&self, scalars: &Vector<F>) -> Result<Sums> {
        check_length(self.bases.len, scalars.len())?;
        scalars.complete()?;
        if let (Some(scalars), None) = (scalars.host(), scalars.gpu()) {
            return self.msm(scalars);
        }
        self.bases.sum_vector(scalars)
    }

    /// The sums for scalars given as (index of the base, value), in any order and with any
    /// repeats. All others are zero, and the time does not depend on how many those are.
    pub fn msm_sparse(&self, terms: &[(usize, F)]) -> Result<Sums> {
        let bases = self.bases.len;
        if let Some(&(index, _)) = terms.iter().find(|(index, _)| *index >= bases) {
            return Err(Error::IndexOutOfRange { index, bases });
        }
        self.bases.sum_sparse(&|range| {
            let mut indices = Vec::with_capacity(terms.len());
            let mut scalars = Vec::with_capacity(terms.len() * size_of::<F>());
            for (index, value) in terms.iter().filter(|(index, _)| range.contains(index)) {
                indices.push((index - range.start) as u32);
                scalars.extend_from_slice(as_bytes(&[*value]));
            }
            (indices, scalars)
        })
    }
}
