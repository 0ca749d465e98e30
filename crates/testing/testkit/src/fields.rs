//! Fields narrower than any curve's. Both have roots of unity of order 2^32.
// The derive macro tests a feature of its own crate.
#![allow(unexpected_cfgs)]

use ark_ff::{Fp128, Fp192, MontBackend, MontConfig};

#[derive(MontConfig)]
#[modulus = "340282366920938463463374607393113505793"]
#[generator = "3"]
pub struct FourLimbsConfig;

/// The integers modulo 2^128 - 9 * 2^32 + 1, which leave no spare bit.
pub type FourLimbs = Fp128<MontBackend<FourLimbsConfig, 2>>;

#[derive(MontConfig)]
#[modulus = "1569275433846670190958947355801916604025588860931325034497"]
#[generator = "5"]
pub struct SixLimbsConfig;

/// The integers modulo 2^190 - 43 * 2^32 + 1, whose size is not a multiple of 16 bytes.
pub type SixLimbs = Fp192<MontBackend<SixLimbsConfig, 3>>;
