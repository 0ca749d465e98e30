//! Secrets from the operating system.

use ark_ff::PrimeField;
use proofmill_arith::Secret;
use rand::RngCore;
use rand::rngs::OsRng;

use crate::error::{Error, Result};

/// Fresh scalars. Reducing twice as many bytes as the modulus has leaves a bias below 1/r.
pub fn secret_scalars<F: PrimeField>(count: usize) -> Result<Secret<F>> {
    let width = 2 * size_of::<F>();
    let mut bytes = Secret::from(vec![0; count * width]);
    (OsRng.try_fill_bytes(&mut bytes)).map_err(Error::Randomness)?;
    // arkworks' own reduction of bytes leaves copies of them on the heap.
    let radix = F::from(u128::MAX) + F::ONE;
    let scalar = |bytes: &[u8]| {
        let digits = bytes.as_chunks().0.iter();
        digits.fold(F::ZERO, |sum, digit| {
            sum * radix + F::from(u128::from_le_bytes(*digit))
        })
    };
    Ok(bytes.chunks(width).map(scalar).collect())
}
