//! PLONK's five rounds. A blinded polynomial has room for n + 6 coefficients, and several lie back to back.

use ark_ff::AdditiveGroup;
use proofmill_arith::{PairingCurve, Scalar, Secret, Vector};
use proofmill_device::timeline;
use proofmill_loops::parallel;
use proofmill_poly::dense::{Rows, divide, evaluate_rows};

use super::opening::{self, Opening};
use crate::equations::{FIXED, SIGMA, copy_challenges};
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
    let (width, public) = (n + OVERHANG, &witness[1..=key.public]);
    let blinders = secret_scalars::<E::ScalarField>(11)?;

    // Round 1: the three columns.
    let span = timeline::span("round 1");
    let cells = run.cells(witness)?;
    let columns = run.interpolate(&cells, &blinders[..6])?;
    let mut points = run.commit(&columns)?;
    let copy @ [beta, gamma] = copy_challenges(key, public, &points);
    drop(span);

    // Round 2: the running product.
    let span = timeline::span("round 2");
    let z = run.interpolate(&run.running_product(cells, copy)?, &blinders[6..9])?;
    points.extend(run.commit(&z)?);
    let alpha = opening::alpha::<E>(copy, points[3]);
    drop(span);

    // Round 3: the quotient by Z_H, in three parts.
    let span = timeline::span("round 3");
    let t = quotient(run, public, &columns, &z, copy, alpha)?;
    let t = split(run, t, [blinders[9], blinders[10]])?;
    points.extend(run.commit(&t)?);
    let xi = opening::xi::<E>(alpha, &points[4..]);
    drop(span);

    // Round 4: six evaluations.
    let span = timeline::span("round 4");
    let fixed = run.fixed()?;
    let fixed = &*fixed;
    let two_sigmas = Rows {
        first: SIGMA * n,
        ..Rows::packed(2, n)
    };
    let pending = [
        evaluate_rows(on, &columns, Rows::packed(3, width), xi)?,
        evaluate_rows(on, fixed, two_sigmas, xi)?,
        evaluate_rows(on, &z, Rows::packed(1, width), xi * key.root)?,
    ];
    let mut scalars = Vec::new();
    for values in pending {
        scalars.extend(values.wait()?);
    }
    drop(span);

    // Round 5: the openings at ξ and at ξω. Constant terms change only the remainders.
    let _span = timeline::span("round 5");
    let Some(weights) = Opening::new(key, public, [beta, gamma, alpha, xi], &scalars) else {
        return Ok(None);
    };
    let (of_fixed, of_columns, of_z, of_t) = (weights.fixed, weights.columns, weights.z, weights.t);
    let mut opened = on.zeros::<E::ScalarField>(2 * width)?;
    parallel!(
        on,
        for i in 0..width {
            let mut sum = of_z * z[i];
            for k in 0..3 {
                sum += of_columns[k] * columns[k * width + i] + of_t[k] * t[k * width + i];
            }
            if i < n {
                for k in 0..FIXED {
                    sum += of_fixed[k] * fixed[k * n + i.min(n - 1)];
                }
            }
            opened[i] = sum;
            opened[width + i] = z[i];
        }
    )?;
    divide(on, &mut opened, 0..width, 1, xi)?;
    divide(on, &mut opened, width..2 * width, 1, xi * key.root)?;
    points.extend(run.commit(&opened)?);
    Ok(Some(Proof {
        variant: Variant::Plonk,
        points,
        scalars,
    }))
}

/// t, of 3n + 6 coefficients.
fn quotient<E: PairingCurve>(
    run: &Run<'_, E>,
    public: &[E::ScalarField],
    columns: &Vector<E::ScalarField>,
    z: &Vector<E::ScalarField>,
    copy: [E::ScalarField; 2],
    alpha: E::ScalarField,
) -> Result<Vector<E::ScalarField>> {
    let top = Secret::from(Vec::from(
        top_of_copies(run, columns, z, copy[0])?.map(|it| it * alpha),
    ));
    let numerator = |coset: usize| {
        let cells = run.on_coset(coset, columns)?;
        let mut sum = run.gates(coset, &cells)?;
        run.add_copies(coset, &mut sum, alpha, &cells, z, copy)?;
        Ok(sum)
    };
    let mut t = run.over_vanishing(3, &numerator, Some(&run.constant_terms(public)?), &top)?;
    let (start, weight) = (run.start_of_product(z)?, alpha * alpha);
    parallel!(
        run.on,
        for i in 0..start.len() {
            t[i] += weight * start[i]
        }
    )?;
    Ok(t)
}

/// The coefficients of X⁴ⁿ to X⁴ⁿ⁺⁵ in the copy constraints, which are also the last six of their
/// quotient. Knowing them spares a fourth coset. Only the top six of each factor reach so high.
fn top_of_copies<E: PairingCurve>(
    run: &Run<'_, E>,
    columns: &Vector<E::ScalarField>,
    z: &Vector<E::ScalarField>,
    beta: E::ScalarField,
) -> Result<[E::ScalarField; OVERHANG]> {
    let (n, root) = (run.n, run.key.verifying_key.root);
    let top = |vector: &Vector<E::ScalarField>, end: usize| -> Result<[_; OVERHANG]> {
        let values = Secret::from(vector.read(end - OVERHANG..end)?);
        Ok(std::array::from_fn(|i| values[i]))
    };
    let mut named = top(z, n + 3)?;
    let power = |i: usize| ark_ff::Field::pow(&root, [(n + 3 - OVERHANG + i) as u64]);
    let mut permuted: [_; OVERHANG] = std::array::from_fn(|i| named[i] * power(i));
    for k in 0..3 {
        let column = top(columns, k * (n + OVERHANG) + n + 2)?;
        let sigma = &run.key.fixed[(SIGMA + k) * n..][n + 2 - OVERHANG..n];
        let with_sigma = |i: usize| column[i] + beta * sigma.get(i).unwrap_or(&AdditiveGroup::ZERO);
        named = top_of_product(named, column);
        permuted = top_of_product(permuted, std::array::from_fn(with_sigma));
    }
    Ok(std::array::from_fn(|i| named[i] - permuted[i]))
}

fn top_of_product<F: Scalar, const N: usize>(a: [F; N], b: [F; N]) -> [F; N] {
    std::array::from_fn(|i| (i..N).map(|j| a[j] * b[i + N - 1 - j]).sum())
}

/// The parts in t = t₁ + Xⁿ·t₂ + X²ⁿ·t₃, with a blinder moved across each cut.
fn split<E: PairingCurve>(
    run: &Run<'_, E>,
    t: Vector<E::ScalarField>,
    blinders: [E::ScalarField; 2],
) -> Result<Vector<E::ScalarField>> {
    let (on, n, width) = (run.on, run.n, run.n + OVERHANG);
    let mut parts = on.zeros::<E::ScalarField>(3 * width)?;
    for (k, len) in [n, n, width].into_iter().enumerate() {
        on.copy(&t, k * n..k * n + len, &mut parts, k * width)?;
    }
    parallel!(
        on,
        for k in 0..2 {
            parts[k * width + n] = blinders[k];
            parts[(k + 1) * width] -= blinders[k];
        }
    )?;
    Ok(parts)
}
