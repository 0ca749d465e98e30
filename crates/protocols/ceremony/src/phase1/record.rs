//! What a contribution to phase 1 leaves in the file, and its checks.

use ark_ec::AffineRepr;
use proofmill_arith::{PairingCurve, Secret, as_bytes, parallel};
use proofmill_device::timeline;
use proofmill_formats::container::Reader;
use proofmill_formats::ptau_sections::CONTRIBUTIONS;
use proofmill_formats::{Cause, CauseExt};

use super::accumulator::{Accumulator, Part, Shape};
use super::resumable::{Resumable, STATE_BYTES};
use crate::Hash;
use crate::encoding::uncompressed;
use crate::error::{Check, Result, Verdict, ensure};
use crate::knowledge::{Knowledge, check_ratios};
use crate::list::check_recorded;
use crate::note::{Contribution, Note};
use crate::random::Generator;

/// The secrets, in the order in which they are drawn and stored.
const SECRETS: [&str; 3] = ["tau", "alpha", "beta"];

/// The secrets of all contributions so far, multiplied together, times the generators.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Anchors<E: PairingCurve> {
    /// τ in G1.
    pub tau_g1: E::G1Affine,
    /// τ in G2.
    pub tau_g2: E::G2Affine,
    /// α in G1.
    pub alpha_g1: E::G1Affine,
    /// β in G1.
    pub beta_g1: E::G1Affine,
    /// β in G2.
    pub beta_g2: E::G2Affine,
}

impl<E: PairingCurve> Anchors<E> {
    /// Those before any contribution.
    pub(super) fn generators() -> Self {
        let (g1, g2) = (E::G1Affine::generator(), E::G2Affine::generator());
        Self {
            tau_g1: g1,
            tau_g2: g2,
            alpha_g1: g1,
            beta_g1: g1,
            beta_g2: g2,
        }
    }

    pub(super) fn of(lists: &Accumulator) -> Result<Self> {
        Ok(Self {
            tau_g1: lists.list(Part::TauG1).get(1)?,
            tau_g2: lists.list(Part::TauG2).get(1)?,
            alpha_g1: lists.list(Part::Alpha).get(0)?,
            beta_g1: lists.list(Part::Beta).get(0)?,
            beta_g2: lists.list(Part::BetaG2).get(0)?,
        })
    }

    fn stored(&self) -> [&[u8]; 5] {
        use std::slice::from_ref;
        [
            as_bytes(from_ref(&self.tau_g1)),
            as_bytes(from_ref(&self.tau_g2)),
            as_bytes(from_ref(&self.alpha_g1)),
            as_bytes(from_ref(&self.beta_g1)),
            as_bytes(from_ref(&self.beta_g2)),
        ]
    }

    /// Checks that an accumulator's are those that were `recorded`.
    pub(super) fn check_against(&self, recorded: &Self) -> Verdict {
        let mut pairs = Part::ALL
            .into_iter()
            .zip(self.stored().into_iter().zip(recorded.stored()));
        pairs.try_for_each(|(part, (own, other))| {
            ensure(own == other, Check::LastRecord(part.name()))
        })
    }
}

/// The proofs for τ, α and β.
pub(super) type Proofs<E> = [Knowledge<E>; 3];

/// What the proof of the secret at `index` hashes first.
fn context(index: usize, challenge: &Hash) -> blake2b_simd::State {
    let mut hasher = blake2b_simd::State::new();
    hasher.update(&[index as u8]).update(challenge);
    hasher
}

/// Draws τ, α and β, and proves them for `challenge`.
pub(super) fn draw<E: PairingCurve>(
    generator: &mut Generator,
    challenge: &Hash,
) -> Result<(Secret<E::ScalarField>, Proofs<E>)> {
    let _span = timeline::span("draw secrets");
    let secrets: Secret<_> = SECRETS.iter().map(|_| generator.element()).collect();
    let mut prove =
        |index: usize| Knowledge::new(&secrets[index], generator, &context(index, challenge));
    let proofs = [prove(0)?, prove(1)?, prove(2)?];
    Ok((secrets, proofs))
}

/// The form that ends a response.
pub(super) fn encode_proofs<E: PairingCurve>(proofs: &Proofs<E>) -> Vec<u8> {
    let in_g1 = proofs.map(|proof| proof.in_g1);
    [
        uncompressed(in_g1.as_flattened()),
        uncompressed(&proofs.map(|proof| proof.in_g2)),
    ]
    .concat()
}

