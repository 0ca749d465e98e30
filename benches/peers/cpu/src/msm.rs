//! The MSM comparisons. Each peer gets its inputs in its own types before the clock starts.

use std::num::NonZeroUsize;

use anyhow::{Context, Result, anyhow, bail};
use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ec::{AffineRepr, VariableBaseMSM};
use ark_ff::{BigInt, BigInteger, PrimeField};
use blst::{MultiPoint, blst_fp, blst_p1_affine};
use halo2curves::CurveAffine;
use halo2curves::group::Curve as _;
use peers_harness::{Outcome, Pairs, timed};
use proofmill_arith::Curve;
use proofmill_bench::{Distribution, RandomBases};
use proofmill_device::Devices;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Peer {
    Arkworks,
    Blst,
    Halo2curves,
}

impl Peer {
    pub fn release(self) -> &'static str {
        ["arkworks 0.6", "blst 0.3.17", "halo2curves 0.10"][self as usize]
    }
}

/// A peer with its inputs.
type Sum<'a, C> = Box<dyn Fn() -> Result<Projective<C>> + 'a>;

pub trait PeerCurve: Curve<BaseField: PrimeField> {
    const NAME: &str;
    type InHalo2: CurveAffine;

    fn in_blst(_: &[Affine<Self>], _: &[Self::ScalarField]) -> Result<Sum<'static, Self>> {
        bail!("blst has only BLS12-381")
    }
}

impl PeerCurve for ark_bn254::g1::Config {
    const NAME: &str = "bn254";
    type InHalo2 = halo2curves::bn256::G1Affine;
}

impl PeerCurve for ark_bls12_381::g1::Config {
    const NAME: &str = "bls12-381";
    type InHalo2 = halo2curves::bls12381::G1Affine;

    fn in_blst(
        points: &[Affine<Self>],
        scalars: &[Self::ScalarField],
    ) -> Result<Sum<'static, Self>> {
        // Both libraries keep the same Montgomery limbs, and Jacobian coordinates.
        let point = |point: &Affine<Self>| blst_p1_affine {
            x: blst_fp { l: point.x.0.0 },
            y: blst_fp { l: point.y.0.0 },
        };
        let points: Vec<_> = points.iter().map(point).collect();
        let scalars: Vec<_> = scalars
            .iter()
            .flat_map(|scalar| scalar.into_bigint().to_bytes_le())
            .collect();
        Ok(Box::new(move || {
            let sum = points[..].mult(&scalars, Self::ScalarField::MODULUS_BIT_SIZE as usize);
            let [x, y, z] =
                [sum.x, sum.y, sum.z].map(|fp| ark_bls12_381::Fq::new_unchecked(BigInt(fp.l)));
            Ok(Projective::new_unchecked(x, y, z))
        }))
    }
}

/// Whether the bytes of `G` start with the lowest, which differs among halo2curves' fields.
fn is_little_endian<G: halo2curves::ff::PrimeField>() -> bool {
    G::ONE.to_repr().as_ref()[0] == 1
}

fn to_halo2<F: PrimeField, G: halo2curves::ff::PrimeField>(value: F) -> G {
    let mut bytes = G::Repr::default();
    bytes
        .as_mut()
        .copy_from_slice(&value.into_bigint().to_bytes_le());
    if !is_little_endian::<G>() {
        bytes.as_mut().reverse();
    }
    G::from_repr(bytes).expect("the fields are the same")
}

fn from_halo2<F: PrimeField, G: halo2curves::ff::PrimeField>(value: &G) -> F {
    if is_little_endian::<G>() {
        F::from_le_bytes_mod_order(value.to_repr().as_ref())
    } else {
        F::from_be_bytes_mod_order(value.to_repr().as_ref())
    }
}

fn in_halo2<C: PeerCurve>(
    points: &[Affine<C>],
    scalars: &[C::ScalarField],
) -> Result<Sum<'static, C>> {
    let point =
        |point: &Affine<C>| C::InHalo2::from_xy(to_halo2(point.x), to_halo2(point.y)).into_option();
    let points: Vec<_> = points
        .iter()
        .map(point)
        .collect::<Option<_>>()
        .context("the curves differ")?;
    let scalars: Vec<_> = scalars.iter().map(|scalar| to_halo2(*scalar)).collect();
    Ok(Box::new(move || {
        let sum = halo2curves::msm::msm_best(&scalars, &points).to_affine();
        let sum = sum
            .coordinates()
            .into_option()
            .context("the sum is the identity")?;
        Ok(Affine::<C>::new_unchecked(from_halo2(sum.x()), from_halo2(sum.y())).into_group())
    }))
}

pub fn compare<C: PeerCurve>(
    devices: &Devices,
    peer: Peer,
    terms: usize,
    count: NonZeroUsize,
) -> Result<Outcome> {
    let bases = RandomBases::<C>::new(devices, terms)?;
    let points = bases.points();
    let scalars = &Distribution::Uniform.scalars(terms, 0);
    let theirs: Sum<'_, C> = match peer {
        Peer::Arkworks => {
            Box::new(|| Projective::msm(points, scalars).map_err(|_| anyhow!("unequal lengths")))
        }
        Peer::Blst => C::in_blst(points, scalars)?,
        Peer::Halo2curves => in_halo2(points, scalars)?,
    };
    let pairs = Pairs::run(
        count,
        || timed(|| proofmill_msm::msm(devices, points, scalars)),
        || timed(&theirs),
    )?;
    let sum = bases.expected(scalars);
    Ok(Outcome {
        timing: pairs.timing(),
        check: pairs.check(|found| *found == sum),
    })
}
