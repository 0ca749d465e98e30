//! Keys whose lists were made to leak the witness. An attempt must pass or fail whatever its blinding.

use std::collections::HashSet;

use ark_bls12_381::{Bls12_381, Fq, Fr, G1Affine, G2Affine};
use ark_ec::short_weierstrass::Affine;
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{AdditiveGroup, Field, PrimeField};
use proofmill_arith::{Curve, Points};
use proofmill_device::Devices;
use proofmill_engine::typed::groth16::Prover;
use proofmill_groth16::{Error, Queries, Zkey, ZkeyExt};
use proofmill_msm::Options;
use proofmill_testkit::{cpu, on_each_backend};

use super::cases::{Circuit, Dense, assert_valid};

on_each_backend! {
    points_of_any_order_or_none_give_an_error => points_outside_the_group;
}

/// The private wire that the key tries to learn.
const BIT: usize = 2;

/// A public wire, and a private bit that it does not depend on.
fn with_bit(bit: u8) -> Circuit<Fr> {
    let wire = || vec![(BIT as u32, Fr::ONE)];
    Circuit::new(1, [Fr::from(7), Fr::from(bit)]).with(wire(), wire(), wire())
}

fn add_to<C: Curve>(points: &mut Points<C>, index: usize, term: Affine<C>) {
    let mut changed: Vec<_> = points.iter().collect();
    changed[index] = (changed[index] + term).into_affine();
    *points = changed.into();
}

/// How many of `tries` proofs come out. Each has two attempts.
fn proofs_from(key: &Zkey<Bls12_381>, bit: u8, tries: usize) -> usize {
    let prover = Prover::new(&cpu(), key, &Options::default().uses(1)).unwrap();
    let witness = with_bit(bit).witness;
    let mut seen = HashSet::new();
    for _ in 0..tries {
        match prover.prove(&witness) {
            Ok(proof) => {
                assert_valid(key, &witness, &proof);
                assert!(seen.insert(proof.a));
            }
            Err(error) => assert!(matches!(error, Error::WitnessOrKey), "{error}"),
        }
    }
    seen.len()
}

/// (0, 2) has order 3. In the sum over A it is multiplied by 1 / ρ, and so vanishes for one ρ in three.
/// With its negative in L it can vanish from C too. Such proofs would verify, and their ρ would tell the
/// bit. All 12 tries fail by chance once in 17,000 times.
#[test]
fn a_part_of_small_order_never_cancels() {
    let honest = with_bit(0).key::<Bls12_381>(&cpu());
    let of_order_3 = G1Affine::new_unchecked(Fq::ZERO, Fq::from(2));
    assert!(
        of_order_3.is_on_curve()
            && (of_order_3 + of_order_3 + of_order_3)
                .into_affine()
                .is_zero()
    );
    let off_subgroup = (1..).find_map(|x| G2Affine::get_point_from_x_unchecked(x.into(), true));
    // r times a point leaves only its part outside the subgroup.
    let in_g2 = off_subgroup.unwrap().mul_bigint(Fr::MODULUS).into_affine();

    type Craft<'a> = &'a dyn Fn(&mut Queries<Bls12_381>);
    let crafts: [(usize, Craft<'_>); 4] = [
        (12, &|key| add_to(&mut key.a, BIT, of_order_3)),
        (12, &|key| {
            add_to(&mut key.a, BIT, of_order_3);
            add_to(&mut key.l, 0, -of_order_3);
        }),
        (1, &|key| add_to(&mut key.l, 0, of_order_3)),
        (1, &|key| add_to(&mut key.b2, BIT, in_g2)),
    ];
    for (index, (tries, craft)) in crafts.into_iter().enumerate() {
        let mut key = honest.clone();
        craft(key.queries_mut());
        assert_eq!(proofs_from(&key, 1, tries), 0, "key {index}");
        assert_eq!(proofs_from(&key, 0, 2), 2, "key {index}");
    }
}

/// With α = 1, β = 2, γ = 3, δ = 5 and X = 1, the equation is A·B = 5 + 5 C. A key from a ceremony with no
/// contribution has such small secrets, and then a witness can really make α + Σ wⱼ·Aⱼ zero.
#[test]
fn a_first_point_that_is_the_identity_is_still_blinded() {
    let mut key = with_bit(1).key::<Bls12_381>(&cpu());
    let [g, zero] = [G1Affine::generator(), G1Affine::zero()];
    let verifying = &mut key.verifying_key;
    verifying.alpha_g1 = g;
    [verifying.beta_g2, verifying.gamma_g2, verifying.delta_g2] =
        [2, 3, 5].map(|secret| (G2Affine::generator() * Fr::from(secret)).into_affine());
    verifying.ic = vec![g, zero];
    let lists = key.queries_mut();
    lists.a = vec![-g, zero, zero].into();
    lists.l = vec![-g].into();
    lists.h = vec![zero; lists.h.len()].into();
    assert_eq!(proofs_from(&key, 1, 3), 3);
}

/// These meet a division by zero in an affine addition that takes them for points of the curve.
fn points_outside_the_group(devices: &Devices) {
    use ark_bn254::{Fq, G1Affine};
    let dense = Dense::new(5);
    let point = |x: u8, y: u8| G1Affine::new_unchecked(Fq::from(x), Fq::from(y));
    let unreduced = G1Affine::new_unchecked(Fq::new_unchecked(Fq::MODULUS), Fq::ONE);
    let ones = vec![ark_bn254::Fr::ONE; dense.key.wires];
    for kinds in [
        &[point(5, 0)][..],
        &[point(0, 3)],
        &[point(1, 2), point(1, 7)],
        &[unreduced, point(0, 1)],
    ] {
        let mut key = dense.key.clone();
        let lists = key.queries_mut();
        for list in [&mut lists.a, &mut lists.l, &mut lists.h] {
            *list = Vec::from_iter(kinds.iter().copied().cycle().take(list.len())).into();
        }
        let batched = Options::default().plan("window=3,affine=2".parse().unwrap());
        let prover = Prover::new(devices, &key, &batched).unwrap();
        for witness in [&dense.witness(0), &ones] {
            let outcome = prover.prove(witness);
            assert!(matches!(outcome, Err(Error::WitnessOrKey)), "{outcome:?}");
        }
    }
}
