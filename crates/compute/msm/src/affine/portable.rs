//! The formulas in arkworks' arithmetic, which take any curve and every special case.

use ark_ec::short_weierstrass::Affine;
use ark_ff::{AdditiveGroup, Field, Zero};
use proofmill_arith::{Curve, ElementExt, as_bytes};

use super::addition::Addition;

/// The functions below, for one curve.
pub(super) struct Formulas {
    pub add: fn(&[u8], &mut [u8], &[Addition]),
    pub push_tangent: fn(&[u8], &mut Vec<u8>) -> bool,
    pub finish_doubling: fn(&mut [u8], &[u8]),
}

impl Formulas {
    pub fn of<C: Curve>() -> Self {
        Self {
            add: add::<C>,
            push_tangent: push_tangent::<C>,
            finish_doubling: finish_doubling::<C>,
        }
    }
}

/// Point `index` of `points`, or the identity if a coordinate is not below the modulus. Only a
/// damaged or crafted base is like that, so no answer is right, and arkworks might never finish
/// inverting it.
pub(crate) fn reduced_point<C: Curve>(points: &[u8], index: usize) -> Affine<C> {
    let size = size_of::<Affine<C>>();
    let point = Affine::<C>::from_limb_bytes(&points[index * size..][..size]);
    if point.is_reduced() {
        point
    } else {
        Affine::identity()
    }
}

/// The tangent at (x, y) has the slope (3 x^2 + a) / 2 y.
fn tangent_rise<C: Curve>(point: &Affine<C>) -> C::BaseField {
    let squared = point.x.square();
    squared.double() + squared + C::COEFF_A
}

/// Does a batch of additions.
fn add<C: Curve>(source: &[u8], pool: &mut [u8], batch: &[Addition]) {
    let operands = |pool: &[u8], addition: &Addition| {
        let p = reduced_point::<C>(pool, addition.target());
        let q = reduced_point::<C>(addition.operand_list(source, pool), addition.operand());
        (p, if addition.subtracts() { -q } else { q })
    };

    // For each addition, the product of the runs before it, and its own. A vertical line has a run
    // of zero, which stays out of the product, and its points add up to the identity.
    let mut runs = Vec::with_capacity(batch.len());
    let mut product = C::BaseField::ONE;
    for addition in batch {
        let (p, q) = operands(pool, addition);
        let run = if p == q { p.y.double() } else { q.x - p.x };
        runs.push([product, run]);
        if !run.is_zero() {
            product *= run;
        }
    }

    let mut inverse = product.inverse().unwrap_or_default();
    for (addition, &[earlier, run]) in batch.iter().zip(&runs).rev() {
        let mut sum = Affine::<C>::identity();
        if !run.is_zero() {
            let (p, q) = operands(pool, addition);
            let rise = if p == q { tangent_rise(&p) } else { q.y - p.y };
            let slope = rise * (inverse * earlier);
            inverse *= run;
            sum.x = slope.square() - p.x - q.x;
            sum.y = slope * (p.x - sum.x) - p.y;
        }
        let size = size_of_val(&sum);
        pool[addition.target() * size..][..size].copy_from_slice(as_bytes(&[sum]));
    }
    // The runs tell which points were added, and a secret scalar may have chosen those.
    runs.fill([C::BaseField::ZERO; 2]);
    std::hint::black_box(&runs);
}

/// Appends P + (run, rise) and (run, rise) for the tangent at P, unless that is vertical.
fn push_tangent<C: Curve>(point: &[u8], tangents: &mut Vec<u8>) -> bool {
    let point = reduced_point::<C>(point, 0);
    let run = point.y.double();
    if run.is_zero() {
        return false;
    }
    let rise = tangent_rise(&point);
    tangents.extend_from_slice(as_bytes(&[point.x + run, point.y + rise, run, rise]));
    true
}

/// Turns 2P + (−run, rise) into 2P.
fn finish_doubling<C: Curve>(sum: &mut [u8], offset: &[u8]) {
    let [x, y] = <[C::BaseField; 2]>::from_limb_bytes(sum);
    let [run, rise] = <[C::BaseField; 2]>::from_limb_bytes(offset);
    sum.copy_from_slice(as_bytes(&[x + run, y - rise]));
}
