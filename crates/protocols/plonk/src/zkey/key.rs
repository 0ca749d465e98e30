//! A proving key in host memory.

use std::sync::Arc;

use proofmill_arith::{GroupSpec, PairingCurve, Points, Scalar};
use proofmill_formats::root_of_unity;
use proofmill_poly::ntt::{self, Domain};

use crate::variant::Variant;
use crate::verifying_key::VerifyingKey;

/// A wire that the setup has added: a sum of two earlier ones.
#[derive(Clone, Copy)]
pub(crate) struct Addition<F> {
    pub wires: [u32; 2],
    pub factors: [F; 2],
}

/// A proving key whose wires and coefficients have been checked. Cloning copies none of it.
pub struct Zkey<E: PairingCurve> {
    pub(crate) verifying_key: VerifyingKey<E>,
    /// Those of a witness. The additions' follow them.
    pub(crate) wires: usize,
    pub(crate) additions: Arc<Vec<Addition<E::ScalarField>>>,
    /// The wires of each gate.
    pub(crate) columns: Arc<[Vec<u32>; 3]>,
    /// The coefficients of qL, qR, qO, qM, qC and the three σ.
    pub(crate) fixed: Arc<Vec<E::ScalarField>>,
    /// Unchecked, and perhaps in a mapped file.
    pub(crate) powers: Points<E::G1Curve>,
    pub(crate) is_for_tests: bool,
}

impl<E: PairingCurve> Clone for Zkey<E> {
    fn clone(&self) -> Self {
        Self {
            verifying_key: self.verifying_key.clone(),
            additions: self.additions.clone(),
            columns: self.columns.clone(),
            fixed: self.fixed.clone(),
            powers: self.powers.clone(),
            ..*self
        }
    }
}

/// snarkjs's domain of 2^`log_size` points.
pub(crate) fn domain<F: Scalar>(log_size: u32) -> ntt::Result<Domain<F>> {
    let root = root_of_unity(log_size).unwrap_or_default();
    Domain::new(log_size)?.with_root(root)
}

impl<E: PairingCurve> Zkey<E> {
    /// The key that checks its proofs.
    pub fn verifying_key(&self) -> &VerifyingKey<E> {
        &self.verifying_key
    }

    /// The number of values in a witness.
    pub fn wires(&self) -> usize {
        self.wires
    }

    /// The number of gates.
    pub fn gates(&self) -> usize {
        self.columns[0].len()
    }

    /// Its domain, doubled so many times.
    pub(crate) fn domain(&self, doublings: u32) -> ntt::Result<Domain<E::ScalarField>> {
        domain(self.verifying_key.log_size + doublings)
    }
}

/// What other layers need of [`Zkey`], and users do not.
pub trait ZkeyExt<E: PairingCurve> {
    /// Its powers of τ, which nothing has checked.
    fn powers(&self) -> &Points<E::G1Curve>;

    /// Whether its maker, or anyone, knows τ.
    fn lacks_contribution(&self) -> bool;

    /// A rough time for one proof on the CPU.
    fn cpu_seconds(&self) -> f64;
}

impl<E: PairingCurve> ZkeyExt<E> for Zkey<E> {
    fn powers(&self) -> &Points<E::G1Curve> {
        &self.powers
    }

    fn lacks_contribution(&self) -> bool {
        self.is_for_tests || self.verifying_key.is_forgeable()
    }

    fn cpu_seconds(&self) -> f64 {
        // The MSMs in units of the domain, and half as much again for the rest.
        let sums = match self.verifying_key.variant {
            Variant::Plonk => 9.0 * 1.5,
            Variant::Fflonk => 28.0 * 1.5,
        };
        let bits = <E::ScalarField as ark_ff::PrimeField>::MODULUS_BIT_SIZE as _;
        let n = self.verifying_key.domain_size();
        sums * proofmill_msm::cpu_seconds(&GroupSpec::of::<E::G1Curve>(), bits, n)
    }
}
