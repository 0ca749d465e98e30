//! The records of phase 2, and their checks.

use proofmill_arith::{PairingCurve, as_bytes, parallel};
use proofmill_device::timeline;
use proofmill_formats::container::{Reader, count_bytes};
use proofmill_formats::{Cause, CauseExt};
use proofmill_groth16::zkey_sections::CONTRIBUTIONS;

use crate::Hash;
use crate::encoding::uncompressed;
use crate::error::{Check, Result, Verdict, blame, ensure};
use crate::job::{Job, Run};
use crate::knowledge::{Knowledge, check_ratios, from_generator};
use crate::list::check_recorded;
use crate::note::{Contribution, Note, warn_if_public};
use crate::random::Generator;

/// δ in each group.
pub(super) type Delta<E> = (
    <E as ark_ec::pairing::Pairing>::G1Affine,
    <E as ark_ec::pairing::Pairing>::G2Affine,
);

/// One contribution to phase 2.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record<E: PairingCurve> {
    /// δ in G1, as it left it.
    pub delta: E::G1Affine,
    /// The proof of its secret.
    pub proof: Knowledge<E>,
    /// The hash of the circuit's hash, the records before it, and its proof's points in G1.
    pub transcript: Hash,
    /// Who made it.
    pub note: Note,
}

impl<E: PairingCurve> Record<E> {
    fn in_g1(&self) -> [E::G1Affine; 3] {
        [self.delta, self.proof.in_g1[0], self.proof.in_g1[1]]
    }

    /// The form that is hashed, and that bellman stores.
    pub(super) fn encode(&self) -> Vec<u8> {
        [
            uncompressed(&self.in_g1()),
            uncompressed(&[self.proof.in_g2]),
            self.transcript.to_vec(),
        ]
        .concat()
    }

    pub(super) fn report(&self) -> Contribution {
        self.note
            .report(*blake2b_simd::blake2b(&self.encode()).as_array(), None)
    }

    /// Checks that, as contribution `number`, it follows what `context` has hashed and leads on from δ `before`.
    pub(super) fn check(
        &self,
        number: usize,
        context: &blake2b_simd::State,
        before: E::G1Affine,
    ) -> Verdict {
        let _span = timeline::span("check record");
        check_recorded(number, &self.in_g1())?;
        check_recorded(number, &[self.proof.in_g2])?;
        ensure(
            self.proof.hash(context) == self.transcript,
            Check::Transcript(number),
        )?;
        let in_g2 = self.proof.pair_in_g2(context);
        check_ratios::<E>(&[
            (self.proof.in_g1, in_g2, Check::Knowledge(number, "delta")),
            ([before, self.delta], in_g2, Check::Step(number, "delta")),
        ])
    }
}

/// Section 10 of a zkey.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct History<E: PairingCurve> {
    /// The hash of the key before any contribution.
    pub circuit_hash: Hash,
    /// From the first to the last.
    pub records: Vec<Record<E>>,
}

impl<E: PairingCurve> History<E> {
    /// Its points are not checked.
    pub fn read(mut reader: Reader) -> std::result::Result<Self, Cause> {
        let hash = |reader: &mut Reader| {
            Ok::<Hash, Cause>(reader.take(size_of::<Hash>())?.as_chunks().0[0])
        };
        let circuit_hash = hash(&mut reader)?;
        let records = (0..reader.count()?).map(|_| {
            Ok(Record {
                delta: reader.element()?,
                proof: Knowledge {
                    in_g1: reader.element()?,
                    in_g2: reader.element()?,
                },
                transcript: hash(&mut reader)?,
                note: Note::read(CONTRIBUTIONS, &mut reader)?,
            })
        });
        let records = records.collect::<std::result::Result<_, Cause>>()?;
        if !reader.rest().is_empty() {
            return Err(Cause::malformed(
                CONTRIBUTIONS,
                "goes on after its last contribution",
            ));
        }
        Ok(Self {
            circuit_hash,
            records,
        })
    }

    /// Writes the section, with its heading.
    pub fn write(&self, out: &mut dyn std::io::Write) -> std::io::Result<()> {
        let mut records = Vec::new();
        for record in &self.records {
            records.extend(as_bytes(&record.in_g1()));
            records.extend(as_bytes(&[record.proof.in_g2]));
            records.extend(record.transcript);
            record.note.write(&mut records);
        }
        CONTRIBUTIONS.write(
            out,
            &[
                &self.circuit_hash,
                &count_bytes(self.records.len())?,
                &records,
            ],
        )
    }

    /// What each record's proof hashes first, and then what the next one's will.
    pub(super) fn contexts(&self) -> Vec<blake2b_simd::State> {
        let mut hasher = blake2b_simd::State::new();
        let mut contexts = vec![hasher.update(&self.circuit_hash).clone()];
        contexts.extend(
            self.records
                .iter()
                .map(|record| hasher.update(&record.encode()).clone()),
        );
        contexts
    }

    pub(super) fn warn_if_public(&self) {
        warn_if_public(self.records.iter().map(|record| &record.note));
    }

    /// The cost of [`Self::check`], if `job` allows it.
    pub(super) fn cost(&self, job: &Job<'_>) -> Result<u64> {
        let mut beacons = self
            .records
            .iter()
            .filter_map(|record| record.note.beacon.as_ref());
        beacons.try_fold(0, |sum: u64, beacon| {
            Ok(sum.saturating_add(beacon.cost(job)?))
        })
    }

    /// Checks the records from the index `first` on, which lead from δ `before` in G1 to `delta`. Their
    /// beacons are computed again only if there is a `run` for that.
    pub(super) fn check(
        &self,
        run: Option<&Run<'_>>,
        file: &str,
        (first, before): (usize, E::G1Affine),
        delta: Delta<E>,
    ) -> Result<()> {
        let contexts = self.contexts();
        let deltas = self.records[first..].iter().map(|record| record.delta);
        let deltas = Vec::from_iter(std::iter::once(before).chain(deltas));
        let check = |offset: usize| {
            let index = first + offset;
            let record = &self.records[index];
            blame(
                file,
                record.check(index + 1, &contexts[index], deltas[offset]),
            )?;
            let Some((beacon, run)) = record.note.beacon.as_ref().zip(run) else {
                return Ok(());
            };
            let generator = &mut Generator::new(&beacon.seed(run)?);
            let proof = Knowledge::new(&generator.element(), generator, &contexts[index])?;
            blame(
                file,
                ensure(proof == record.proof, Check::Beacon(index + 1)),
            )
        };
        parallel::map(deltas.len() - 1, 1, check)
            .into_iter()
            .collect::<Result<()>>()?;
        blame(
            file,
            ensure(
                deltas.last() == Some(&delta.0),
                Check::LastRecord("delta in G1"),
            ),
        )?;
        blame(file, check_delta::<E>(delta))
    }
}

/// Checks that two points of their groups are the same multiple of the generators. That it is not zero is checked
/// where a key is opened, and in each record.
pub(super) fn check_delta<E: PairingCurve>((in_g1, in_g2): Delta<E>) -> Verdict {
    let check = Check::LastRecord("delta in G2");
    check_ratios::<E>(&[(from_generator(in_g1), from_generator(in_g2), check)])
}
