//! A second prover, written straight from the papers with ark-poly. Each of its cheats breaks one check,
//! and leaves that check's term out of the quotient, so that nothing else is wrong with the proof.

use ark_bn254::{Bn254, Fr, G1Affine, G1Projective};
use ark_ec::{CurveGroup, VariableBaseMSM};
use ark_ff::{AdditiveGroup, BigInteger, Field, PrimeField};
use ark_poly::univariate::DensePolynomial;
use ark_poly::{DenseUVPolynomial, EvaluationDomain, Polynomial, Radix2EvaluationDomain};
use proofmill::formats::R1cs;
use proofmill::plonk::{Error, ProofFile, Variant, Verifier, Zkey, dev_setup};
use proofmill_arith::ElementExt;
use proofmill_formats::json::point;
use proofmill_plonk::ZkeyExt;
use proofmill_testkit::cpu;
use serde_json::{Value, json};
use sha3::{Digest, Keccak256};

use crate::plonk::cases::{VARIANTS, section, to_bytes};

type Poly = DensePolynomial<Fr>;
const N: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Cheat {
    None,
    /// 3·3 = 10.
    Gate,
    /// The table is for 9, and the statement says 10.
    Signal,
    /// 2·5 = 10, where both factors should be one wire.
    Copy,
    /// The same with z = 0, which satisfies every step of the product.
    Start,
    /// The same with a false z(ξω) that makes the last step hold at ξ.
    NextValue,
}

fn poly(coefficients: &[Fr]) -> Poly {
    Poly::from_coefficients_slice(coefficients)
}

fn sum(terms: &[(&Poly, Fr)]) -> Poly {
    terms
        .iter()
        .fold(poly(&[]), |sum, (term, weight)| sum + *term * *weight)
}

fn over(dividend: &Poly, degree: usize, constant: Fr) -> Poly {
    dividend / poly(&[vec![-constant], vec![Fr::ZERO; degree - 1], vec![Fr::ONE]].concat())
}

fn interleave(parts: &[&Poly]) -> Poly {
    let at = |i: usize| {
        parts[i % parts.len()]
            .get(i / parts.len())
            .copied()
            .unwrap_or_default()
    };
    poly(&Vec::from_iter((0..9 * N).map(at)))
}

fn hash(scalars: &[Fr], points: &[G1Affine], more: &[Fr], last: &[G1Affine]) -> Fr {
    let words =
        |list: &[Fr]| Vec::from_iter(list.iter().flat_map(|it| it.into_bigint().to_bytes_be()));
    let pairs = |list: &[G1Affine]| {
        let coordinates = list.iter().flat_map(|it| [it.x, it.y]);
        Vec::from_iter(coordinates.flat_map(|it| it.into_bigint().to_bytes_be()))
    };
    let bytes = [words(scalars), pairs(points), words(more), pairs(last)].concat();
    Fr::from_be_bytes_mod_order(&Keccak256::digest(bytes))
}

fn object(names: &str, values: impl Iterator<Item = Value>) -> serde_json::Map<String, Value> {
    names.split(' ').map(str::to_owned).zip(values).collect()
}

