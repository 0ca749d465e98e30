//! A public random value, and the slow hash that makes a seed of it.

use proofmill_device::timeline;
use sha2::{Digest, Sha256};

use crate::error::{Error, Result};
use crate::job::{Job, Run, USUAL_BEACON_LIMIT, cost};

/// Hashes between two reports of progress.
const LOG_STRIDE: u8 = 16;

/// A value that nobody could foresee, such as a later block's hash, to which SHA-256 is applied 2^e times.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Beacon {
    pub(crate) value: Vec<u8>,
    pub(crate) exponent: u8,
}

impl Beacon {
    /// The greatest exponent that is computed unless more is allowed. It takes some minutes.
    pub const USUAL_LIMIT: u8 = USUAL_BEACON_LIMIT;

    /// The beacon of 1 to 255 bytes in hexadecimal, with an exponent from 10 to 63.
    pub(crate) fn parse(value: &str, exponent: u32) -> Result<Self> {
        let digits = value.trim();
        let digits = (digits.strip_prefix("0x").or(digits.strip_prefix("0X"))).unwrap_or(digits);
        let value = hex::decode(digits)
            .ok()
            .filter(|bytes| (1..256).contains(&bytes.len()));
        let value = value.ok_or_else(|| {
            Error::Argument(
                "the beacon must be 1 to 255 bytes, each as two hexadecimal digits".into(),
            )
        })?;
        match exponent {
            10..=63 => Ok(Self {
                value,
                exponent: exponent as u8,
            }),
            _ => Err(Error::Argument(format!(
                "the beacon's exponent is {exponent}, but must be from 10 to 63"
            ))),
        }
    }

    /// The value, in hexadecimal.
    pub fn value(&self) -> String {
        hex::encode(&self.value)
    }

    /// The e of its 2^e hashes.
    pub fn exponent(&self) -> u32 {
        self.exponent.into()
    }

    /// The cost of [`Self::seed`], if `job` allows it.
    pub(crate) fn cost(&self, job: &Job<'_>) -> Result<u64> {
        let (exponent, limit) = (self.exponent, job.beacon_limit.min(63));
        if exponent > limit {
            return Err(Error::SlowBeacon { exponent, limit });
        }
        // Past this a bar would not move anyway, and the sum of many costs still fits.
        Ok(cost::BEACON << exponent.min(36))
    }

    pub(crate) fn seed(&self, run: &Run<'_>) -> Result<[u8; 32]> {
        let _span = timeline::span("beacon");
        let mut seed = Sha256::digest(&self.value);
        let stride = 1 << LOG_STRIDE.min(self.exponent);
        for done in 2..=1u64 << self.exponent {
            seed = Sha256::digest(seed);
            if done & (stride - 1) == 0 {
                run.advance(cost::BEACON, stride as usize)?;
            }
        }
        Ok(seed.into())
    }
}
