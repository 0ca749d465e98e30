//! The challenge and the response, by which a contributor needs no `.ptau` file.
//!
//! Each file is exactly what its hash takes in.

use std::io;

use proofmill_arith::parallel;
use proofmill_device::timeline;
use proofmill_formats::{
    Bytes, Cause, CauseExt, CurveId, FileKind, FileKindExt, SnarkjsCurve, Source,
};

use super::accumulator::{Accumulator, Shape};
use super::challenge::{next_challenge, no_response, state_after};
use super::contribute::{hash_written, load_kernels, respond};
use super::file::{Ptau, write_records};
use super::pass::{Sink, Summary};
use super::record::{Proofs, Record, encode_proofs};
use crate::Hash;
use crate::contributor::Contributor;
use crate::curve::for_curve;
use crate::encoding::Encoding;
use crate::error::{Check, Error, Result, blame, ensure, unfit};
use crate::job::{Draft, Job, cost};
use crate::knowledge::Knowledge;
use crate::list::List;
use crate::note::{Contribution, Note};

const HASH_BYTES: usize = size_of::<Hash>();
/// The next challenge of a record whose points were left out.
const UNKNOWN: Hash = [0xff; _];
/// See [`Sink`].
const BATCH_BYTES: usize = 1 << 24;

/// Writes the challenge for the next contribution, and returns its hash.
pub fn export_challenge(job: &Job<'_>, ptau: &Ptau, out: &mut dyn Draft) -> Result<Hash> {
    for_curve!(ptau.curve(), export_on(job, ptau, out))
}

fn export_on<E: SnarkjsCurve>(job: &Job<'_>, ptau: &Ptau, out: &mut dyn Draft) -> Result<Hash> {
    ptau.require_whole()?;
    let lists = ptau.accumulator()?;
    let records = ptau.records::<E>()?;
    let run =
        job.start(cost::HASH * (1 + u64::from(records.is_empty())) * ptau.shape.total_bytes());
    let response = records
        .last()
        .map_or_else(no_response, Record::response_hash);
    let (found, state) = parallel::join(
        || next_challenge::<E>(&run, &response, &lists, out),
        || state_after(&run, ptau.ceremony, &records),
    );
    let (challenge, _) = state?;
    blame(
        &ptau.name,
        ensure(found? == challenge, Check::NextChallenge),
    )?;
    Ok(challenge)
}

/// The error for a file whose length does not fit, since such files have no header to tell what they are.
fn misfit(source: &Source, expected: FileKind, problem: String) -> Error {
    match FileKind::sniff(&source.bytes) {
        Some(found) if found != FileKind::Json => Cause::WrongKind { expected, found }
            .in_file(&source.name)
            .into(),
        _ => unfit(
            &source.name,
            format_args!("has {} bytes, {problem}", source.bytes.len()),
        ),
    }
}

/// Writes a response to `challenge`. What it returns has no next challenge, which the importer finds.
pub fn contribute_to_challenge(
    job: &Job<'_>,
    curve: CurveId,
    challenge: &Source,
    who: &Contributor,
    out: &mut dyn Draft,
) -> Result<Contribution> {
    for_curve!(curve, answer_on(job, challenge, who, out))
}

fn answer_on<E: SnarkjsCurve>(
    job: &Job<'_>,
    source: &Source,
    who: &Contributor,
    out: &mut dyn Draft,
) -> Result<Contribution> {
    let mut shapes = (1..=Shape::MOST_POWER).map(|power| Shape {
        curve: E::ID,
        power,
    });
    let shape =
        shapes.find(|shape| HASH_BYTES as u64 + shape.total_bytes() == source.bytes.len() as u64);
    let shape = shape.ok_or_else(|| {
        let problem = format!(
            "which no challenge on {} has; check the curve, and that the file is whole",
            E::ID
        );
        misfit(source, FileKind::Challenge, problem)
    })?;
    let mut points = source.bytes.slice(HASH_BYTES..);
    let lists = Accumulator::back_to_back(&source.name, shape, Encoding::Uncompressed, &mut points);
    let run =
        job.start(who.cost(job)? + (cost::PRODUCT + cost::SUM + cost::HASH) * shape.total_bytes());
    let hash = || {
        let _span = timeline::span("hash challenge");
        let mut hasher = blake2b_simd::State::new();
        run.copy(&source.bytes, &mut hasher)
            .map(|()| *hasher.finalize().as_array())
    };
    let (challenge, loaded) = parallel::join(hash, || load_kernels::<E>(&run));
    let challenge = loaded.and(challenge)?;
    out.write_all(&challenge)?;
    let record = respond::<E>(&run, &lists, &challenge, 1, who, Encoding::Compressed, out)?;
    out.write_all(&encode_proofs(&record.proofs))?;
    Ok(who.note.report(record.response_hash(), None))
}

