//! Batches of additions along chords, in the processor's fast instructions.
//!
//! Each SIMD lane keeps its own running product of denominators, and the lanes share one inversion
//! at the end. Over an extension field the denominators are the norms of the runs.
//!
//! Points stay in arkworks' form, times R, although a product divides by R'. To make up for it, the
//! inverses are scaled so that slopes come out times the square root of R R'.

use num_bigint::BigUint;
use proofmill_arith::cpu::{self, CACHE_LINE, Inverter, Lanes, Mask, WithLanes};
use proofmill_arith::{GroupSpec, Secret};

use super::addition::Addition;

/// How many additions ahead their targets are fetched.
const FETCH_AHEAD: usize = 24;

pub(super) trait SimdAdder: Send + Sync {
    /// Does the additions whose points differ in x, and returns the positions of the others. With
    /// `clears`, it erases its copies of the operands.
    fn add(&self, source: &[u8], pool: &mut [u8], batch: &[Addition], clears: bool) -> Vec<usize>;
}

/// The fast additions for `group`, if this processor has any.
pub(super) fn for_group(group: &GroupSpec) -> Option<Box<dyn SimdAdder>> {
    if group.degree() > 1 && !group.is_complex() {
        return None;
    }
    let instructions = cpu::instructions();
    let field = group.base();
    cpu::with_short_lanes(instructions, field, Builder(group))
        .or_else(|| cpu::with_long_lanes(instructions, field, Builder(group)))
}

struct Builder<'a>(&'a GroupSpec);

impl WithLanes for Builder<'_> {
    type Output = Box<dyn SimdAdder>;

    fn with<L: Lanes>(self, lanes: L) -> Self::Output {
        match self.0.degree() {
            1 => Box::new(LaneAdder::<L, 1>::new(lanes, self.0)),
            _ => Box::new(LaneAdder::<L, 2>::new(lanes, self.0)),
        }
    }
}

/// A coordinate is `D` elements of the base field.
struct LaneAdder<L, const D: usize> {
    lanes: L,
    inverter: Inverter,
    /// R'^2 times the square root of R R'.
    scale: Vec<u8>,
}

/// What the first pass over a batch leaves for each set of lanes.
#[derive(Clone, Copy)]
struct Step<V, const D: usize> {
    x1: [V; D],
    x2: [V; D],
    y1: [V; D],
    /// y2 - y1, at most 2 p.
    rise: [V; D],
    /// The product of the earlier denominators in each lane.
    earlier: V,
    /// Lanes that have no chord, and so no denominator.
    idle: Mask,
}

impl<L: Lanes, const D: usize> SimdAdder for LaneAdder<L, D> {
    fn add(&self, source: &[u8], pool: &mut [u8], batch: &[Addition], clears: bool) -> Vec<usize> {
        self.lanes.run(
            #[inline(always)]
            || self.add_all(source, pool, batch, clears),
        )
    }
}

/// Builds an array with a loop in place, where a closure might not be inlined.
macro_rules! each_part {
    ($self:ident, $part:ident => $value:expr) => {{
        let mut parts = [$self.lanes.zero(); D];
        for ($part, place) in parts.iter_mut().enumerate() {
            *place = $value;
        }
        parts
    }};
}

impl<L: Lanes, const D: usize> LaneAdder<L, D> {
    const POINT_BYTES: usize = 2 * D * L::BYTES;

    fn new(lanes: L, group: &GroupSpec) -> Self {
        let bits = 3 * 8 * L::BYTES + 5 * L::EXTRA_BITS / 2;
        let mut scale = ((BigUint::from(1u8) << bits) % group.base().modulus()).to_bytes_le();
        scale.resize(L::BYTES, 0);
        Self {
            lanes,
            inverter: Inverter::new(group.base()),
            scale,
        }
    }

