//! The NTT comparison.
//!
//! Each side transforms its own vector again and again in place. A transform is a bijection, so a
//! wrong run would leave the two different for good, and one comparison at the end checks them all.

use std::num::NonZeroUsize;

use anyhow::{Result, bail};
use ark_bn254::Fr;
use peers_harness::{Outcome, Pairs, timed};
use proofmill_arith::Vector;
use proofmill_bench::Distribution;
use proofmill_device::Devices;
use proofmill_poly::ntt::{Domain, Ntt, Order, Transform};

use crate::peer::ntt as peer;

pub fn random_values(log_size: u32) -> Vec<Fr> {
    Distribution::Uniform.scalars(1 << log_size, log_size.into())
}

/// Forward transforms of `values`, from natural order to `output`.
pub fn compare(
    devices: &Devices,
    values: &[Fr],
    output: Order,
    count: NonZeroUsize,
) -> Result<Outcome> {
    let log_size = values.len().ilog2();
    let domain = Domain::new(log_size)?.with_root(peer::root_of_unity(log_size)?)?;
    let ntt = Ntt::new(devices, &domain)?;
    let transform = Transform::FORWARD.ordered(Order::Natural, output);
    let mut ours = Vector::new(devices, values)?;
    let mut theirs = peer::Vector::upload(values)?;
    let pairs = Pairs::run(
        count,
        || timed(|| ntt.apply(transform, &mut ours)),
        || timed(|| theirs.transform(output)),
    )?;
    Ok(Outcome {
        timing: pairs.timing(),
        check: check_equal(&ours.to_vec()?, &theirs.to_vec()?),
    })
}

fn check_equal(ours: &[Fr], theirs: &[Fr]) -> Result<()> {
    match ours.iter().zip(theirs).position(|(a, b)| a != b) {
        Some(position) => bail!("the two vectors differ, first at position {position}"),
        None => Ok(()),
    }
}
