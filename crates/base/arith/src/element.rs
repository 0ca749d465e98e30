//! Which arkworks types a device can hold, and their bytes.
//!
//! Host memory, device memory and the point sections of a zkey share one layout: Montgomery form
//! in little-endian limbs, `c0` before `c1`, `x` before `y`, and all zeros for the identity.
//! arkworks does not promise that layout, so it is asserted at compile time.
#![allow(unsafe_code)]

use std::mem::offset_of;

use ark_ec::short_weierstrass::{Affine, Projective, SWCurveConfig};
use ark_ff::{Fp, Fp2, Fp2Config, MontBackend, MontConfig, PrimeField};

use crate::{ElementType, FieldSpec, GroupSpec};

const _: () = assert!(cfg!(target_endian = "little"));

/// A value that a device can hold: a field element, a point, a `u32`, `u64` or `usize`, or an array
/// of them.
#[diagnostic::on_unimplemented(
    message = "a device cannot hold a value of type `{Self}`",
    note = "use a field element, a point, `u32`, `u64`, `usize`, or an array of them; dereference a reference"
)]
pub trait Element: ElementExt {}

#[diagnostic::do_not_recommend]
impl<T: ElementExt> Element for T {}

/// The bytes of an [`Element`], for the code that moves it to and from files and devices.
///
/// # Safety
/// When [`Self::IS_PLAIN`] holds, the type must have no padding and accept every bit pattern.
/// [`Self::TYPE`] must describe it.
pub unsafe trait ElementExt: Copy + Send + Sync + 'static {
    /// Whether the compiler laid the type out as devices expect.
    const IS_PLAIN: bool;

    /// What a kernel sees.
    const TYPE: ElementType;

    /// Reads one element from bytes of any alignment, without checking its range.
    ///
    /// # Panics
    /// If `bytes` is not exactly one element long.
    #[inline]
    fn from_limb_bytes(bytes: &[u8]) -> Self {
        const { assert!(Self::IS_PLAIN) };
        assert_eq!(bytes.len(), size_of::<Self>());
        // SAFETY: the length was checked, and every bit pattern is a value of the type.
        unsafe { bytes.as_ptr().cast::<Self>().read_unaligned() }
    }

    /// `a b + c d`, for a type that has a quicker way than two products.
    #[inline(always)]
    fn dot(_a_c: [Self; 2], _b_d: [Self; 2]) -> Option<Self> {
        None
    }

    /// Whether every coordinate is below the modulus. arkworks may loop forever inverting one
    /// that is not, so check what comes from a file or a device before computing with it.
    fn is_reduced(&self) -> bool;
}

// SAFETY: the type is an array of `N` limbs and a marker of size zero.
unsafe impl<C: MontConfig<N>, const N: usize> ElementExt for Fp<MontBackend<C, N>, N> {
    const IS_PLAIN: bool = size_of::<Self>() == 8 * N;
    const TYPE: ElementType = ElementType::Field(FieldSpec::of::<Self>);

    #[inline(always)]
    fn dot(a_c: [Self; 2], b_d: [Self; 2]) -> Option<Self> {
        crate::dot::dot(a_c, b_d)
    }

    #[inline]
    fn is_reduced(&self) -> bool {
        self.0 < C::MODULUS
    }
}

// SAFETY: two plain halves fill the type.
unsafe impl<C: Fp2Config<Fp: Element>> ElementExt for Fp2<C> {
    const IS_PLAIN: bool =
        C::Fp::IS_PLAIN && offset_of!(Self, c0) == 0 && size_of::<Self>() == 2 * size_of::<C::Fp>();
    const TYPE: ElementType = ElementType::Extension;

    fn is_reduced(&self) -> bool {
        self.c0.is_reduced() && self.c1.is_reduced()
    }
}

// SAFETY: two plain coordinates fill the type; `Curve` rules out an infinity flag.
unsafe impl<C: Curve> ElementExt for Affine<C> {
    const IS_PLAIN: bool = C::BaseField::IS_PLAIN
        && offset_of!(Self, x) == 0
        && size_of::<Self>() == 2 * size_of::<C::BaseField>();
    const TYPE: ElementType = ElementType::Affine(GroupSpec::of::<C>);

