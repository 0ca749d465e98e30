//! Writing a prepared ceremony that records no contribution, for benchmarks and tests.

use std::io::{self, Write};

use proofmill_arith::{PairingCurve, as_bytes};

use super::sections::{
    ALPHA_LAGRANGE, ALPHA_TAU, BETA_G2, BETA_LAGRANGE, BETA_TAU, CONTRIBUTIONS, FORMAT, HEADER,
    LAGRANGE_G1, LAGRANGE_G2, TAU_G1, TAU_G2,
};
use crate::CurveIdExt;
use crate::SnarkjsCurve;
use crate::container::count_bytes;

/// The points of a prepared file, section by section.
pub struct WholePtau<E: PairingCurve> {
    /// k, for N = 2^k.
    pub power: u32,
    /// Section 2.
    pub tau_g1: Vec<E::G1Affine>,
    /// Section 3.
    pub tau_g2: Vec<E::G2Affine>,
    /// Section 4.
    pub alpha_tau: Vec<E::G1Affine>,
    /// Section 5.
    pub beta_tau: Vec<E::G1Affine>,
    /// Section 6.
    pub beta_g2: E::G2Affine,
    /// Section 12.
    pub lagrange_g1: Vec<E::G1Affine>,
    /// Section 13.
    pub lagrange_g2: Vec<E::G2Affine>,
    /// Section 14.
    pub alpha_lagrange: Vec<E::G1Affine>,
    /// Section 15.
    pub beta_lagrange: Vec<E::G1Affine>,
}

impl<E: SnarkjsCurve> WholePtau<E> {
    /// Writes the file, with its sections in snarkjs's order.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let prime = E::ID.base_prime();
        let power = self.power.to_le_bytes();
        FORMAT.write_start(out, FORMAT.sections.len() as u32)?;
        HEADER.write(out, &[&count_bytes(prime.len())?, &prime, &power, &power])?;
        TAU_G1.write(out, &[as_bytes(&self.tau_g1)])?;
        TAU_G2.write(out, &[as_bytes(&self.tau_g2)])?;
        ALPHA_TAU.write(out, &[as_bytes(&self.alpha_tau)])?;
        BETA_TAU.write(out, &[as_bytes(&self.beta_tau)])?;
        BETA_G2.write(out, &[as_bytes(&[self.beta_g2])])?;
        CONTRIBUTIONS.write(out, &[&count_bytes(0)?])?;
        LAGRANGE_G1.write(out, &[as_bytes(&self.lagrange_g1)])?;
        LAGRANGE_G2.write(out, &[as_bytes(&self.lagrange_g2)])?;
        ALPHA_LAGRANGE.write(out, &[as_bytes(&self.alpha_lagrange)])?;
        BETA_LAGRANGE.write(out, &[as_bytes(&self.beta_lagrange)])
    }
}
