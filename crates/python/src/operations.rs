//! MSMs and NTTs on arrays of limbs.

use ark_ec::CurveGroup;
use ark_ec::pairing::Pairing;
use numpy::IntoPyArray;
use proofmill::PairingCurve;
use proofmill::formats::Witness;
use proofmill::msm::Options;
use proofmill::ntt::{Domain, Transform};
use pyo3::prelude::*;

use crate::arguments::{Limbs, NewLimbs, curve_named};
use crate::error::Result;
use crate::limbs::{read_bases, read_scalars, write_point, write_scalars};
use crate::runtime::{Devices, detached};

/// Evaluates `$body` with `$C` as G1 or G2 of the curve named `$curve`.
macro_rules! on_group {
    ($curve:expr, $in_g2:expr, $C:ident => $body:expr) => {
        on_curve!(curve_named($curve)?, E => if $in_g2 {
            type $C = <E as PairingCurve>::G2Curve;
            $body
        } else {
            type $C = <E as PairingCurve>::G1Curve;
            $body
        })
    };
}

/// The sum over bases that are used once.
#[pyfunction]
pub fn msm<'py>(
    py: Python<'py>,
    group: (String, bool),
    bases: Limbs<'_>,
    scalars: Limbs<'_>,
    devices: &Devices,
    check_subgroup: bool,
) -> Result<NewLimbs<'py>> {
    let (bases, scalars) = (bases.as_slice()?, scalars.as_slice()?);
    let sum = detached(py, || {
        on_group!(&group.0, group.1, C => {
            let scalars: Witness<_> = read_scalars(scalars, "scalar", 0)?;
            let bases = read_bases::<C>(bases, check_subgroup, 0)?;
            Ok(write_point(proofmill::msm::msm(&devices.0, &bases, &scalars)?.into_affine()))
        })
    });
    Ok(sum?.into_pyarray(py))
}

type Sum = dyn Fn(&[u64]) -> Result<Vec<u64>> + Send + Sync;

/// Bases on devices.
#[pyclass(frozen, module = "proofmill._native")]
pub struct Bases(Box<Sum>);

#[pymethods]
impl Bases {
    /// `first` is the position of these bases in a longer list, for messages.
    #[new]
    fn new(
        py: Python<'_>,
        group: (String, bool),
        bases: Limbs<'_>,
        devices: &Devices,
        check_subgroup: bool,
        first: usize,
    ) -> Result<Self> {
        let bases = bases.as_slice()?;
        detached(py, || {
            on_group!(&group.0, group.1, C => {
                let bases = read_bases::<C>(bases, check_subgroup, first)?;
                let bases = proofmill::msm::Bases::prepare(&devices.0, &bases, &Options::default())?;
                Ok(Self(Box::new(move |scalars| {
                    let scalars: Witness<_> = read_scalars(scalars, "scalar", first)?;
                    Ok(write_point(bases.msm(&scalars)?.into_affine()))
                })))
            })
        })
    }

    fn msm<'py>(&self, py: Python<'py>, scalars: Limbs<'_>) -> Result<NewLimbs<'py>> {
        let scalars = scalars.as_slice()?;
        Ok(detached(py, || self.0(scalars))?.into_pyarray(py))
    }
}

type Apply = dyn Fn(Transform, &[u64]) -> Result<Vec<u64>> + Send + Sync;

/// The tables for one size of transform, on a device.
#[pyclass(frozen, module = "proofmill._native")]
pub struct Ntt(Box<Apply>);

#[pymethods]
impl Ntt {
    #[new]
    fn new(py: Python<'_>, curve: &str, log_size: u32, devices: &Devices) -> Result<Self> {
        detached(py, || {
            on_curve!(curve_named(curve)?, E => {
                let domain = Domain::<<E as Pairing>::ScalarField>::new(log_size)?;
                let ntt = proofmill::ntt::Ntt::new(&devices.0, &domain)?;
                Ok(Self(Box::new(move |transform, values| {
                    let mut values: Vec<_> = read_scalars(values, "value", 0)?;
                    ntt.apply_to_slice(transform, &mut values)?;
                    Ok(write_scalars(&values))
                })))
            })
        })
    }

    fn apply<'py>(
        &self,
        py: Python<'py>,
        values: Limbs<'_>,
        inverse: bool,
        coset: bool,
    ) -> Result<NewLimbs<'py>> {
        let values = values.as_slice()?;
        let transform = match (inverse, coset) {
            (false, false) => Transform::FORWARD,
            (false, true) => Transform::FORWARD.on_coset(),
            (true, false) => Transform::INVERSE,
            (true, true) => Transform::INVERSE.on_coset(),
        };
        Ok(detached(py, || self.0(transform, values))?.into_pyarray(py))
    }
}
