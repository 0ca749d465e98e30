//! One pass over an accumulator, which tests it, and may first multiply it and then write it.

use std::io::Write;
use std::ops::Range;

use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::AdditiveGroup;
use proofmill_arith::{Curve, PairingCurve, Scalar, as_bytes, parallel};
use proofmill_device::timeline;
use proofmill_msm::pointwise::Progression;

use super::accumulator::{Accumulator, Part};
use super::record::Anchors;
use super::resumable::Resumable;
use crate::Hash;
use crate::encoding::Encoding;
use crate::error::{Check, Result, Verdict, ensure};
use crate::job::Run;
use crate::knowledge::{check_ratios, from_generator};
use crate::list::List;
use crate::weights::{Probe, power};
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

/// What a pass keeps of one list.
struct Digest<C: Curve> {
    /// The first two points, or the only one twice.
    start: [Affine<C>; 2],
    /// The same random sum over all points but the last, and over all but the first.
    shifted: [Affine<C>; 2],
}

/// What a pass keeps of an accumulator.
pub(super) struct Summary<E: PairingCurve> {
    tau_g1: Digest<E::G1Curve>,
    tau_g2: Digest<E::G2Curve>,
    alpha: Digest<E::G1Curve>,
    beta: Digest<E::G1Curve>,
    beta_g2: Digest<E::G2Curve>,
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
            probe: Probe::new()?,
        };
        Ok(Self {
            tau_g1: pass.digest(Part::TauG1)?,
            tau_g2: pass.digest(Part::TauG2)?,
            alpha: pass.digest(Part::Alpha)?,
            beta: pass.digest(Part::Beta)?,
            beta_g2: pass.digest(Part::BetaG2)?,
        })
    }

    pub fn anchors(&self) -> Anchors<E> {
        Anchors {
            tau_g1: self.tau_g1.start[1],
            tau_g2: self.tau_g2.start[1],
            alpha_g1: self.alpha.start[0],
            beta_g1: self.beta.start[0],
            beta_g2: self.beta_g2.start[0],
        }
    }

    /// Checks that the lists are the ones that their anchors determine.
    pub fn check(&self) -> Verdict {
        let _span = timeline::span("check ratios");
        ensure(
            self.tau_g1.start[0] == Affine::generator(),
            Check::Generator(Part::TauG1.name()),
        )?;
        ensure(
            self.tau_g2.start[0] == Affine::generator(),
            Check::Generator(Part::TauG2.name()),
        )?;
        let Anchors { tau_g1, tau_g2, .. } = self.anchors();
        let powers = |part: Part| Check::Powers(part.name());
        check_ratios::<E>(&[
            (
                self.tau_g1.shifted,
                from_generator(tau_g2),
                powers(Part::TauG1),
            ),
            (
                from_generator(tau_g1),
                self.tau_g2.shifted,
                powers(Part::TauG2),
            ),
            (
                self.alpha.shifted,
                from_generator(tau_g2),
                powers(Part::Alpha),
            ),
            (
                self.beta.shifted,
                from_generator(tau_g2),
                powers(Part::Beta),
            ),
        ])
    }
}

struct Pass<'a, 'b, F> {
    run: &'a Run<'a>,
    lists: &'a Accumulator,
    secrets: Option<&'a [F]>,
    sink: Option<&'a mut Sink<'b>>,
    probe: Probe<F>,
}

impl<F: Scalar> Pass<'_, '_, F> {
    fn digest<C: Curve<ScalarField = F>>(&mut self, part: Part) -> Result<Digest<C>> {
        let Self {
            run,
            secrets,
            probe,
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
        // A point outside the group, once multiplied, would give away some of the secret.
        let produce = |range: Range<usize>| {
            let mut points = list.read(range.clone())?;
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
        let mut start = [Affine::identity(); 2];
        let mut last = Affine::identity();
        let mut sum = Projective::ZERO;
        let weights = |first: usize, weights: &mut [F]| probe.powers(first, weights);
        overlapped(list.len(), run.job.chunk, &produce, &mut |first,
                                                              points: Vec<
            Affine<C>,
        >| {
            last = points[points.len() - 1];
            if first == 0 {
                start = [points[0], *points.get(1).unwrap_or(&last)];
            }
            let ends_list = first + points.len() == list.len();
            let (written, more) = parallel::join(
                || {
                    sink.as_mut()
                        .map_or(Ok(()), |sink| sink.put(&points, ends_list))
                },
                || match secrets {
                    Some(_) => run.sum_of_results(&points, first, &weights),
                    None => run.sum(&points, first, &weights),
                },
            );
            sum += more?;
            written
        })?;
        let without_last = (sum - last * power(probe.rho, list.len() - 1)) * probe.rho;
        let shifted = [without_last, sum - start[0]].map(|sum| sum.into_affine());
        Ok(Digest { start, shifted })
    }
}