/// One contribution to phase 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record<E: PairingCurve> {
    /// The points that it left.
    pub anchors: Anchors<E>,
    /// The proofs for τ, α and β.
    pub proofs: [Knowledge<E>; 3],
    /// The response's hash, before it took in the proofs.
    pub(super) response: Resumable,
    /// The challenge for the next contribution.
    pub next_challenge: Hash,
    /// Who made it.
    pub note: Note,
}

impl<E: PairingCurve> Record<E> {
    /// Its points are not checked. `ceremony` is the shape that the ceremony began with.
    pub(super) fn read(reader: &mut Reader, ceremony: Shape) -> std::result::Result<Self, Cause> {
        let anchors = Anchors {
            tau_g1: reader.element()?,
            tau_g2: reader.element()?,
            alpha_g1: reader.element()?,
            beta_g1: reader.element()?,
            beta_g2: reader.element()?,
        };
        let in_g1: [[E::G1Affine; 2]; 3] = reader.element()?;
        let in_g2: [E::G2Affine; 3] = reader.element()?;
        let hashed = size_of::<Hash>() as u64 + ceremony.total_bytes() / 2;
        let response = Resumable::resume(&reader.take(STATE_BYTES)?, hashed);
        let challenge = reader.take(size_of::<Hash>())?;
        Ok(Self {
            anchors,
            proofs: [0, 1, 2].map(|index| Knowledge {
                in_g1: in_g1[index],
                in_g2: in_g2[index],
            }),
            response: response.ok_or_else(|| {
                Cause::malformed(CONTRIBUTIONS, "has an impossible state of a hash")
            })?,
            next_challenge: challenge.as_chunks().0[0],
            note: Note::read(CONTRIBUTIONS, reader)?,
        })
    }

    /// Appends it as section 7 stores it.
    pub fn write(&self, out: &mut Vec<u8>) {
        out.extend(self.anchors.stored().concat());
        out.extend(as_bytes(&self.proofs.map(|proof| proof.in_g1)));
        out.extend(as_bytes(&self.proofs.map(|proof| proof.in_g2)));
        out.extend(self.partial_hash());
        out.extend(self.next_challenge);
        self.note.write(out);
    }

    /// The 216 bytes of the state of the response's hash, before it took in the proofs.
    pub fn partial_hash(&self) -> Vec<u8> {
        self.response.state()
    }

    /// The hash that its maker publishes.
    pub fn response_hash(&self) -> Hash {
        let mut hasher = self.response.clone();
        hasher.update(&encode_proofs(&self.proofs));
        hasher.finish()
    }

    pub(super) fn report(&self) -> Contribution {
        self.note
            .report(self.response_hash(), Some(self.next_challenge))
    }

    /// Checks that, as contribution `number`, it answers `challenge` and leads on from the anchors `before`.
    pub(super) fn check(&self, number: usize, challenge: &Hash, before: &Anchors<E>) -> Verdict {
        let _span = timeline::span("check record");
        let Self {
            anchors: after,
            proofs,
            ..
        } = self;
        check_recorded(number, &[after.tau_g1, after.alpha_g1, after.beta_g1])?;
        check_recorded(number, &[after.tau_g2, after.beta_g2])?;
        check_recorded(number, proofs.map(|proof| proof.in_g1).as_flattened())?;
        check_recorded(number, &proofs.map(|proof| proof.in_g2))?;

        let in_g2 = parallel::map(3, 1, |index| {
            proofs[index].pair_in_g2(&context(index, challenge))
        });
        let knowledge = |index: usize| {
            (
                proofs[index].in_g1,
                in_g2[index],
                Check::Knowledge(number, SECRETS[index]),
            )
        };
        let step = |part: Part| Check::Step(number, part.name());
        let ratios = [
            knowledge(0),
            knowledge(1),
            knowledge(2),
            ([before.tau_g1, after.tau_g1], in_g2[0], step(Part::TauG1)),
            (
                proofs[0].in_g1,
                [before.tau_g2, after.tau_g2],
                step(Part::TauG2),
            ),
            (
                [before.alpha_g1, after.alpha_g1],
                in_g2[1],
                step(Part::Alpha),
            ),
            ([before.beta_g1, after.beta_g1], in_g2[2], step(Part::Beta)),
            (
                proofs[2].in_g1,
                [before.beta_g2, after.beta_g2],
                step(Part::BetaG2),
            ),
        ];
        check_ratios::<E>(&ratios)
    }
}
