//! Multiplying a point by a chain (DBC, section 3.1, Algorithm 1).

use ark_ec::short_weierstrass::{Affine, Projective, SWCurveConfig};
use ark_ff::{AdditiveGroup, Field, Zero};

use super::Term;

/// Horner's rule in two bases: between terms, double and triple by the drop in each exponent.
pub fn evaluate<C: SWCurveConfig>(
    point: &Affine<C>,
    terms: &mut dyn Iterator<Item = Term>,
) -> Projective<C> {
    let mut total = Projective::zero();
    let mut next = terms.next();
    while let Some(term) = next {
        total += if term.is_negative { -*point } else { *point };
        next = terms.next();
        let (twos, threes) = next.map_or((0, 0), |next| (next.twos, next.threes));
        for _ in twos..term.twos {
            total.double_in_place();
        }
        for _ in threes..term.threes {
            triple(&mut total);
        }
    }
    total
}

/// `tpl-2007-bl` of the Explicit-Formulas Database, with products in place of the squarings that
/// stand for them there: 8M + 5S where a = 0, and 2S and a product by a more elsewhere.
///
/// It has no exceptional case. E is the third division polynomial, so Z comes out zero just for
/// the identity and for points of order 3.
fn triple<C: SWCurveConfig>(point: &mut Projective<C>) {
    let times_4 = |value: C::BaseField| value.double().double();
    let thrice = |value: C::BaseField| value.double() + value;
    let Projective { x, y, z } = *point;

    let mut m = thrice(x.square());
    if !C::COEFF_A.is_zero() {
        m += C::mul_by_a(z.square().square());
    }
    let yy_4 = y.double().square();
    let t = yy_4.square();
    let e = thrice(x * yy_4) - m.square();
    let ee = e.square();
    let u = (m * e).double() - t;

    point.x = times_4(x * ee - yy_4 * u);
    point.y = times_4(y * (u * (t - u) - e * ee)).double();
    point.z = (z * e).double();
}
