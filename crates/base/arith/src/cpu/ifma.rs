//! Montgomery arithmetic on eight values at a time, one in each SIMD lane. Limbs have 52 bits,
//! because AVX-512 IFMA multiplies 52-bit integers and adds either half of the product to a 64-bit
//! word. The 12 spare bits let a column take many terms before its carry is passed on.
//!
//! A value is `L` vectors, one for each limb, and every limb is below 2^52 between operations. As
//! R' = 2^(52 L) is at least 32 p, sums and differences can go unreduced.
//!
//! See Gueron and Krasnov, "Accelerating big integer arithmetic using Intel IFMA extensions"
//! (ARITH 2016).

use num_bigint::BigUint;

use super::limbs::{limbs_of, negated_inverse};
use super::words::{LANES, LIMB_BITS, LIMB_MASK, Words};
use super::{Lanes, Mask};

/// The greatest K for which `sub` and `reduce` can use the multiple K p.
const MOST_MULTIPLE: usize = 8;

/// A loop of at most eight turns that is always unrolled, so that limbs stay in registers.
macro_rules! unrolled {
    ($index:ident < $count:expr => $body:block) => {
        unrolled!($index < $count => $body; 0 1 2 3 4 5 6 7)
    };
    ($index:ident < $count:expr => $body:block; $($turn:literal)*) => {$(
        if const { $turn < $count } {
            let $index: usize = const { $turn % $count };
            $body
        }
    )*};
}

/// A field of `N` 64-bit limbs in memory, whose modulus leaves the top bit clear.
#[derive(Clone, Copy)]
pub(super) struct Ifma<W, const N: usize, const L: usize> {
    words: W,
    /// 0, p, 2 p and so on.
    multiples: [[u64; L]; MOST_MULTIPLE + 1],
    /// -1 / p mod 2^64.
    negated_inverse: u64,
}

/// The columns of a sum of products, low half and high. Each has room for 2^11 terms of 52 bits.
pub(super) type Wide<V, const L: usize> = [[V; L]; 2];

impl<W: Words, const N: usize, const L: usize> Ifma<W, N, L> {
    pub fn new(words: W, modulus: [u64; N]) -> Self {
        const { assert!(N >= 4 && L <= 8 && LIMB_BITS * L >= 64 * N + 4) };
        let p = BigUint::from_bytes_le(modulus.map(u64::to_le_bytes).as_flattened());
        let limb = |multiple: usize, index: usize| {
            let shifted = (&p * multiple) >> (LIMB_BITS * index);
            shifted.iter_u64_digits().next().unwrap_or(0) & LIMB_MASK
        };
        Self {
            words,
            multiples: std::array::from_fn(|k| std::array::from_fn(|index| limb(k, index))),
            negated_inverse: negated_inverse(modulus[0]),
        }
    }

    /// Passes signed carries up. The top limb keeps the sign of the whole.
    #[inline(always)]
    fn carried(&self, mut a: [W::Vector; L]) -> [W::Vector; L] {
        let w = self.words;
        for index in 1..L {
            a[index] = w.add(a[index], w.carry(a[index - 1]));
            a[index - 1] = w.and(a[index - 1], w.splat(LIMB_MASK));
        }
        a
    }

    /// Cuts N words of 64 bits into L limbs of 52 bits.
    #[inline(always)]
    fn limbs_of_words(&self, words: [W::Vector; N]) -> [W::Vector; L] {
        let w = self.words;
        let mut limbs = self.zero();
        unrolled!(index < L => {
            let word = LIMB_BITS * index / 64;
            let bit = LIMB_BITS * index % 64;
            let mut limb = w.shift_right(words[word], bit);
            if bit + LIMB_BITS > 64 && word + 1 < N {
                limb = w.or(limb, w.shift_left(words[word + 1], 64 - bit));
            }
            limbs[index] = w.and(limb, w.splat(LIMB_MASK));
        });
        limbs
    }

    /// Joins L limbs of 52 bits into N words of 64 bits. The value must fit.
    #[inline(always)]
    fn words_of_limbs(&self, limbs: [W::Vector; L]) -> [W::Vector; N] {
        let w = self.words;
        let mut words = [w.splat(0); N];
        unrolled!(index < L => {
            let word = LIMB_BITS * index / 64;
            let bit = LIMB_BITS * index % 64;
            words[word] = w.or(words[word], w.shift_left(limbs[index], bit));
            if bit + LIMB_BITS > 64 && word + 1 < N {
                words[word + 1] = w.shift_right(limbs[index], 64 - bit);
            }
        });
        words
    }

