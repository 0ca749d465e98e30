//! A proving key from one party's secrets τ, α, β, γ and δ.
//!
//! With the secrets at hand, every point of the key is a known multiple of a generator:
//!
//! 1. Evaluate the Lagrange basis Lᵢ of the n-point domain at τ.
//! 2. For each wire j, sum uⱼ = Σᵢ A\[i\]\[j\]·Lᵢ, and likewise vⱼ from B and wⱼ from C.
//! 3. Form kⱼ = β·uⱼ + α·vⱼ + wⱼ, over γ for the public wires and over δ for the rest.
//! 4. Evaluate the odd members of the 2n-point Lagrange basis at τ, over δ, for H.
//! 5. Multiply the generators by all of these, which is nearly all of the cost.

use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::Affine;
use ark_ff::Field;
use proofmill_arith::{FieldSpec, GroupSpec, PairingCurve, Scalar};
use proofmill_device::{Devices, timeline};
use proofmill_formats::{Coefficient, Coefficients, Matrix, R1cs, VerifyingKey, Zkey};
use proofmill_msm::internal::{cpu_seconds, multiples, multiples_program};
use rayon::prelude::*;

use crate::Error;
use crate::circuit::{Circuit, Side, WithPublicRows};
use crate::lagrange::Domain;
use crate::random::secret_scalar;

/// Rows for each task.
const BLOCK: usize = 1 << 12;

/// Makes a key for `circuit` from secrets that this process draws from the operating system, on
/// the first of `devices`.
///
/// **For tests only.** Whoever ran this could have kept the secrets, and could then forge proofs.
/// The key records that it has had no contribution.
pub fn dev_setup<E: PairingCurve>(
    devices: &Devices,
    circuit: &R1cs<E::ScalarField>,
) -> Result<Zkey<E>, Error> {
    setup(devices, circuit)
}

pub(crate) fn setup<E: PairingCurve>(
    devices: &Devices,
    circuit: &dyn Circuit<E::ScalarField>,
) -> Result<Zkey<E>, Error> {
    let circuit = &WithPublicRows(circuit);
    let (rows, public) = (circuit.constraints(), circuit.public());
    let domain_size = rows.next_power_of_two().max(2);
    let domain = Domain::<E::ScalarField>::new(domain_size.ilog2())?;

    let groups = [GroupSpec::of::<E::G1Curve>(), GroupSpec::of::<E::G2Curve>()];
    let scalar = FieldSpec::of::<E::ScalarField>();
    // A multiple costs about as much as a term of an MSM, and one in G2 as three in G1.
    let seconds = cpu_seconds(&groups[0], scalar.bits(), 6 * circuit.wires() + domain_size);
    let devices = devices.for_one_job(seconds);
    let device = &devices.open()?[0];
    if let Some(gpu) = device.gpu() {
        gpu.load(&groups.map(|group| multiples_program(gpu.info(), group, scalar.clone())))?;
    }

    let _span = timeline::span("make key");
    let tau = domain.secret_point_outside()?;
    let (alpha, beta) = (secret_scalar()?, secret_scalar()?);
    let (gamma, delta): (E::ScalarField, E::ScalarField) = (secret_scalar()?, secret_scalar()?);
    let (over_gamma, over_delta) = (E::ScalarField::ONE / gamma, E::ScalarField::ONE / delta);

    let [u, v, mut k] = {
        let lagrange = domain.lagrange(tau, rows);
        [Side::A, Side::B, Side::C].map(|side| column_sums(circuit, side, &lagrange))
    };
    k.par_iter_mut().enumerate().for_each(|(wire, k)| {
        let divisor = if wire <= public {
            over_gamma
        } else {
            over_delta
        };
        *k = (*k + u[wire] * beta + v[wire] * alpha) * divisor;
    });

    let g1 = |secret| Affine::from(E::G1Affine::generator() * secret);
    let g2 = |secret| Affine::from(E::G2Affine::generator() * secret);
    Ok(Zkey {
        verifying_key: VerifyingKey {
            alpha_g1: g1(alpha),
            beta_g2: g2(beta),
            gamma_g2: g2(gamma),
            delta_g2: g2(delta),
            ic: multiples(device, &k[..=public])?,
        },
        beta_g1: g1(beta),
        delta_g1: g1(delta),
        wires: circuit.wires(),
        public,
        domain_size,
        coefficients: coefficients(circuit),
        a: multiples(device, &u)?.into(),
        b1: multiples(device, &v)?.into(),
        b2: multiples(device, &v)?.into(),
        c: multiples(device, &k[public + 1..])?.into(),
        h: multiples(device, &domain.odd_lagrange(tau, over_delta))?.into(),
        contributions: Some(0),
    })
}

/// Σᵢ M\[i\]\[j\]·weightᵢ for each wire j.
///
/// Each thread reads every row and keeps the terms of its own range of wires. Skipping a term is
/// far cheaper than multiplying it, and this needs no transposed copy of the matrix.
pub(crate) fn column_sums<F: Scalar>(
    circuit: &dyn Circuit<F>,
    side: Side,
    weights: &[F],
) -> Vec<F> {
    let mut sums = vec![F::ZERO; circuit.wires()];
    let share = sums.len().div_ceil(rayon::current_num_threads());
    sums.par_chunks_mut(share)
        .enumerate()
        .for_each(|(index, sums)| {
            let first = (index * share) as u32;
            let own = first..first + sums.len() as u32;
            for (row, weight) in weights.iter().enumerate() {
                circuit.terms(side, row, own.clone(), &mut |wire, coefficient| {
                    sums[(wire - first) as usize] += coefficient * weight;
                });
            }
        });
    sums
}

/// The entries of A and B in snarkjs's order: by row, and A before B.
pub(crate) fn coefficients<F: Scalar>(circuit: &dyn Circuit<F>) -> Coefficients<F> {
    let rows = circuit.constraints();
    let entries_from = |start: usize| {
        let mut entries = Vec::new();
        for row in start..rows.min(start + BLOCK) {
            for (side, matrix) in [(Side::A, Matrix::A), (Side::B, Matrix::B)] {
                circuit.terms(side, row, 0..u32::MAX, &mut |wire, value| {
                    entries.push(Coefficient::new(matrix, row as u32, wire, value));
                });
            }
        }
        entries
    };
    (0..rows)
        .into_par_iter()
        .step_by(BLOCK)
        .flat_map_iter(entries_from)
        .collect()
}
