//! The long chains of a pairing, in Fp12 = Fp2[w] / (w^6 - ξ) with Fp2 = Fp[i] / (i^2 + 1).
//!
//! The six coefficients of one element lie in six lanes. A product is then a few steps, each of which
//! permutes the lanes of both factors and multiplies them, with one reduction at the end. That is twice
//! the multiplications of a tower, but eight go at a time.
//!
//! Every value is below 2 p. A sum has at most 12 products, so it stays there if R' >= 48 p.

use std::array::from_fn;

use num_bigint::BigUint;
use proofmill_device::Instructions;

use super::ifma::{Ifma, Wide};
use super::words::{LANES, Plain, Words};
use super::{Lanes, has_lanes};
use crate::FieldSpec;

const DEGREE: usize = 6;
/// Added to a source lane, this reads the second of two vectors.
const SECOND: u8 = LANES as u8;

/// One step of a product of Miller loops.
pub(crate) enum Step<'a> {
    Square,
    /// Multiplies by a line: three coefficients, each first scaled by an element of Fp.
    Line {
        coefficients: [&'a [u8]; 3],
        scales: [&'a [u8]; 3],
    },
}

/// Elements are bytes in arkworks' layout, as the coefficients of 1, w, ..., w^5.
pub(crate) trait Sextic {
    /// What `steps` make of one, times some element of Fp other than zero. The coefficients of a line
    /// are those of w to the `powers`.
    fn line_product(&self, powers: [usize; 3], steps: &[Step<'_>], product: &mut [u8]);

    /// The power of an element of the cyclotomic subgroup, given with its inverse. The exponent's
    /// `digits` are -1, 0 or 1, from the highest down, and follow a leading 1.
    fn cyclotomic_power(&self, base_and_inverse: [&[u8]; 2], digits: &[i8], power: &mut [u8]);
}

/// The arithmetic for the non-residue `xi`, if `instructions` have eight lanes that suit `field`.
pub(crate) fn new(
    instructions: Instructions,
    field: &FieldSpec,
    xi: [BigUint; 2],
) -> Option<Box<dyn Sextic>> {
    match instructions {
        #[cfg(target_arch = "x86_64")]
        Instructions::Ifma => with_words(super::avx512::Avx512::new()?, field, xi),
        Instructions::EmulatedIfma => with_words(Plain, field, xi),
        _ => None,
    }
}

fn with_words<W: Words>(words: W, field: &FieldSpec, xi: [BigUint; 2]) -> Option<Box<dyn Sextic>> {
    match field.bits() {
        _ if !has_lanes(field) => None,
        ..=254 => Some(Box::new(InLanes::<W, 4, 5>::new(words, field, xi)?)),
        255 => None,
        _ => Some(Box::new(InLanes::<W, 6, 8>::new(words, field, xi)?)),
    }
}

/// Real parts and imaginary parts.
type Complex<W, const L: usize> = [[<W as Words>::Vector; L]; 2];
/// An element and ξ times it, which is what a coefficient becomes when it wraps past w^5.
type WithWrapped<W, const L: usize> = [Complex<W, L>; 2];
/// A first factor, and the lanes of a [`WithWrapped`] that multiply it.
type Term<W, const L: usize> = (Complex<W, L>, [u8; LANES]);

/// Constants are in the lanes' Montgomery form.
struct InLanes<W: Words, const N: usize, const L: usize> {
    field: Ifma<W, N, L>,
    xi: Complex<W, L>,
    /// -2 in the even lanes, and 2 in the odd ones.
    twos: [W::Vector; L],
    /// Factors that take x in arkworks' form to x and to 3 x in the lanes', and 3 x back to x.
    enter: [W::Vector; L],
    enter_tripled: [W::Vector; L],
    leave_tripled: [W::Vector; L],
}

/// The lanes that multiply an element by w^`power`.
fn shifted(power: usize) -> [u8; LANES] {
    from_fn(|lane| match (lane % DEGREE).checked_sub(power) {
        Some(source) => source as u8,
        None => SECOND + (lane % DEGREE + DEGREE - power) as u8,
    })
}

impl<W: Words, const N: usize, const L: usize> InLanes<W, N, L> {
    fn new(words: W, spec: &FieldSpec, xi: [BigUint; 2]) -> Option<Self> {
        let p = spec.modulus();
        let field = Ifma::<W, N, L>::new(words, p.to_u64_digits().try_into().ok()?);
        let extra = Ifma::<W, N, L>::EXTRA_BITS;
        let constant = |value: BigUint| {
            let mut bytes = spec.to_montgomery(&value).to_bytes_le();
            bytes.resize(spec.bytes(), 0);
            field.splat(&bytes)
        };
        let small = |value: u8, bits: usize| constant(BigUint::from(value) << bits);
        Some(Self {
            xi: xi.map(|part| constant(part << extra)),
            twos: field.select(0b1010_1010, small(2, extra), constant((p - 2u8) << extra)),
            enter: small(1, 2 * extra),
            enter_tripled: small(3, 2 * extra),
            // A sextic extension of this form needs p = 1 mod 3.
            leave_tripled: constant((p * 2u8 + 1u8) / 3u8),
            field,
        })
    }

    /// Σ aⱼ·bⱼ, where each term gives aⱼ and picks bⱼ out of `b`.
    #[inline(never)]
    fn sum(&self, terms: &[Term<W, L>], b: &WithWrapped<W, L>) -> Complex<W, L> {
        let field = &self.field;
        field.run(
            #[inline(always)]
            || {
                let mut parts = [field.zero(); 2];
                for (index, part) in parts.iter_mut().enumerate() {
                    let mut wide: Wide<W::Vector, L> = [field.zero(); 2];
                    for (a, sources) in terms {
                        // The real part is a0 b0 - a1 b1, and the imaginary a0 b1 + a1 b0.
                        for (half, mut factor) in a.iter().copied().enumerate() {
                            let other = index ^ half;
                            if half > index {
                                factor = field.sub::<2>(field.zero(), factor);
                            }
                            let picked = field.permute([&b[0][other], &b[1][other]], *sources);
                            field.add_product(&mut wide, factor, picked);
                        }
                    }
                    *part = field.divided(wide);
                }
                parts
            },
        )
    }

    #[inline(always)]
    fn pick(&self, a: &Complex<W, L>, sources: [u8; LANES]) -> Complex<W, L> {
        [
            self.field.permute([&a[0]; 2], sources),
            self.field.permute([&a[1]; 2], sources),
        ]
    }

    #[inline(always)]
    fn with_wrapped(&self, a: Complex<W, L>) -> WithWrapped<W, L> {
        [
            a,
            self.sum(&[(self.xi, const { [0, 1, 2, 3, 4, 5, 0, 1] })], &[a; 2]),
        ]
    }

    #[inline(never)]
    fn mul(&self, a: &Complex<W, L>, b: &WithWrapped<W, L>) -> Complex<W, L> {
        self.field.run(
            #[inline(always)]
            || {
                let mut terms = [(*a, [0; LANES]); DEGREE];
                for (power, term) in terms.iter_mut().enumerate() {
                    *term = (self.pick(a, [power as u8; LANES]), shifted(power));
                }
                self.sum(&terms, b)
            },
        )
    }

    /// 3 g^2 from 3 g, by Granger and Scott, "Faster squaring in the cyclotomic subgroup of sixth degree
    /// extensions" (PKC 2010). With s = w^3, write g = A + B w + C w^2 over Fp2[s]. Its square is
    /// (3 A^2 - 2 conj A) + (3 s C^2 + 2 conj B) w + (3 B^2 - 2 conj C) w^2, and tripling g absorbs the threes.
    #[inline(always)]
    fn cyclotomic_square(&self, g: Complex<W, L>) -> Complex<W, L> {
        const X: u8 = SECOND;
        let terms = [
            (
                self.pick(&g, [0, 2, 1, 0, 2, 1, 0, 0]),
                [0, X + 5, 1, 3, 2, 4, 0, 0],
            ),
            (
                self.pick(&g, [3, 5, 4, 3, 5, 4, 0, 0]),
                [X + 3, X + 2, X + 4, 0, X + 5, 1, 0, 0],
            ),
            ([self.twos, self.field.zero()], [0, 1, 2, 3, 4, 5, 0, 0]),
        ];
        self.sum(&terms, &self.with_wrapped(g))
    }

    #[inline(always)]
    fn scale(&self, a: Complex<W, L>, factor: [W::Vector; L]) -> Complex<W, L> {
        let real = [factor, self.field.zero()];
        self.sum(&[(real, shifted(0))], &[a; 2])
    }

    #[inline(always)]
    fn load(&self, bytes: &[u8]) -> Complex<W, L> {
        [
            (self.field).load(|lane| &bytes[lane % DEGREE * 16 * N..]),
            (self.field).load(|lane| &bytes[lane % DEGREE * 16 * N + 8 * N..]),
        ]
    }

    #[inline(always)]
    fn store(&self, a: Complex<W, L>, bytes: &mut [u8]) {
        // The spare lanes repeat the first two, so the order of the writes does not matter.
        for (index, part) in self.pick(&a, shifted(0)).into_iter().enumerate() {
            let at = |lane: usize| (lane % DEGREE * 2 + index) * 8 * N;
            self.field.store(self.field.reduce::<1>(part), bytes, at);
        }
    }
}

impl<W: Words, const N: usize, const L: usize> Sextic for InLanes<W, N, L> {
    fn line_product(&self, powers: [usize; 3], steps: &[Step<'_>], product: &mut [u8]) {
        let field = &self.field;
        let shifts = powers.map(shifted);
        field.run(
            #[inline(always)]
            || {
                // Any element of Fp will do for one, and so the two Montgomery forms need no conversion.
                let mut f = [field.select(1, self.enter, field.zero()), field.zero()];
                for step in steps {
                    let wrapped = self.with_wrapped(f);
                    let Step::Line {
                        coefficients,
                        scales,
                    } = step
                    else {
                        f = self.mul(&f, &wrapped);
                        continue;
                    };
                    let line = field.mul(
                        field.load(|lane| &coefficients[lane / 2 % 3][lane % 2 * 8 * N..]),
                        field.load(|lane| scales[lane / 2 % 3]),
                    );
                    let mut terms = [(f, [0; LANES]); 3];
                    for (index, term) in terms.iter_mut().enumerate() {
                        let real = field.permute([&line; 2], [2 * index as u8; LANES]);
                        let imaginary = field.permute([&line; 2], [2 * index as u8 + 1; LANES]);
                        *term = ([real, imaginary], shifts[index]);
                    }
                    f = self.sum(&terms, &wrapped);
                }
                self.store(f, product);
            },
        );
    }

    fn cyclotomic_power(&self, [base, inverse]: [&[u8]; 2], digits: &[i8], power: &mut [u8]) {
        self.field.run(
            #[inline(always)]
            || {
                let base = self.load(base);
                let up = self.with_wrapped(self.scale(base, self.enter));
                let down = self.with_wrapped(self.scale(self.load(inverse), self.enter));
                let mut tripled = self.scale(base, self.enter_tripled);
                for digit in digits {
                    tripled = self.cyclotomic_square(tripled);
                    if *digit != 0 {
                        tripled = self.mul(&tripled, if *digit > 0 { &up } else { &down });
                    }
                }
                self.store(self.scale(tripled, self.leave_tripled), power);
            },
        );
    }
}
