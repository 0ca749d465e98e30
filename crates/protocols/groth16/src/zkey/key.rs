//! A zkey in memory, and what makes it usable.

use std::fmt;

use ark_ff::FftField;
use proofmill_arith::PairingCurve;
use proofmill_formats::CauseExt;
use proofmill_formats::container::validate_wires;
use proofmill_formats::points::validate_setup_point;
use proofmill_formats::{Cause, Error, named};

use super::coefficients::Coefficients;
use super::sections::{A, B1, B2, C, H, HEADER, IC};
use crate::proof::VerifyingKey;
use crate::queries::Queries;

/// A Groth16 proving key.
///
/// The five long lists of points are neither read nor checked on loading. A damaged point gives a
/// proof that fails to verify.
pub struct Zkey<E: PairingCurve> {
    /// The part that checks proofs.
    pub verifying_key: VerifyingKey<E>,
    /// The number of wires, the constant included.
    pub wires: usize,
    /// The number of public signals, which are wires 1 to `public`.
    pub public: usize,
    /// The number of rows n, a power of two for which the field has a root of unity of order 2n.
    pub domain_size: usize,
    /// The matrices A and B, with the rows that bind the public signals. C is not stored.
    pub(crate) coefficients: Coefficients<E::ScalarField>,
    /// H holds L₂ᵢ₊₁(τ)/δ for i below n, where L is the Lagrange basis of the domain of 2n points.
    pub(crate) queries: Queries<E>,
    /// How many parties contributed to the key, if the file says.
    pub(crate) contributions: Option<usize>,
}

impl<E: PairingCurve> Zkey<E> {
    /// Whether the key has had no contribution, which makes it fit for tests only.
    pub fn lacks_contribution(&self) -> bool {
        self.contributions == Some(0) || self.verifying_key.is_forgeable()
    }

    /// Checks a key that was made or changed in memory, as
    /// [`ZkeyFile::parse`](crate::ZkeyFile::parse) checks a file.
    pub fn validate(&self) -> Result<(), Error> {
        named("key in memory", || self.validate_contents())
    }

    fn validate_lengths(&self) -> Result<(), Cause> {
        validate_sizes::<E>(self.wires, self.public, self.domain_size)?;
        for (section, found, expected) in [
            (IC, self.verifying_key.ic.len(), self.public + 1),
            (A, self.queries.a.len(), self.wires),
            (B1, self.queries.b1.len(), self.wires),
            (B2, self.queries.b2.len(), self.wires),
            (C, self.queries.l.len(), self.wires - self.public - 1),
            (H, self.queries.h.len(), self.domain_size),
        ] {
            if found != expected {
                let problem = format!("has {found} points instead of {expected}");
                return Err(Cause::malformed(section, problem));
            }
        }
        Ok(())
    }

    pub(super) fn validate_contents(&self) -> Result<(), Cause> {
        self.validate_lengths()?;
        let validate_points = || {
            validate_setup_point("beta in G1", &self.queries.beta_g1)?;
            validate_setup_point("delta in G1", &self.queries.delta_g1)?;
            self.verifying_key.validate()
        };
        let (points, entries) = rayon::join(validate_points, || {
            self.coefficients.validate(self.domain_size, self.wires)
        });
        points.and(entries)
    }
}

/// What other layers need of [`Zkey`], and users do not.
pub trait ZkeyExt<E: PairingCurve>: Sized {
    /// The part of [`Zkey::validate`] that covers what a caller can change: the counts and the verifying key.
    fn validate_header(&self) -> Result<(), Error>;

    /// The prover's points.
    fn queries(&self) -> &Queries<E>;

    /// The prover's points, for tests that damage a key.
    fn queries_mut(&mut self) -> &mut Queries<E>;

    /// The entries of the matrices A and B.
    fn coefficients(&self) -> &Coefficients<E::ScalarField>;

    /// The entries of A and B, for tests that damage a key.
    fn coefficients_mut(&mut self) -> &mut Coefficients<E::ScalarField>;
}

impl<E: PairingCurve> ZkeyExt<E> for Zkey<E> {
    fn validate_header(&self) -> Result<(), Error> {
        named("key in memory", || {
            self.validate_lengths()?;
            self.verifying_key.validate()
        })
    }

    fn queries(&self) -> &Queries<E> {
        &self.queries
    }

    fn queries_mut(&mut self) -> &mut Queries<E> {
        &mut self.queries
    }

    fn coefficients(&self) -> &Coefficients<E::ScalarField> {
        &self.coefficients
    }

    fn coefficients_mut(&mut self) -> &mut Coefficients<E::ScalarField> {
        &mut self.coefficients
    }
}

/// Checks the header's counts. The quotient is evaluated on a coset within the domain of twice
/// `rows` points, so the field must have a root of unity of that order.
pub(super) fn validate_sizes<E: PairingCurve>(
    wires: usize,
    public: usize,
    rows: usize,
) -> Result<(), Cause> {
    validate_wires(HEADER, wires, public)?;
    if !rows.is_power_of_two() {
        let problem = format!("has a domain of {rows} points, which is not a power of two");
        return Err(Cause::malformed(HEADER, problem));
    }
    let log_size = rows.ilog2();
    if log_size >= E::ScalarField::TWO_ADICITY {
        return Err(Cause::DomainTooLarge { log_size });
    }
    Ok(())
}

/// The long lists are shared, not copied. A derived `Clone` would ask it of the curves' configs.
impl<E: PairingCurve> Clone for Zkey<E> {
    fn clone(&self) -> Self {
        Self {
            verifying_key: self.verifying_key.clone(),
            coefficients: self.coefficients.clone(),
            queries: self.queries.clone(),
            ..*self
        }
    }
}

impl<E: PairingCurve> fmt::Debug for Zkey<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Zkey"))
            .field("wires", &self.wires)
            .field("public", &self.public)
            .field("domain_size", &self.domain_size)
            .field("coefficients", &self.coefficients.len())
            .field("contributions", &self.contributions)
            .finish_non_exhaustive()
    }
}
