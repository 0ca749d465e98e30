//! Products in the processor's lanes, a point to each. Digits steer only masks.

use ark_ff::BitIteratorBE;
use num_bigint::BigUint;
use proofmill_arith::cpu::{self, Branchless, Lanes, Mask, WithLanes};
use proofmill_arith::{GroupSpec, Secret};

use super::coordinates::{Coordinate, LaneCurve, MOST_SET_BYTES, called, parts};
use super::digits::{Digits, WINDOWS, digit};

/// The odd multiples of a point, up to 15.
const ENTRIES: usize = 8;

type Affine<L, const D: usize> = [Coordinate<L, D>; 2];
/// (x / z², y / z³), or the identity if z is zero.
type Jacobian<L, const D: usize> = [Coordinate<L, D>; 3];

pub(super) trait Multiplier: Send + Sync {
    /// Replaces each point by its product with its digits. They all share one inversion.
    fn multiply(&self, points: &mut [u8], digits: &[Digits]);
}

/// The multiplier for `group`, whose GLV map multiplies x by `beta`.
pub(super) fn for_group(group: &GroupSpec, beta: &BigUint) -> Box<dyn Multiplier> {
    assert!(group.degree() == 1 || group.is_complex());
    let builder = Builder { group, beta };
    let instructions = cpu::instructions();
    let field = group.base();
    cpu::with_short_lanes(instructions, field, builder)
        .or_else(|| cpu::with_long_lanes(instructions, field, builder))
        .or_else(|| Some(builder.with(Branchless::<4>::new(field)?)))
        .or_else(|| Some(builder.with(Branchless::<6>::new(field)?)))
        .expect("a coordinate has four or six limbs")
}

#[derive(Clone, Copy)]
struct Builder<'a> {
    group: &'a GroupSpec,
    beta: &'a BigUint,
}

impl WithLanes for Builder<'_> {
    type Output = Box<dyn Multiplier>;

    fn with<L: Lanes>(self, lanes: L) -> Self::Output {
        match self.group.degree() {
            1 => Box::new(LaneCurve::<L, 1>::new(lanes, self.group, self.beta)),
            _ => Box::new(LaneCurve::<L, 2>::new(lanes, self.group, self.beta)),
        }
    }
}

impl<L: Lanes, const D: usize> Multiplier for LaneCurve<L, D> {
    fn multiply(&self, points: &mut [u8], digits: &[Digits]) {
        self.multiply_all(points, digits);
    }
}

impl<L: Lanes, const D: usize> LaneCurve<L, D> {
    const POINT_BYTES: usize = 2 * D * L::BYTES;

    /// The point with z = 1.
    #[inline(always)]
    fn lifted(&self, [x, y]: &Affine<L, D>) -> Jacobian<L, D> {
        let mut z = [self.lanes.zero(); D];
        z[0] = self.one;
        [*x, *y, z]
    }

    /// (x f², y f³).
    #[inline(always)]
    fn rescaled(&self, [x, y]: &Affine<L, D>, factor: &Coordinate<L, D>) -> Affine<L, D> {
        let square = self.square(factor);
        [
            self.mul(x, &square),
            self.mul(y, &self.mul(&square, factor)),
        ]
    }

