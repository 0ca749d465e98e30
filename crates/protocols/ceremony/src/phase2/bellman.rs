//! Exchanging a key with bellman's phase 2.
//!
//! A zkey's H is the odd members of the Lagrange basis of size 2n, and bellman's is τ^i (τ^n − 1) / δ. With g the root
//! of order 2n, bellman's point i is −2 g^i times the sum of g^(2ij) Hⱼ, so an NTT of points leads either way.

use std::io::Write;

use ark_ec::CurveGroup;
use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ff::{AdditiveGroup, Field};
use proofmill_arith::{Curve, Points, as_bytes};
use proofmill_formats::{CurveId, SnarkjsCurve, Source};
use proofmill_groth16::ZkeyExt;
use proofmill_groth16::zkey_sections::{A, B1, B2, C, COEFFICIENTS, H, IC};
use proofmill_msm::pointwise::{Interpolation, Progression};

use super::contribute::Update;
use super::history::Record;
use super::key::{Key, curve_of};
use super::mpcparams::{MpcParams, write_count, write_header, write_history};
use crate::contributor::Contributor;
use crate::curve::for_curve;
use crate::encoding::{Encoding, uncompressed};
use crate::error::{Check, Result, blame, ensure};
use crate::job::{Draft, Job, Run, cost};
use crate::knowledge::check_ratios;
use crate::list::List;
use crate::note::{Contribution, Note};
use crate::weights::{Independent, Probe};
use crate::work::{overlapped, write};

/// The cost of turning H into the other form.
fn cost_of_h<E: SnarkjsCurve>(key: &Key<E>) -> u64 {
    let products = Interpolation::<E::G1Curve>::products(key.log_size()) + key.key.domain_size;
    let points = cost::PRODUCT * products as u64 + 3 * cost::SUM * key.key.domain_size as u64;
    points * List::<E::G1Curve>::POINT_BYTES as u64
}

/// Writes `key` in bellman's form.
pub fn export_bellman(job: &Job<'_>, key: &Source, out: &mut dyn Draft) -> Result<()> {
    for_curve!(curve_of(key)?, export_on(job, key, out))
}

fn export_on<E: SnarkjsCurve>(job: &Job<'_>, source: &Source, out: &mut dyn Draft) -> Result<()> {
    fn export<C: Curve>(run: &Run<'_>, list: List<C>, out: &mut dyn Draft) -> Result<()> {
        write_count(list.len(), out)?;
        run.uncompress::<C>(&list.bytes, &mut |bytes| write(out, bytes))
    }
    let key = Key::<E>::open(source)?;
    let run = job.start(cost_of_h(&key) + cost::HASH * key.size(&[IC, C, A, B1, B2])?);
    let header = &key.key.verifying_key;
    let header = [
        uncompressed(&[header.alpha_g1, key.key.queries().beta_g1]),
        uncompressed(&[header.beta_g2, header.gamma_g2]),
    ];
    write_header::<E>(&header.concat(), key.delta(), out)?;
    export(&run, key.list::<E::G1Curve>(IC)?, out)?;
    export_h(&run, &key, out)?;
    for section in [C, A, B1] {
        export(&run, key.list::<E::G1Curve>(section)?, out)?;
    }
    export(&run, key.list::<E::G2Curve>(B2)?, out)?;
    Ok(write_history(&key.history, out)?)
}

fn export_h<E: SnarkjsCurve>(
    run: &Run<'_>,
    key: &Key<E>,
    out: &mut (dyn Write + Send),
) -> Result<()> {
    let (log_size, n) = (key.log_size(), key.key.domain_size);
    let probe = Probe::<E::ScalarField>::new()?;
    let expected = run.weigh(&key.list::<E::G1Curve>(H)?, &|start, weights| {
        probe.quotient(log_size, start, weights)
    })?;
    // The inverse transform at the inverse root is the forward one over n.
    let transformed = run.interpolate(&key.key.queries().h, log_size..=log_size, true)?;
    let (first, ratio) = (
        &-E::ScalarField::from(2 * n as u64),
        &probe.root(log_size + 1),
    );
    let produce = |range: std::ops::Range<usize>| {
        let mut points = transformed.results(log_size, range.clone());
        run.scale(
            &mut points,
            Progression {
                first,
                ratio,
                start: range.start,
            },
        )?;
        Ok(points)
    };
    write_count(n - 1, out)?;
    let mut found = Projective::ZERO;
    overlapped(n - 1, run.job.chunk, &produce, &mut |start,
                                                     points: Vec<
        Affine<_>,
    >| {
        found += run.sum_of_results(&points, start, &|start, weights| {
            probe.powers(start, weights)
        })?;
        write(out, &uncompressed(&points))
    })?;
    if found != expected {
        return Err(run.miscalculated());
    }
    Ok(())
}

/// Writes `params`, which are in bellman's form, with one more contribution.
pub fn contribute_to_bellman(
    job: &Job<'_>,
    curve: CurveId,
    params: &Source,
    who: &Contributor,
    out: &mut dyn Draft,
) -> Result<Contribution> {
    for_curve!(curve, contribute_on(job, params, who, out))
}