/// Verifies `response`, and writes `ptau` with it as one more contribution called `name`. Without `keeps_points`,
/// only the records are written, which is enough to import the next response.
pub fn import_response(
    job: &Job<'_>,
    ptau: &Ptau,
    response: &Source,
    name: &str,
    keeps_points: bool,
    out: &mut dyn Draft,
) -> Result<Contribution> {
    for_curve!(
        ptau.curve(),
        import_on(job, ptau, response, name, keeps_points, out)
    )
}

fn import_on<E: SnarkjsCurve>(
    job: &Job<'_>,
    ptau: &Ptau,
    source: &Source,
    name: &str,
    keeps_points: bool,
    out: &mut dyn Draft,
) -> Result<Contribution> {
    ptau.require_whole()?;
    let shape = ptau.shape;
    let length = (HASH_BYTES + shape.proof_bytes()) as u64 + shape.total_bytes() / 2;
    if source.bytes.len() as u64 != length {
        let problem = format!(
            "but a response for {} has {length}; check that it is for that file, and whole",
            ptau.name
        );
        return Err(misfit(source, FileKind::Response, problem));
    }
    let mut rest = source.bytes.clone();
    let answered: Hash = rest.split_to(HASH_BYTES).as_chunks().0[0];
    let lists = Accumulator::back_to_back(&source.name, shape, Encoding::Compressed, &mut rest);
    let proofs = decode_proofs::<E>(&source.name, rest)?;

    let mut records = ptau.records::<E>()?;
    if let Some(last) = records
        .last_mut()
        .filter(|last| last.next_challenge == UNKNOWN)
    {
        last.next_challenge = answered;
    }
    let hashes = cost::HASH * (u64::from(keeps_points) + u64::from(records.is_empty()));
    let run = job.start((cost::SUM + hashes) * shape.total_bytes());
    let (challenge, before) = state_after(&run, ptau.ceremony, &records)?;
    blame(
        &source.name,
        ensure(answered == challenge, Check::OtherHistory),
    )?;

    shape.write_start(shape.power, if keeps_points { 7 } else { 2 }, out)?;
    let mut nowhere = io::sink();
    let target: &mut (dyn io::Write + Send) = if keeps_points { out } else { &mut nowhere };
    // Without the points, snarkjs fills a batch with compressed ones.
    let batch = BATCH_BYTES << u8::from(!keeps_points);
    let mut sink = Sink::new(target, Encoding::Stored, &challenge, batch);
    let summary = Summary::<E>::of(&run, &lists, None, Some(&mut sink))?;
    let mut record = Record {
        anchors: summary.anchors(),
        proofs,
        response: sink.response,
        next_challenge: UNKNOWN,
        note: Note::new(name, None),
    };
    blame(
        &source.name,
        record.check(records.len() + 1, &challenge, &before),
    )?;
    blame(&source.name, summary.check())?;
    if keeps_points {
        record.next_challenge = hash_written(&run, shape, &record, out)?;
    }
    let report = (record.note).report(
        record.response_hash(),
        keeps_points.then_some(record.next_challenge),
    );
    records.push(record);
    write_records(&records, out)?;
    Ok(report)
}

fn decode_proofs<E: SnarkjsCurve>(file: &str, mut bytes: Bytes) -> Result<Proofs<E>> {
    let in_g1 = bytes.split_to(6 * List::<E::G1Curve>::POINT_BYTES);
    let in_g1 = List::new(file, "the proofs in G1", in_g1, Encoding::Uncompressed).decode(0..6)?;
    let in_g2 = List::new(file, "the proofs in G2", bytes, Encoding::Uncompressed).decode(0..3)?;
    Ok([0, 1, 2].map(|index| Knowledge {
        in_g1: [in_g1[2 * index], in_g1[2 * index + 1]],
        in_g2: in_g2[index],
    }))
}