    fn is_reduced(&self) -> bool {
        self.x.is_reduced() && self.y.is_reduced()
    }
}

// SAFETY: three plain coordinates fill the type.
unsafe impl<C: Curve> ElementExt for Projective<C> {
    const IS_PLAIN: bool = C::BaseField::IS_PLAIN
        && offset_of!(Self, x) == 0
        && offset_of!(Self, y) == size_of::<C::BaseField>()
        && size_of::<Self>() == 3 * size_of::<C::BaseField>();
    const TYPE: ElementType = ElementType::Jacobian(GroupSpec::of::<C>);

    fn is_reduced(&self) -> bool {
        [self.x, self.y, self.z].is_reduced()
    }
}

// SAFETY: an array adds no padding.
unsafe impl<T: Element, const N: usize> ElementExt for [T; N] {
    const IS_PLAIN: bool = T::IS_PLAIN && N > 0;
    const TYPE: ElementType = ElementType::Array(&T::TYPE, N);

    fn is_reduced(&self) -> bool {
        self.iter().all(T::is_reduced)
    }
}

macro_rules! primitives {
    ($($type:ty: $kind:ident, $is_plain:expr;)*) => {$(
        // SAFETY: an unsigned integer is plain, and `bool` does not claim to be.
        unsafe impl ElementExt for $type {
            const IS_PLAIN: bool = $is_plain;
            const TYPE: ElementType = ElementType::$kind;

            fn is_reduced(&self) -> bool {
                true
            }
        }
    )*};
}

primitives! {
    bool: Flag, false;
    u32: Word, true;
    u64: Index, true;
    usize: Index, usize::BITS == 64;
}

/// `len` elements with every bit clear, or `None` if memory is short. The system maps each page when
/// it is first touched, so the threads that fill the vector share that cost.
pub(crate) fn zeroed<T: Element>(len: usize) -> Option<Vec<T>> {
    const { assert!(T::IS_PLAIN) };
    if len == 0 {
        return Some(Vec::new());
    }
    let layout = std::alloc::Layout::array::<T>(len).ok()?;
    // SAFETY: the size is not zero, since no plain type is empty.
    let start = unsafe { std::alloc::alloc_zeroed(layout) };
    // SAFETY: the global allocator made it for `len` elements, and zeros are a value of the type.
    (!start.is_null()).then(|| unsafe { Vec::from_raw_parts(start.cast(), len, len) })
}

/// The bytes of a slice of elements.
pub fn as_bytes<T: Element>(elements: &[T]) -> &[u8] {
    const { assert!(T::IS_PLAIN) };
    // SAFETY: a plain type has no padding, so all these bytes are initialised.
    unsafe { std::slice::from_raw_parts(elements.as_ptr().cast(), size_of_val(elements)) }
}

/// The bytes of a slice of elements, for writing.
pub fn as_bytes_mut<T: Element>(elements: &mut [T]) -> &mut [u8] {
    const { assert!(T::IS_PLAIN) };
    // SAFETY: a plain type has no padding and accepts every bit pattern.
    unsafe { std::slice::from_raw_parts_mut(elements.as_mut_ptr().cast(), size_of_val(elements)) }
}

/// The elements in `bytes`, with their ranges unchecked, if those are aligned and end with one.
pub fn view<T: Element>(bytes: &[u8]) -> Option<&[T]> {
    const { assert!(T::IS_PLAIN) };
    // SAFETY: a plain type accepts every bit pattern.
    let (before, elements, after) = unsafe { bytes.align_to() };
    (before.is_empty() && after.is_empty()).then_some(elements)
}

/// Any arkworks prime field in Montgomery form.
pub trait Scalar: PrimeField + Element {}

impl<F: PrimeField + Element> Scalar for F {}

/// Any arkworks short-Weierstrass curve over a prime field or its quadratic extension that stores
/// the identity as (0, 0).
pub trait Curve: SWCurveConfig<ZeroFlag = (), BaseField: Element, ScalarField: Scalar> {}

impl<C> Curve for C where C: SWCurveConfig<ZeroFlag = (), BaseField: Element, ScalarField: Scalar> {}