/// The signal and the proof for y = x², whose first row is the signal's and whose second is the product.
fn forge(key: &Zkey<Bn254>, cheat: Cheat) -> (Fr, Value) {
    let (is_plonk, file) = (
        key.verifying_key().variant() == Variant::Plonk,
        to_bytes(key),
    );
    let stored = |id, skip: usize| {
        let bytes = &file[section(&file, id) + skip * 5 * N * 32..][..N * 32];
        poly(&Vec::from_iter(bytes.chunks(32).map(Fr::from_limb_bytes)))
    };
    let [ql, qr, qm, qo, qc] = if is_plonk {
        [8, 9, 7, 10, 11]
    } else {
        [7, 8, 9, 10, 11]
    }
    .map(|id| stored(id, 0));
    let sigmas = [0, 1, 2].map(|k| {
        if is_plonk {
            stored(12, k)
        } else {
            stored(12 + k as u32, 0)
        }
    });
    let powers = Vec::from_iter(key.powers().iter());
    let commit = |it: &Poly| G1Projective::msm_unchecked(&powers, it).into_affine();
    let domain = Radix2EvaluationDomain::<Fr>::new(N).unwrap();
    let (omega, one) = (domain.group_gen, Fr::ONE);
    let through = |values: &[Fr]| poly(&domain.ifft(values));
    let unless = |is_cheated: bool| Fr::from(!is_cheated);

    let [left, right, square, signal] = match cheat {
        Cheat::None => [3, 3, 9, 9],
        Cheat::Gate => [3, 3, 10, 10],
        Cheat::Signal => [3, 3, 9, 10],
        Cheat::Copy | Cheat::Start | Cheat::NextValue => [2, 5, 10, 10],
    }
    .map(Fr::from);
    let columns = [[square, left], [Fr::ZERO, right], [Fr::ZERO, square]].map(|it| through(&it));
    let [a, b, c] = &columns;
    let first = through(&[one]);
    let gates = &qm * a * b + &ql * a + &qr * b + &qo * c + &qc - &first * square;
    let t0 = over(&gates, N, one) * unless(cheat == Cheat::Gate);

    let c0 = interleave(&[&ql, &qr, &qo, &qm, &qc, &sigmas[0], &sigmas[1], &sigmas[2]]);
    let c1 = interleave(&[a, b, c, &t0]);
    let of_key = match is_plonk {
        true => Vec::from_iter(
            [&qm, &ql, &qr, &qo, &qc]
                .into_iter()
                .chain(&sigmas)
                .map(commit),
        ),
        false => vec![commit(&c0)],
    };
    let mut points = if is_plonk {
        Vec::from([a, b, c].map(commit))
    } else {
        vec![commit(&c1)]
    };
    let beta = hash(&[], &of_key, &[signal], &points);
    let gamma = hash(&[beta], &[], &[], &[]);

    let tagged = |k: usize, name: &Poly| &columns[k] + name * beta + poly(&[gamma]);
    let product = |[x, y, z]: [Poly; 3]| x * y * z;
    let own = product([0, 1, 2].map(|k| tagged(k, &poly(&[Fr::ZERO, Fr::from(k as u8 + 1)]))));
    let permuted = product([0, 1, 2].map(|k| tagged(k, &sigmas[k])));
    let mut running = vec![unless(cheat == Cheat::Start)];
    for x in domain.elements().take(N - 1) {
        running.push(running[running.len() - 1] * own.evaluate(&x) / permuted.evaluate(&x));
    }
    let z = through(&running);
    running.rotate_left(1);
    let t1 = over(&((&z - poly(&[one])) * &first), N, one) * unless(cheat == Cheat::Start);
    let is_copy_cheated = matches!(cheat, Cheat::Copy | Cheat::NextValue);
    let t2 = over(&(&z * &own - through(&running) * &permuted), N, one) * unless(is_copy_cheated);
    let next_z = |xi: Fr| match cheat {
        Cheat::NextValue => (&z * &own).evaluate(&xi) / permuted.evaluate(&xi),
        _ => z.evaluate(&(xi * omega)),
    };
    let texts = |scalars: Vec<Fr>| {
        scalars
            .into_iter()
            .map(|it| json!(it.into_bigint().to_string()))
    };

    if is_plonk {
        points.push(commit(&z));
        let alpha = hash(&[beta, gamma], &points[3..], &[], &[]);
        let mut t = sum(&[(&t0, one), (&t2, alpha), (&t1, alpha.square())]).coeffs;
        t.resize(3 * N, Fr::ZERO);
        let t = [0, 1, 2].map(|k| poly(&t[k * N..][..N]));
        points.extend(t.each_ref().map(commit));
        let xi = hash(&[alpha], &points[4..], &[], &[]);
        let [x, y, w, s1, s2] = [a, b, c, &sigmas[0], &sigmas[1]].map(|it| it.evaluate(&xi));
        let scalars = vec![x, y, w, s1, s2, next_z(xi)];
        let v = hash(&[xi], &[], &scalars, &[]);
        let (leap, power) = (xi.pow([N as u64]), |k: u64| v.pow([k]));
        let of_z = alpha * own.evaluate(&xi) + alpha.square() * first.evaluate(&xi);
        let of_sigma =
            -alpha * beta * scalars[5] * (x + beta * s1 + gamma) * (y + beta * s2 + gamma);
        let opened = sum(&[
            (&qm, x * y),
            (&ql, x),
            (&qr, y),
            (&qo, w),
            (&qc, one),
            (&z, of_z),
            (&sigmas[2], of_sigma),
        ]) + sum(&[(&t[0], one), (&t[1], leap), (&t[2], leap.square())])
            * (one - leap)
            + sum(&[
                (a, v),
                (b, power(2)),
                (c, power(3)),
                (&sigmas[0], power(4)),
                (&sigmas[1], power(5)),
            ]);
        points.extend([
            commit(&over(&opened, 1, xi)),
            commit(&over(&z, 1, xi * omega)),
        ]);
        let names = "A B C Z T1 T2 T3 Wxi Wxiw eval_a eval_b eval_c eval_s1 eval_s2 eval_zw";
        return (
            signal,
            object(names, points.iter().map(point).chain(texts(scalars))).into(),
        );
    }

    let c2 = interleave(&[&z, &t1, &t2]);
    points.push(commit(&c2));
    let seed = hash(&[gamma], &points[1..], &[], &[]);
    let (xi, next) = (seed.pow([24]), seed.pow([24]) * omega);
    let at_xi = [&ql, &qr, &qm, &qo, &qc]
        .into_iter()
        .chain(&sigmas)
        .chain(&columns)
        .chain([&z]);
    let mut scalars = Vec::from_iter(at_xi.map(|it| it.evaluate(&xi)));
    scalars.extend([next_z(xi), t1.evaluate(&next), t2.evaluate(&next)]);
    let alpha = hash(&[seed], &[], &scalars, &[]);
    let w1 =
        over(&c0, 8, xi) + (over(&c1, 4, xi) + over(&over(&c2, 3, xi), 3, next) * alpha) * alpha;
    points.push(commit(&w1));
    let y = hash(&[alpha], &points[2..], &[], &[]);
    let [z0, z1, z2] = [
        y.pow([8]) - xi,
        y.pow([4]) - xi,
        (y.pow([3]) - xi) * (y.pow([3]) - next),
    ];
    let opened = sum(&[
        (&c0, one),
        (&c1, alpha * z0 / z1),
        (&c2, alpha.square() * z0 / z2),
        (&w1, -z0),
    ]);
    points.push(commit(&over(&opened, 1, y)));
    let of_roots = -Fr::from(8u64.pow(8) * 4u64.pow(4) * 3u64.pow(6))
        * omega.square()
        * (one - omega).pow([6]);
    let of_domain = (xi.pow([N as u64]) - one) * Fr::from(N as u64) * (xi - one);
    scalars.push(one / (of_roots * xi.pow([20]) * z0 * (z1 * z2).square() * of_domain));
    let polynomials = object("C1 C2 W1 W2", points.iter().map(point));
    let evaluations = object(
        "ql qr qm qo qc s1 s2 s3 a b c z zw t1w t2w inv",
        texts(scalars),
    );
    (
        signal,
        json!({"polynomials": polynomials, "evaluations": evaluations}),
    )
}

#[test]
fn the_honest_prover_is_accepted_and_each_cheat_is_rejected() {
    let alone = |wire| vec![(wire, Fr::ONE)];
    let circuit = R1cs::new(3, 1, &[[alone(2), alone(2), alone(1)]]).unwrap();
    for variant in VARIANTS {
        let key = dev_setup::<Bn254>(&cpu(), variant, &circuit).unwrap();
        let verdict = |cheat| {
            let (signal, proof) = forge(&key, cheat);
            let proof = ProofFile::from_bytes("proof", proof.to_string().into()).unwrap();
            Verifier::new(key.verifying_key()).verify(&[signal], &proof.parse(variant).unwrap())
        };
        verdict(Cheat::None).unwrap();
        for cheat in [
            Cheat::Gate,
            Cheat::Signal,
            Cheat::Copy,
            Cheat::Start,
            Cheat::NextValue,
        ] {
            assert!(
                matches!(verdict(cheat), Err(Error::InvalidProof)),
                "{variant}: {cheat:?}"
            );
        }
    }
}
