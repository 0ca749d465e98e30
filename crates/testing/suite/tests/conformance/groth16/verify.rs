use ark_bls12_381::Bls12_381;
use ark_bn254::{Bn254, Fq, Fr};
use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::{Affine, SWCurveConfig};
use ark_ff::{Field, PrimeField, UniformRand};
use proofmill_arith::PairingCurve;
use proofmill_formats::{PointFault, Rejection};
use proofmill_groth16::{Error, Verifier};
use proofmill_groth16::{Proof, VerifyingKey};
use rand::SeedableRng;
use rand::rngs::StdRng;

/// A key and a valid proof for any signals, made from the key's secrets by solving
/// a·b = α·β + x·γ + c·δ for c.
fn simulate<E: PairingCurve>(public: &[E::ScalarField]) -> (Verifier<E>, Proof<E>) {
    let mut rng = StdRng::seed_from_u64(3);
    let mut random = || E::ScalarField::rand(&mut rng);
    let [alpha, beta, gamma, delta, a, b] = [(); 6].map(|()| random());
    let ic: Vec<_> = (0..=public.len()).map(|_| random()).collect();
    let x = (ic[1..].iter().zip(public)).fold(ic[0], |sum, (k, signal)| sum + *k * signal);

    let g1 = |scalar| Affine::from(E::G1Affine::generator() * scalar);
    let g2 = |scalar| Affine::from(E::G2Affine::generator() * scalar);
    let key = VerifyingKey {
        alpha_g1: g1(alpha),
        beta_g2: g2(beta),
        gamma_g2: g2(gamma),
        delta_g2: g2(delta),
        ic: ic.into_iter().map(g1).collect(),
    };
    let c = g1((a * b - alpha * beta - x * gamma) / delta);
    let a = g1(a);
    let b = g2(b);
    (Verifier::new(&key), Proof { a, b, c })
}

#[track_caller]
fn rejection(verdict: Result<(), Error>) -> Rejection {
    match verdict {
        Err(Error::Rejected(rejection)) => rejection,
        other => panic!("{other:?}"),
    }
}

#[test]
fn every_signal_counts_whatever_its_size_and_their_number() {
    let kinds = [
        Fr::from(0),
        Fr::ONE,
        Fr::from(2),
        -Fr::ONE,
        Fr::ONE / Fr::from(3),
    ];
    for count in [0, 1, 5, 13, 14, 100] {
        let public: Vec<_> = kinds.into_iter().cycle().take(count).collect();
        let (verifier, proof) = simulate::<Bn254>(&public);
        verifier.verify(&public, &proof).unwrap();
        for index in count.saturating_sub(kinds.len())..count {
            let mut changed = public.clone();
            changed[index] += Fr::ONE;
            assert!(matches!(
                verifier.verify(&changed, &proof),
                Err(Error::InvalidProof)
            ));
        }
    }
}

#[test]
fn missing_or_extra_zeros_are_rejected() {
    let zeros = [Fr::from(0); 3];
    let (verifier, proof) = simulate::<Bn254>(&zeros[..2]);
    for found in [0, 1, 3] {
        let verdict = verifier.verify(&zeros[..found], &proof);
        assert_eq!(
            rejection(verdict),
            Rejection::PublicCount { expected: 2, found }
        );
    }
}

#[test]
fn other_points_of_the_groups_are_rejected() {
    let (verifier, proof) = simulate::<Bls12_381>(&[]);
    verifier.verify(&[], &proof).unwrap();
    let a = Affine::identity();
    let b = Affine::identity();
    let c = Affine::identity();
    for forged in [
        Proof {
            a: -proof.a,
            ..proof
        },
        Proof {
            b: -proof.b,
            ..proof
        },
        Proof {
            c: proof.a,
            ..proof
        },
        Proof { a, b, c },
    ] {
        let error = verifier.verify(&[], &forged).unwrap_err();
        assert!(matches!(error, Error::InvalidProof) && error.is_rejection());
    }
}

#[test]
fn points_outside_the_groups_are_rejected() {
    fn off_subgroup<C: SWCurveConfig>() -> Affine<C> {
        let point = |x: u64| Affine::get_point_from_x_unchecked(x.into(), true);
        (1..).find_map(point).unwrap()
    }
    let point = |name, fault| Rejection::Point { name, fault };

    let (verifier, proof) = simulate::<Bn254>(&[]);
    let off_curve = Affine::new_unchecked(Fq::ONE, Fq::ONE);
    let unreduced = Affine::new_unchecked(Fq::new_unchecked(Fq::MODULUS), Fq::ONE);
    for (forged, expected) in [
        (
            Proof {
                a: off_curve,
                ..proof
            },
            point("pi_a", PointFault::OffCurve),
        ),
        (
            Proof {
                b: off_subgroup(),
                ..proof
            },
            point("pi_b", PointFault::OffSubgroup),
        ),
        (
            Proof {
                c: unreduced,
                ..proof
            },
            point("pi_c", PointFault::Coordinate),
        ),
    ] {
        assert_eq!(rejection(verifier.verify(&[], &forged)), expected);
    }

    let (verifier, proof) = simulate::<Bls12_381>(&[]);
    let verdict = verifier.verify(
        &[],
        &Proof {
            a: off_subgroup(),
            ..proof
        },
    );
    assert_eq!(rejection(verdict), point("pi_a", PointFault::OffSubgroup));
}

#[test]
fn a_key_whose_terms_merge_is_refused_since_its_forgeries_would_pass() {
    let mut rng = StdRng::seed_from_u64(4);
    let [alpha, x] = [(); 2].map(|()| ark_bn254::G1Affine::rand(&mut rng));
    let [one, other] = [(); 2].map(|()| ark_bn254::G2Affine::rand(&mut rng));
    let zero = Affine::identity();
    for ([beta_g2, gamma_g2, delta_g2], (a, b, c)) in [
        ([other, one, one], (alpha, other, -x)),
        ([other, one, -one], (alpha, other, x)),
        ([one, one, other], ((alpha + x).into(), one, zero)),
        ([one, other, one], (x, other, -alpha)),
    ] {
        let key = VerifyingKey::<Bn254> {
            alpha_g1: alpha,
            beta_g2,
            gamma_g2,
            delta_g2,
            ic: vec![x],
        };
        let forgery = Proof { a, b, c };
        let error = Verifier::new(&key).verify(&[], &forgery).unwrap_err();
        assert!(matches!(error, Error::ForgeableKey) && !error.is_rejection());
        Verifier::new(&key)
            .allow_forgeable_key()
            .verify(&[], &forgery)
            .unwrap();
    }
}
