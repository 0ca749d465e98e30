//! Reading a zkey without copying its long sections.

use bytes::Bytes;
use proofmill_arith::{Curve, Points};
use proofmill_formats::CurveIdExt;

use proofmill_formats::container::{Container, Reader, Section};
use proofmill_formats::mapping::while_unchanged;
use proofmill_formats::{Cause, CurveId, Error, Protocol, SnarkjsCurve, constructors, named};

use super::coefficients::Coefficients;
use super::key::{Zkey, validate_sizes};
use super::sections::{
    A, B1, B2, C, CIRCUIT_HASH_BYTES, COEFFICIENTS, CONTRIBUTIONS, FORMAT, H, HEADER, IC,
};
use crate::proof::VerifyingKey;
use crate::queries::Queries;

/// A Groth16 key file whose outline has been checked.
pub struct ZkeyFile {
    pub(super) name: String,
    pub(super) whole: Bytes,
    curve: CurveId,
    pub(super) container: Container,
    /// Section 2, after its two primes.
    header: Reader,
}

impl ZkeyFile {
    constructors!();

    /// Finds the sections, and reads the protocol and the curve.
    fn outline(name: String, bytes: Bytes) -> Result<Self, Cause> {
        let container = Container::index(&FORMAT, bytes.clone())?;
        // The other sections mean other things in the other protocols, so this comes first.
        Protocol::of_zkey(&bytes)?.require(Protocol::Groth16)?;
        let mut header = container.section(HEADER)?;
        let base_prime = header.prime()?;
        let curve = CurveId::from_scalar_prime(&header.prime()?)?;
        if base_prime != curve.base_prime() {
            return Err(Cause::UnknownCurve);
        }
        Ok(Self {
            name,
            whole: bytes,
            curve,
            container,
            header,
        })
    }

    /// The curve of the key.
    pub fn curve(&self) -> CurveId {
        self.curve
    }

    /// The number of public signals, found without reading a point or a coefficient.
    pub fn public(&self) -> Result<usize, Error> {
        named(&self.name, || {
            let mut header = self.header.clone();
            let _wires = header.count()?;
            let public = header.count()?;
            let point_bytes = 2 * self.curve.base_prime().len();
            self.container.section(IC)?.items(public + 1, point_bytes)?;
            Ok(public)
        })
    }

    /// Checks the sizes, the header's points, IC and every coefficient, and returns a key that
    /// points into the file.
    pub fn parse<E: SnarkjsCurve>(&self) -> Result<Zkey<E>, Error> {
        let read = || {
            let key = self.view()?;
            key.validate_contents()?;
            Ok(key)
        };
        while_unchanged(&[&self.whole], || named(&self.name, read))
    }

    /// The key as slices of the file. Only its sizes are checked.
    fn view<E: SnarkjsCurve>(&self) -> Result<Zkey<E>, Cause> {
        self.curve.require(E::ID)?;
        let mut header = self.header.clone();
        let wires = header.count()?;
        let public = header.count()?;
        let domain_size = header.count()?;
        validate_sizes::<E>(wires, public, domain_size)?;
        let alpha_g1 = header.element()?;
        let beta_g1 = header.element()?;
        let beta_g2 = header.element()?;
        let gamma_g2 = header.element()?;
        let delta_g1 = header.element()?;
        let delta_g2 = header.element()?;
        Ok(Zkey {
            verifying_key: VerifyingKey {
                alpha_g1,
                beta_g2,
                gamma_g2,
                delta_g2,
                ic: self.points::<E::G1Curve>(IC, public + 1)?.iter().collect(),
            },
            wires,
            public,
            domain_size,
            coefficients: Coefficients::view(self.container.section(COEFFICIENTS)?)?,
            queries: Queries {
                beta_g1,
                delta_g1,
                a: self.points(A, wires)?,
                b1: self.points(B1, wires)?,
                b2: self.points(B2, wires)?,
                l: self.points(C, wires - public - 1)?,
                h: self.points(H, domain_size)?,
            },
            contributions: self.contributions()?,
        })
    }

    fn points<G: Curve>(&self, section: Section, count: usize) -> Result<Points<G>, Cause> {
        self.container.section(section)?.points(count)
    }
}

/// What other layers need of [`ZkeyFile`], and users do not.
pub trait ZkeyFileExt: Sized {
    /// How many parties contributed, if the file says.
    fn contributions(&self) -> Result<Option<usize>, Cause>;

    /// A section that must be present, from its start.
    fn section(&self, section: Section) -> Result<Reader, Cause>;
}

impl ZkeyFileExt for ZkeyFile {
    fn section(&self, section: Section) -> Result<Reader, Cause> {
        self.container.section(section)
    }

    fn contributions(&self) -> Result<Option<usize>, Cause> {
        let Some(mut section) = self.container.optional(CONTRIBUTIONS) else {
            return Ok(None);
        };
        section.take(CIRCUIT_HASH_BYTES)?;
        section.count().map(Some)
    }
}
