//! snarkjs's powers of tau.
//!
//! A file of power k has τ⁰ … τ^(2N − 2) in G1 and τ⁰ … τ^(N − 1) in G2, for N = 2^k. Points are in
//! the layout of a zkey. Only the pages that hold the powers asked for are ever read.

mod prepared;
pub mod sections;
mod write;

use std::ops::Range;

use ark_ec::short_weierstrass::Affine;
use bytes::Bytes;
use proofmill_arith::{Curve, ElementExt, PairingCurve, Points};
use rayon::prelude::*;

pub use self::prepared::{PreparedPtau, PreparedPtauExt};
use self::sections::{FORMAT, HEADER, TAU_G1, TAU_G2};
pub use self::write::WholePtau;
use crate::CurveIdExt;
use crate::container::{Container, Section};
use crate::error::CauseExt;
use crate::mapping::while_unchanged;
use crate::points::{on_curve, validate_setup_point};
use crate::{Cause, CurveId, Error, SnarkjsCurve, Source};
use crate::{constructors, named};

/// The start of a ceremony's powers of τ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ptau<E: PairingCurve> {
    /// G, τG, τ²G and so on; at least G.
    pub powers_g1: Vec<E::G1Affine>,
    /// H and τH.
    pub powers_g2: [E::G2Affine; 2],
}

/// A powers-of-tau file whose outline has been checked, prepared for phase 2 or not.
pub struct PtauFile {
    name: String,
    curve: CurveId,
    power: u32,
    whole: Bytes,
    container: Container,
    tau_g1: Bytes,
}

impl PtauFile {
    constructors!();

    fn outline(name: String, bytes: Bytes) -> Result<Self, Cause> {
        let container = Container::index(&FORMAT, bytes.clone())?;
        let mut header = container.section(HEADER)?;
        let prime = header.prime()?;
        let curve = CurveId::from_base_prime(&prime)?;
        let power = header.count()?;
        if !(1..usize::BITS as usize - 1).contains(&power) {
            return Err(Cause::malformed(HEADER, format!("has the power {power}")));
        }
        let size = 1 << power;
        let g1_bytes = 2 * prime.len();
        let tau_g1 = container.section(TAU_G1)?.items(2 * size - 1, g1_bytes)?;
        container.section(TAU_G2)?.items(size, 2 * g1_bytes)?;
        Ok(Self {
            name,
            curve,
            power: power as u32,
            whole: bytes,
            tau_g1,
            container,
        })
    }

    /// The curve of the ceremony.
    pub fn curve(&self) -> CurveId {
        self.curve
    }

    /// The highest power of τ that the file has in G1: 2^(k + 1) − 2 for a file of power k.
    pub fn max_degree(&self) -> usize {
        (2 << self.power) - 2
    }

    /// Copies the powers up to τ^`degree` in G1, and up to τ in G2. It checks that all are on their
    /// curves, and that G, H and τH are in their subgroups. That they are powers of one number is
    /// for `proofmill powersoftau verify` to check.
    pub fn parse<E: SnarkjsCurve>(&self, degree: usize) -> Result<Ptau<E>, Error> {
        while_unchanged(&[&self.whole], || {
            let (powers, powers_g2) = self.powers::<E>(degree)?;
            let stored = powers.bytes().par_chunks_exact(size_of::<E::G1Affine>());
            Ok(Ptau {
                powers_g1: stored.map(Affine::from_limb_bytes).collect(),
                powers_g2,
            })
        })
    }
}

/// The powers in G1, and H and τH.
type Powers<E> = (
    Points<<E as PairingCurve>::G1Curve>,
    [Affine<<E as PairingCurve>::G2Curve>; 2],
);

/// What other layers need of [`PtauFile`], and users do not.
pub trait PtauFileExt: Sized {
    /// The whole file, which may be [mapped](crate::mapping).
    fn stored(&self) -> &[u8];

    /// The whole file and its name.
    fn source(&self) -> Source;

    /// What [`PtauFile::parse`] gives, with the powers left in the file.
    fn powers<E: SnarkjsCurve>(&self, degree: usize) -> Result<Powers<E>, Error>;
}

impl PtauFileExt for PtauFile {
    fn stored(&self) -> &[u8] {
        &self.whole
    }

    fn source(&self) -> Source {
        Source::new(&self.name, self.whole.clone())
    }

    fn powers<E: SnarkjsCurve>(&self, degree: usize) -> Result<Powers<E>, Error> {
        let read = || {
            self.curve.require(E::ID)?;
            let max_degree = self.max_degree();
            if degree > max_degree {
                return Err(Cause::TooFewPowers { degree, max_degree });
            }
            validate::<E::G1Curve>(TAU_G1, &self.tau_g1, 0..degree + 1, false)?;
            let all = self.container.section(TAU_G1)?.points(max_degree + 1)?;
            let generator: E::G1Affine = self.container.section(TAU_G1)?.element()?;
            validate_setup_point(&point_name(TAU_G1, 0), &generator)?;
            let powers_g2: [E::G2Affine; 2] = self.container.section(TAU_G2)?.element()?;
            for (index, point) in powers_g2.iter().enumerate() {
                validate_setup_point(&point_name(TAU_G2, index), point)?;
            }
            Ok((all.slice(0..degree + 1), powers_g2))
        };
        while_unchanged(&[&self.whole], || named(&self.name, read))
    }
}

fn point_name(section: Section, index: usize) -> String {
    format!("point {index} of {section}")
}

/// Checks that the points at `range` are on the curve. A hole in a file reads as the identity, which
/// no power of τ is, nor any Lagrange basis at a secret τ.
fn validate<C: Curve>(
    section: Section,
    bytes: &[u8],
    range: Range<usize>,
    allows_identity: bool,
) -> Result<(), Cause> {
    let size = size_of::<Affine<C>>();
    let fault = |index: usize| {
        let point = Affine::<C>::from_limb_bytes(&bytes[index * size..][..size]);
        let problem = match on_curve(&point) {
            Ok(()) if allows_identity || point != Affine::identity() => return None,
            Ok(()) => "is the identity".to_owned(),
            Err(fault) => fault.to_string(),
        };
        Some(Cause::malformed(point_name(section, index), problem))
    };
    let indices = range.into_par_iter().with_min_len(1 << 10);
    indices.find_map_first(fault).map_or(Ok(()), Err)
}
