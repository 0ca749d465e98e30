//! The outline of gnark's proving key.
//!
//! ```text
//! domain    u64 n, 1/n, ω, 1/ω, a coset's shift, its inverse, a byte
//! α, β, δ in G1, the lists A, B1, Z, K, then β, δ in G2, the list B2
//! u64 wires, u64 identities in A, and in B, a byte for each wire that marks those in A, and in B
//! u32 commitments, and two lists for each
//! ```
//!
//! A dump starts with a marker, and has the five lists after the count of commitments.

use ark_ff::{FftField, Field};
use bytes::Bytes;
use proofmill_arith::PairingCurve;
use proofmill_formats::{Cause, FileKind, FileKindExt, GNARK_DUMP_MARKER};

use super::encoding::{Form, Reader, unreadable};
use super::list::List;

pub(super) struct KeyFile<E: PairingCurve> {
    pub domain_size: usize,
    pub alpha_g1: E::G1Affine,
    pub beta_g1: E::G1Affine,
    pub delta_g1: E::G1Affine,
    pub beta_g2: E::G2Affine,
    pub delta_g2: E::G2Affine,
    /// Without the identities that `omitted` marks, as is `b2`.
    pub a: List,
    pub b2: List,
    /// τⁱ·Z(τ)/δ for i below n − 1, at the bit reversal of i.
    pub z: List,
    /// L, without the committed wires and the challenges.
    pub k: List,
    /// For A and for B, a byte for each wire that is 1 if its point is left out.
    pub omitted: [Bytes; 2],
    /// For each commitment, its basis and that times σ.
    pub bases: Vec<[List; 2]>,
}

/// Whether `bytes` start as gnark's proving keys on `E` do.
pub fn is_key_on<E: PairingCurve>(bytes: &Bytes) -> bool {
    start::<E>(bytes).is_ok()
}

/// Reads up to the first point, and gives the domain's size.
fn start<E: PairingCurve>(bytes: &Bytes) -> Result<(Reader, usize), Cause> {
    const DOMAIN: &str = "the domain";
    let is_dump = bytes.starts_with(GNARK_DUMP_MARKER);
    let mut reader = Reader::new(bytes.slice(usize::from(is_dump) * GNARK_DUMP_MARKER.len()..));
    let size = reader.u64(DOMAIN)?;
    let size_inverse = reader.scalar::<E::ScalarField>(DOMAIN)?;
    let root = reader.scalar::<E::ScalarField>(DOMAIN)?;
    // gnark derives its roots from the same generators as arkworks. Any coset will do for a proof.
    let is_known = size.is_power_of_two()
        && size < 1 << 32
        && root.is_some()
        && root == E::ScalarField::get_root_of_unity(size)
        && size_inverse == E::ScalarField::from(size).inverse();
    if !is_known {
        return Err(unreadable(DOMAIN, "is not gnark's on any of these curves"));
    }
    reader.items(DOMAIN, 1, 3 * size_of::<E::ScalarField>() + 1)?;
    Ok((reader, size as usize))
}

impl<E: PairingCurve> KeyFile<E> {
    /// Checks every count and the points of the setup, and leaves the lists unread.
    pub fn outline(bytes: &Bytes) -> Result<Self, Cause> {
        if FileKind::sniff(bytes).is_some() || bytes.is_empty() {
            FileKind::GnarkKey.recognise(bytes)?;
        }
        let (mut reader, domain_size) = start::<E>(bytes)?;
        let is_dump = bytes.starts_with(GNARK_DUMP_MARKER);
        let alpha_g1 = reader.setup_point("alpha in G1")?;
        let beta_g1 = reader.setup_point("beta in G1")?;
        let delta_g1 = reader.setup_point("delta in G1")?;
        let form = match is_dump {
            true => Form::Dump,
            false => reader.form::<E::G1Curve>(),
        };
        let in_g1 = |reader: &mut Reader, name| List::read::<E::G1Curve>(reader, name, form);
        let four_lists = |reader: &mut Reader| -> Result<_, Cause> {
            Ok([
                in_g1(reader, "the list A")?,
                in_g1(reader, "the list B in G1")?,
                in_g1(reader, "the list Z")?,
                in_g1(reader, "the list K")?,
            ])
        };
        let in_g2 =
            |reader: &mut Reader| List::read::<E::G2Curve>(reader, "the list B in G2", form);

        let early_g1 = (!is_dump).then(|| four_lists(&mut reader)).transpose()?;
        let beta_g2 = reader.setup_point("beta in G2")?;
        let delta_g2 = reader.setup_point("delta in G2")?;
        let early_g2 = (!is_dump).then(|| in_g2(&mut reader)).transpose()?;
        let (omitted, [kept_in_a, kept_in_b]) = read_masks(&mut reader)?;
        let commitments = reader.u32("the count of commitments")?;
        let [a, b1, z, k] = early_g1.map_or_else(|| four_lists(&mut reader), Ok)?;
        let b2 = early_g2.map_or_else(|| in_g2(&mut reader), Ok)?;
        if commitments > omitted[0].len() as u64 {
            return Err(unreadable("the count of commitments", "exceeds the wires"));
        }
        let mut bases = Vec::new();
        for _ in 0..commitments {
            let basis = in_g1(&mut reader, "a commitment's basis")?;
            let shifted = in_g1(&mut reader, "a commitment's second list")?;
            shifted.expect(basis.len() as u64)?;
            bases.push([basis, shifted]);
        }
        reader.finish()?;

        a.expect(kept_in_a)?;
        b1.expect(kept_in_b)?;
        b2.expect(kept_in_b)?;
        z.expect(domain_size as u64 - 1)?;
        if b2.ends_in_zeros() {
            return Err(unreadable(
                "the list B in G2",
                "has zeros in place of points",
            ));
        }
        Ok(Self {
            domain_size,
            alpha_g1,
            beta_g1,
            delta_g1,
            beta_g2,
            delta_g2,
            a,
            b2,
            z,
            k,
            omitted,
            bases,
        })
    }

    /// A rough time for the CPU to decompress what a prover needs.
    pub fn cpu_seconds(&self) -> f64 {
        let in_g1 = [&self.a, &self.z, &self.k].into_iter();
        let in_g1 = in_g1.chain(self.bases.iter().flatten());
        in_g1.map(List::cpu_seconds::<E::G1Curve>).sum::<f64>()
            + self.b2.cpu_seconds::<E::G2Curve>()
    }
}

/// The two masks, and how many points each leaves.
fn read_masks(reader: &mut Reader) -> Result<([Bytes; 2], [u64; 2]), Cause> {
    const MASK: &str = "a mask of identities";
    let wires = reader.u64("the count of wires")?;
    let counts = [reader.u64(MASK)?, reader.u64(MASK)?];
    let masks = [reader.items(MASK, wires, 1)?, reader.items(MASK, wires, 1)?];
    for (mask, count) in masks.iter().zip(counts) {
        let marked: u64 = mask.iter().copied().map(u64::from).sum();
        if marked != count || mask.iter().max() > Some(&1) {
            return Err(unreadable(MASK, "does not agree with its count"));
        }
    }
    Ok((masks, counts.map(|count| wires - count)))
}
