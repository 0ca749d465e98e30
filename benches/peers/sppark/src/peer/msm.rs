//! sppark's MSM in G1.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr;

use anyhow::Result;
use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ff::AdditiveGroup;
use peers_harness::Status;
use proofmill_arith::{Curve, as_bytes, as_bytes_mut};

/// One curve's functions: `MsmCalls` in `cuda/msm.cuh`.
#[repr(C)]
pub struct MsmCalls {
    upload: unsafe extern "C" fn(*const u8, usize, &mut *mut c_void) -> Status,
    resident: unsafe extern "C" fn(*mut c_void, *const u8, usize, *mut u8) -> Status,
    from_host: unsafe extern "C" fn(*const u8, *const u8, usize, *mut u8) -> Status,
    release: unsafe extern "C" fn(*mut c_void),
}

unsafe extern "C" {
    safe static SPPARK_MSM_BN254: MsmCalls;
    safe static SPPARK_MSM_BLS12_381: MsmCalls;
}

/// A curve that has a shim.
pub trait SpparkCurve: Curve {
    fn calls() -> &'static MsmCalls;
}

impl SpparkCurve for ark_bn254::g1::Config {
    fn calls() -> &'static MsmCalls {
        &SPPARK_MSM_BN254
    }
}

impl SpparkCurve for ark_bls12_381::g1::Config {
    fn calls() -> &'static MsmCalls {
        &SPPARK_MSM_BLS12_381
    }
}

/// Bases that stay on the card.
pub struct Bases<C: SpparkCurve> {
    handle: *mut c_void,
    len: usize,
    curve: PhantomData<C>,
}

impl<C: SpparkCurve> Bases<C> {
    pub fn upload(points: &[Affine<C>]) -> Result<Self> {
        let mut handle = ptr::null_mut();
        let len = points.len();
        // SAFETY: the shim reads `len` points of this curve, and is done with them on return.
        unsafe { (C::calls().upload)(as_bytes(points).as_ptr(), len, &mut handle).into_result() }?;
        Ok(Self {
            handle,
            len,
            curve: PhantomData,
        })
    }

    pub fn msm(&mut self, scalars: &[C::ScalarField]) -> Result<Projective<C>> {
        assert_eq!(scalars.len(), self.len);
        let scalars = as_bytes(scalars).as_ptr();
        // SAFETY: the handle is live, there is a scalar for each base, and `sum` holds a point.
        receive_sum(|sum| unsafe {
            (C::calls().resident)(self.handle, scalars, self.len, sum).into_result()
        })
    }
}

impl<C: SpparkCurve> Drop for Bases<C> {
    fn drop(&mut self) {
        // SAFETY: the handle came from this curve's `upload`, and is not used again.
        unsafe { (C::calls().release)(self.handle) }
    }
}

/// `mult_pippenger`, which takes everything from the host.
pub fn msm<C: SpparkCurve>(
    points: &[Affine<C>],
    scalars: &[C::ScalarField],
) -> Result<Projective<C>> {
    let len = points.len();
    assert_eq!(scalars.len(), len);
    let points = as_bytes(points).as_ptr();
    let scalars = as_bytes(scalars).as_ptr();
    // SAFETY: there are `len` points and scalars of this curve, and `sum` holds a point.
    receive_sum(|sum| unsafe { (C::calls().from_host)(points, scalars, len, sum).into_result() })
}

/// Gives `write` room for X, Y and Z. sppark and arkworks both use Jacobian coordinates.
fn receive_sum<C: Curve>(write: impl FnOnce(*mut u8) -> Result<()>) -> Result<Projective<C>> {
    let mut coordinates = [C::BaseField::ZERO; 3];
    write(as_bytes_mut(&mut coordinates).as_mut_ptr())?;
    let [x, y, z] = coordinates;
    Ok(Projective::new_unchecked(x, y, z))
}
