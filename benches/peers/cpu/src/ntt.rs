//! The NTT comparison. Each side transforms its own vector again and again.

use std::num::NonZeroUsize;

use anyhow::{Context, Result, ensure};
use ark_bn254::Fr;
use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};
use peers_harness::{Outcome, Pairs, timed};
use proofmill_bench::Distribution;
use proofmill_device::Devices;
use proofmill_poly::ntt::{Domain, Ntt, Transform};

pub fn compare(devices: &Devices, log_size: u32, count: NonZeroUsize) -> Result<Outcome> {
    let ntt = Ntt::new(devices, &Domain::<Fr>::new(log_size)?)?;
    let domain = Radix2EvaluationDomain::<Fr>::new(1 << log_size).context("no such domain")?;
    let mut ours = Distribution::Uniform.scalars(1 << log_size, 0);
    let mut theirs = ours.clone();
    // Two transforms only permute and scale, so an even number of runs would check too little.
    ntt.apply_to_slice(Transform::FORWARD, &mut ours)?;
    domain.fft_in_place(&mut theirs);
    let agreed = ours == theirs;
    let pairs = Pairs::run(
        count,
        || timed(|| ntt.apply_to_slice(Transform::FORWARD, &mut ours)),
        || {
            timed(|| {
                domain.fft_in_place(&mut theirs);
                anyhow::Ok(())
            })
        },
    )?;
    let check = || {
        ensure!(agreed && ours == theirs, "the transforms differ");
        Ok(())
    };
    Ok(Outcome {
        timing: pairs.timing(),
        check: check(),
    })
}
