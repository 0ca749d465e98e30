//! MSMs and NTTs on arrays of [limbs](super::limbs), for languages that lack arkworks' types.

use ark_ec::CurveGroup;
use ark_ec::pairing::Pairing;
use proofmill_arith::{PairingCurve, Secret};
use proofmill_device::Devices;
use proofmill_formats::CurveId;
use proofmill_formats::CurveIdExt;
use proofmill_msm::Options;
use proofmill_poly::ntt::{self, Domain, Transform};

use super::curve::on_curve;
use super::limbs::{read_bases, read_scalars, write_point, write_scalars};
use crate::error::{Error, ErrorKind, Result};
use crate::failover::Resident;

/// G1 or G2 of a curve.
#[derive(Clone, Copy)]
pub struct Group {
    curve: CurveId,
    is_g2: bool,
}

impl Group {
    /// A group of the curve called `curve`, such as `bn254`.
    pub fn new(curve: &str, is_g2: bool) -> Result<Self> {
        Ok(Self {
            curve: curve_named(curve)?,
            is_g2,
        })
    }
}

fn curve_named(name: &str) -> Result<CurveId> {
    let unknown = |_| Error::new(ErrorKind::Input, format_args!("{name:?} is not a curve"));
    CurveId::from_name(name).map_err(unknown)
}

/// Evaluates `$body` with `$C` as the curve of the [`Group`] `$group`.
macro_rules! on_group {
    ($group:expr, $C:ident => $body:expr) => {
        on_curve!($group.curve, E => if $group.is_g2 {
            type $C = <E as PairingCurve>::G2Curve;
            $body
        } else {
            type $C = <E as PairingCurve>::G1Curve;
            $body
        })
    };
}

/// The sum over bases that are used once.
pub fn msm(
    devices: &Devices,
    group: Group,
    bases: &[u64],
    scalars: &[u64],
    check_subgroup: bool,
) -> Result<Vec<u64>> {
    on_group!(group, C => {
        let scalars: Secret<_> = read_scalars(scalars, "scalar", 0)?;
        let bases = read_bases::<C>(bases, check_subgroup, 0)?;
        Ok(write_point(proofmill_msm::msm(devices, &bases, &scalars)?.into_affine()))
    })
}

type Sum = dyn Fn(&[u64]) -> Result<Vec<u64>> + Send + Sync;

/// Bases on devices, for many sums.
pub struct Bases(Resident<Box<Sum>>);

impl Bases {
    /// `first` is the position of these bases in a longer list, for messages.
    pub fn new(
        devices: &Devices,
        group: Group,
        bases: &[u64],
        check_subgroup: bool,
        first: usize,
    ) -> Result<Self> {
        let sum: Box<Sum> = on_group!(group, C => {
            let bases = read_bases::<C>(bases, check_subgroup, first)?;
            let bases = proofmill_msm::Bases::prepare(devices, &bases, &Options::default())?;
            Box::new(move |scalars| {
                let scalars: Secret<_> = read_scalars(scalars, "scalar", first)?;
                Ok(write_point(bases.msm(&scalars)?.into_affine()))
            })
        });
        Ok(Self(Resident::new(sum, devices)))
    }

    /// The sum of `scalars[i]` times base i.
    pub fn msm(&self, scalars: &[u64]) -> Result<Vec<u64>> {
        (self.0.value)(scalars)
    }
}

type Apply = dyn Fn(Transform, &[u64]) -> Result<Vec<u64>> + Send + Sync;

/// The tables for one size of transform, on a device.
pub struct Ntt(Box<Apply>);

impl Ntt {
    /// For 2^`log_size` scalars of the curve called `curve`.
    pub fn new(devices: &Devices, curve: &str, log_size: u32) -> Result<Self> {
        on_curve!(curve_named(curve)?, E => {
            let domain = Domain::<<E as Pairing>::ScalarField>::new(log_size)?;
            let ntt = ntt::Ntt::new(devices, &domain)?;
            Ok(Self(Box::new(move |transform, values| {
                let mut values: Secret<_> = read_scalars(values, "value", 0)?;
                ntt.apply_to_slice(transform, &mut values)?;
                Ok(write_scalars(&values))
            })))
        })
    }

    /// Transforms one or more vectors that lie back to back, in natural order on both sides.
    pub fn apply(&self, values: &[u64], is_inverse: bool, on_coset: bool) -> Result<Vec<u64>> {
        let transform = if is_inverse {
            Transform::INVERSE
        } else {
            Transform::FORWARD
        };
        let transform = if on_coset {
            transform.on_coset()
        } else {
            transform
        };
        self.0(transform, values)
    }
}
