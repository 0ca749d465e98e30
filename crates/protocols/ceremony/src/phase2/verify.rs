//! The verifier of phase 2.

use ark_ec::AffineRepr;
use ark_ff::{AdditiveGroup, Field};
use proofmill_arith::parallel;
use proofmill_device::timeline;
use proofmill_formats::{SnarkjsCurve, Source};
use proofmill_groth16::zkey_sections::{A, B1, B2, C, H};
use proofmill_groth16::{Zkey, ZkeyExt};

use super::history::Record;
use super::key::{Key, curve_of};
use crate::Hash;
use crate::curve::for_curve;
use crate::encoding::Encoding;
use crate::error::{Check, Result, Verdict, blame, ensure, unfit};
use crate::job::{Job, Run, cost};
use crate::knowledge::{check_ratios, from_generator};
use crate::list::List;
use crate::note::Contribution;
use crate::phase1::Ptau;
use crate::weights::{Independent, Probe, power};

/// What a valid `.zkey` file holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verified {
    /// The hash of the key before any contribution.
    pub circuit_hash: Hash,
    /// From the first to the last. If there is none, anyone can forge proofs for the key.
    pub contributions: Vec<Contribution>,
}

/// [`verify`] against the first key as a file, which is taken on trust.
pub fn verify_from_key(
    job: &Job<'_>,
    first: &Source,
    ptau: &Ptau,
    key: &Source,
) -> Result<Verified> {
    for_curve!(curve_of(first)?, verify_from_key_on(job, first, ptau, key))
}

fn verify_from_key_on<E: SnarkjsCurve>(
    job: &Job<'_>,
    first: &Source,
    ptau: &Ptau,
    key: &Source,
) -> Result<Verified> {
    let first = Key::<E>::open(first)?;
    if first.delta() != (E::G1Affine::generator(), E::G2Affine::generator()) {
        let problem = "is not a key as `groth16 setup` leaves it; give that one first, and the key to verify last";
        return Err(unfit(&first.name, problem));
    }
    if first.key.verifying_key.beta_g2 == E::G2Affine::generator() {
        log::warn!(
            "the powers of tau have had no contribution, so anyone can forge proofs for this key"
        );
    }
    verify(
        job,
        &first.name,
        &first.key,
        &first.history.circuit_hash,
        ptau,
        key,
    )
}

/// Checks that `key` is `first` after the contributions that it records. `first`, which messages call `origin`, is
/// what a setup made from `ptau`. That `ptau` is sound is for phase 1's verifier to check.
pub fn verify<E: SnarkjsCurve>(
    job: &Job<'_>,
    origin: &str,
    first: &Zkey<E>,
    circuit_hash: &Hash,
    ptau: &Ptau,
    key: &Source,
) -> Result<Verified> {
    let reading = timeline::span("read key");
    let key = Key::<E>::open(key)?;
    drop(reading);
    let Key { name, history, .. } = &key;
    blame(name, compare(&key.key, first))?;
    blame(
        name,
        ensure(
            history.circuit_hash == *circuit_hash,
            Check::Differs("circuit hash"),
        ),
    )?;
    let powers = ptau.powers_in_g1::<E>(key.log_size())?;
    let summed = 2 * key.size(&[C])? + 3 * key.size(&[H])?;
    let run = job.start(
        history
            .cost(job)?
            .saturating_add(cost::SUM * summed + cost::HASH * key.size(&[A, B1, B2])?),
    );

    let of_records = || history.check(Some(&run), name, (0, E::G1Affine::generator()), key.delta());
    let of_groups = || {
        run.check_group(&key.list::<E::G1Curve>(A)?)?;
        run.check_group(&key.list::<E::G1Curve>(B1)?)?;
        run.check_group(&key.list::<E::G2Curve>(B2)?)
    };
    let first_l = List::new(
        origin,
        C,
        first.queries().l.bytes().clone(),
        Encoding::Stored,
    );
    let of_quotients = || check_quotients(&run, &key, &first_l, &powers);
    let (of_records, (of_quotients, of_groups)) =
        parallel::join(of_records, || parallel::join(of_quotients, of_groups));
    of_records.and(of_groups).and(of_quotients)?;
    history.warn_if_public();
    Ok(Verified {
        circuit_hash: *circuit_hash,
        contributions: history.records.iter().map(Record::report).collect(),
    })
}

/// Checks all that no contribution changes.
fn compare<E: SnarkjsCurve>(key: &Zkey<E>, first: &Zkey<E>) -> Verdict {
    let _span = timeline::span("compare keys");
    let sizes = |key: &Zkey<E>| (key.wires, key.public, key.domain_size);
    let (header, first_header) = (&key.verifying_key, &first.verifying_key);
    let (lists, first_lists) = (key.queries(), first.queries());
    let same = |part: &'static str, holds: bool| ensure(holds, Check::Differs(part));
    same("size", sizes(key) == sizes(first))?;
    same("alpha in G1", header.alpha_g1 == first_header.alpha_g1)?;
    same("beta in G1", lists.beta_g1 == first_lists.beta_g1)?;
    same("beta in G2", header.beta_g2 == first_header.beta_g2)?;
    same("gamma in G2", header.gamma_g2 == first_header.gamma_g2)?;
    same("list of IC points", header.ic == first_header.ic)?;
    same(
        "list of coefficients",
        key.coefficients().bytes() == first.coefficients().bytes(),
    )?;
    same("list of A points", lists.a.bytes() == first_lists.a.bytes())?;
    same(
        "list of B1 points",
        lists.b1.bytes() == first_lists.b1.bytes(),
    )?;
    same(
        "list of B2 points",
        lists.b2.bytes() == first_lists.b2.bytes(),
    )
}

/// Checks L against the first key, and H against the powers of τ.
///
/// A quotient has n − 1 coefficients, so the n points of H have one combination that no proof uses. bellman's form
/// drops it, and it is not tested.
fn check_quotients<E: SnarkjsCurve>(
    run: &Run<'_>,
    key: &Key<E>,
    first_l: &List<E::G1Curve>,
    powers: &List<E::G1Curve>,
) -> Result<()> {
    let independent = Independent::new()?;
    let weights = |start: usize, weights: &mut [E::ScalarField]| independent.fill(start, weights);
    let l = [
        run.weigh(&key.list(C)?, &weights)?,
        run.weigh(first_l, &weights)?,
    ];

    let probe = Probe::<E::ScalarField>::new()?;
    // The sum of ρ^i (τ^(n + i) − τ^i) for i below n − 1.
    let n = key.key.domain_size;
    let factors = [
        -E::ScalarField::ONE,
        E::ScalarField::ZERO,
        E::ScalarField::ONE / power(probe.rho, n),
    ];
    let vanishing = |start: usize, weights: &mut [E::ScalarField]| {
        probe.powers(start, weights);
        for (index, weight) in (start..).zip(weights) {
            *weight *= factors[usize::from(index >= n - 1) + usize::from(index >= n)];
        }
    };
    let h = [
        run.weigh(&key.list(H)?, &|start, weights| {
            probe.quotient(key.log_size(), start, weights)
        })?,
        run.weigh(powers, &vanishing)?,
    ];
    let delta = from_generator(key.delta().1);
    let ratios = [
        (l, delta, Check::Quotients("C")),
        (h, delta, Check::Quotients("H")),
    ];
    blame(&key.name, check_ratios::<E>(&ratios))
}
