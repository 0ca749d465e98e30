//! One lane of arkworks' own arithmetic, for any field on any processor.

use std::marker::PhantomData;

use super::{Lanes, Mask};
use crate::{Scalar, as_bytes};

/// The field `F`. Every value is fully reduced.
#[derive(Clone, Copy, Default)]
pub struct Portable<F>(PhantomData<F>);

impl<F: Scalar> Lanes for Portable<F> {
    const WIDTH: usize = 1;
    const BYTES: usize = size_of::<F>();
    const EXTRA_BITS: usize = 0;
    type Value = F;
    type Factor = F;

    fn run<T>(&self, work: impl FnOnce() -> T) -> T {
        work()
    }

    fn load<'a>(&self, at: impl Fn(usize) -> &'a [u8]) -> F {
        self.splat(at(0))
    }

    fn splat(&self, bytes: &[u8]) -> F {
        F::from_limb_bytes(&bytes[..Self::BYTES])
    }

    fn store(&self, value: F, bytes: &mut [u8], at: impl Fn(usize) -> usize) {
        bytes[at(0)..][..Self::BYTES].copy_from_slice(as_bytes(&[value]));
    }

    fn zero(&self) -> F {
        F::ZERO
    }

    fn add(&self, a: F, b: F) -> F {
        a + b
    }

    fn sub<const K: usize>(&self, a: F, b: F) -> F {
        a - b
    }

    fn reduce<const K: usize>(&self, a: F) -> F {
        a
    }

    fn mul(&self, a: F, b: F) -> F {
        a * b
    }

    fn factor(&self, z: F, _: usize) -> F {
        z
    }

    fn mul_by(&self, z: &F, b: F) -> F {
        self.mul(*z, b)
    }

    fn equal(&self, a: F, b: F) -> Mask {
        (a == b).into()
    }

    fn select(&self, mask: Mask, set: F, clear: F) -> F {
        if mask & 1 != 0 { set } else { clear }
    }
}
