//! gnark's verifying key.
//!
//! ```text
//! α, β in G1, β, γ in G2, δ in G1, δ in G2, the list K
//! u32 commitments, and for each a list of the u64 wires that it hashes
//! u32 commitments, and for each G and −σ·G in G2
//! ```

use ark_ec::AffineRepr;
use bytes::Bytes;
use proofmill_arith::PairingCurve;
use proofmill_formats::{Cause, Error, FileKind, FileKindExt, named};
use rayon::prelude::*;

use super::encoding::{Reader, unreadable};
use super::list::List;

/// What checks gnark's proofs.
#[derive(Clone)]
pub struct VerifyingKey<E: PairingCurve> {
    /// The part that is Groth's. Its IC has no points for the challenges.
    pub groth16: crate::proof::VerifyingKey<E>,
    pub(super) commitments: Vec<Commitment<E>>,
    /// The point G of every commitment, or the identity if there is none.
    pub(super) g: E::G2Affine,
}

#[derive(Clone)]
pub(super) struct Commitment<E: PairingCurve> {
    /// The challenge's point in K.
    pub k: E::G1Affine,
    /// Places among the public signals and then the earlier challenges, from zero.
    pub hashed: Vec<usize>,
    pub minus_sigma_g: E::G2Affine,
}

impl<E: PairingCurve> VerifyingKey<E> {
    /// Whether `bytes` start as a key on `E` does. On another curve β is in no group.
    pub fn is_on_curve(bytes: &Bytes) -> bool {
        Self::start(&mut Reader::new(bytes.clone())).is_ok()
    }

    fn start(reader: &mut Reader) -> Result<(E::G1Affine, E::G2Affine), Cause> {
        let alpha = reader.setup_point("alpha in G1")?;
        _ = reader.setup_point::<E::G1Curve>("beta in G1")?;
        Ok((alpha, reader.setup_point("beta in G2")?))
    }

    /// Reads what `WriteTo` or `WriteRawTo` wrote, which messages will call `name`.
    pub fn from_bytes(name: &str, bytes: Bytes) -> Result<Self, Error> {
        named(name, || {
            // It has no magic number, and may start with any other's by chance.
            if !Self::is_on_curve(&bytes) && (FileKind::sniff(&bytes).is_some() || bytes.is_empty())
            {
                FileKind::GnarkVerifyingKey.recognise(&bytes)?;
            }
            Self::read(Reader::new(bytes))
        })
    }

    /// The number of commitments in each proof.
    pub fn commitments(&self) -> usize {
        self.commitments.len()
    }

    fn read(mut reader: Reader) -> Result<Self, Cause> {
        const HASHED: &str = "the list of hashed wires";
        const KEYS: &str = "a commitment's key";
        let (alpha_g1, beta_g2) = Self::start(&mut reader)?;
        let gamma_g2 = reader.setup_point("gamma in G2")?;
        _ = reader.setup_point::<E::G1Curve>("delta in G1")?;
        let delta_g2 = reader.setup_point("delta in G2")?;
        let form = reader.form::<E::G1Curve>();
        let list = List::read::<E::G1Curve>(&mut reader, "the list K", form)?;
        let points = (0..list.len()).into_par_iter().map(|place| list.get(place));
        let mut ic = points.collect::<Result<Vec<E::G1Affine>, _>>()?;

        let count = reader.u32(HASHED)? as usize;
        let Some(public) = ic.len().checked_sub(count + 1) else {
            return Err(unreadable("the list K", "is too short"));
        };
        let mut commitments = Vec::new();
        for (earlier, k) in ic.drain(public + 1..).enumerate() {
            let length = reader.u32(HASHED)?;
            let place = |wire: &[u8; 8]| {
                let place = usize::try_from(u64::from_be_bytes(*wire)).ok()?;
                (place.checked_sub(1)).filter(|place| *place < public + earlier)
            };
            let wires = reader.items(HASHED, length, 8)?;
            let hashed: Option<_> = wires.as_chunks().0.iter().map(place).collect();
            commitments.push(Commitment {
                k,
                hashed: hashed.ok_or_else(|| unreadable(HASHED, "names one that is not public"))?,
                minus_sigma_g: E::G2Affine::zero(),
            });
        }
        if reader.u32(KEYS)? != count as u64 {
            return Err(unreadable("the counts of commitments", "differ"));
        }
        let mut g = None;
        for commitment in &mut commitments {
            let own = reader.setup_point(KEYS)?;
            if *g.get_or_insert(own) != own {
                return Err(unreadable(KEYS, "has another G than the first"));
            }
            commitment.minus_sigma_g = reader.setup_point(KEYS)?;
        }
        reader.finish()?;
        Ok(Self {
            groth16: crate::proof::VerifyingKey {
                alpha_g1,
                beta_g2,
                gamma_g2,
                delta_g2,
                ic,
            },
            commitments,
            g: g.unwrap_or(E::G2Affine::zero()),
        })
    }
}
