//! False claims, bad points and bad reference strings. BLS12-381 has points outside G1.

use ark_bls12_381::{Bls12_381, Fq, Fr, G1Affine, G2Affine};
use ark_ec::CurveGroup;
use ark_ff::{BigInt, Field};
use ark_poly::DenseUVPolynomial;
use ark_poly::univariate::{DensePolynomial, SparsePolynomial};
use proofmill_formats::PointFault;
use proofmill_kzg::{Committer, Error, Opening, Verifier};
use proofmill_msm::Options;
use proofmill_testkit::{cpu, random_values, rng};

use super::agreement::arkworks_string;

const MAX_DEGREE: usize = 8;

fn sides() -> (Committer<Bls12_381>, Verifier<Bls12_381>) {
    let string = arkworks_string::<Bls12_381>(MAX_DEGREE);
    (
        Committer::new(&cpu(), &string.powers_of_g, &Options::default()).unwrap(),
        Verifier::new(string.powers_of_g[0], [string.h, string.beta_h]).unwrap(),
    )
}

fn dense(degree: usize) -> DensePolynomial<Fr> {
    DensePolynomial::from_coefficients_vec(random_values(degree + 1, &mut rng(4)))
}

fn bad_points() -> [(G1Affine, PointFault); 3] {
    let unreduced = Fq::new_unchecked(BigInt([u64::MAX; 6]));
    [
        (unreduced, 1, PointFault::Coordinate),
        (1.into(), 1, PointFault::OffCurve),
        (0.into(), 2, PointFault::OffSubgroup),
    ]
    .map(|(x, y, fault)| (G1Affine::new_unchecked(x, y.into()), fault))
}

#[test]
fn a_degree_beyond_the_string_is_refused() {
    let (committer, _) = sides();
    let check = |error: Error, expected| {
        assert!(!error.is_rejection());
        assert!(matches!(
            error,
            Error::DegreeTooLarge { degree, max_degree: MAX_DEGREE } if degree == expected
        ));
    };
    let next = MAX_DEGREE + 1;
    check(committer.commit(&dense(next)).unwrap_err(), next);
    check(committer.open(&dense(next), Fr::ONE).unwrap_err(), next);
    for degree in [next, usize::MAX] {
        let sparse = SparsePolynomial::from_coefficients_vec(vec![(degree, Fr::ONE)]);
        check(committer.commit(&sparse).unwrap_err(), degree);
        check(committer.open(&sparse, Fr::ONE).unwrap_err(), degree);
    }
}

#[test]
fn any_change_to_a_claim_is_rejected() {
    let (committer, verifier) = sides();
    let polynomial = dense(MAX_DEGREE);
    let point = Fr::from(7);
    let commitment = committer.commit(&polynomial).unwrap();
    let Opening { value, proof } = committer.open(&polynomial, point).unwrap();
    let verify = |commitment, point, value, proof| {
        let result = verifier.verify(&commitment, point, &Opening { value, proof });
        result.inspect_err(|error| assert!(error.is_rejection()))
    };
    verify(commitment, point, value, proof).unwrap();

    let other = (commitment + proof).into_affine();
    for result in [
        verify(other, point, value, proof),
        verify(commitment, point + Fr::ONE, value, proof),
        verify(commitment, point, value + Fr::ONE, proof),
        verify(commitment, point, value, other),
        verify(commitment, point, value, G1Affine::identity()),
    ] {
        assert!(matches!(result, Err(Error::WrongOpening)));
    }
    for (bad, expected) in bad_points() {
        assert!(matches!(
            verify(bad, point, value, proof),
            Err(Error::BadPoint { name: "commitment", fault }) if fault == expected
        ));
        assert!(matches!(
            verify(commitment, point, value, bad),
            Err(Error::BadPoint { name: "proof", fault }) if fault == expected
        ));
    }
}

#[test]
fn an_unusable_string_is_refused() {
    let empty = Committer::<Bls12_381>::new(&cpu(), &[], &Options::default());
    assert!(matches!(empty, Err(Error::NoPowers)));

    let string = arkworks_string::<Bls12_381>(1);
    let g = string.powers_of_g[0];
    let h = string.h;
    let tau_h = string.beta_h;
    let refusal = |g, h, tau_h| Verifier::<Bls12_381>::new(g, [h, tau_h]).unwrap_err();
    for error in [
        refusal(G1Affine::identity(), h, tau_h),
        refusal(g, G2Affine::identity(), tau_h),
        refusal(g, h, G2Affine::identity()),
        refusal(g, h, h),
    ] {
        assert!(matches!(error, Error::Forgeable));
    }
    let off_curve = G2Affine::new_unchecked(h.x, tau_h.y);
    for (error, expected) in [
        (refusal(bad_points()[2].0, h, tau_h), "G"),
        (refusal(g, off_curve, tau_h), "H"),
        (refusal(g, h, off_curve), "tau H"),
    ] {
        assert!(matches!(error, Error::BadReference { name, .. } if name == expected));
    }
}
