//! `bench msm`. Each sum is checked against the known discrete logarithms of its bases.

use ark_ec::short_weierstrass::Projective;
use ark_ff::Zero;
use clap::value_parser;
use proofmill_arith::{Curve, Vector};
use proofmill_msm::Bases;

use crate::curves::{CurveName, GroupName, name};
use crate::variants::{Settings, Variants};
use crate::{Case, Distribution, RandomBases, Result, Runner};

#[derive(clap::Args)]
pub struct Arguments {
    /// The curve
    #[arg(long, default_value = "bn254", ignore_case = true)]
    curve: CurveName,
    /// The group
    #[arg(long, default_value = "g1", ignore_case = true)]
    group: GroupName,
    /// The base-2 logarithm of the number of terms; a list gives a case for each
    #[arg(long, value_name = "N", default_value = "20", value_delimiter = ',', value_parser = value_parser!(u32).range(..=28))]
    log_size: Vec<u32>,
    /// What the scalars are like; a list gives a case for each
    #[arg(
        long,
        default_value = "uniform",
        value_delimiter = ',',
        ignore_case = true
    )]
    scalars: Vec<Distribution>,
    #[command(flatten)]
    variants: Variants,
    /// Start with the scalars on the device
    #[arg(long, group = "start")]
    on_device: bool,
    /// Start with the bases in host memory too
    #[arg(long, group = "start")]
    from_host: bool,
    /// Give the non-zero scalars as (index, value) pairs
    #[arg(long, group = "start")]
    as_pairs: bool,
}

impl Arguments {
    pub(crate) fn run(&self, runner: &mut Runner<'_>) -> Result<()> {
        on_group!(self.curve, self.group, C => self.run_on::<C>(runner))
    }

    fn run_on<C: Curve>(&self, runner: &mut Runner<'_>) -> Result<()> {
        let devices = runner.devices.clone();
        let largest = self.log_size.iter().max().unwrap_or(&0);
        let random = RandomBases::<C>::new(&devices, 1 << largest)?;
        let variants = |size| self.variants.each().map(move |variant| (size, variant));
        for (log_size, (options, settings)) in self.log_size.iter().copied().flat_map(variants) {
            let points = &random.points()[..1 << log_size];
            // Prepared after the first scalars, which take their part of a tight budget.
            let mut bases = None;
            for &distribution in &self.scalars {
                let scalars = distribution.scalars(points.len(), 0);
                let expected = random.expected(&scalars);
                let on_device =
                    (self.on_device.then(|| Vector::new(&devices, &scalars))).transpose()?;
                let pairs = self.as_pairs.then(|| {
                    let terms = scalars.iter().copied().enumerate();
                    terms
                        .filter(|(_, scalar)| !scalar.is_zero())
                        .collect::<Vec<_>>()
                });
                if bases.is_none() && !self.from_host {
                    bases = Some(Bases::prepare(&devices, points, &options)?);
                }
                let sum = || -> proofmill_msm::Result<Projective<C>> {
                    match (&bases, &on_device, &pairs) {
                        (None, ..) => proofmill_msm::msm_with(&devices, points, &scalars, &options),
                        (Some(bases), Some(vector), _) => bases.msm_vector(vector),
                        (Some(bases), _, Some(pairs)) => bases.msm_sparse(pairs),
                        (Some(bases), ..) => bases.msm(&scalars),
                    }
                };
                let case = self.case(log_size, distribution, settings.clone());
                runner.measure(case, &mut |clock| Ok(clock.time(sum)? == expected))?;
            }
        }
        Ok(())
    }

    fn case(&self, log_size: u32, distribution: Distribution, mut settings: Settings) -> Case {
        let flags = [
            (self.on_device, "on-device"),
            (self.from_host, "from-host"),
            (self.as_pairs, "as-pairs"),
        ];
        let given = flags
            .into_iter()
            .find_map(|(is_given, start)| is_given.then_some(start));
        let start = given.unwrap_or("resident");
        settings.extend([
            ("group", name(self.group)),
            ("scalars", name(distribution)),
            ("start", start.into()),
        ]);
        Case {
            benchmark: "msm",
            curve: name(self.curve),
            log_size: Some(log_size),
            settings,
            operations: None,
        }
    }
}
