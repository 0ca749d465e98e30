//! FFLONK's five rounds. Whatever is committed has room for 9n coefficients.

use std::ops::Range;

use ark_ff::Field;
use proofmill_arith::{PairingCurve, Scalar, Vector};
use proofmill_device::timeline;
use proofmill_loops::{Loops, parallel};
use proofmill_poly::dense::{Rows, divide, evaluate_rows};

use super::opening::{self, Opening};
use crate::equations::{FFLONK_ORDER, FIXED, copy_challenges};
use crate::error::Result;
use crate::proof::Proof;
use crate::prover::Run;
use crate::random::secret_scalars;
use crate::variant::{OVERHANG, Variant};

/// One attempt, or `None` if a challenge is of no use.
pub fn prove<E: PairingCurve>(
    run: &Run<'_, E>,
    witness: &[E::ScalarField],
) -> Result<Option<Proof<E>>> {
    let (on, n, key) = (run.on, run.n, &run.key.verifying_key);
    let (width, room, public) = (n + OVERHANG, 9 * n, &witness[1..=key.public]);
    let blinders = secret_scalars::<E::ScalarField>(9)?;

    // Round 1: the three columns, whose last two rows are random, and the gates' quotient.
    let span = timeline::span("round 1");
    let mut cells = run.cells(witness)?;
    let random = on.upload(&blinders[..6])?;
    parallel!(
        on,
        for (k, i) in (0..3, 0..2) {
            cells[k * n + n - 2 + i] = random[2 * k + i]
        }
    )?;
    let columns = run.interpolate(&cells, &[])?;
    let gates = |coset: usize| run.gates(coset, &run.on_coset(coset, &columns)?);
    let t0 = run.over_vanishing(2, &gates, Some(&run.constant_terms(public)?), &[])?;
    let mut c1 = on.zeros(room)?;
    for k in 0..3 {
        interleave(on, &mut c1, [k, 4], &columns, k * width..k * width + n)?;
    }
    interleave(on, &mut c1, [3, 4], &{ t0 }, 0..2 * n)?;
    let mut points = run.commit(&c1)?;
    let copy = copy_challenges(key, public, &points);
    drop(span);

    // Round 2: the running product, and its two quotients.
    let span = timeline::span("round 2");
    let z = run.interpolate(&run.running_product(cells, copy)?, &blinders[6..])?;
    let copies = |coset: usize| {
        let (cells, mut sum) = (run.on_coset(coset, &columns)?, on.zeros(n)?);
        run.add_copies(coset, &mut sum, Field::ONE, &cells, &z, copy)?;
        Ok(sum)
    };
    let t2 = run.over_vanishing(3, &copies, None, &[])?;
    let mut c2 = on.zeros(room)?;
    interleave(on, &mut c2, [0, 3], &z, 0..width)?;
    interleave(on, &mut c2, [1, 3], &run.start_of_product(&z)?, 0..width)?;
    interleave(on, &mut c2, [2, 3], &{ t2 }, 0..3 * n)?;
    points.extend(run.commit(&c2)?);
    let [seed, xi] = opening::xi::<E>(copy[1], points[1]);
    drop(span);

    // Round 3: fifteen evaluations.
    let span = timeline::span("round 3");
    let fixed = run.fixed()?;
    let fixed = &*fixed;
    let of_fixed = evaluate_rows(on, fixed, Rows::packed(FIXED, n), xi)?;
    let pending = [
        evaluate_rows(on, &{ columns }, Rows::packed(3, width), xi)?,
        evaluate_rows(on, &{ z }, Rows::packed(1, width), xi)?,
        evaluate_rows(on, &c2, Rows::interleaved(3, 3 * n), xi * key.root)?,
    ];
    let of_fixed = of_fixed.wait()?;
    let mut scalars = Vec::from(FFLONK_ORDER.map(|place| of_fixed[place]));
    for values in pending {
        scalars.extend(values.wait()?);
    }
    let alpha = opening::alpha(seed, &scalars);
    drop(span);

    // Round 4: W1, by Horner's rule in α. The remainders are what division drops.
    let span = timeline::span("round 4");
    let mut w = run.copy_of(&c2)?;
    divide(on, &mut w, 0..room, 3, xi)?;
    divide(on, &mut w, 0..room, 3, xi * key.root)?;
    for parts in [4, FIXED] {
        let mut next = match parts {
            FIXED => plus_c0(on, on.zeros(room)?, fixed)?,
            _ => run.copy_of(&c1)?,
        };
        divide(on, &mut next, 0..8 * n, parts, xi)?;
        parallel!(
            on,
            for i in 0..room {
                w[i] = alpha * w[i] + next[i]
            }
        )?;
    }
    points.extend(run.commit(&w)?);
    drop(span);

    // Round 5: W2.
    let _span = timeline::span("round 5");
    let Some(opening) = Opening::new(key, public, [xi, alpha], points[2]) else {
        return Ok(None);
    };
    let [of_c1, of_c2, of_w1] = opening.weights;
    parallel!(
        on,
        for i in 0..room {
            w[i] = of_c1 * c1[i] + of_c2 * c2[i] + of_w1 * w[i]
        }
    )?;
    let mut w = plus_c0(on, w, fixed)?;
    divide(on, &mut w, 0..room, 1, opening.y)?;
    points.extend(run.commit(&w)?);
    scalars.push(opening.inv);
    Ok(Some(Proof {
        variant: Variant::Fflonk,
        points,
        scalars,
    }))
}

/// Makes the polynomial at `range` of `source` number `place` of the `parts` of `whole`.
fn interleave<F: Scalar>(
    on: &Loops,
    whole: &mut Vector<F>,
    [place, parts]: [usize; 2],
    source: &Vector<F>,
    range: Range<usize>,
) -> Result<()> {
    let first = range.start;
    Ok(parallel!(
        on,
        for i in 0..range.len() {
            whole[parts * i + place] = source[first + i]
        }
    )?)
}

fn plus_c0<F: Scalar>(on: &Loops, mut sum: Vector<F>, fixed: &Vector<F>) -> Result<Vector<F>> {
    let n = fixed.len() / FIXED;
    parallel!(
        on,
        for (i, k) in (0..n, 0..FIXED) {
            sum[FIXED * i + k] += fixed[k * n + i]
        }
    )?;
    Ok(sum)
}
