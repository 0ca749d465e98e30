//! OpenSSL's `EC_POINT_mul`, with arkworks' types on either side.

use anyhow::Result;
use ark_ec::short_weierstrass::{Affine, SWCurveConfig};
use ark_ff::PrimeField;
use num_bigint::BigUint;
use openssl::bn::{BigNum, BigNumContext};
use openssl::ec::{EcGroup, EcPoint};
use openssl::nid::Nid;

/// A curve that OpenSSL can hold.
pub trait PrimeCurve: SWCurveConfig<BaseField: PrimeField> {}

impl<C: SWCurveConfig<BaseField: PrimeField>> PrimeCurve for C {}

/// OpenSSL's ways to multiply an arbitrary point. Curves with code of their own take it for both.
#[derive(Clone, Copy)]
pub enum Route {
    /// kP alone, which gets the constant-time ladder.
    Alone,
    /// 0G + kP, as in checking a signature, which gets the variable-time wNAF.
    WithGenerator,
}

pub fn number(value: impl Into<BigUint>) -> Result<BigNum> {
    Ok(BigNum::from_slice(&value.into().to_bytes_be())?)
}

pub struct Peer {
    group: EcGroup,
    context: BigNumContext,
    zero: BigNum,
}

impl Peer {
    /// The curve by OpenSSL's name for it, or else from its parameters.
    pub fn new<C: PrimeCurve>(name: Option<Nid>) -> Result<Self> {
        let mut context = BigNumContext::new()?;
        let group = match name {
            Some(name) => EcGroup::from_curve_name(name)?,
            None => {
                let p = number(<C::BaseField as PrimeField>::MODULUS)?;
                EcGroup::from_components(p, number(C::COEFF_A)?, number(C::COEFF_B)?, &mut context)?
            }
        };
        let mut peer = Self {
            group,
            context,
            zero: BigNum::new()?,
        };
        if name.is_none() {
            let generator = peer.point(&C::GENERATOR)?;
            let order = number(C::ScalarField::MODULUS)?;
            let cofactor =
                (C::COFACTOR.iter()).rfold(BigUint::ZERO, |high, low| (high << 64) + low);
            (peer.group).set_generator(generator, order, number(cofactor)?)?;
        }
        Ok(peer)
    }

    pub fn point<C: PrimeCurve>(&mut self, point: &Affine<C>) -> Result<EcPoint> {
        let mut result = EcPoint::new(&self.group)?;
        let x = number(point.x)?;
        let y = number(point.y)?;
        result.set_affine_coordinates_gfp(&self.group, &x, &y, &mut self.context)?;
        Ok(result)
    }

    pub fn mul(&mut self, route: Route, point: &EcPoint, scalar: &BigNum) -> Result<EcPoint> {
        let group = &self.group;
        let context = &mut self.context;
        let mut product = EcPoint::new(group)?;
        match route {
            Route::Alone => product.mul2(group, point, scalar, context)?,
            Route::WithGenerator => product.mul_full(group, &self.zero, point, scalar, context)?,
        }
        Ok(product)
    }

    pub fn equal(&mut self, left: &EcPoint, right: &EcPoint) -> Result<bool> {
        Ok(left.eq(&self.group, right, &mut self.context)?)
    }
}
