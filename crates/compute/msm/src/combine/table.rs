//! Odd multiples of a block's points, as many of each as its uses repay.

use ark_ec::short_weierstrass::Affine;
use foldhash::HashMap;
use proofmill_arith::{Curve, as_bytes_mut};

use crate::affine::BatchAdder;
use crate::scalarmul::{Glv, WIDTHS};

/// One point up to sign, and what is asked of it.
struct Use<C: Curve> {
    point: Affine<C>,
    /// The lengths of its multipliers that wider digits would shorten, added up.
    bits: usize,
    needs_images: bool,
}

/// The distinct points of a block. Circuits repeat sums as well as bases, so points are told apart
/// by value.
pub(crate) struct Uses<C: Curve> {
    list: Vec<Use<C>>,
    by_x: HashMap<C::BaseField, usize>,
}

impl<C: Curve> Uses<C> {
    pub fn new() -> Self {
        Self {
            list: Vec::new(),
            by_x: HashMap::default(),
        }
    }

    /// Notes a use of a point other than the identity. Returns its slot, and whether the slot holds
    /// its negative.
    pub fn note(&mut self, point: Affine<C>, bits: usize, needs_images: bool) -> (usize, bool) {
        let slot = *self.by_x.entry(point.x).or_insert_with(|| {
            self.list.push(Use {
                point,
                bits: 0,
                needs_images: false,
            });
            self.list.len() - 1
        });
        let known = &mut self.list[slot];
        known.bits += bits;
        known.needs_images |= needs_images;
        (slot, known.point.y != point.y)
    }
}

/// Where a slot's multiples are: P, 3P, … (2^(`width` − 1) − 1)P from `first` on, and then their
/// images under the endomorphism if those are needed.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub first: usize,
    pub width: u32,
}

/// The number of odd multiples for digits of this width.
pub(crate) fn multiples(width: u32) -> usize {
    1 << (width - 2)
}

pub(crate) struct Table<C: Curve> {
    pub points: Vec<Affine<C>>,
    pub places: Vec<Place>,
}

impl<C: Curve> Table<C> {
    pub fn new(uses: Uses<C>, glv: Option<&Glv<C>>, adder: &BatchAdder) -> Self {
        // The adder keeps point 0 for itself.
        let mut points = vec![Affine::identity()];
        let mut places = Vec::new();
        for known in &uses.list {
            let first = points.len();
            let width = best_width(known.bits);
            let count = multiples(width) << u8::from(known.needs_images);
            points.resize(first + count, known.point);
            places.push(Place { first, width });
        }

        // Each point's last place holds 2P until its own turn comes.
        let last = |place: &Place| place.first + multiples(place.width) - 1;
        let mut open: Vec<_> = places.iter().filter(|place| place.width > 2).collect();
        let mut pairs: Vec<_> = open.iter().map(|at| (last(at), last(at))).collect();
        for step in 1.. {
            adder.add_pairs(as_bytes_mut(&mut points), &pairs);
            open.retain(|place| multiples(place.width) > step);
            if open.is_empty() {
                break;
            }
            pairs.clear();
            for place in &open {
                points[place.first + step] = points[last(place)];
                pairs.push((place.first + step, place.first + step - 1));
            }
        }

        for (known, place) in uses.list.iter().zip(&places) {
            if let Some(glv) = glv.filter(|_| known.needs_images) {
                let count = multiples(place.width);
                for index in place.first..place.first + count {
                    points[index + count] = glv.image(&points[index]);
                }
            }
        }
        Self { points, places }
    }
}

/// A width-w NAF has a digit in every w + 1 bits, and a multiple costs an addition and an image.
fn best_width(bits: usize) -> u32 {
    let additions = |width: &u32| 5 * multiples(*width) / 4 + bits / (*width as usize + 1);
    WIDTHS.min_by_key(additions).unwrap_or(*WIDTHS.start())
}
