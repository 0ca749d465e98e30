//! sppark's NTT over the scalars of BN254.

use std::ffi::c_void;
use std::ptr;

use anyhow::Result;
use ark_bn254::Fr;
use ark_ff::AdditiveGroup;
use peers_harness::Status;
use proofmill_arith::{as_bytes, as_bytes_mut};
use proofmill_poly::ntt::Order;

unsafe extern "C" {
    fn sppark_ntt_root(log_size: u32, root: *mut u8) -> Status;
    fn sppark_ntt_upload(values: *const u8, log_size: u32, vector: &mut *mut c_void) -> Status;
    fn sppark_ntt_forward(vector: *mut c_void, to_bit_reversed: bool) -> Status;
    fn sppark_ntt_download(vector: *const c_void, values: *mut u8) -> Status;
    fn sppark_ntt_release(vector: *mut c_void);
}

/// The root that sppark uses for 2^`log_size` points.
pub fn root_of_unity(log_size: u32) -> Result<Fr> {
    let mut root = [Fr::ZERO];
    // SAFETY: the shim checks the size, and writes one element.
    unsafe { sppark_ntt_root(log_size, as_bytes_mut(&mut root).as_mut_ptr()).into_result() }?;
    Ok(root[0])
}

/// Values that stay on the card.
pub struct Vector {
    handle: *mut c_void,
    len: usize,
}

impl Vector {
    pub fn upload(values: &[Fr]) -> Result<Self> {
        let mut handle = ptr::null_mut();
        let len = values.len();
        assert!(len.is_power_of_two());
        let values = as_bytes(values).as_ptr();
        // SAFETY: the shim reads `len` elements, and is done with them on return.
        unsafe { sppark_ntt_upload(values, len.ilog2(), &mut handle).into_result() }?;
        Ok(Self { handle, len })
    }

    /// A forward transform in place, from natural order to `output`. It waits for the card.
    pub fn transform(&mut self, output: Order) -> Result<()> {
        // SAFETY: the handle is live.
        unsafe { sppark_ntt_forward(self.handle, output == Order::BitReversed).into_result() }
    }

    pub fn to_vec(&self) -> Result<Vec<Fr>> {
        let mut values = vec![Fr::ZERO; self.len];
        let target = as_bytes_mut(&mut values).as_mut_ptr();
        // SAFETY: the handle is live, and the shim writes as many elements as were uploaded.
        unsafe { sppark_ntt_download(self.handle, target).into_result() }?;
        Ok(values)
    }
}

impl Drop for Vector {
    fn drop(&mut self) {
        // SAFETY: the handle came from `sppark_ntt_upload`, and is not used again.
        unsafe { sppark_ntt_release(self.handle) }
    }
}