    /// Adds `a` times `limb` to the columns from `first` on.
    #[inline(always)]
    fn add_row(
        &self,
        t: &mut Wide<W::Vector, L>,
        first: usize,
        a: [W::Vector; L],
        limb: W::Vector,
    ) {
        let w = self.words;
        let t = t.as_flattened_mut();
        for (column, a) in (first..).zip(&a) {
            t[column] = w.add_low(t[column], *a, limb);
            t[column + 1] = w.add_high(t[column + 1], *a, limb);
        }
    }

    #[inline(always)]
    pub fn add_product(&self, t: &mut Wide<W::Vector, L>, a: [W::Vector; L], b: [W::Vector; L]) {
        unrolled!(row < L => { self.add_row(t, row, a, b[row]); });
    }

    /// The Montgomery reduction t / R' modulo p, which is below t / R' + p. Each step adds the
    /// multiple m p that clears the lowest column, and carries that column into the next.
    #[inline(always)]
    pub fn divided(&self, mut t: Wide<W::Vector, L>) -> [W::Vector; L] {
        let w = self.words;
        let p = self.multiple::<1>();
        unrolled!(row < L => {
            let m = w.add_low(w.splat(0), t[0][row], w.splat(self.negated_inverse));
            self.add_row(&mut t, row, p, m);
            let t = t.as_flattened_mut();
            t[row + 1] = w.add(t[row + 1], w.carry(t[row]));
        });
        self.carried(t[1])
    }

    /// (a0 b0 + a1 b1) / R', with one reduction.
    #[inline(always)]
    fn dot(&self, a: [[W::Vector; L]; 2], b: [[W::Vector; L]; 2]) -> [W::Vector; L] {
        self.words.step(
            #[inline(always)]
            || {
                let mut t = [self.zero(); 2];
                self.add_product(&mut t, a[0], b[0]);
                self.add_product(&mut t, a[1], b[1]);
                self.divided(t)
            },
        )
    }

    /// Lane i gets value `sources[i]` of the sixteen in `pair`.
    #[inline(always)]
    pub fn permute(&self, pair: [&[W::Vector; L]; 2], sources: [u8; LANES]) -> [W::Vector; L] {
        let mut limbs = self.zero();
        unrolled!(i < L => { limbs[i] = self.words.permute([pair[0][i], pair[1][i]], sources); });
        limbs
    }

    /// K p in every lane.
    #[inline(always)]
    fn multiple<const K: usize>(&self) -> [W::Vector; L] {
        let mut limbs = self.zero();
        for (limb, word) in limbs.iter_mut().zip(&self.multiples[K]) {
            *limb = self.words.splat(*word);
        }
        limbs
    }
}

impl<W: Words, const N: usize, const L: usize> Lanes for Ifma<W, N, L> {
    const WIDTH: usize = LANES;
    const BYTES: usize = 8 * N;
    const EXTRA_BITS: usize = LIMB_BITS * L - 64 * N;
    type Value = [W::Vector; L];
    type Factor = Self::Value;

    #[inline(always)]
    fn run<T>(&self, work: impl FnOnce() -> T) -> T {
        self.words.run(work)
    }

