//! Arithmetic on a coordinate in each of the processor's lanes.

use std::hint::black_box;

use num_bigint::BigUint;
use proofmill_arith::GroupSpec;
use proofmill_arith::cpu::{Lanes, Mask};

/// Eight points of the largest group.
pub(super) const MOST_SET_BYTES: usize = 8 * 4 * 48;

/// A coordinate is `D` elements of the base field, times R'. Each is below 2 p, unless it is only to be the
/// second factor of a product, which may be below 8 p.
pub(super) struct LaneCurve<L: Lanes, const D: usize> {
    pub lanes: L,
    pub one: L::Value,
    pub beta: L::Value,
    /// The factors that take a value from memory's radix to the lanes', and back.
    pub inward: L::Value,
    pub outward: L::Value,
    /// p − 2.
    pub inverting_exponent: Vec<u64>,
}

pub(super) type Coordinate<L, const D: usize> = [<L as Lanes>::Value; D];

/// Defines methods that are compiled once rather than at each call, each with the lanes' instructions.
macro_rules! called {
    ($(
        $(#[$doc:meta])*
        fn $name:ident(&$self:ident $(, $argument:ident: $kind:ty)* $(,)?) -> $result:ty $body:block
    )*) => {$(
        $(#[$doc])*
        #[inline(never)]
        pub fn $name(&$self $(, $argument: $kind)*) -> $result {
            $self.lanes.run(#[inline(always)] || $body)
        }
    )*};
}

/// Builds a coordinate with a loop in place, where a closure might not be inlined.
macro_rules! parts {
    ($self:ident, $part:ident => $value:expr) => {{
        let mut parts = [$self.lanes.zero(); D];
        for ($part, place) in parts.iter_mut().enumerate() {
            *place = $value;
        }
        parts
    }};
}

pub(super) use {called, parts};

impl<L: Lanes, const D: usize> LaneCurve<L, D> {
    pub fn new(lanes: L, group: &GroupSpec, beta: &BigUint) -> Self {
        let modulus = group.base().modulus();
        let shifted = |value: &BigUint, extras: usize| {
            let bits = 8 * L::BYTES + extras * L::EXTRA_BITS;
            let mut bytes = ((value << bits) % modulus).to_bytes_le();
            bytes.resize(L::BYTES, 0);
            lanes.splat(&bytes)
        };
        let one = BigUint::from(1u8);
        Self {
            lanes,
            one: shifted(&one, 1),
            beta: shifted(beta, 1),
            inward: shifted(&one, 2),
            outward: shifted(&one, 0),
            inverting_exponent: (modulus - 2u8).to_u64_digits(),
        }
    }

    /// a + b, not reduced.
    #[inline(always)]
    pub fn plus(&self, a: &Coordinate<L, D>, b: &Coordinate<L, D>) -> Coordinate<L, D> {
        parts!(self, part => self.lanes.add(a[part], b[part]))
    }

    /// a − b, below 4 p.
    #[inline(always)]
    pub fn minus(&self, a: &Coordinate<L, D>, b: &Coordinate<L, D>) -> Coordinate<L, D> {
        parts!(self, part => self.lanes.sub::<2>(a[part], b[part]))
    }

    #[inline(always)]
    pub fn difference(&self, a: &Coordinate<L, D>, b: &Coordinate<L, D>) -> Coordinate<L, D> {
        let l = &self.lanes;
        parts!(self, part => l.reduce::<2>(l.sub::<2>(a[part], b[part])))
    }

    /// a − b, for b below 6 p.
    #[inline(always)]
    pub fn long_difference(&self, a: &Coordinate<L, D>, b: &Coordinate<L, D>) -> Coordinate<L, D> {
        let l = &self.lanes;
        parts!(self, part => l.reduce::<2>(l.reduce::<4>(l.sub::<6>(a[part], b[part]))))
    }

    #[inline(always)]
    pub fn select(
        &self,
        mask: Mask,
        set: &Coordinate<L, D>,
        clear: &Coordinate<L, D>,
    ) -> Coordinate<L, D> {
        parts!(self, part => self.lanes.select(mask, set[part], clear[part]))
    }

    /// It goes through memory, since [`Lanes::equal`] stops at the first limb that differs.
    #[inline(always)]
    pub fn is_zero(&self, a: &Coordinate<L, D>) -> Mask {
        let l = &self.lanes;
        let mut bytes = [0; MOST_SET_BYTES / 2];
        for (index, part) in a.iter().enumerate() {
            l.store(l.reduce::<1>(*part), &mut bytes, |lane| {
                (lane * D + index) * L::BYTES
            });
        }
        let mut mask = 0;
        for (lane, bytes) in bytes.chunks_exact(D * L::BYTES).take(L::WIDTH).enumerate() {
            let any =
                (bytes.as_chunks().0.iter()).fold(0, |any, word| any | u64::from_le_bytes(*word));
            mask |= Mask::from(any == 0) << lane;
        }
        black_box(mask)
    }

    #[inline(always)]
    pub fn times(&self, a: &Coordinate<L, D>, factor: &L::Value) -> Coordinate<L, D> {
        parts!(self, part => self.mul_base(&a[part], factor))
    }

    #[inline(always)]
    pub fn mul(&self, a: &Coordinate<L, D>, b: &Coordinate<L, D>) -> Coordinate<L, D> {
        if D == 1 {
            return [self.mul_base(&a[0], &b[0]); D];
        }
        self.mul_complex(a, b)
    }

    #[inline(always)]
    pub fn square(&self, a: &Coordinate<L, D>) -> Coordinate<L, D> {
        let l = &self.lanes;
        let (real, imaginary) = (a[0], a[D - 1]);
        parts!(self, part => match (D, part) {
            (1, _) => self.mul_base(&real, &real),
            (_, 0) => self.mul_base(&l.add(real, imaginary), &l.sub::<2>(real, imaginary)),
            _ => self.mul_base(&l.add(real, real), &imaginary),
        })
    }

    /// What must be inverted in the base field to invert `z`.
    #[inline(always)]
    pub fn denominator(&self, z: &Coordinate<L, D>) -> L::Value {
        let l = &self.lanes;
        let norm = if D == 1 {
            z[0]
        } else {
            l.norm([z[0], z[D - 1]])
        };
        l.select(self.is_zero(z), self.one, norm)
    }

    called! {
        fn mul_base(&self, a: &L::Value, b: &L::Value) -> L::Value {
            self.lanes.mul(*a, *b)
        }

        fn mul_complex(&self, a: &Coordinate<L, D>, b: &Coordinate<L, D>) -> Coordinate<L, D> {
            let product = self.lanes.mul_complex([a[0], a[D - 1]], [b[0], b[D - 1]]);
            parts!(self, part => product[part])
        }
    }
}
