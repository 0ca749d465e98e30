//! The transform on the caller's rayon pool.

mod passes;
mod reverse;

use proofmill_arith::cpu::{self, Lanes, Portable, WithLanes};
use proofmill_arith::{FieldSpec, Scalar, as_bytes, as_bytes_mut, parallel};

use self::passes::{InLanes, LEAST_LOG_SIZE_FOR_LANES, Network, Passes, Scaling, Steps};
use crate::ntt::powers::Powers;
use crate::ntt::{Domain, Order, Transform};

/// A domain's twiddles in host memory.
pub(crate) struct Butterflies<F> {
    log_size: u32,
    passes: Box<dyn Passes>,
    /// The lanes divide each product by this, so every factor is multiplied by it.
    excess: F,
    twiddles: Vec<F>,
}

/// Makes the passes for some lanes, and gives those lanes' [`Lanes::EXTRA_BITS`] with them.
struct MakePasses;

impl WithLanes for MakePasses {
    type Output = (Box<dyn Passes>, usize);

    fn with<L: Lanes>(self, lanes: L) -> Self::Output {
        (Box::new(InLanes(lanes)), L::EXTRA_BITS)
    }
}

/// Not generic, so that the fast passes are compiled once.
fn fast_passes(field: &FieldSpec) -> Option<(Box<dyn Passes>, usize)> {
    cpu::with_short_lanes(cpu::instructions(), field, MakePasses)
}

impl<F: Scalar> Butterflies<F> {
    pub fn new(domain: &Domain<F>) -> Self {
        let log_size = domain.log_size();
        let fast =
            fast_passes(&FieldSpec::of::<F>()).filter(|_| log_size >= LEAST_LOG_SIZE_FOR_LANES);
        let (passes, extra_bits) =
            fast.unwrap_or_else(|| MakePasses.with(Portable::<F>::default()));
        let excess = F::from(1u64 << extra_bits);
        let twiddles = Powers::new(excess, domain.root(), log_size.saturating_sub(1));
        Self {
            log_size,
            passes,
            excess,
            twiddles: twiddles.expanded().entries,
        }
    }

    /// Transforms a whole number of vectors, and multiplies their coefficients by `factors`.
    pub fn transform(&self, transform: Transform, factors: Option<&Powers<F>>, batch: &mut [F]) {
        let is_inverse = transform.is_inverse;
        let splits = transform.input == Order::Natural;
        let has_reversed_coefficients = splits == is_inverse;
        let entries = factors.map(|factors| (self.adjusted(factors), factors.shape));
        let scaling = (entries.as_ref()).map(|(entries, shape)| Scaling {
            entries: as_bytes(entries),
            shape: *shape,
        });
        let minus_one = [-self.excess];
        let network = self.network(is_inverse, &minus_one);
        let steps = Steps {
            split: splits.then_some(network),
            scaling: scaling.filter(|_| has_reversed_coefficients),
            merge: (!splits).then_some(network),
        };
        let scale_natural = |is_now: bool, values: &mut [F]| {
            if let Some(scaling) = scaling.filter(|_| is_now && !has_reversed_coefficients) {
                self.passes.scale_natural(scaling, as_bytes_mut(values));
            }
        };
        parallel::for_each_part(batch, 1 << self.log_size, &|_, values| {
            scale_natural(splits, values);
            self.passes.walk(&steps, 0, as_bytes_mut(values));
            scale_natural(!splits, values);
            if transform.input == transform.output {
                reverse::in_place(as_bytes_mut(values), self.log_size);
            }
        });
    }

    /// An inverse transform without its 1 / n, a product by `factors`, and a forward transform.
    pub fn round_trip(&self, factors: &Powers<F>, batch: &mut [F]) {
        let entries = self.adjusted(factors);
        let minus_one = [-self.excess];
        let steps = Steps {
            split: Some(self.network(true, &minus_one)),
            scaling: Some(Scaling {
                entries: as_bytes(&entries),
                shape: factors.shape,
            }),
            merge: Some(self.network(false, &minus_one)),
        };
        parallel::for_each_part(batch, 1 << self.log_size, &|_, values| {
            self.passes.walk(&steps, 0, as_bytes_mut(values));
        });
    }

    fn network<'a>(&'a self, is_inverse: bool, minus_one: &'a [F]) -> Network<'a> {
        Network {
            twiddles: as_bytes(&self.twiddles),
            minus_one: as_bytes(minus_one),
            is_inverse,
        }
    }

    fn adjusted(&self, factors: &Powers<F>) -> Vec<F> {
        factors
            .entries
            .iter()
            .map(|entry| *entry * self.excess)
            .collect()
    }
}