    #[inline(always)]
    fn load<'a>(&self, at: impl Fn(usize) -> &'a [u8]) -> Self::Value {
        // The first four words and the last four, which are the same ones or overlap.
        let mut first = [&[0; 32]; LANES];
        let mut last = [&[0; 32]; LANES];
        unrolled!(lane < LANES => {
            let bytes = &at(lane)[..8 * N];
            first[lane] = &bytes.as_chunks().0[0];
            last[lane] = &bytes[8 * N - 32..].as_chunks().0[0];
        });
        let mut words = [self.words.splat(0); N];
        words[N - 4..].copy_from_slice(&self.words.gather(last));
        words[..4].copy_from_slice(&self.words.gather(first));
        self.words.step(
            #[inline(always)]
            || self.limbs_of_words(words),
        )
    }

    #[inline(always)]
    fn splat(&self, bytes: &[u8]) -> Self::Value {
        let mut words = [self.words.splat(0); N];
        for (word, limb) in words.iter_mut().zip(limbs_of::<N>(bytes)) {
            *word = self.words.splat(limb);
        }
        self.limbs_of_words(words)
    }

    #[inline(always)]
    fn store(&self, value: Self::Value, bytes: &mut [u8], at: impl Fn(usize) -> usize) {
        let words = self.words.step(
            #[inline(always)]
            || self.words_of_limbs(value),
        );
        let mut offsets = [0; LANES];
        unrolled!(lane < LANES => { offsets[lane] = at(lane); });
        self.words
            .scatter([words[0], words[1], words[2], words[3]], bytes, offsets);
        if N > 4 {
            let last = [words[N - 4], words[N - 3], words[N - 2], words[N - 1]];
            self.words.scatter(last, &mut bytes[8 * N - 32..], offsets);
        }
    }

    #[inline(always)]
    fn zero(&self) -> Self::Value {
        [self.words.splat(0); L]
    }

    #[inline(always)]
    fn add(&self, mut a: Self::Value, b: Self::Value) -> Self::Value {
        self.words.step(
            #[inline(always)]
            || {
                unrolled!(i < L => { a[i] = self.words.add(a[i], b[i]); });
                self.carried(a)
            },
        )
    }

    #[inline(always)]
    fn sub<const K: usize>(&self, mut a: Self::Value, b: Self::Value) -> Self::Value {
        self.words.step(
            #[inline(always)]
            || {
                let w = self.words;
                let multiple = self.multiple::<K>();
                unrolled!(i < L => { a[i] = w.sub(w.add(a[i], multiple[i]), b[i]); });
                self.carried(a)
            },
        )
    }

    #[inline(always)]
    fn reduce<const K: usize>(&self, a: Self::Value) -> Self::Value {
        let less = self.words.step(
            #[inline(always)]
            || {
                let mut less = self.multiple::<K>();
                unrolled!(i < L => { less[i] = self.words.sub(a[i], less[i]); });
                self.carried(less)
            },
        );
        self.select(self.words.is_negative(less[L - 1]), a, less)
    }

    #[inline(always)]
    fn mul(&self, a: Self::Value, b: Self::Value) -> Self::Value {
        self.words.step(
            #[inline(always)]
            || {
                let mut t = [self.zero(); 2];
                self.add_product(&mut t, a, b);
                self.divided(t)
            },
        )
    }

    #[inline(always)]
    fn mul_complex(&self, a: [Self::Value; 2], b: [Self::Value; 2]) -> [Self::Value; 2] {
        let negated = self.sub::<2>(self.zero(), a[1]);
        [self.dot([a[0], negated], b), self.dot([a[1], a[0]], b)]
    }

    #[inline(always)]
    fn norm(&self, a: [Self::Value; 2]) -> Self::Value {
        self.dot(a, a)
    }

    #[inline(always)]
    fn scale_up(&self, a: Self::Value) -> Self::Value {
        // Past two bits this exceeds 8 p, but R' / p has then grown by the square of the excess.
        let w = self.words;
        let bits = Self::EXTRA_BITS / 2;
        let mut scaled = a;
        unrolled!(i < L => {
            scaled[i] = w.and(w.shift_left(a[i], bits), w.splat(LIMB_MASK));
            if let Some(below) = i.checked_sub(1) {
                scaled[i] = w.or(scaled[i], w.shift_right(a[below], LIMB_BITS - bits));
            }
        });
        scaled
    }

    #[inline(always)]
    fn factor(&self, z: Self::Value, _: usize) -> Self::Value {
        z
    }

    #[inline(always)]
    fn mul_by(&self, z: &Self::Value, b: Self::Value) -> Self::Value {
        self.mul(*z, b)
    }

    #[inline(always)]
    fn equal(&self, a: Self::Value, b: Self::Value) -> Mask {
        let mut mask = self.words.equal(a[0], b[0]);
        if mask != 0 {
            unrolled!(i < L => { mask &= self.words.equal(a[i], b[i]); });
        }
        mask
    }

    #[inline(always)]
    fn select(&self, mask: Mask, mut set: Self::Value, clear: Self::Value) -> Self::Value {
        unrolled!(i < L => { set[i] = self.words.select(mask, set[i], clear[i]); });
        set
    }
}
