//! The meaning of each operator, and by their bounds the types that it takes.
//!
//! Integers wrap, and shift by the amount modulo their width, as they do in a kernel.

use std::any::Any;
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Range, Sub};

use ark_ec::CurveGroup;
use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ff::{AdditiveGroup, One, Zero};
use proofmill_arith::{Curve, Element, ElementType, Scalar};

use super::faults::{Faults, Guard};

/// `u32`, `u64` or `usize`.
#[diagnostic::on_unimplemented(
    message = "in a loop this takes a `u32`, `u64` or `usize`, not `{Self}`",
    note = "give a bare literal a suffix, as in `0u32`"
)]
pub trait Integer: Element + Ord {
    const BITS: u32;
    /// The value, extended with zeros.
    fn widened(self) -> u64;
    /// The low bits of `wide`.
    fn truncated(wide: u64) -> Self;
}

/// What `as` and `from` convert.
#[diagnostic::on_unimplemented(message = "a loop converts only integers and `bool`, not `{Self}`")]
pub trait Convertible: Element {
    fn as_u64(self) -> u64;
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Integer for $type {
            const BITS: u32 = <$type>::BITS;
            #[inline(always)]
            fn widened(self) -> u64 {
                self as u64
            }
            #[inline(always)]
            fn truncated(wide: u64) -> Self {
                wide as Self
            }
        }
    )*};
}
integers!(u32, u64, usize);

impl<T: Integer> Convertible for T {
    #[inline(always)]
    fn as_u64(self) -> u64 {
        self.widened()
    }
}

impl Convertible for bool {
    #[inline(always)]
    fn as_u64(self) -> u64 {
        self.into()
    }
}

