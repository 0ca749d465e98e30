//! The MSM comparisons. Every sum of both sides is checked against one found without an MSM.

use std::num::NonZeroUsize;

use anyhow::Result;
use ark_ec::short_weierstrass::Projective;
use peers_harness::{Outcome, Pairs, timed};
use proofmill_bench::{Distribution, RandomBases};
use proofmill_device::Devices;
use proofmill_msm::{Bases, Options};

use crate::peer::msm::{self as peer, SpparkCurve};

/// Distinct random points, uniform scalars, and their sum.
pub struct Inputs<C: SpparkCurve> {
    bases: RandomBases<C>,
    scalars: Vec<C::ScalarField>,
    sum: Projective<C>,
}

impl<C: SpparkCurve> Inputs<C> {
    pub fn random(devices: &Devices, log_size: u32) -> Result<Self> {
        let bases = RandomBases::new(devices, 1 << log_size)?;
        let scalars = Distribution::Uniform.scalars(1 << log_size, log_size.into());
        Ok(Self {
            sum: bases.expected(&scalars),
            bases,
            scalars,
        })
    }

    /// With the bases on the card, ours prepared as `options` says.
    pub fn resident(
        &self,
        devices: &Devices,
        options: &Options,
        count: NonZeroUsize,
    ) -> Result<Outcome> {
        let ours = Bases::prepare(devices, self.bases.points(), options)?;
        let mut theirs = peer::Bases::upload(self.bases.points())?;
        Ok(self.outcome(Pairs::run(
            count,
            || timed(|| ours.msm(&self.scalars)),
            || timed(|| theirs.msm(&self.scalars)),
        )?))
    }

    /// With everything in host memory at the start of each run.
    pub fn on_host(&self, devices: &Devices, count: NonZeroUsize) -> Result<Outcome> {
        let points = self.bases.points();
        Ok(self.outcome(Pairs::run(
            count,
            || timed(|| proofmill_msm::msm(devices, points, &self.scalars)),
            || timed(|| peer::msm(points, &self.scalars)),
        )?))
    }

    fn outcome(&self, pairs: Pairs<Projective<C>>) -> Outcome {
        Outcome {
            timing: pairs.timing(),
            check: pairs.check(|sum| *sum == self.sum),
        }
    }
}
