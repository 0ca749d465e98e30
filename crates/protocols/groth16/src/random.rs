//! Secrets from the operating system.

use ark_ff::PrimeField;
use rand::RngCore;
use rand::rngs::OsRng;
use zeroize::Zeroizing;

use crate::Error;

/// A fresh non-zero scalar. Reducing twice as many bytes as the modulus has leaves a bias below
/// 1/r.
pub fn secret_scalar<F: PrimeField>() -> Result<F, Error> {
    let mut bytes = Zeroizing::new(vec![0; 2 * F::MODULUS_BIT_SIZE.div_ceil(8) as usize]);
    loop {
        OsRng
            .try_fill_bytes(&mut bytes)
            .map_err(Error::Randomness)?;
        let scalar = F::from_le_bytes_mod_order(&bytes);
        if !scalar.is_zero() {
            return Ok(scalar);
        }
    }
}

/// A weight for one of several equations that are checked together.
pub(crate) fn weight<F: PrimeField>() -> Result<F, Error> {
    let mut bytes = [0; 16];
    OsRng
        .try_fill_bytes(&mut bytes)
        .map_err(Error::Randomness)?;
    Ok(u128::from_le_bytes(bytes).into())
}
