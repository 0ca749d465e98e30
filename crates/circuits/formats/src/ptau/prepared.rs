//! What a Groth16 setup takes from a ceremony that is prepared for phase 2.
//!
//! Sections 12 to 15 hold the Lagrange basis of each domain of 1, 2, 4 … N points, at τ. That of n
//! points starts at index n − 1. Section 12 goes on to 2N points.

use std::ops::Range;

use ark_ec::short_weierstrass::Affine;
use proofmill_arith::{Curve, PairingCurve, Points};
use rayon::prelude::*;

use super::sections::{
    ALPHA_LAGRANGE, ALPHA_TAU, BETA_G2, BETA_LAGRANGE, BETA_TAU, LAGRANGE_G1, LAGRANGE_G2, TAU_G1,
};
use super::{PtauFile, point_name, validate};
use crate::CurveIdExt;
use crate::container::Section;
use crate::mapping::Scratch;
use crate::named;
use crate::points::validate_setup_point;
use crate::{Cause, Error, SnarkjsCurve};

/// A ceremony's points for one domain of n rows, whose Lagrange basis is Lᵢ. All are on their curves.
pub struct PreparedPtau<E: PairingCurve> {
    /// α in G1.
    pub alpha_g1: E::G1Affine,
    /// β in G1.
    pub beta_g1: E::G1Affine,
    /// β in G2.
    pub beta_g2: E::G2Affine,
    /// Lᵢ(τ) in G1.
    pub lagrange_g1: Points<E::G1Curve>,
    /// Lᵢ(τ) in G2.
    pub lagrange_g2: Points<E::G2Curve>,
    /// α·Lᵢ(τ) in G1.
    pub alpha_lagrange: Points<E::G1Curve>,
    /// β·Lᵢ(τ) in G1.
    pub beta_lagrange: Points<E::G1Curve>,
    /// The odd members of the basis of 2n points, in G1.
    pub h: Points<E::G1Curve>,
    /// Whether τ = 1, as it is before the first contribution.
    pub lacks_contribution: bool,
    /// τ⁰ … τ^(2n − 1) in G1, less the last if n = N.
    pub powers: Points<E::G1Curve>,
    /// What follows section 2 in the file, to the length of a point.
    pub beyond_powers: Vec<u8>,
}

impl PtauFile {
    /// Fills in the bases for a domain of `n` rows.
    fn with_bases<E: PairingCurve>(
        &self,
        n: usize,
        rest: PreparedPtau<E>,
    ) -> Result<PreparedPtau<E>, Cause> {
        let most = 1usize << self.power;
        // At τ = 1, which is in every domain, all of a basis but its first member is zero.
        let is_one = rest.lacks_contribution;
        let basis = || n - 1..2 * n - 1;
        let in_g1 = |section, len, range| self.checked::<E::G1Curve>(section, len, range, is_one);
        let doubled = in_g1(LAGRANGE_G1, 4 * most - 1, 2 * n - 1..4 * n - 1)?;
        let size = Points::<E::G1Curve>::POINT_BYTES;
        let pairs = doubled.bytes().par_chunks_exact(2 * size);
        let mut h = Scratch::for_points::<E::G1Curve>(n);
        let places = h.par_chunks_exact_mut(size).zip(pairs);
        places.for_each(|(place, pair)| place.copy_from_slice(&pair[size..]));
        Ok(PreparedPtau {
            lagrange_g1: in_g1(LAGRANGE_G1, 4 * most - 1, basis())?,
            lagrange_g2: self.checked(LAGRANGE_G2, 2 * most - 1, basis(), is_one)?,
            alpha_lagrange: in_g1(ALPHA_LAGRANGE, 2 * most - 1, basis())?,
            beta_lagrange: in_g1(BETA_LAGRANGE, 2 * most - 1, basis())?,
            h: h.into_points(),
            ..rest
        })
    }

    /// The points at `range` of a section that must have `len` of them.
    fn checked<C: Curve>(
        &self,
        section: Section,
        len: usize,
        range: Range<usize>,
        allows_identity: bool,
    ) -> Result<Points<C>, Cause> {
        let points = self.container.section(section)?.points::<C>(len)?;
        validate::<C>(section, points.bytes(), range.clone(), allows_identity)?;
        Ok(points.slice(range))
    }

    /// α or β, which starts a section that must have `len` points.
    fn first<C: Curve>(&self, section: Section, len: usize) -> Result<Affine<C>, Cause> {
        let mut reader = self.container.section(section)?;
        reader.clone().points::<C>(len)?;
        let point = reader.element()?;
        validate_setup_point(&point_name(section, 0), &point)?;
        Ok(point)
    }
}

/// What other layers need of [`PtauFile`], and users do not.
pub trait PreparedPtauExt: Sized {
    /// Whether the file holds Lagrange bases.
    fn is_prepared(&self) -> bool;

    /// Checks and returns the points for a domain of 2^`log_size` rows.
    fn prepared<E: SnarkjsCurve>(&self, log_size: u32) -> Result<PreparedPtau<E>, Error>;

    /// The same with the four bases and `h` left empty, which any file can give.
    fn without_bases<E: SnarkjsCurve>(&self, log_size: u32) -> Result<PreparedPtau<E>, Error>;
}

impl PreparedPtauExt for PtauFile {
    fn is_prepared(&self) -> bool {
        self.container.optional(LAGRANGE_G1).is_some()
    }

    fn prepared<E: SnarkjsCurve>(&self, log_size: u32) -> Result<PreparedPtau<E>, Error> {
        let rest = self.without_bases(log_size)?;
        named(&self.name, || {
            if !self.is_prepared() {
                return Err(Cause::Unprepared);
            }
            self.with_bases(1 << log_size, rest)
        })
    }

    fn without_bases<E: SnarkjsCurve>(&self, log_size: u32) -> Result<PreparedPtau<E>, Error> {
        named(&self.name, || {
            self.curve.require(E::ID)?;
            if log_size > self.power {
                let needed = log_size;
                let found = self.power;
                return Err(Cause::PowerTooLow { needed, found });
            }
            let most = 1usize << self.power;
            let alpha_g1 = self.first(ALPHA_TAU, most)?;
            let beta_g1 = self.first(BETA_TAU, most)?;
            let beta_g2 = self.first(BETA_G2, 1)?;
            let powers = 0..(2 << log_size).min(2 * most - 1);
            let powers = self.checked::<E::G1Curve>(TAU_G1, 2 * most - 1, powers, false)?;
            let lacks_contribution = powers.iter().nth(1) == powers.iter().next();
            let end = self.tau_g1.as_ptr_range().end.addr() - self.whole.as_ptr().addr();
            let beyond = self.whole[end..]
                .iter()
                .copied()
                .chain(std::iter::repeat(0));
            Ok(PreparedPtau {
                alpha_g1,
                beta_g1,
                beta_g2,
                lagrange_g1: Vec::new().into(),
                lagrange_g2: Vec::new().into(),
                alpha_lagrange: Vec::new().into(),
                beta_lagrange: Vec::new().into(),
                h: Vec::new().into(),
                lacks_contribution,
                powers,
                beyond_powers: beyond.take(Points::<E::G1Curve>::POINT_BYTES).collect(),
            })
        })
    }
}
