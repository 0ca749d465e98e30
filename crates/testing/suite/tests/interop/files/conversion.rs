//! Witness values against arkworks, under whichever instructions are in force.

use ark_bls12_381::Bls12_381;
use ark_bn254::Bn254;
use ark_ff::{AdditiveGroup, Field, UniformRand};
use proofmill_formats::{SnarkjsCurve, Witness, WtnsFile};
use rand::SeedableRng;
use rand::rngs::StdRng;

fn values_come_back<E: SnarkjsCurve>() {
    let one = E::ScalarField::ONE;
    let mut rng = StdRng::seed_from_u64(1);
    let mut values = vec![one, E::ScalarField::ZERO, -one];
    let powers = std::iter::successors(Some(one), |power| Some(power.double()));
    values.extend(powers.take(256).flat_map(|x| [x, x - one, -x]));
    values.resize_with((2 << 16) + 9, || E::ScalarField::rand(&mut rng));

    // Every remainder of a row of lanes, and both sides of one thread's part.
    for count in (1..=17).chain([1 << 16, (1 << 16) + 1, values.len()]) {
        let expected = &values[..count];
        let mut bytes = Vec::new();
        Witness::from(expected.to_vec()).write(&mut bytes).unwrap();
        let file = WtnsFile::from_bytes("witness", bytes.into()).unwrap();
        assert!(file.parse::<E>().unwrap()[..] == *expected, "{count}");
    }
}

#[test]
fn witness_values_on_the_cpu() {
    values_come_back::<Bn254>();
    values_come_back::<Bls12_381>();
}
