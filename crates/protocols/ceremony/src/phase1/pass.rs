//! One pass over an accumulator, which tests it, and may first multiply it and then write it.

use std::io::Write;
use std::ops::Range;

use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::AdditiveGroup;
use proofmill_arith::{Curve, PairingCurve, Scalar, as_bytes, parallel};
use proofmill_device::timeline;
use proofmill_msm::pointwise::Progression;
use proofmill_msm::subgroup;

use super::accumulator::{Accumulator, Part};
use super::record::Anchors;
use super::resumable::Resumable;
use crate::Hash;
use crate::encoding::Encoding;
use crate::error::{Check, Result, Verdict, ensure};
use crate::job::{Run, cost};
use crate::knowledge::{check_ratios, from_generator};
use crate::list::{List, sum_in_group};
use crate::weights::{Independent, draw};
use crate::work::{overlapped, write};

/// Where a pass puts the points: in a response's hash, and in a file.
pub(super) struct Sink<'a> {
    out: &'a mut (dyn Write + Send),
    /// Stored points go in sections, and compressed ones back to back.
    encoding: Encoding,
    pub response: Resumable,
    /// snarkjs hashes at a time as many points as take so many bytes in memory.
    batch_bytes: usize,
    unhashed: Vec<u8>,
}

impl<'a> Sink<'a> {
    pub fn new(
        out: &'a mut (dyn Write + Send),
        encoding: Encoding,
        challenge: &Hash,
        batch_bytes: usize,
    ) -> Self {
        let mut response = Resumable::new();
        response.update(challenge);
        Self {
            out,
            encoding,
            response,
            batch_bytes,
            unhashed: Vec::new(),
        }
    }

    fn put<C: Curve>(&mut self, points: &[Affine<C>], ends_list: bool) -> Result<()> {
        let size = List::<C>::POINT_BYTES;
        let compressed = Encoding::Compressed.encode(points);
        let written = match self.encoding {
            Encoding::Compressed => &compressed,
            _ => as_bytes(points),
        };
        let hash = || {
            let _span = timeline::span("hash response");
            let batch = self.batch_bytes / size * size / 2;
            self.unhashed.extend_from_slice(&compressed);
            let left = if ends_list {
                0
            } else {
                self.unhashed.len() % batch
            };
            let ready = self.unhashed.len() - left;
            self.unhashed[..ready]
                .chunks(batch)
                .for_each(|batch| self.response.update(batch));
            self.unhashed.drain(..ready);
        };
        parallel::join(hash, || write(self.out, written)).1
    }
}

/// What a pass keeps of n successive points of a list, where n is the number of powers in G2.
struct Stretch<C: Curve> {
    /// The first two points. The identity stands for a second that the list lacks.
    start: [Affine<C>; 2],
    /// Under the same random weights in every stretch.
    sum: Affine<C>,
}

/// What a pass keeps of an accumulator.
pub(super) struct Summary<E: PairingCurve> {
    /// From the powers 0, 1 and n − 1, which between them cover all 2n − 1.
    tau_g1: [Stretch<E::G1Curve>; 3],
    tau_g2: Stretch<E::G2Curve>,
    alpha: Stretch<E::G1Curve>,
    beta: Stretch<E::G1Curve>,
    beta_g2: Stretch<E::G2Curve>,
}

impl<E: PairingCurve> Summary<E> {
    /// Checks that the points of `lists` are in their groups, multiplies them by the powers of any `secrets` τ, α
    /// and β, and gives the results to any `sink`. It costs a sum, and a product if there are secrets.
    pub fn of(
        run: &Run<'_>,
        lists: &Accumulator,
        secrets: Option<&[E::ScalarField]>,
        sink: Option<&mut Sink<'_>>,
    ) -> Result<Self> {
        let mut pass = Pass {
            run,
            lists,
            secrets,
            sink,
            weights: Independent::new()?,
        };
        let n = lists.shape.len(Part::TauG2);
        let tau_g1 = pass.stretches(Part::TauG1, [0, 1, n - 1])?;
        let [tau_g2] = pass.stretches(Part::TauG2, [0])?;
        let [alpha] = pass.stretches(Part::Alpha, [0])?;
        let [beta] = pass.stretches(Part::Beta, [0])?;
        let [beta_g2] = pass.stretches(Part::BetaG2, [0])?;
        Ok(Self {
            tau_g1,
            tau_g2,
            alpha,
            beta,
            beta_g2,
        })
    }

    pub fn anchors(&self) -> Anchors<E> {
        Anchors {
            tau_g1: self.tau_g1[0].start[1],
            tau_g2: self.tau_g2.start[1],
            alpha_g1: self.alpha.start[0],
            beta_g1: self.beta.start[0],
            beta_g2: self.beta_g2.start[0],
        }
    }

