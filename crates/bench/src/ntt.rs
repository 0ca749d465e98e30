//! `bench ntt`. Each result is checked at a random point, with no second transform.

use ark_ec::pairing::Pairing;
use ark_ff::batch_inversion;
use clap::value_parser;
use proofmill_arith::{Scalar, Vector};
use proofmill_poly::ntt::{Domain, Ntt, Order, Transform};

use crate::curves::{CurveName, name};
use crate::{Case, Distribution, Result, Runner, parallel};

/// Values for each task of the check: enough to repay an inversion and two exponentiations.
const BLOCK: usize = 1 << 12;

#[derive(clap::Args)]
pub struct Arguments {
    /// The curve, whose scalars are transformed: bn254, bls12-381, bls12-377 or mnt4-753
    #[arg(
        long,
        default_value = "bn254",
        ignore_case = true,
        hide_possible_values = true
    )]
    curve: CurveName,
    /// The base-2 logarithm of the number of points; a list gives a case for each
    #[arg(long, value_name = "N", default_value = "20", value_delimiter = ',', value_parser = value_parser!(u32).range(..=28))]
    log_size: Vec<u32>,
    /// Start and end with the values on the device
    #[arg(long)]
    on_device: bool,
    /// Leave the result in bit-reversed order
    #[arg(long)]
    bit_reversed: bool,
}

impl Arguments {
    pub(crate) fn run(&self, runner: &mut Runner<'_>) -> Result<()> {
        self.log_size.iter().try_for_each(|log_size| {
            on_pairing!(self.curve, "an NTT", E => self.run_on::<<E as Pairing>::ScalarField>(runner, *log_size))
        })
    }

    fn run_on<F: Scalar>(&self, runner: &mut Runner<'_>, log_size: u32) -> Result<()> {
        let devices = runner.devices.clone();
        let domain = Domain::<F>::new(log_size)?;
        let ntt = Ntt::new(&devices, &domain)?;
        let (order, order_name) = if self.bit_reversed {
            (Order::BitReversed, "bit-reversed")
        } else {
            (Order::Natural, "natural")
        };
        let transform = Transform::FORWARD.ordered(Order::Natural, order);
        let coefficients = Distribution::Uniform.scalars::<F>(domain.size(), 0);
        let point = Distribution::Uniform.scalars::<F>(1, 1)[0];
        let expected = fingerprint_of_transform(&coefficients, domain.root(), point);

        let start = if self.on_device {
            "on-device"
        } else {
            "from-host"
        };
        let case = Case {
            benchmark: "ntt",
            curve: name(self.curve),
            log_size: Some(log_size),
            settings: [("order", order_name.into()), ("start", start.into())].into(),
            operations: None,
        };
        runner.measure(case, &mut |clock| {
            let values = if self.on_device {
                let mut vector = Vector::new(&devices, &coefficients)?;
                clock.time(|| ntt.apply(transform, &mut vector))?;
                vector.to_vec()?
            } else {
                let mut values = coefficients.clone();
                clock.time(|| ntt.apply_to_slice(transform, &mut values))?;
                values
            };
            Ok(fingerprint(&values, order, point) == expected)
        })
    }
}

/// Σ yᵢ·zⁱ over the `values` yᵢ. At a random z, any wrong yᵢ almost surely changes it.
fn fingerprint<F: Scalar>(values: &[F], order: Order, z: F) -> F {
    let log_size = values.len().ilog2();
    let value = |i: usize| match order {
        Order::Natural => values[i],
        Order::BitReversed => values[i.reverse_bits().unbounded_shr(usize::BITS - log_size)],
    };
    let block = |index: usize| {
        let first = index * BLOCK;
        let indices = first..values.len().min(first + BLOCK);
        indices.rfold(F::ZERO, |sum, i| sum * z + value(i)) * z.pow([first as u64])
    };
    parallel::map(values.len().div_ceil(BLOCK), block)
        .into_iter()
        .sum()
}

/// The fingerprint of yᵢ = Σ cₖ·ωⁱᵏ, found without a transform. Summing the geometric series in i
/// gives (zⁿ − 1)·Σ cₖ/(z·ωᵏ − 1).
fn fingerprint_of_transform<F: Scalar>(coefficients: &[F], root: F, z: F) -> F {
    let block = |index: usize| -> F {
        let block = &coefficients[index * BLOCK..coefficients.len().min((index + 1) * BLOCK)];
        let first = z * root.pow([(index * BLOCK) as u64]);
        let powers = std::iter::successors(Some(first), |power| Some(*power * root));
        let mut weights: Vec<_> = powers
            .take(block.len())
            .map(|power| power - F::ONE)
            .collect();
        batch_inversion(&mut weights);
        block
            .iter()
            .zip(weights)
            .map(|(c, weight)| weight * c)
            .sum()
    };
    let sum: F = parallel::map(coefficients.len().div_ceil(BLOCK), block)
        .into_iter()
        .sum();
    sum * (z.pow([coefficients.len() as u64]) - F::ONE)
}
