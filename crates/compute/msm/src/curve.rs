//! The functions that are compiled for each curve. All other code sees points as bytes.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::OnceLock;

use ark_ec::short_weierstrass::{Affine, Bucket};
use parking_lot::Mutex;
use proofmill_arith::{Curve, GroupSpec, Secret, as_bytes};

use crate::affine::{BatchAdder, reduced_point};
use crate::scalarmul::Glv;
use crate::scalars::{GlvDecomposer, ScalarOps};
use crate::sums::Partial;

/// 2^`bit` times an affine point or its negation.
pub(crate) struct WeightedPoint {
    pub bit: usize,
    pub is_negative: bool,
    pub point: Secret<u8>,
}

/// A curve that is known only at run time.
pub(crate) struct CurveOps {
    pub id: TypeId,
    pub group: GroupSpec,
    pub scalars: ScalarOps,
    pub generator: Vec<u8>,
    pub adder: BatchAdder,
    weighted_sum: fn(&[WeightedPoint]) -> Partial,
    find_endomorphism: fn(&ScalarOps) -> Option<Endomorphism>,
    endomorphism: OnceLock<Option<Endomorphism>>,
}

/// Replaces each of a list of points by its image.
type PointMap = Box<dyn Fn(&mut [u8]) + Send + Sync>;

/// GLV's map (x, y) → (β x, y), which multiplies a point by λ.
pub(crate) struct Endomorphism {
    /// It is the same for all curves with the same scalars.
    pub decomposer: GlvDecomposer,
    pub apply: PointMap,
}

impl CurveOps {
    /// Those of `C`. They last as long as the process, so that their constants are derived once.
    pub fn of<C: Curve>() -> &'static Self {
        Self::known_or(TypeId::of::<C>(), || {
            let group = GroupSpec::of::<C>();
            Self {
                id: TypeId::of::<C>(),
                adder: BatchAdder::new::<C>(&group),
                group,
                scalars: ScalarOps::of::<C::ScalarField>(),
                generator: as_bytes(&[C::GENERATOR]).to_vec(),
                weighted_sum: weighted_sum::<C>,
                find_endomorphism: find_endomorphism::<C>,
                endomorphism: OnceLock::new(),
            }
        })
    }

    fn known_or(id: TypeId, make: fn() -> Self) -> &'static Self {
        static KNOWN: Mutex<BTreeMap<TypeId, &CurveOps>> = Mutex::new(BTreeMap::new());
        KNOWN
            .lock()
            .entry(id)
            .or_insert_with(|| Box::leak(Box::new(make())))
    }

    /// The curve's endomorphism, if it has one.
    pub fn endomorphism(&self) -> Option<&Endomorphism> {
        (self
            .endomorphism
            .get_or_init(|| (self.find_endomorphism)(&self.scalars)))
        .as_ref()
    }

    /// Adds up `points`, which may come in any order.
    pub fn sum(&self, mut points: Vec<WeightedPoint>) -> Partial {
        points.sort_unstable_by_key(|weighted| std::cmp::Reverse(weighted.bit));
        (self.weighted_sum)(&points)
    }
}

/// Horner's rule, for points in the order of falling weight.
fn weighted_sum<C: Curve>(points: &[WeightedPoint]) -> Partial {
    let mut sum = Bucket::<C>::ZERO;
    for (position, weighted) in points.iter().enumerate() {
        let point = reduced_point::<C>(&weighted.point, 0);
        sum += if weighted.is_negative { -point } else { point };
        let next_bit = points.get(position + 1).map_or(0, |next| next.bit);
        for _ in next_bit..weighted.bit {
            sum.double_in_place();
        }
    }
    Partial::of_point(as_bytes(&[sum.x, sum.y, sum.zz, sum.zzz]))
}

fn find_endomorphism<C: Curve>(scalars: &ScalarOps) -> Option<Endomorphism> {
    let glv = Glv::<C>::find()?;
    Some(Endomorphism {
        decomposer: GlvDecomposer::new(&scalars.field, glv.basis()),
        apply: Box::new(move |points| {
            for bytes in points.chunks_exact_mut(size_of::<Affine<C>>()) {
                let image = glv.image(&reduced_point::<C>(bytes, 0));
                bytes.copy_from_slice(as_bytes(&[image]));
            }
        }),
    })
}