    #[inline(always)]
    fn add_all(
        &self,
        source: &[u8],
        pool: &mut [u8],
        batch: &[Addition],
        clears: bool,
    ) -> Vec<usize> {
        let l = &self.lanes;
        // A short last set repeats its additions in lanes that stay idle.
        let rest = batch.chunks_exact(L::WIDTH).remainder();
        let padded = Secret::from(Vec::from_iter(rest.iter().cycle().take(L::WIDTH).copied()));
        let sets = || {
            batch
                .chunks_exact(L::WIDTH)
                .chain(padded.chunks_exact(L::WIDTH))
        };

        // The first pass multiplies the denominators up, and the second goes back through them.
        let mut steps = Vec::with_capacity(batch.len().div_ceil(L::WIDTH));
        let mut product = l.splat(&self.scale);
        let mut declined = Vec::new();
        for set in sets() {
            let first = steps.len() * L::WIDTH;
            let ahead = batch.get(first + FETCH_AHEAD..first + FETCH_AHEAD + L::WIDTH);
            for addition in ahead.unwrap_or_default() {
                self.prefetch(pool, addition.target());
            }
            let mut step = self.start(source, pool, set, product);
            let used = L::WIDTH.min(batch.len() - first);
            if step.idle != 0 {
                let lanes = (0..used).filter(|lane| step.idle >> lane & 1 != 0);
                declined.extend(lanes.map(|lane| first + lane));
            }
            step.idle |= ((1u32 << L::WIDTH) - (1 << used)) as Mask;
            product = self.times_denominator(product, self.run(&step), step.idle);
            steps.push(step);
        }

        let mut inverse = self.invert(product);
        for (step, set) in steps.iter().rev().zip(sets().rev()) {
            let run = self.run(step);
            let own = l.mul(inverse, step.earlier);
            inverse = self.times_denominator(inverse, run, step.idle);
            // The bases mostly come in order, so these are likely to be in the next batch.
            for addition in set {
                self.prefetch(source, addition.operand().wrapping_add(batch.len()));
            }
            self.finish(pool, set, step, run, own);
        }
        if clears {
            let zero = [l.zero(); D];
            steps.fill(Step {
                x1: zero,
                x2: zero,
                y1: zero,
                rise: zero,
                earlier: zero[0],
                idle: 0,
            });
            std::hint::black_box(&steps);
        }
        declined
    }

    #[inline(always)]
    fn prefetch(&self, points: &[u8], index: usize) {
        let start = points
            .as_ptr()
            .wrapping_add(index.wrapping_mul(Self::POINT_BYTES));
        for line in 0..Self::POINT_BYTES.div_ceil(CACHE_LINE) {
            cpu::prefetch(start.wrapping_add(line * CACHE_LINE));
        }
    }

    /// Reads the points of one set.
    #[inline(always)]
    fn start(
        &self,
        source: &[u8],
        pool: &[u8],
        set: &[Addition],
        earlier: L::Value,
    ) -> Step<L::Value, D> {
        let l = &self.lanes;
        let mut targets = [source; Mask::BITS as usize];
        let mut operands = [source; Mask::BITS as usize];
        let mut negated = 0;
        for (lane, addition) in set[..L::WIDTH].iter().enumerate() {
            let at = |index: usize| index * Self::POINT_BYTES..(index + 1) * Self::POINT_BYTES;
            targets[lane] = &pool[at(addition.target())];
            operands[lane] = &addition.operand_list(source, pool)[at(addition.operand())];
            negated |= Mask::from(addition.subtracts()) << lane;
        }
        let x1 = each_part!(self, part => l.load(|lane| &targets[lane][part * L::BYTES..]));
        let x2 = each_part!(self, part => l.load(|lane| &operands[lane][part * L::BYTES..]));
        let y1 = each_part!(self, part => l.load(|lane| &targets[lane][(D + part) * L::BYTES..]));
        let rise = each_part!(self, part => {
            let y2 = l.load(|lane| &operands[lane][(D + part) * L::BYTES..]);
            l.sub::<1>(l.select(negated, l.sub::<1>(l.zero(), y2), y2), y1[part])
        });
        let mut idle = Mask::MAX;
        for (x1, x2) in x1.iter().zip(&x2) {
            idle &= l.equal(*x1, *x2);
        }
        Step {
            x1,
            x2,
            y1,
            rise,
            earlier,
            idle,
        }
    }

    /// x2 - x1, below 2 p.
    #[inline(always)]
    fn run(&self, step: &Step<L::Value, D>) -> [L::Value; D] {
        each_part!(self, part => self.lanes.sub::<1>(step.x2[part], step.x1[part]))
    }