    /// Checks that the lists are the ones that their anchors determine.
    ///
    /// The first n + 1 points in G1 must each be τ times the one before. Then every stretch in G1 must be its own
    /// first point times the powers in G2. The stretch from 0 so tests those powers, and they test the others.
    pub fn check(&self) -> Verdict {
        let _span = timeline::span("check ratios");
        ensure(
            self.tau_g1[0].start[0] == Affine::generator(),
            Check::Generator(Part::TauG1.name()),
        )?;
        ensure(
            self.tau_g2.start[0] == Affine::generator(),
            Check::Generator(Part::TauG2.name()),
        )?;
        let [low, shifted, high] = &self.tau_g1;
        let powers = |part: Part| Check::Powers(part.name());
        let against_g2 = |stretch: &Stretch<E::G1Curve>, part: Part| {
            let in_g2 = from_generator(self.tau_g2.sum);
            ([stretch.start[0], stretch.sum], in_g2, powers(part))
        };
        let tau = from_generator(self.tau_g2.start[1]);
        check_ratios::<E>(&[
            ([low.sum, shifted.sum], tau, powers(Part::TauG1)),
            against_g2(low, Part::TauG2),
            against_g2(high, Part::TauG1),
            against_g2(&self.alpha, Part::Alpha),
            against_g2(&self.beta, Part::Beta),
        ])
    }
}

struct Pass<'a, 'b, F> {
    run: &'a Run<'a>,
    lists: &'a Accumulator,
    secrets: Option<&'a [F]>,
    sink: Option<&'a mut Sink<'b>>,
    weights: Independent,
}

impl<F: Scalar> Pass<'_, '_, F> {
    /// Goes through one list, and keeps the stretches that start at `offsets`.
    fn stretches<C: Curve<ScalarField = F>, const N: usize>(
        &mut self,
        part: Part,
        offsets: [usize; N],
    ) -> Result<[Stretch<C>; N]> {
        let Self {
            run,
            secrets,
            weights,
            sink,
            ..
        } = self;
        let list = self.lists.list::<C>(part);
        if let Some(sink) = sink
            .as_mut()
            .filter(|sink| sink.encoding == Encoding::Stored)
        {
            part.section()
                .write_start(sink.out, self.lists.shape.bytes(part))?;
        }
        // Then the one stretch is the whole list, and its sum on the host is also the test of the subgroup.
        let is_tested_by_sum = part.is_in_g2() && subgroup::is_tested_by_a_sum::<C>(list.len());
        let produce = |range: Range<usize>| {
            // A point outside the group, once multiplied, would give away some of the secret.
            let mut points = match is_tested_by_sum && secrets.is_none() {
                true => list.decode(range.clone())?,
                false => list.read(range.clone())?,
            };
            if let Some([tau, alpha, beta]) = secrets {
                let one = F::ONE;
                let terms = Progression {
                    first: [&one, &one, alpha, beta, beta][part as usize],
                    ratio: tau,
                    start: range.start,
                };
                run.scale(&mut points, terms)?;
            }
            Ok(points)
        };
        let n = self.lists.shape.len(Part::TauG2);
        let weights = |first: usize, some: &mut [F]| weights.fill(first, some);
        let mut kept = offsets.map(|_| ([Affine::identity(); 2], Projective::ZERO));
        let mut weigh = |first: usize, points: &[Affine<C>]| {
            if secrets.is_some() && !is_tested_by_sum {
                run.check_results(points)?;
            }
            for (offset, (start, sum)) in offsets.iter().zip(&mut kept) {
                let skipped = offset.saturating_sub(first);
                let end = (offset + n).saturating_sub(first).min(points.len());
                if skipped >= end {
                    continue;
                }
                let (within, points) = (first + skipped - offset, &points[skipped..end]);
                for (place, point) in start.iter_mut().skip(within).zip(points) {
                    *place = *point;
                }
                if is_tested_by_sum {
                    let range = first..first + points.len();
                    let Some(part) = sum_in_group(points, &draw(&weights, range.clone())) else {
                        // This names the point, if it is the file's.
                        list.read(range)?;
                        return Err(run.miscalculated());
                    };
                    *sum += part;
                    continue;
                }
                // A device that always lost some term would lose it on both sides of a comparison, so the
                // side in G2 is cut elsewhere.
                let ends = usize::from(part.is_in_g2() && points.len() > 2);
                let cuts = [0, ends, points.len() - ends, points.len()];
                for cut in cuts.windows(2).filter(|cut| cut[0] < cut[1]) {
                    *sum +=
                        run.uncounted_sum(&points[cut[0]..cut[1]], within + cut[0], &weights)?;
                }
            }
            run.advance(cost::SUM, size_of_val(points))
        };
        let mut consume = |first: usize, points: Vec<Affine<C>>| {
            let ends_list = first + points.len() == list.len();
            let put = || (sink.as_mut()).map_or(Ok(()), |sink| sink.put(&points, ends_list));
            let (written, weighed) = parallel::join(put, || weigh(first, &points));
            weighed.and(written)
        };
        overlapped(list.len(), run.job.chunk, &produce, &mut consume)?;
        Ok(kept.map(|(start, sum)| Stretch {
            start,
            sum: sum.into_affine(),
        }))
    }
}
