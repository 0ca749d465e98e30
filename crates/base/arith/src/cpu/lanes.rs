//! What the CPU's operations need of a field.

/// One bit for each lane, from the lowest.
pub type Mask = u8;

/// Arithmetic modulo a prime p on [`Self::WIDTH`] values at once.
///
/// Reduction may be lazy, so each method states the ranges that it takes and gives, and callers keep
/// every value below 32 p. Memory holds values below p in arkworks' layout, whose Montgomery radix is
/// R. A product divides by R' = R 2^[`Self::EXTRA_BITS`] instead.
///
/// Code that calls these must be inlined into the closure given to [`Self::run`], or it is slow.
pub trait Lanes: Copy + Send + Sync + 'static {
    /// The number of lanes: a power of two, at most eight.
    const WIDTH: usize;
    /// The size of one lane's value in memory.
    const BYTES: usize;
    /// The base-2 logarithm of R' / R, which is even.
    const EXTRA_BITS: usize;
    /// A value in each lane.
    type Value: Copy + Send + Sync;
    /// A value that is ready for several products.
    type Factor;

    /// Runs `work` where the compiler may use the instructions.
    fn run<T>(&self, work: impl FnOnce() -> T) -> T;

    /// Reads each lane from the start of `at(lane)`.
    fn load<'a>(&self, at: impl Fn(usize) -> &'a [u8]) -> Self::Value;

    /// Reads every lane from the start of `bytes`.
    fn splat(&self, bytes: &[u8]) -> Self::Value;

    /// Writes each lane of `value`, which is below p, at the offset `at(lane)`.
    fn store(&self, value: Self::Value, bytes: &mut [u8], at: impl Fn(usize) -> usize);

    /// Zero in every lane.
    fn zero(&self) -> Self::Value;

    /// a + b, which is not reduced.
    fn add(&self, a: Self::Value, b: Self::Value) -> Self::Value;

    /// a - b + K p, for b <= K p and K <= 8.
    fn sub<const K: usize>(&self, a: Self::Value, b: Self::Value) -> Self::Value;

    /// Brings `a` from below 2 K p to below K p, for K <= 8.
    fn reduce<const K: usize>(&self, a: Self::Value) -> Self::Value;

    /// a b / R', below 2 p, for a b <= 32 p^2.
    fn mul(&self, a: Self::Value, b: Self::Value) -> Self::Value;

    /// Prepares `z`, which is at most p, for `uses` products.
    fn factor(&self, z: Self::Value, uses: usize) -> Self::Factor;

    /// As [`Self::mul`].
    fn mul_by(&self, factor: &Self::Factor, b: Self::Value) -> Self::Value;

    /// The product of a0 + a1 i and b0 + b1 i over R', where i^2 = -1. The parts of `a` and of the
    /// result are below 2 p, and those of `b` below 8 p.
    #[inline(always)]
    fn mul_complex(&self, a: [Self::Value; 2], b: [Self::Value; 2]) -> [Self::Value; 2] {
        // Karatsuba's three products, which overrun the ranges unless reduction is eager.
        let low = self.mul(a[0], b[0]);
        let high = self.mul(a[1], b[1]);
        let whole = self.mul(self.add(a[0], a[1]), self.add(b[0], b[1]));
        [
            self.sub::<1>(low, high),
            self.sub::<1>(whole, self.add(low, high)),
        ]
    }

    /// a0^2 + a1^2 over R'. The parts and the result are below 2 p.
    #[inline(always)]
    fn norm(&self, a: [Self::Value; 2]) -> Self::Value {
        self.reduce::<2>(self.add(self.mul(a[0], a[0]), self.mul(a[1], a[1])))
    }

    /// `a`, which is below 2 p, times the square root of R' / R. The result may only be a second
    /// factor, and counts as below 8 p.
    #[inline(always)]
    fn scale_up(&self, a: Self::Value) -> Self::Value {
        a
    }

    /// The lanes in which two values below p are equal.
    fn equal(&self, a: Self::Value, b: Self::Value) -> Mask;

    /// `set` in the lanes of `mask`, and `clear` in the others.
    fn select(&self, mask: Mask, set: Self::Value, clear: Self::Value) -> Self::Value;
}