/// Defines functions that are always inlined.
macro_rules! inlined {
    ($($function:item)*) => { $(#[inline(always)] $function)* };
}

inlined! {
    /// `operation` on two integers of type `T`, or `None` for other types. The optimiser decides it.
    fn wrapping_as<T: Integer, A: Element>(a: &A, b: &dyn Any, operation: fn(u64, u64) -> u64) -> Option<A> {
        let a = (a as &dyn Any).downcast_ref::<T>()?;
        let b = b.downcast_ref::<T>()?;
        let result = T::truncated(operation(a.widened(), b.widened()));
        (&result as &dyn Any).downcast_ref().copied()
    }

    fn wrapping<A: Element>(a: &A, b: &dyn Any, operation: fn(u64, u64) -> u64) -> Option<A> {
        if const { size_of::<A>() > 8 } {
            return None;
        }
        (wrapping_as::<usize, A>(a, b, operation))
            .or(wrapping_as::<u32, A>(a, b, operation))
            .or(wrapping_as::<u64, A>(a, b, operation))
    }

    pub fn add<A: Element + Add<B, Output = A>, B: Element>(a: A, b: B) -> A {
        if let Some(sum) = wrapping(&a, &b, u64::wrapping_add) { sum } else { a + b }
    }
    pub fn sub<A: Element + Sub<B, Output = A>, B: Element>(a: A, b: B) -> A {
        if let Some(difference) = wrapping(&a, &b, u64::wrapping_sub) { difference } else { a - b }
    }
    pub fn mul<A: Element + Mul<B, Output = A>, B: Element>(a: A, b: B) -> A {
        if let Some(product) = wrapping(&a, &b, u64::wrapping_mul) { product } else { a * b }
    }
    /// `a * b + c * d`.
    pub fn dot<A, B, C, D>(a: A, b: B, c: C, d: D) -> A
    where
        A: Element + Mul<B, Output = A> + Add<C, Output = A>,
        B: Element,
        C: Element + Mul<D, Output = C>,
        D: Element,
    {
        let like_a = |factor: &dyn Any| factor.downcast_ref::<A>().copied();
        if let (Some(b), Some(c), Some(d)) = (like_a(&b), like_a(&c), like_a(&d))
            && let Some(sum) = A::dot([a, c], [b, d])
        {
            return sum;
        }
        add(mul(a, b), mul(c, d))
    }
    /// `sum + a * b`, but that every other product waits in `held` for the next.
    pub fn add_product<S, A, B>(sum: S, a: A, b: B, held: &mut Option<(A, B)>) -> S
    where
        S: Element + Add<A, Output = S>,
        A: Element + Mul<B, Output = A> + Add<Output = A>,
        B: Element,
    {
        if const { !matches!(A::TYPE, ElementType::Field(_)) } {
            return add(sum, mul(a, b));
        }
        match held.take() {
            Some((c, d)) => add(sum, dot(a, b, c, d)),
            None => {
                *held = Some((a, b));
                sum
            }
        }
    }
    pub fn add_held<S, A, B>(sum: S, held: Option<(A, B)>) -> S
    where
        S: Element + Add<A, Output = S>,
        A: Element + Mul<B, Output = A>,
        B: Element,
    {
        if let Some((a, b)) = held { add(sum, mul(a, b)) } else { sum }
    }
    pub fn neg<T: Element + Neg<Output = T>>(a: T) -> T { -a }

    pub fn wrapping_add<T: Integer>(a: T, b: T) -> T { T::truncated(a.widened().wrapping_add(b.widened())) }
    pub fn wrapping_sub<T: Integer>(a: T, b: T) -> T { T::truncated(a.widened().wrapping_sub(b.widened())) }
    pub fn wrapping_mul<T: Integer>(a: T, b: T) -> T { T::truncated(a.widened().wrapping_mul(b.widened())) }
    /// One stands in for zero, after the fault is noted.
    pub fn divisor<T: Integer>(b: T, guard: Guard<'_>) -> T {
        if guard.holds(b.widened() != 0) { b } else { T::truncated(1) }
    }
    pub fn div<T: Integer>(a: T, b: T) -> T { T::truncated(a.widened() / b.widened()) }
    pub fn rem<T: Integer>(a: T, b: T) -> T { T::truncated(a.widened() % b.widened()) }
    pub fn min<T: Integer>(a: T, b: T) -> T { a.min(b) }
    pub fn max<T: Integer>(a: T, b: T) -> T { a.max(b) }

    pub fn not<T: Element + Not<Output = T>>(a: T) -> T { !a }
    pub fn and<T: Element + BitAnd<Output = T>>(a: T, b: T) -> T { a & b }
    pub fn or<T: Element + BitOr<Output = T>>(a: T, b: T) -> T { a | b }
    pub fn xor<T: Element + BitXor<Output = T>>(a: T, b: T) -> T { a ^ b }
    pub fn shl<T: Integer, B: Integer>(a: T, b: B) -> T { T::truncated(a.widened() << (b.widened() as u32 % T::BITS)) }
    pub fn shr<T: Integer, B: Integer>(a: T, b: B) -> T { T::truncated(a.widened() >> (b.widened() as u32 % T::BITS)) }
    pub fn rotate_left<T: Integer>(a: T, b: u32) -> T {
        let wide = a.widened();
        T::truncated(if T::BITS == 32 { (wide as u32).rotate_left(b).into() } else { wide.rotate_left(b) })
    }
    pub fn rotate_right<T: Integer>(a: T, b: u32) -> T { rotate_left(a, b.wrapping_neg()) }
    pub fn reverse_bits<T: Integer>(a: T) -> T { T::truncated(a.widened().reverse_bits() >> (64 - T::BITS)) }
    pub fn leading_zeros<T: Integer>(a: T) -> u32 { a.widened().leading_zeros() - (64 - T::BITS) }

    pub fn equal<T: Element + PartialEq>(a: T, b: T) -> bool { a == b }
    pub fn unequal<T: Element + PartialEq>(a: T, b: T) -> bool { a != b }
    pub fn less<T: Integer>(a: T, b: T) -> bool { a < b }
    pub fn at_most<T: Integer>(a: T, b: T) -> bool { a <= b }
    pub fn greater<T: Integer>(a: T, b: T) -> bool { a > b }
    pub fn at_least<T: Integer>(a: T, b: T) -> bool { a >= b }

    pub fn square<F: Scalar>(a: F) -> F { a.square() }
    /// Zero stands in for the inverse of zero.
    pub fn inverse<F: Scalar>(a: F) -> F { a.inverse().unwrap_or_default() }
    pub fn double<T: Element + AdditiveGroup>(a: T) -> T { a.double() }
    pub fn is_zero<T: Element + Zero>(a: T) -> bool { a.is_zero() }
    pub fn into_group<C: Curve>(a: Affine<C>) -> Projective<C> { a.into() }
    pub fn into_affine<C: Curve>(a: Projective<C>) -> Affine<C> { a.into_affine() }

    pub fn cast<S: Convertible, T: Integer>(a: S, _like: T) -> T { T::truncated(a.as_u64()) }
    pub fn convert<S: Convertible, T: Element + From<S>>(a: S, _like: T) -> T { a.into() }
    pub fn select<T>(condition: bool, then: T, otherwise: T) -> T { if condition { then } else { otherwise } }

    pub fn zero<T: Element + Zero>() -> T { T::zero() }
    pub fn one<T: Element + One>() -> T { T::one() }
    /// Ties the type of a literal to that of its operand.
    pub fn constant<T>(_operand: T, value: T) -> T { value }
    pub fn range(start: usize, end: usize) -> Range<usize> { start..end }
    /// Ties together the types of a reducer's operation.
    pub fn operation<T, F: Fn(&Faults, T, T) -> T + Copy>(operation: F) -> F { operation }

    pub fn array<T, const N: usize>(array: [T; N]) -> [T; N] {
        const { assert!(N > 0, "an array in a loop cannot be empty") };
        array
    }
    /// The first element stands in for one out of range, after the fault is noted.
    pub fn item<'a, T, const N: usize>(array: &'a [T; N], index: usize, guard: Guard<'_>) -> &'a T {
        &array[if guard.holds(index < N) { index } else { 0 }]
    }
    /// The index comes first, so that it may read the array.
    pub fn item_mut<'a, T, const N: usize>(index: usize, array: &'a mut [T; N], guard: Guard<'_>) -> &'a mut T {
        &mut array[if guard.holds(index < N) { index } else { 0 }]
    }
}
