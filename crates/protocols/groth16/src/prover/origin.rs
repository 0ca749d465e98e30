//! All that differs between the keys of different tools: the root of unity, and what H holds.
//!
//! With n rows and Z = Xⁿ − 1, a proof needs (A·B − C)(τ)/δ in G1. A key offers it in one of two
//! bases:
//!
//! - n points L₂ᵢ₊₁(τ)/δ, the odd Lagrange polynomials of the domain of 2n points. They go with the
//!   values of A·B − C at the odd powers of that domain's root.
//! - n − 1 points τⁱ·Z(τ)/δ. They go with the coefficients of (A·B − C)/Z.

use proofmill_arith::Scalar;
use proofmill_poly::ntt::Domain;

use crate::{Error, lagrange};

/// Which setup made a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    /// The odd Lagrange basis, on snarkjs's roots.
    Snarkjs,
    /// The odd Lagrange basis, on arkworks' roots: ark-circom's `CircomReduction`.
    ArkCircom,
    /// Powers of τ, on arkworks' roots: libsnark's reduction, as in ark-groth16, bellman,
    /// bellperson and gnark. On BLS12-381 they all derive their roots from 7.
    Libsnark,
}

impl Origin {
    /// The points that the rows stand for, and the coset on which A·B − C is evaluated.
    pub fn domain<F: Scalar>(self, log_size: u32) -> Result<Domain<F>, Error> {
        let g = match self {
            Self::Snarkjs => lagrange::Domain::<F>::new(log_size)?.g(),
            Self::ArkCircom => Domain::<F>::new(log_size + 1)?.root(),
            Self::Libsnark => return Ok(Domain::new(log_size)?),
        };
        Ok(Domain::new(log_size)?
            .with_root(g.square())?
            .with_shift(g)?)
    }

    /// Whether H goes with the quotient's coefficients.
    pub fn has_powers_of_tau(self) -> bool {
        self == Self::Libsnark
    }

    /// What to report when sound devices give no valid proof. The remedies differ.
    pub fn blame(self) -> Error {
        match self {
            Self::Snarkjs => Error::WitnessOrKey,
            Self::ArkCircom | Self::Libsnark => Error::CircuitOrKey,
        }
    }
}
