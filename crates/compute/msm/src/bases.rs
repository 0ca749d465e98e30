//! One base vector: used once, or prepared.

use ark_ec::short_weierstrass::{Affine, Projective};
use proofmill_arith::{Curve, Vector, as_bytes};
use proofmill_device::Devices;

use crate::column::Column;
use crate::divided::DividedBases;
use crate::error::{Result, check_length};
use crate::options::Options;
use crate::shared::SharedBases;
use crate::sums::{Handle, SumsExt};

/// The sum of `scalars[i] * bases[i]`, for bases that are used once. It builds no table, and on a
/// GPU it uploads the bases while it works on them.
pub fn msm<C: Curve>(
    devices: &Devices,
    bases: &[Affine<C>],
    scalars: &[C::ScalarField],
) -> Result<Projective<C>> {
    msm_with(devices, bases, scalars, &Options::default())
}

/// [`msm`] with a method or a plan of the caller's choice.
pub fn msm_with<C: Curve>(
    devices: &Devices,
    bases: &[Affine<C>],
    scalars: &[C::ScalarField],
    options: &Options,
) -> Result<Projective<C>> {
    check_length(bases.len(), scalars.len())?;
    let column = Column::borrowed(bases).points;
    Ok(DividedBases::sum_once(devices, column, as_bytes(scalars), options)?.column(0))
}

/// Bases uploaded once for many sums, with as large a table of their multiples as helps and as the
/// memory budget allows. If even the bare bases do not fit, they stream from a copy in host memory.
/// Any thread may use it.
///
/// ```
/// # use ark_bn254::{Fr, G1Affine};
/// # use ark_ec::AffineRepr;
/// # use proofmill_device::Devices;
/// # use proofmill_msm::{Bases, Options};
/// let g = G1Affine::generator();
/// let bases = Bases::prepare(&Devices::cpu(), &[g, -g], &Options::default())?;
/// assert_eq!(bases.msm(&[Fr::from(5), Fr::from(3)])?, g + g);
/// assert_eq!(bases.msm_sparse(&[(1, Fr::from(-1))])?, g);
/// # Ok::<(), proofmill_msm::Error>(())
/// ```
pub struct Bases<C: Curve> {
    shared: SharedBases<C::ScalarField>,
    handle: Handle<C>,
}

impl<C: Curve> Bases<C> {
    /// Prepares `bases`, dividing them among `devices` by measured speed if there are several.
    pub fn prepare(devices: &Devices, bases: &[Affine<C>], options: &Options) -> Result<Self> {
        let mut builder = SharedBases::builder();
        let handle = builder.add(bases);
        Ok(Self {
            shared: builder.prepare(devices, options)?,
            handle,
        })
    }

    /// The sum of `scalars[i] * bases[i]`.
    pub fn msm(&self, scalars: &[C::ScalarField]) -> Result<Projective<C>> {
        Ok(self.shared.msm(scalars)?.get(self.handle))
    }

    /// The sum for each of several scalar vectors. Short ones go through the device together.
    pub fn msm_batch(&self, vectors: &[&[C::ScalarField]]) -> Result<Vec<Projective<C>>> {
        Ok(self
            .shared
            .msm_batch(vectors)?
            .iter()
            .map(|sums| sums.get(self.handle))
            .collect())
    }

    /// The sum for scalars that may already be on the device.
    pub fn msm_vector(&self, scalars: &Vector<C::ScalarField>) -> Result<Projective<C>> {
        Ok(self.shared.msm_vector(scalars)?.get(self.handle))
    }

    /// The sum of `value * bases[index]` over `terms`, in any order and with any repeats.
    pub fn msm_sparse(&self, terms: &[(usize, C::ScalarField)]) -> Result<Projective<C>> {
        Ok(self.shared.msm_sparse(terms)?.get(self.handle))
    }
}
