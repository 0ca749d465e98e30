//! What the products need of a curve, derived once. All other code sees points as bytes.

use std::any::TypeId;
use std::collections::BTreeMap;

use ark_ec::short_weierstrass::Affine;
use ark_ff::Field;
use parking_lot::Mutex;
use proofmill_arith::{Curve, as_bytes};

use super::digits::Recoder;
use super::lanes::{self, Multiplier};
use crate::affine::reduced_point;
use crate::curve::CurveOps;
use crate::scalarmul::Glv;

pub(super) struct Constants {
    pub curve: &'static CurveOps,
    pub recoder: Recoder,
    pub multiplier: Box<dyn Multiplier>,
    /// The factor of x in GLV's map, as an element of the prime field.
    pub beta: Vec<u8>,
    /// Negates each of a list of points.
    pub negate: fn(&mut [u8]),
}

impl Constants {
    pub fn of<C: Curve>() -> &'static Self {
        static KNOWN: Mutex<BTreeMap<TypeId, &Constants>> = Mutex::new(BTreeMap::new());
        let derive = || &*Box::leak(Box::new(Self::derive::<C>()));
        KNOWN.lock().entry(TypeId::of::<C>()).or_insert_with(derive)
    }

    fn derive<C: Curve>() -> Self {
        let curve = CurveOps::of::<C>();
        let glv = Glv::<C>::find().expect("the curve is y^2 = x^3 + b");
        let beta = glv.image(&C::GENERATOR).x / C::GENERATOR.x;
        let in_prime_field = beta.to_base_prime_field_elements().next();
        Self {
            curve,
            recoder: Recoder::new::<C::ScalarField>(glv.basis()),
            multiplier: lanes::for_group(&curve.group, &in_prime_field.unwrap_or_default().into()),
            beta: as_bytes(&[beta])[..curve.group.base().bytes()].to_vec(),
            negate: |points| {
                for bytes in points.chunks_exact_mut(size_of::<Affine<C>>()) {
                    let negated = -reduced_point::<C>(bytes, 0);
                    bytes.copy_from_slice(as_bytes(&[negated]));
                }
            },
        }
    }

    pub fn point_bytes(&self) -> usize {
        self.curve.adder.point_bytes
    }
}
