//! A contribution to a key.

use std::io::Write;
use std::ops::Range;

use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{AdditiveGroup, Field};
use proofmill_arith::{GroupSpec, Secret, parallel};
use proofmill_device::timeline;
use proofmill_formats::{SnarkjsCurve, Source};
use proofmill_groth16::zkey_sections::{A, B1, B2, C, COEFFICIENTS, H, IC};
use proofmill_msm::pointwise::{Progression, secret_inverse};

use super::history::{Delta, History, Record, check_delta};
use super::key::{Key, curve_of};
use crate::contributor::Contributor;
use crate::curve::for_curve;
use crate::encoding::Encoding;
use crate::error::{Check, Result, unfit};
use crate::job::{Draft, Job, Run, cost};
use crate::knowledge::{Knowledge, check_ratios, times_secret};
use crate::list::List;
use crate::note::Contribution;
use crate::weights::Independent;
use crate::work::{overlapped, write};

/// Writes `key` with one more contribution.
pub fn contribute(
    job: &Job<'_>,
    key: &Source,
    who: &Contributor,
    out: &mut dyn Draft,
) -> Result<Contribution> {
    for_curve!(curve_of(key)?, contribute_on(job, key, who, out))
}

fn contribute_on<E: SnarkjsCurve>(
    job: &Job<'_>,
    source: &Source,
    who: &Contributor,
    out: &mut dyn Draft,
) -> Result<Contribution> {
    let reading = timeline::span("read key");
    let mut key = Key::<E>::open(source)?;
    drop(reading);
    let kept = [IC, COEFFICIENTS, A, B1, B2];
    let run = job.start(
        who.cost(job)? + cost::HASH * key.size(&kept)? + Update::<E>::COST * key.size(&[C, H])?,
    );
    let update = Update::draw(&run, &key.name, key.delta(), &key.history, who)?;
    let (copied, loaded) = parallel::join(
        || {
            key.write_start(update.after, out)
                .and_then(|()| key.copy(&run, &kept, out))
        },
        || run.load_kernels(&[GroupSpec::of::<E::G1Curve>()]),
    );
    copied.and(loaded)?;
    for section in [C, H] {
        let list = key.list(section)?;
        section.write_start(out, list.bytes.len())?;
        update.divide(&run, &list, Encoding::Stored, out)?;
    }
    let report = update.record.report();
    key.history.records.push(update.record);
    key.history.write(out)?;
    key.history.warn_if_public();
    Ok(report)
}

/// A contributor's secret, and what it makes of δ.
pub(super) struct Update<E: SnarkjsCurve> {
    before: Delta<E>,
    pub after: Delta<E>,
    pub record: Record<E>,
    /// The secret's inverse, alone.
    inverse: Secret<E::ScalarField>,
}

impl<E: SnarkjsCurve> Update<E> {
    /// The cost of [`Self::divide`].
    pub const COST: u64 = cost::PRODUCT + 2 * cost::SUM;

    /// Draws a secret for the key in `file`, whose δ is in its groups, and verifies the records, old and new.
    pub fn draw(
        run: &Run<'_>,
        file: &str,
        before: Delta<E>,
        history: &History<E>,
        who: &Contributor,
    ) -> Result<Self> {
        let _span = timeline::span("draw secrets");
        let first = E::G1Affine::generator();
        if history.records.is_empty() && before.0 != first {
            let problem = "is not from a ceremony, so no contribution to it could be verified; start from the key of `groth16 setup`";
            return Err(unfit(file, problem));
        }
        history.check(None, file, (0, first), before)?;
        let context = &history.contexts()[history.records.len()];
        let update = who.draw(run, |generator| {
            let secret = generator.element();
            let proof = Knowledge::new(&secret, generator, context)?;
            let after = (
                times_secret(before.0, &secret)?,
                times_secret(before.1, &secret)?,
            );
            Ok(Self {
                before,
                after,
                record: Record {
                    delta: after.0,
                    proof,
                    transcript: proof.hash(context),
                    note: who.note.clone(),
                },
                inverse: vec![secret_inverse(&secret)].into(),
            })
        })?;
        let verdict = update
            .record
            .check(history.records.len() + 1, context, before.0);
        match verdict.and_then(|()| check_delta::<E>(update.after)) {
            Ok(()) => Ok(update),
            Err(_) => Err(run.on_cpu(0).miscalculated()),
        }
    }

    /// Writes `list` over the secret, and verifies what it wrote.
    pub fn divide(
        &self,
        run: &Run<'_>,
        list: &List<E::G1Curve>,
        encoding: Encoding,
        out: &mut (dyn Write + Send),
    ) -> Result<()> {
        let terms = Progression {
            first: &self.inverse[0],
            ratio: &E::ScalarField::ONE,
            start: 0,
        };
        // A point outside the group, once multiplied, would give away some of the secret.
        let produce = |range: Range<usize>| {
            let old = list.read(range)?;
            let mut new = parallel::map(old.len(), 1 << 12, |index| old[index]);
            run.scale(&mut new, terms)?;
            Ok([old, new])
        };
        let independent = Independent::new()?;
        let weights =
            |start: usize, weights: &mut [E::ScalarField]| independent.fill(start, weights);
        let mut sums = [Projective::ZERO; 2];
        overlapped(
            list.len(),
            run.job.chunk,
            &produce,
            &mut |start, [old, new]: [Vec<Affine<_>>; 2]| {
                let add_up = || -> Result<()> {
                    sums[0] += run.sum_of_results(&new, start, &weights)?;
                    sums[1] += run.sum(&old, start, &weights)?;
                    Ok(())
                };
                let (written, added) =
                    parallel::join(|| write(out, &encoding.encode(&new)), add_up);
                added.and(written)
            },
        )?;
        let ratio = (
            sums.map(|sum| sum.into_affine()),
            [self.before.1, self.after.1],
            Check::Quotients("new"),
        );
        check_ratios::<E>(&[ratio]).map_err(|_| run.miscalculated())
    }
}
