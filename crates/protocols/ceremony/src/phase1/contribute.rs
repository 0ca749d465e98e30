//! A contribution to the powers of τ.

use std::io::{self, Write};

use proofmill_arith::{GroupSpec, parallel};
use proofmill_formats::container::Container;
use proofmill_formats::ptau_sections::FORMAT;
use proofmill_formats::{SnarkjsCurve, named};

use super::accumulator::{Accumulator, Shape};
use super::challenge::{next_challenge, state_after};
use super::file::{Ptau, write_records};
use super::pass::{Sink, Summary};
use super::record::{Anchors, Record, draw};
use super::verify::check_records;
use crate::Hash;
use crate::contributor::Contributor;
use crate::curve::for_curve;
use crate::encoding::Encoding;
use crate::error::{Result, blame};
use crate::job::{Draft, Job, Run, cost};
use crate::list::check_recorded;
use crate::note::{Contribution, warn_if_public};

/// See [`Sink`].
const BATCH_BYTES: usize = 1 << 20;

/// Writes `ptau` with one more contribution, and without any Lagrange bases.
pub fn contribute(
    job: &Job<'_>,
    ptau: &Ptau,
    who: &Contributor,
    out: &mut dyn Draft,
) -> Result<Contribution> {
    for_curve!(ptau.curve(), contribute_on(job, ptau, who, out))
}

fn contribute_on<E: SnarkjsCurve>(
    job: &Job<'_>,
    ptau: &Ptau,
    who: &Contributor,
    out: &mut dyn Draft,
) -> Result<Contribution> {
    ptau.require_whole()?;
    let lists = ptau.accumulator()?;
    let mut records = ptau.records::<E>()?;
    let last = records
        .last()
        .map_or_else(Anchors::generators, |last| last.anchors);
    blame(&ptau.name, Anchors::of(&lists)?.check_against(&last))?;
    if ptau.bases().is_ok_and(|bases| !bases.is_empty()) {
        log::warn!(
            "{} is prepared for phase 2, and the new file will not be",
            ptau.name
        );
    }
    // The first challenge and the next.
    let hashes = 2 * cost::HASH;
    let run =
        job.start(who.cost(job)? + (cost::PRODUCT + cost::SUM + hashes) * ptau.shape.total_bytes());
    let (state, loaded) = parallel::join(
        || state_after(&run, ptau.ceremony, &records),
        || load_kernels::<E>(&run),
    );
    let (challenge, _) = loaded.and(state)?;

    ptau.shape.write_start(ptau.power(), 7, out)?;
    let number = records.len() + 1;
    let (of_records, record) = parallel::join(
        || check_records(&run, ptau, &records, false),
        || respond::<E>(&run, &lists, &challenge, number, who, Encoding::Stored, out),
    );
    let mut record = of_records.and(record)?;
    record.next_challenge = hash_written(&run, ptau.shape, &record, out)?;
    let report = record.report();
    records.push(record);
    write_records(&records, out)?;
    warn_if_public(records.iter().map(|record| &record.note));
    Ok(report)
}

pub(super) fn load_kernels<E: SnarkjsCurve>(run: &Run<'_>) -> Result<()> {
    run.load_kernels(&[GroupSpec::of::<E::G1Curve>(), GroupSpec::of::<E::G2Curve>()])
}

/// Draws secrets, writes `lists` times them, and verifies what it wrote. The record lacks its next challenge.
pub(super) fn respond<E: SnarkjsCurve>(
    run: &Run<'_>,
    lists: &Accumulator,
    challenge: &Hash,
    number: usize,
    who: &Contributor,
    encoding: Encoding,
    out: &mut (dyn Write + Send),
) -> Result<Record<E>> {
    let before = Anchors::<E>::of(lists)?;
    let (secrets, proofs) = who.draw(run, |generator| draw::<E>(generator, challenge))?;
    let mut sink = Sink::new(out, encoding, challenge, BATCH_BYTES);
    let summary = Summary::<E>::of(run, lists, Some(&secrets), Some(&mut sink))?;
    drop(secrets);
    let record = Record {
        anchors: summary.anchors(),
        proofs,
        response: sink.response,
        next_challenge: [0; _],
        note: who.note.clone(),
    };
    let (of_record, of_lists) = parallel::join(
        || record.check(number, challenge, &before),
        || summary.check(),
    );
    if of_record.and(of_lists).is_ok() {
        return Ok(record);
    }

    // Sound lists give sound lists, so either those were not or the device has failed.
    let on_cpu = run.on_cpu(cost::SUM * lists.shape.total_bytes());
    let of_input = check_recorded(
        number - 1,
        &[before.tau_g1, before.alpha_g1, before.beta_g1],
    )
    .and(check_recorded(number - 1, &[before.tau_g2, before.beta_g2]))
    .and(Summary::<E>::of(&on_cpu, lists, None, None)?.check());
    blame(&lists.file, of_input)?;
    Err(run.miscalculated())
}

/// The challenge that follows `record`, from the accumulator that has just been written.
pub(super) fn hash_written<E: SnarkjsCurve>(
    run: &Run<'_>,
    shape: Shape,
    record: &Record<E>,
    out: &mut dyn Draft,
) -> Result<Hash> {
    const NAME: &str = "the new file";
    let written = out.read_back()?;
    let lists = named(NAME, || {
        Accumulator::in_sections(
            NAME,
            shape,
            &Container::index_until(&FORMAT, written, |_| true)?,
        )
    })?;
    next_challenge::<E>(run, &record.response_hash(), &lists, &mut io::sink())
}