    #[inline(always)]
    fn times_denominator(&self, value: L::Value, run: [L::Value; D], idle: Mask) -> L::Value {
        let l = &self.lanes;
        let product = l.mul(
            value,
            if D == 1 {
                run[0]
            } else {
                l.norm([run[0], run[D - 1]])
            },
        );
        if idle == 0 {
            product
        } else {
            l.select(idle, value, product)
        }
    }

    /// The scaled inverse of each lane, from one inversion of the product of them all.
    #[inline(always)]
    fn invert(&self, value: L::Value) -> L::Value {
        let l = &self.lanes;
        let mut bytes = vec![0; L::WIDTH * L::BYTES];
        // After each round, `all` is the product over twice as many lanes, and `others` the scale
        // times the same without the lane's own.
        let mut all = value;
        let mut others = l.splat(&self.scale);
        for round in 0..=L::WIDTH.ilog2() {
            l.store(l.reduce::<1>(all), &mut bytes, |lane| lane * L::BYTES);
            if 1 << round < L::WIDTH {
                let partner = l.load(|lane| &bytes[(lane ^ 1 << round) * L::BYTES..]);
                all = l.mul(all, partner);
                others = l.mul(others, partner);
            }
        }
        self.inverter.invert(&mut bytes[..L::BYTES]);
        l.mul(others, l.splat(&bytes))
    }

    /// The parts of `a` and of the result are below 2 p, and those of `b` below 8 p.
    #[inline(always)]
    fn mul(&self, a: [L::Value; D], b: [L::Value; D]) -> [L::Value; D] {
        if D == 1 {
            return [self.lanes.mul(a[0], b[0]); D];
        }
        let product = self.lanes.mul_complex([a[0], a[D - 1]], [b[0], b[D - 1]]);
        each_part!(self, part => product[part])
    }

    /// The parts are below 2 p.
    #[inline(always)]
    fn square(&self, a: [L::Value; D]) -> [L::Value; D] {
        let l = &self.lanes;
        let real = a[0];
        let imaginary = a[D - 1];
        each_part!(self, part => match (D, part) {
            (1, _) => l.mul(real, real),
            (_, 0) => l.mul(l.add(real, imaginary), l.sub::<2>(real, imaginary)),
            _ => l.mul(l.add(real, real), imaginary),
        })
    }

    /// Stores the sums of one set, given the inverses of their denominators.
    #[inline(always)]
    fn finish(
        &self,
        pool: &mut [u8],
        set: &[Addition],
        step: &Step<L::Value, D>,
        run: [L::Value; D],
        inverse: L::Value,
    ) {
        let l = &self.lanes;
        let Step { x1, x2, y1, .. } = step;
        let over_run = each_part!(self, part => match (D, part) {
            (1, _) => inverse,
            (_, 0) => l.mul(run[part], inverse),
            _ => l.mul(l.sub::<2>(l.zero(), run[part]), inverse),
        });
        let slope = self.mul(over_run, step.rise);
        let squared = self.square(slope);
        let x3 = each_part!(self, part => {
            l.reduce::<1>(l.reduce::<2>(l.sub::<2>(squared[part], l.add(x1[part], x2[part]))))
        });
        let descent = self.mul(
            slope,
            each_part!(self, part => l.scale_up(l.sub::<1>(x1[part], x3[part]))),
        );
        let y3 = each_part!(self, part => l.reduce::<1>(l.reduce::<2>(l.sub::<1>(descent[part], y1[part]))));

        // Idle lanes write to point 0, which holds nothing.
        let mut slots = [0; Mask::BITS as usize];
        for (lane, addition) in set[..L::WIDTH].iter().enumerate() {
            slots[lane] = if step.idle >> lane & 1 == 0 {
                addition.target()
            } else {
                0
            };
        }
        for part in 0..D {
            let at = |lane: usize, part: usize| slots[lane] * Self::POINT_BYTES + part * L::BYTES;
            l.store(x3[part], pool, |lane| at(lane, part));
            l.store(y3[part], pool, |lane| at(lane, D + part));
        }
    }
}
