//! MSMs and NTTs on arrays of limbs.

use numpy::IntoPyArray;
use proofmill_engine::{self as engine, Group};
use pyo3::prelude::*;

use crate::arguments::{Limbs, NewLimbs};
use crate::error::Result;
use crate::runtime::{Devices, detached};

/// The curve's name, and whether the points are in G2.
type GroupName = (String, bool);

/// The sum over bases that are used once.
#[pyfunction]
pub fn msm<'py>(
    py: Python<'py>,
    group: GroupName,
    bases: Limbs<'_>,
    scalars: Limbs<'_>,
    devices: &Devices,
    check_subgroup: bool,
) -> Result<NewLimbs<'py>> {
    let group = Group::new(&group.0, group.1)?;
    let bases = bases.as_slice()?;
    let scalars = scalars.as_slice()?;
    let sum = detached(py, || {
        Ok(engine::msm(
            &devices.0,
            group,
            bases,
            scalars,
            check_subgroup,
        )?)
    })?;
    Ok(sum.into_pyarray(py))
}

/// Bases on devices.
#[pyclass(frozen, module = "proofmill._native")]
pub struct Bases(engine::Bases);

#[pymethods]
impl Bases {
    /// `first` is the position of these bases in a longer list, for messages.
    #[new]
    fn new(
        py: Python<'_>,
        group: GroupName,
        bases: Limbs<'_>,
        devices: &Devices,
        check_subgroup: bool,
        first: usize,
    ) -> Result<Self> {
        let group = Group::new(&group.0, group.1)?;
        let bases = bases.as_slice()?;
        detached(py, || {
            Ok(Self(engine::Bases::new(
                &devices.0,
                group,
                bases,
                check_subgroup,
                first,
            )?))
        })
    }

    fn msm<'py>(&self, py: Python<'py>, scalars: Limbs<'_>) -> Result<NewLimbs<'py>> {
        let scalars = scalars.as_slice()?;
        Ok(detached(py, || Ok(self.0.msm(scalars)?))?.into_pyarray(py))
    }
}

/// The tables for one size of transform, on a device.
#[pyclass(frozen, module = "proofmill._native")]
pub struct Ntt(engine::Ntt);

#[pymethods]
impl Ntt {
    #[new]
    fn new(py: Python<'_>, curve: &str, log_size: u32, devices: &Devices) -> Result<Self> {
        detached(py, || {
            Ok(Self(engine::Ntt::new(&devices.0, curve, log_size)?))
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
        Ok(detached(py, || Ok(self.0.apply(values, inverse, coset)?))?.into_pyarray(py))
    }
}
