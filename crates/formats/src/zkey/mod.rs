//! Groth16 proving keys in snarkjs's format.

mod check;
mod coefficients;
mod initial;
mod read;
mod stray;
mod write;

use std::fmt;

use ark_ff::FftField;
use proofmill_arith::{PairingCurve, Points};

pub use self::coefficients::{Coefficient, Coefficients, Matrix};
pub use self::initial::InitialZkey;
pub use self::read::ZkeyFile;
use crate::container::{Format, Section, validate_wires};
use crate::groth16::validate_setup_point;
use crate::source::named;
use crate::{Cause, Error, FileKind, VerifyingKey};

const PROTOCOL: Section = Section::new(1, "protocol");
const HEADER: Section = Section::new(2, "header");
const IC: Section = Section::new(3, "IC points");
const COEFFICIENTS: Section = Section::new(4, "coefficients");
const A: Section = Section::new(5, "A points");
const B1: Section = Section::new(6, "B1 points");
const B2: Section = Section::new(7, "B2 points");
const C: Section = Section::new(8, "C points");
const H: Section = Section::new(9, "H points");
const CONTRIBUTIONS: Section = Section::new(10, "contributions");
const FORMAT: Format = Format {
    kind: FileKind::Zkey,
    magic: *b"zkey",
    version: 1,
    newest_version: 2,
    sections: &[
        PROTOCOL,
        HEADER,
        IC,
        COEFFICIENTS,
        A,
        B1,
        B2,
        C,
        H,
        CONTRIBUTIONS,
    ],
};

/// Groth16's number in section 1.
const GROTH16: usize = 1;
/// Section 10 starts with a hash of the circuit.
const CIRCUIT_HASH_BYTES: usize = 64;

/// A Groth16 proving key. uⱼ, vⱼ and wⱼ are wire j's polynomials in A, B and C, at the secret τ.
///
/// The five long lists of points are neither read nor checked on loading. A damaged point gives a
/// proof that fails to verify.
pub struct Zkey<E: PairingCurve> {
    /// The part that checks proofs.
    pub verifying_key: VerifyingKey<E>,
    /// β in G1.
    #[doc(hidden)]
    pub beta_g1: E::G1Affine,
    /// δ in G1.
    #[doc(hidden)]
    pub delta_g1: E::G1Affine,
    /// The number of wires, the constant included.
    pub wires: usize,
    /// The number of public signals, which are wires 1 to `public`.
    pub public: usize,
    /// The number of rows n, a power of two for which the field has a root of unity of order 2n.
    pub domain_size: usize,
    /// The matrices A and B, with the rows that bind the public signals. C is not stored.
    #[doc(hidden)]
    pub coefficients: Coefficients<E::ScalarField>,
    /// uⱼ in G1, for every wire.
    #[doc(hidden)]
    pub a: Points<E::G1Curve>,
    /// vⱼ in G1, for every wire.
    #[doc(hidden)]
    pub b1: Points<E::G1Curve>,
    /// vⱼ in G2, for every wire.
    #[doc(hidden)]
    pub b2: Points<E::G2Curve>,
    /// (β·uⱼ + α·vⱼ + wⱼ)/δ in G1, for the private wires.
    #[doc(hidden)]
    pub c: Points<E::G1Curve>,
    /// L₂ᵢ₊₁(τ)/δ in G1 for i below n, where L is the Lagrange basis of the domain of 2n points.
    #[doc(hidden)]
    pub h: Points<E::G1Curve>,
    /// How many parties contributed to the key, if the file says.
    #[doc(hidden)]
    pub contributions: Option<usize>,
}

impl<E: PairingCurve> Zkey<E> {
    /// Whether the key has had no contribution, which makes it fit for tests only.
    pub fn lacks_contribution(&self) -> bool {
        self.contributions == Some(0) || self.verifying_key.is_forgeable()
    }

    /// Checks a key that was made or changed in memory, as [`ZkeyFile::parse`] checks a file.
    pub fn validate(&self) -> Result<(), Error> {
        named("key in memory", || self.validate_contents())
    }

    /// The part of [`Self::validate`] that reads no long list, and that indexing relies on.
    #[doc(hidden)]
    pub fn validate_shape(&self) -> Result<(), Error> {
        named("key in memory", || self.validate_lengths())
    }

    fn validate_lengths(&self) -> Result<(), Cause> {
        validate_sizes::<E>(self.wires, self.public, self.domain_size)?;
        for (section, found, expected) in [
            (IC, self.verifying_key.ic.len(), self.public + 1),
            (A, self.a.len(), self.wires),
            (B1, self.b1.len(), self.wires),
            (B2, self.b2.len(), self.wires),
            (C, self.c.len(), self.wires - self.public - 1),
            (H, self.h.len(), self.domain_size),
        ] {
            if found != expected {
                let problem = format!("has {found} points instead of {expected}");
                return Err(Cause::malformed(section, problem));
            }
        }
        Ok(())
    }

    fn validate_contents(&self) -> Result<(), Cause> {
        self.validate_lengths()?;
        let validate_points = || {
            validate_setup_point("beta in G1", &self.beta_g1)?;
            validate_setup_point("delta in G1", &self.delta_g1)?;
            self.verifying_key.validate()
        };
        let (points, entries) = rayon::join(validate_points, || {
            self.coefficients.validate(self.domain_size, self.wires)
        });
        points.and(entries)
    }
}

fn validate_sizes<E: PairingCurve>(wires: usize, public: usize, rows: usize) -> Result<(), Cause> {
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
            a: self.a.clone(),
            b1: self.b1.clone(),
            b2: self.b2.clone(),
            c: self.c.clone(),
            h: self.h.clone(),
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
