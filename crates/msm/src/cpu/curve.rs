//! The little of the CPU back end that is compiled for each curve, in arkworks' arithmetic.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::OnceLock;

use ark_ec::short_weierstrass::{Affine, Bucket};
use ark_ff::{AdditiveGroup, Field, Zero};
use parking_lot::Mutex;
use proofmill_arith::{Curve, Element, Secret, as_bytes};
use proofmill_scalarmul::internal::Glv as Endomorphism;

use super::buckets::Addition;
use super::glv::Halver;
use crate::sums::Partial;

/// 2^`bit` times a point or its negation.
pub(super) struct Weighted {
    pub bit: usize,
    pub is_negative: bool,
    pub point: Secret<u8>,
}

pub(crate) struct Formulas {
    /// Does any additions, given the source and the pool.
    pub(super) add: fn(&[u8], &mut [u8], &[Addition]),
    /// Adds up weighted points.
    pub(super) weigh: fn(Vec<Weighted>) -> Partial,
    find_glv: fn() -> Option<Glv>,
    glv: OnceLock<Option<Glv>>,
}

type Map = Box<dyn Fn(&mut [u8]) + Send + Sync>;

struct Glv {
    halver: Halver,
    map: Map,
}

impl Formulas {
    /// Those of `C`. They last as long as the process, so that GLV's constants are derived once.
    pub fn of<C: Curve>() -> &'static Self {
        static KNOWN: Mutex<BTreeMap<TypeId, &Formulas>> = Mutex::new(BTreeMap::new());
        KNOWN.lock().entry(TypeId::of::<C>()).or_insert_with(|| {
            Box::leak(Box::new(Self {
                add: add::<C>,
                weigh: weigh::<C>,
                find_glv: find_glv::<C>,
                glv: OnceLock::new(),
            }))
        })
    }

    /// What splits scalars for GLV's map, if the curve has one. It is the same for all curves with
    /// the same scalars.
    pub(super) fn halver(&self) -> Option<&Halver> {
        (self.glv.get_or_init(self.find_glv).as_ref()).map(|glv| &glv.halver)
    }

    /// Applies that map to `points`.
    pub(super) fn map(&self, points: &mut [u8]) {
        let glv = self.glv.get().and_then(Option::as_ref);
        (glv.expect("terms are split only if every curve has a halver")
            .map)(points);
    }
}

fn point_at<C: Curve>(points: &[u8], index: usize) -> Affine<C> {
    Affine::from_limb_bytes(&points[index * size_of::<Affine<C>>()..][..size_of::<Affine<C>>()])
}

/// Only a damaged base is not reduced, and then no answer is right. arkworks might hang on it.
fn or_identity<C: Curve>(point: Affine<C>) -> Affine<C> {
    if point.is_reduced() {
        point
    } else {
        Affine::identity()
    }
}

fn add<C: Curve>(source: &[u8], pool: &mut [u8], batch: &[Addition]) {
    let operands = |pool: &[u8], addition: &Addition| {
        let p = or_identity(point_at::<C>(pool, addition.target()));
        let q = or_identity(point_at::<C>(
            addition.home(source, pool),
            addition.operand(),
        ));
        (p, if addition.subtracts() { -q } else { q })
    };
    // A line that is vertical has a run of zero, and its points add up to the identity.
    let run = |p: &Affine<C>, q: &Affine<C>| if p == q { p.y.double() } else { q.x - p.x };
    let mut product = C::BaseField::ONE;
    let mut earlier = Vec::with_capacity(batch.len());
    for addition in batch {
        let (p, q) = operands(pool, addition);
        let run = run(&p, &q);
        earlier.push((product, run));
        if !run.is_zero() {
            product *= run;
        }
    }
    let mut inverse = product.inverse().unwrap_or_default();
    for (addition, (earlier, run)) in batch.iter().zip(earlier).rev() {
        let mut sum = Affine::<C>::identity();
        if !run.is_zero() {
            let (p, q) = operands(pool, addition);
            let tangent_rise = || {
                let squared = p.x.square();
                squared.double() + squared + C::COEFF_A
            };
            let rise = if p == q { tangent_rise() } else { q.y - p.y };
            let slope = rise * (inverse * earlier);
            inverse *= run;
            sum.x = slope.square() - p.x - q.x;
            sum.y = slope * (p.x - sum.x) - p.y;
        }
        let size = size_of_val(&sum);
        pool[addition.target() * size..][..size].copy_from_slice(as_bytes(&[sum]));
    }
}

fn weigh<C: Curve>(mut points: Vec<Weighted>) -> Partial {
    points.sort_unstable_by_key(|weighted| weighted.bit);
    let mut sum = Bucket::<C>::ZERO;
    while let Some(weighted) = points.pop() {
        let point = or_identity(point_at::<C>(&weighted.point, 0));
        sum += if weighted.is_negative { -point } else { point };
        (points.last().map_or(0, |next| next.bit)..weighted.bit)
            .for_each(|_| sum.double_in_place());
    }
    Partial::of_point(sum)
}

fn find_glv<C: Curve>() -> Option<Glv> {
    let endomorphism = Endomorphism::<C>::find()?;
    Some(Glv {
        halver: Halver::new::<C::ScalarField>(endomorphism.basis()),
        map: Box::new(move |points| {
            for bytes in points.chunks_exact_mut(size_of::<Affine<C>>()) {
                let image = endomorphism.image(&or_identity(point_at::<C>(bytes, 0)));
                bytes.copy_from_slice(as_bytes(&[image]));
            }
        }),
    })
}