fn contribute_on<E: SnarkjsCurve>(
    job: &Job<'_>,
    source: &Source,
    who: &Contributor,
    out: &mut dyn Draft,
) -> Result<Contribution> {
    let MpcParams {
        header,
        delta,
        ic,
        h,
        l,
        a,
        b1,
        b2,
        mut history,
    } = MpcParams::<E>::open(source)?;
    let divided = (h.bytes.len() + l.bytes.len()) as u64;
    let copied = source.bytes.len() as u64 - divided;
    let run = job.start(who.cost(job)? + Update::<E>::COST * divided + cost::HASH * copied);
    let update = Update::draw(&run, &source.name, delta, &history, who)?;
    write_header::<E>(&header, update.after, out)?;
    write_count(ic.len(), out)?;
    run.copy(&ic.bytes, out)?;
    for list in [h, l] {
        write_count(list.len(), out)?;
        update.divide(&run, &list, Encoding::Uncompressed, out)?;
    }
    for (count, bytes) in [
        (a.len(), a.bytes),
        (b1.len(), b1.bytes),
        (b2.len(), b2.bytes),
    ] {
        write_count(count, out)?;
        run.copy(&bytes, out)?;
    }
    let report = update.record.report();
    history.records.push(update.record);
    write_history(&history, out)?;
    Ok(report)
}

/// Verifies the contributions that `params` have beyond those of `key`, and writes `key` with them, each called
/// `name`. Only δ, L and H are taken from `params`.
pub fn import_bellman(
    job: &Job<'_>,
    key: &Source,
    params: &Source,
    name: &str,
    out: &mut dyn Draft,
) -> Result<Vec<Contribution>> {
    for_curve!(curve_of(key)?, import_on(job, key, params, name, out))
}

fn import_on<E: SnarkjsCurve>(
    job: &Job<'_>,
    key: &Source,
    source: &Source,
    name: &str,
    out: &mut dyn Draft,
) -> Result<Vec<Contribution>> {
    let mut key = Key::<E>::open(key)?;
    let params = MpcParams::<E>::open(source)?;
    let file = &source.name;
    let known = key.history.records.len();
    let encoded =
        |records: &[Record<E>]| Vec::from_iter(records.iter().take(known).map(Record::encode));
    let continues = params.history.circuit_hash == key.history.circuit_hash
        && encoded(&params.history.records) == encoded(&key.history.records);
    blame(file, ensure(continues, Check::OtherHistory))?;
    let (log_size, n) = (key.log_size(), key.key.domain_size);
    let old_l = key.list::<E::G1Curve>(C)?;
    blame(
        file,
        ensure(
            (params.h.len(), params.l.len()) == (n - 1, old_l.len()),
            Check::Differs("size"),
        ),
    )?;
    let kept = key.size(&[IC, COEFFICIENTS, A, B1, B2])?;
    let run = job.start(cost_of_h(&key) + 2 * cost::SUM * key.size(&[C])? + cost::HASH * kept);
    params
        .history
        .check(Some(&run), file, (known, key.delta().0), params.delta)?;

    let probe = Probe::<E::ScalarField>::new()?;
    let by_powers = |start: usize, weights: &mut [E::ScalarField]| probe.powers(start, weights);
    let by_quotient =
        |start: usize, weights: &mut [E::ScalarField]| probe.quotient(log_size, start, weights);
    let independent = Independent::new()?;
    let weights = |start: usize, weights: &mut [E::ScalarField]| independent.fill(start, weights);
    let l = [
        run.weigh(&params.l, &weights)?,
        run.weigh(&old_l, &weights)?,
    ];
    let h = [
        run.weigh(&params.h, &by_powers)?,
        run.weigh(&key.list(H)?, &by_quotient)?,
    ];
    let deltas = [key.delta().1, params.delta.1];
    blame(
        file,
        check_ratios::<E>(&[
            (l, deltas, Check::Quotients("L")),
            (h, deltas, Check::Quotients("H")),
        ]),
    )?;

    // The sections go in snarkjs's order.
    key.write_start(params.delta, out)?;
    key.copy(&run, &[IC, COEFFICIENTS], out)?;
    H.write_start(out, n * List::<E::G1Curve>::POINT_BYTES)?;
    if import_h(&run, &params.h, &probe, log_size, out)? != h[0] {
        return Err(run.miscalculated());
    }
    C.write_start(out, old_l.bytes.len())?;
    let decode = |range| params.l.decode(range);
    overlapped(old_l.len(), run.job.chunk, &decode, &mut |_,
                                                          points: Vec<
        Affine<_>,
    >| {
        write(out, as_bytes(&points))
    })?;
    key.copy(&run, &[A, B1, B2], out)?;
    let new = params.history.records.into_iter().skip(known);
    key.history.records.extend(new.map(|record| Record {
        note: Note::new(name, None),
        ..record
    }));
    key.history.write(out)?;
    Ok(key.history.records[known..]
        .iter()
        .map(Record::report)
        .collect())
}

/// Writes a zkey's H, and returns its sum under the quotient's weights.
fn import_h<C: Curve>(
    run: &Run<'_>,
    list: &List<C>,
    probe: &Probe<C::ScalarField>,
    log_size: u32,
    out: &mut (dyn Write + Send),
) -> Result<Affine<C>> {
    let mut points = list.decode(0..list.len())?;
    let one = C::ScalarField::ONE;
    let terms = Progression {
        first: &(-one / one.double()),
        ratio: &(one / probe.root(log_size + 1)),
        start: 0,
    };
    run.scale(&mut points, terms)?;
    let transformed = run.interpolate(&Points::from(points), log_size..=log_size, false)?;
    let mut sum = Projective::ZERO;
    let gather = |range| Ok(transformed.results(log_size, range));
    overlapped(1 << log_size, run.job.chunk, &gather, &mut |start,
                                                            points: Vec<
        Affine<C>,
    >| {
        sum += run.sum_of_results(&points, start, &|start, weights| {
            probe.quotient(log_size, start, weights)
        })?;
        write(out, as_bytes(&points))
    })?;
    Ok(sum.into_affine())
}
