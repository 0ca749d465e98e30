//! An example: a batch of NTTs with a loop for each stage, after section 6.2.1 of the thesis on
//! ZERA, "Efficient Verifiable Computation Made Easy".

use ark_bn254::Fr;
use ark_ff::Field;
use proofmill_arith::Vector;
use proofmill_device::Devices;
use proofmill_loops::{Loops, parallel};
use proofmill_poly::ntt::{Domain, Ntt, Order, Transform};

use super::trial::Trial;
use crate::runner::Clock;
use crate::{Result, Runner};

const MOST_LOG_WIDTH: u32 = 16;

/// Transforms each row, from natural to bit-reversed order. `powers` are those of the root below half
/// a row's length. The blocks of all rows are one range, so a stage of the whole batch is one launch.
fn transform(on: &Loops, powers: &Vector<Fr>, rows: &mut Vector<Fr>) -> Result<()> {
    for stage in 0..=powers.len().ilog2() {
        let half = powers.len() >> stage;
        parallel!(
            on,
            for (block, j) in (0..rows.len() / (2 * half), 0..half) {
                let at = 2 * half * block + j;
                let low = rows[at];
                let high = rows[at + half];
                rows[at] = low + high;
                rows[at + half] = (low - high) * powers[j << stage];
            }
        )?;
    }
    Ok(on.wait()?)
}

pub(super) fn against_tuned(trial: &Trial, runner: &mut Runner<'_>) -> Result<()> {
    let on = &trial.on;
    let len = trial.len();
    let domain = Domain::<Fr>::new((trial.log_size - 2).min(MOST_LOG_WIDTH))?;
    let forward = Transform::FORWARD.ordered(Order::Natural, Order::BitReversed);
    let (mut values, input) = trial.input(len, 0)?;
    Ntt::new(&Devices::cpu(), &domain)?.apply_to_slice(forward, &mut values)?;
    let ntt = Ntt::new(&runner.devices, &domain)?;
    let expected = Vector::from(values);
    let powers = std::iter::successors(Some(Fr::ONE), |power| Some(*power * domain.root()));
    let powers = on.upload(&powers.take(domain.size() / 2).collect::<Vec<_>>())?;

    let run = |clock: &mut Clock, apply: &dyn Fn(&mut Vector<Fr>) -> Result<()>| {
        let mut rows = on.zeros(len)?;
        on.copy(&input, 0..len, &mut rows, 0)?;
        on.wait()?;
        clock.time(|| apply(&mut rows))?;
        trial.check_and_clear(&mut rows, &expected)
    };
    runner.compare(vec![
        trial.contender("tuned", &mut |clock| {
            run(clock, &|rows| Ok(ntt.apply(forward, rows)?))
        }),
        trial.contender("loops", &mut |clock| {
            run(clock, &|rows| transform(on, &powers, rows))
        }),
    ])
}