    called! {
        /// Doubles `p` in 7 products, and returns the old point over the new z.
        fn double(&self, p: &mut Jacobian<L, D>) -> Affine<L, D> {
            let [x, y, z] = p;
            let (twice_x, twice_y) = (self.plus(x, x), self.plus(y, y));
            let slope = self.mul(x, &self.plus(&twice_x, x));
            let twice_yy = self.mul(y, &twice_y);
            *z = self.mul(z, &twice_y);
            let old_x = self.mul(&twice_yy, &twice_x);
            let old_y = self.mul(&twice_yy, &self.plus(&twice_yy, &twice_yy));
            *x = self.long_difference(&self.square(&slope), &self.plus(&old_x, &old_x));
            *y = self.difference(&self.mul(&slope, &self.minus(&old_x, x)), &old_y);
            [old_x, old_y]
        }

        /// Adds to (x, y) the point (x + run, y + rise) of the same z, in 6 products. That z is then to be
        /// multiplied by `run`, and the old point over the new z is returned.
        fn add_offset(
            &self,
            x: &mut Coordinate<L, D>,
            y: &mut Coordinate<L, D>,
            offset: &Affine<L, D>,
        ) -> Affine<L, D> {
            let [run, rise] = offset;
            let square = self.square(run);
            let rise_squared = self.square(rise);
            let cube = self.mul(run, &square);
            let old_x = self.mul(x, &square);
            let old_y = self.mul(y, &cube);
            *x = self.long_difference(&rise_squared, &self.plus(&self.plus(&old_x, &old_x), &cube));
            *y = self.difference(&self.mul(rise, &self.minus(&old_x, x)), &old_y);
            [old_x, old_y]
        }

        /// Adds `q` in 11 products, and returns its offset from `p`. If `p` is `q` or the identity, z becomes zero.
        fn add(&self, p: &mut Jacobian<L, D>, q: &Affine<L, D>) -> Affine<L, D> {
            let [x, y, z] = p;
            let [other_x, other_y] = self.rescaled(q, z);
            let offset = [self.difference(&other_x, x), self.difference(&other_y, y)];
            *z = self.mul(z, &offset[0]);
            self.add_offset(x, y, &offset);
            offset
        }

        fn add_to_any(&self, p: &mut Jacobian<L, D>, q: &Affine<L, D>) -> () {
            let was_identity = self.is_zero(&p[2]);
            let mut doubled = *p;
            self.double(&mut doubled);
            let [run, rise] = self.add(p, q);
            let was_equal = self.is_zero(&run) & self.is_zero(&rise);
            for ((sum, doubled), alone) in p.iter_mut().zip(&doubled).zip(&self.lifted(q)) {
                *sum = self.select(was_identity, alone, &self.select(was_equal, doubled, sum));
            }
        }

        /// Fills `table` with the odd multiples of `point`, and returns the z that they share.
        fn tabulate(&self, point: &Affine<L, D>, table: &mut [Affine<L, D>; ENTRIES]) -> Coordinate<L, D> {
            let mut twice = self.lifted(point);
            table[0] = self.double(&mut twice);
            let mut step = [twice[0], twice[1]];
            let mut runs = [twice[2]; ENTRIES];
            for entry in 1..ENTRIES {
                let [mut x, mut y] = step;
                let last = &table[entry - 1];
                let offset = [self.difference(&last[0], &x), self.difference(&last[1], &y)];
                step = self.add_offset(&mut x, &mut y, &offset);
                table[entry] = [x, y];
                runs[entry] = offset[0];
            }
            let mut ratio = runs[ENTRIES - 1];
            for entry in (0..ENTRIES - 1).rev() {
                table[entry] = self.rescaled(&table[entry], &ratio);
                ratio = self.mul(&ratio, &runs[entry]);
            }
            ratio
        }

        /// Each lane's multiple for one digit. It reads the whole table.
        fn look_up(
            &self,
            table: &[Affine<L, D>; ENTRIES],
            digits: &[Digits],
            half: usize,
            window: usize,
        ) -> Affine<L, D> {
            // Bit b of every lane's digit.
            let mut planes: [Mask; 4] = [0; 4];
            for (lane, digits) in digits.iter().enumerate() {
                let digit = digit(digits, half, window);
                for (bit, plane) in planes.iter_mut().enumerate() {
                    *plane |= ((digit >> bit & 1) as Mask) << lane;
                }
            }
            let is_negative = !planes[3];
            let zero = [self.lanes.zero(); D];
            let [mut x, mut y] = [zero; 2];
            for (entry, multiple) in table.iter().enumerate() {
                let mut differs = 0;
                for (bit, plane) in planes[..3].iter().enumerate() {
                    differs |= plane ^ is_negative ^ ((entry >> bit & 1) as Mask).wrapping_neg();
                }
                // The optimiser must not see that just one entry is taken.
                let is_taken = std::hint::black_box(!differs);
                x = self.select(is_taken, &multiple[0], &x);
                y = self.select(is_taken, &multiple[1], &y);
            }
            if half == 1 {
                x = self.times(&x, &self.beta);
            }
            [x, self.select(is_negative, &self.difference(&zero, &y), &y)]
        }

        /// The products of at most one point for each lane. Spare lanes repeat the last point.
        fn multiply_set(&self, points: &[u8], digits: &[Digits]) -> Jacobian<L, D> {
            let mut point = [[self.lanes.zero(); D]; 2];
            for (index, part) in point.as_flattened_mut().iter_mut().enumerate() {
                let at = |lane: usize| lane.min(digits.len() - 1) * Self::POINT_BYTES + index * L::BYTES;
                *part = self.mul_base(&self.lanes.load(|lane| &points[at(lane)..]), &self.inward);
            }
            let mut table = [point; ENTRIES];
            let shared_z = self.tabulate(&point, &mut table);
            let mut sum = self.lifted(&self.look_up(&table, digits, 0, WINDOWS - 1));
            self.add(&mut sum, &self.look_up(&table, digits, 1, WINDOWS - 1));
            for window in (0..WINDOWS - 1).rev() {
                for _ in 0..4 {
                    self.double(&mut sum);
                }
                for half in 0..2 {
                    let multiple = self.look_up(&table, digits, half, window);
                    if window > 0 {
                        self.add(&mut sum, &multiple);
                    } else {
                        self.add_to_any(&mut sum, &multiple);
                    }
                }
            }
            sum[2] = self.mul(&sum[2], &shared_z);
            sum
        }

        /// Montgomery's trick around an inversion by Fermat's theorem, since z tells of the scalar.
        fn multiply_all(&self, points: &mut [u8], digits: &[Digits]) -> () {
            let l = &self.lanes;
            let set_bytes = L::WIDTH * Self::POINT_BYTES;
            let mut sets = Secret::with_capacity(digits.len().div_ceil(L::WIDTH));
            let mut all = self.one;
            for (points, digits) in points.chunks(set_bytes).zip(digits.chunks(L::WIDTH)) {
                let product = self.multiply_set(points, digits);
                let denominator = self.denominator(&product[2]);
                sets.push((product, denominator, all));
                all = self.mul_base(&all, &denominator);
            }
            let mut inverse = self.one;
            for bit in BitIteratorBE::without_leading_zeros(&self.inverting_exponent) {
                inverse = self.mul_base(&inverse, &inverse);
                if bit {
                    inverse = self.mul_base(&inverse, &all);
                }
            }
            for (points, ([x, y, z], denominator, earlier)) in points.chunks_mut(set_bytes).zip(sets.iter()).rev() {
                let own = l.select(self.is_zero(z), l.zero(), self.mul_base(&inverse, earlier));
                inverse = self.mul_base(&inverse, denominator);
                let over_z = parts!(self, part => match (D, part) {
                    (1, _) => own,
                    (_, 0) => self.mul_base(&z[part], &own),
                    _ => self.mul_base(&l.sub::<2>(l.zero(), z[part]), &own),
                });
                let mut stored = [0; MOST_SET_BYTES];
                for (index, part) in self.rescaled(&[*x, *y], &over_z).as_flattened().iter().enumerate() {
                    let part = l.reduce::<1>(self.mul_base(part, &self.outward));
                    l.store(part, &mut stored, |lane| lane * Self::POINT_BYTES + index * L::BYTES);
                }
                points.copy_from_slice(&stored[..points.len()]);
            }
        }
    }
}
