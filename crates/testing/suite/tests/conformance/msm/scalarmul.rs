//! Every method against arkworks' double-and-add.

use ark_ec::scalar_mul::double_and_add_affine;
use ark_ec::short_weierstrass::{Affine, SWCurveConfig};
use ark_ff::{AdditiveGroup, Field, PrimeField};
use proofmill_arith::curves::{bls24_315, secp128r1, secp521r1};
use proofmill_msm::Blinder;
use proofmill_msm::scalarmul::{Error, Method, Multiplier};
use proofmill_testkit::{awkward_values, random_points, rng};

/// The methods that suit every curve.
fn general_methods() -> impl Iterator<Item = Method> {
    [Method::Binary, Method::Naf, Method::OptimalChain]
        .into_iter()
        .chain((2..=8).map(|width| Method::WindowNaf { width }))
        .chain([1, 10].map(|delta| Method::SuboptimalChain { delta }))
}

fn check<C: SWCurveConfig>(methods: impl Iterator<Item = Method>, points: &[Affine<C>]) {
    let mut scalars: Vec<_> = (-3..=12).map(C::ScalarField::from).collect();
    scalars.extend(awkward_values::<C::ScalarField>(40, &mut rng(1)));
    let multipliers: Vec<_> = methods.map(|m| Multiplier::new(m).unwrap()).collect();
    for (point, scalar) in points
        .iter()
        .flat_map(|p| scalars.iter().map(move |s| (p, s)))
    {
        let expected = double_and_add_affine(point, scalar.into_bigint());
        for multiplier in &multipliers {
            let product = multiplier.mul_vartime(point, scalar);
            assert_eq!(product, expected, "{} by {scalar}", multiplier.method());
        }
    }
}

fn check_blinder<C: proofmill_arith::Curve>() {
    let blinder = Blinder::<C>::default();
    let point = random_points::<C>(1, &mut rng(3))[0];
    let small = (-9..=17).map(C::ScalarField::from);
    for scalar in small.chain(awkward_values(40, &mut rng(4))) {
        let expected = double_and_add_affine(&point, scalar.into_bigint());
        assert_eq!(blinder.mul(point.into(), &scalar), expected, "{scalar}");
        let identity = Affine::<C>::identity();
        assert_eq!(blinder.mul(identity.into(), &scalar), identity);
    }
}

#[test]
fn blinding_with_and_without_an_endomorphism() {
    check_blinder::<ark_bn254::g1::Config>();
    check_blinder::<ark_bls12_381::g2::Config>();
    check_blinder::<ark_secp384r1::Config>();
}

macro_rules! on_curves {
    ($($name:ident: $curve:ty => $default:expr;)*) => {$(
        #[test]
        fn $name() {
            assert_eq!(Multiplier::<$curve>::default().method(), $default);
            let point = random_points::<$curve>(1, &mut rng(2))[0];
            check(general_methods().chain([$default]), &[point, Affine::identity()]);
        }
    )*};
}

on_curves! {
    on_bn254: ark_bn254::g1::Config => Method::Glv;
    on_bn254_g2: ark_bn254::g2::Config => Method::Glv;
    on_bls24_315: bls24_315::G1Config => Method::Glv;
    on_secp256k1: ark_secp256k1::Config => Method::Glv;
    on_secp128r1: secp128r1::Config => Method::WindowNaf { width: 4 };
    on_secp521r1: secp521r1::Config => Method::WindowNaf { width: 5 };
}

/// Their tables hold the identity, and their sums keep meeting equal and opposite points.
#[test]
fn points_of_order_2_3_and_6_are_multiplied_like_any_other() {
    use bls24_315::{Fq, G1Affine};

    let points = [
        (-Fq::ONE, Fq::ZERO),
        (Fq::ZERO, Fq::ONE),
        (2.into(), 3.into()),
    ];
    let points = points.map(|(x, y)| G1Affine::new_unchecked(x, y));
    assert!(points.iter().all(G1Affine::is_on_curve));
    check(general_methods(), &points);
}

#[test]
fn methods_go_by_their_names() {
    for method in general_methods().chain([Method::Glv]) {
        let parsed = method.to_string().parse().unwrap();
        let multiplier = Multiplier::<ark_secp256k1::Config>::new(parsed).unwrap();
        assert_eq!(multiplier.method(), method);
    }
    for name in ["", "wnaf", "wnaf--1", "naf-2", "suboptimal-chain-x"] {
        assert_eq!(
            name.parse::<Method>(),
            Err(Error::UnknownMethod(name.into()))
        );
    }
}

#[test]
fn unsuitable_methods_are_refused() {
    for (method, error) in [
        (Method::Glv, Error::NoEndomorphism),
        (Method::WindowNaf { width: 1 }, Error::Width(1)),
        (Method::WindowNaf { width: 9 }, Error::Width(9)),
        (Method::SuboptimalChain { delta: 0 }, Error::ZeroDelta),
    ] {
        let refusal = Multiplier::<secp128r1::Config>::new(method).err();
        assert_eq!(refusal, Some(error));
    }
}
