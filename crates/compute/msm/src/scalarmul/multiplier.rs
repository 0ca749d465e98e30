//! A method, with what it works out once for a curve.

use ark_ec::short_weierstrass::{Affine, Projective, SWCurveConfig};
use ark_ff::PrimeField;

use super::glv::Glv;
use super::{Error, Method, Result, window};
use crate::papers::chain::{self, SuboptimalSearch};

/// Multiplies points of any arkworks short-Weierstrass curve by **public** scalars: its time and
/// memory accesses give the scalar away. Make it once for a curve, since that costs as much as a
/// few multiplications. Any thread may use it.
///
/// ```
/// # use ark_bn254::{Fr, G1Affine};
/// # use ark_ec::AffineRepr;
/// # use proofmill_msm::scalarmul::{Method, Multiplier};
/// let point = G1Affine::generator();
/// let scalar = Fr::from(314159);
/// let fastest = Multiplier::default();
/// assert_eq!(fastest.method(), Method::Glv);
///
/// let by_chain = Multiplier::new(Method::SuboptimalChain { delta: 1 })?;
/// assert_eq!(by_chain.mul_vartime(&point, &scalar), fastest.mul_vartime(&point, &scalar));
/// # Ok::<(), proofmill_msm::scalarmul::Error>(())
/// ```
pub struct Multiplier<C: SWCurveConfig>(Prepared<C>);

enum Prepared<C: SWCurveConfig> {
    Binary,
    Naf,
    WindowNaf { width: u32 },
    Glv(Glv<C>),
    OptimalChain,
    SuboptimalChain(SuboptimalSearch),
}

impl<C: SWCurveConfig> Multiplier<C> {
    /// Prepares `method`, or says why it does not suit the curve.
    pub fn new(method: Method) -> Result<Self> {
        let bits = C::ScalarField::MODULUS_BIT_SIZE;
        Ok(Self(match method {
            Method::Binary => Prepared::Binary,
            Method::Naf => Prepared::Naf,
            Method::WindowNaf { width } if window::WIDTHS.contains(&width) => {
                Prepared::WindowNaf { width }
            }
            Method::WindowNaf { width } => return Err(Error::Width(width)),
            Method::Glv => Prepared::Glv(Glv::find().ok_or(Error::NoEndomorphism)?),
            Method::OptimalChain => check_chain(bits, 1).map(|()| Prepared::OptimalChain)?,
            Method::SuboptimalChain { delta } => {
                check_chain(bits, delta)?;
                Prepared::SuboptimalChain(SuboptimalSearch::new(bits, delta))
            }
        }))
    }

    /// The method in use.
    pub fn method(&self) -> Method {
        match &self.0 {
            Prepared::Binary => Method::Binary,
            Prepared::Naf => Method::Naf,
            &Prepared::WindowNaf { width } => Method::WindowNaf { width },
            Prepared::Glv(_) => Method::Glv,
            Prepared::OptimalChain => Method::OptimalChain,
            Prepared::SuboptimalChain(search) => Method::SuboptimalChain {
                delta: search.delta,
            },
        }
    }

    /// `scalar * point`, in a time that depends on both. The point must be on the curve, and for
    /// GLV in the prime-order subgroup; neither is checked.
    pub fn mul_vartime(&self, point: &Affine<C>, scalar: &C::ScalarField) -> Projective<C> {
        let integer = scalar.into_bigint();
        let limbs = integer.as_ref();
        match &self.0 {
            Prepared::Binary => window::sum(&[(&window::binary_digits(limbs), &[*point])]),
            Prepared::Naf => window::mul(point, limbs, 2),
            Prepared::WindowNaf { width } => window::mul(point, limbs, *width),
            Prepared::Glv(glv) => glv.mul(point, integer.into()),
            Prepared::OptimalChain => {
                chain::evaluate(point, &mut chain::optimal(chain::widen(limbs)).into_iter())
            }
            Prepared::SuboptimalChain(search) => {
                chain::evaluate(point, &mut search.chain(chain::widen(limbs)))
            }
        }
    }
}

/// Refuses scalars of `bits` bits if they are too long for a chain, and a search of no leading term.
fn check_chain(bits: u32, delta: u32) -> Result<()> {
    let most = chain::MOST_BITS;
    if bits > most {
        return Err(Error::ScalarsTooLong { bits, most });
    }
    if delta == 0 {
        return Err(Error::ZeroDelta);
    }
    Ok(())
}

/// The fastest method as measured: GLV where the curve allows it, and otherwise width-w NAF.
impl<C: SWCurveConfig> Default for Multiplier<C> {
    fn default() -> Self {
        let width = window::best_width(C::ScalarField::MODULUS_BIT_SIZE);
        Self(Glv::find().map_or(Prepared::WindowNaf { width }, Prepared::Glv))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scalars_that_are_too_long_for_a_chain_are_refused() {
        let most = chain::MOST_BITS;
        let bits = most + 1;
        assert_eq!(check_chain(most, 1), Ok(()));
        assert_eq!(
            check_chain(bits, 1),
            Err(Error::ScalarsTooLong { bits, most })
        );
    }
}
