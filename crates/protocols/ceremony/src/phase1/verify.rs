//! The verifier of phase 1.

use std::io;

use bytes::Bytes;
use proofmill_arith::{Curve, parallel};
use proofmill_formats::SnarkjsCurve;

use super::accumulator::{Accumulator, Part};
use super::challenge::{next_challenge, state_after};
use super::file::{BASES, Ptau};
use super::pass::Summary;
use super::record::{Anchors, Record, draw};
use crate::curve::for_curve;
use crate::encoding::Encoding;
use crate::error::{Check, Result, blame, ensure};
use crate::job::{Job, Run, cost};
use crate::list::List;
use crate::note::{Contribution, warn_if_public};
use crate::random::Generator;
use crate::weights::Probe;

/// What a valid `.ptau` file holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verified {
    /// From the first to the last. There is at least one.
    pub contributions: Vec<Contribution>,
    /// Whether it has Lagrange bases, which were then verified too.
    pub is_prepared: bool,
}

/// Checks every record, and that the points are the ones that the records lead to.
pub fn verify(job: &Job<'_>, ptau: &Ptau) -> Result<Verified> {
    for_curve!(ptau.curve(), verify_on(job, ptau))
}

fn verify_on<E: SnarkjsCurve>(job: &Job<'_>, ptau: &Ptau) -> Result<Verified> {
    let (lists, bases, records) = (ptau.accumulator()?, ptau.bases()?, ptau.records::<E>()?);
    blame(
        &ptau.name,
        ensure(!records.is_empty(), Check::NoContribution),
    )?;
    let last = &records[records.len() - 1];
    let mut total = cost::HASH * ptau.ceremony.total_bytes()
        + (cost::SUM + cost::HASH) * ptau.shape.total_bytes();
    if !bases.is_empty() {
        ptau.require_roots::<E>()?;
        total += cost::SUM
            * (ptau.shape.total_bytes() + bases.iter().map(|it| it.len() as u64).sum::<u64>());
    }
    for beacon in records
        .iter()
        .filter_map(|record| record.note.beacon.as_ref())
    {
        total = total.saturating_add(beacon.cost(job)?);
    }
    let run = job.start(total);

    // Each of the two hashes keeps one core busy, and the points have the rest.
    let of_hash = || {
        // A truncated file lacks some of what was hashed.
        let holds = ptau.is_truncated()
            || next_challenge::<E>(&run, &last.response_hash(), &lists, &mut io::sink())?
                == last.next_challenge;
        blame(&ptau.name, ensure(holds, Check::NextChallenge))
    };
    let of_points = || {
        blame(
            &ptau.name,
            Anchors::of(&lists)?.check_against(&last.anchors),
        )?;
        blame(
            &ptau.name,
            Summary::<E>::of(&run, &lists, None, None)?.check(),
        )?;
        BASES
            .iter()
            .zip(&bases)
            .try_for_each(|((part, _), bases)| match part.is_in_g2() {
                true => check_bases::<E::G2Curve>(&run, &lists, *part, bases),
                false => check_bases::<E::G1Curve>(&run, &lists, *part, bases),
            })
    };
    let (of_records, (of_hash, of_points)) = parallel::join(
        || check_records(&run, ptau, &records, true),
        || parallel::join(of_hash, of_points),
    );
    of_records.and(of_points).and(of_hash)?;
    warn_if_public(records.iter().map(|record| &record.note));
    Ok(Verified {
        contributions: records.iter().map(Record::report).collect(),
        is_prepared: !bases.is_empty(),
    })
}

/// Checks that each record follows the one before, and perhaps that each beacon gives its record.
pub(super) fn check_records<E: SnarkjsCurve>(
    run: &Run<'_>,
    ptau: &Ptau,
    records: &[Record<E>],
    with_beacons: bool,
) -> Result<()> {
    let check = |index: usize| {
        let record = &records[index];
        let (challenge, before) = state_after(run, ptau.ceremony, &records[..index])?;
        blame(&ptau.name, record.check(index + 1, &challenge, &before))?;
        let Some(beacon) = record.note.beacon.as_ref().filter(|_| with_beacons) else {
            return Ok(());
        };
        let (_, proofs) = draw::<E>(&mut Generator::new(&beacon.seed(run)?), &challenge)?;
        blame(
            &ptau.name,
            ensure(proofs == record.proofs, Check::Beacon(index + 1)),
        )
    };
    parallel::map(records.len(), 1, check).into_iter().collect()
}

/// The largest basis in G1 has one member more than there are powers. In a truncated file it was made with the
/// next power, and in another with the identity, so it is tested only on polynomials that do not need that one.
fn check_bases<C: Curve>(
    run: &Run<'_>,
    lists: &Accumulator,
    part: Part,
    bases: &Bytes,
) -> Result<()> {
    let probe = Probe::new()?;
    let powers = lists.list::<C>(part);
    let name = format!("the Lagrange bases for {}", part.name());
    let bases = List::<C>::new(&lists.file, name, bases.clone(), Encoding::Stored);
    let sizes = 0..=lists.shape.largest_basis(part);
    let expected = run.weigh(&powers, &|start, weights| {
        probe.powers_in_bases(&sizes, start, weights)
    })?;
    let found = run.weigh(&bases, &|start, weights| {
        probe.bases(powers.len(), start, weights)
    })?;
    blame(
        &lists.file,
        ensure(found == expected, Check::Bases(part.name())),
    )
}
