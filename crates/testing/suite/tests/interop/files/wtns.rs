use ark_bls12_381::Bls12_381;
use ark_bn254::Fr;
use ark_ff::UniformRand;
use num_bigint::{BigInt, BigUint};
use proofmill_formats::json::{Integer, Notation};
use proofmill_formats::{CurveId, Prime, Witness, WtnsFile};
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::files::sample::*;

#[test]
fn the_example_reads_and_writes_back_unchanged() {
    let witness = wtns(WTNS).unwrap();
    assert_eq!(*witness, [1, 35, 5, 3, 9].map(Fr::from));
    let mut written = Vec::new();
    witness.write(&mut written).unwrap();
    assert_eq!(written, WTNS);
}

#[test]
fn a_long_witness_of_mixed_values_survives_a_round_trip() {
    type Fr = ark_bls12_381::Fr;
    let mut rng = StdRng::seed_from_u64(2);
    // The last two have the low limb of a bit, and are not bits.
    let special = [1, 0, -1, 1 << 64, (1i128 << 64) + 1].map(Fr::from);
    let value = |wire: usize| special.get(wire % 7).copied().unwrap_or(Fr::rand(&mut rng));
    let witness = Witness::from((0..20_001).map(value).collect::<Vec<_>>());
    let mut written = Vec::new();
    witness.write(&mut written).unwrap();
    let file = WtnsFile::from_bytes("long", written.into()).unwrap();
    assert_eq!(file.curve(), CurveId::Bls12_381);
    assert_eq!(*file.parse::<Bls12_381>().unwrap(), *witness);
}

#[test]
fn bad_values_and_counts_are_refused() {
    assert_refused(
        wtns(&patched(WTNS, 2, 96, &modulus::<Fr>())),
        "wire 3 that is not below r",
    );
    assert_refused(
        wtns(&patched(WTNS, 2, 0, &[2])),
        "does not start with the value 1",
    );
    assert_refused(
        wtns(&patched(WTNS, 1, 36, &[0xff; 4])),
        "for 4294967295 items",
    );
    assert_refused(wtns(&patched(WTNS, 1, 4, &[0])), "unsupported curve");
    let empty = rebuilt(&patched(WTNS, 1, 36, &[0]), |all| all[1].1.clear());
    assert_refused(wtns(&empty), "does not start with the value 1");
}

#[test]
fn a_witness_of_another_circuit_is_refused_with_both_sides_named() {
    let file = WtnsFile::from_bytes("w.wtns", bytes(WTNS)).unwrap();
    file.check_fits(CurveId::Bn254, 5).unwrap();
    let longer = file.check_fits(CurveId::Bn254, 6);
    assert_refused(longer, "w.wtns: has 5 values, but the circuit has 6 wires");
    assert_refused(
        file.check_fits(CurveId::Bls12_381, 5),
        "bn128, but bls12381",
    );
    assert_refused(file.parse::<Bls12_381>(), "bn128, but bls12381");
}

#[test]
fn debug_shows_no_value() {
    assert_eq!(format!("{:#?}", wtns(WTNS).unwrap()), "Witness(5 values)");
}

#[test]
fn integers_are_reduced_modulo_any_prime_as_num_bigint_reduces_them() {
    let power = |bits: u32| BigInt::from(1) << bits;
    let moduli: [BigInt; 7] = [
        BigInt::from(3),
        power(31) - 1,
        power(64) - power(32) + 1,
        power(64) + 13,
        power(255) - 19,
        power(256) - 189,
        BigUint::from_bytes_le(&modulus::<Fr>()).into(),
    ];
    for modulus in moduli {
        let prime = Prime::new(&modulus.to_bytes_le().1).unwrap();
        let multiples = (0..40).map(|bits| &modulus << (17 * bits));
        let powers = (0..40).map(|exponent| BigInt::from(-1234567).pow(exponent));
        for value in multiples
            .chain(powers)
            .flat_map(|it| [&it - 1, &it + 1, -it])
        {
            let expected: BigInt = (&value % &modulus + &modulus) % &modulus;
            for text in [value.to_string(), format!("\"{value:#x}\"")] {
                let mut element = vec![0xff; prime.width()];
                prime.reduce(
                    &Integer::read(&text, Notation::Strict).unwrap(),
                    &mut element,
                );
                assert!(prime.exceeds(&element));
                assert_eq!(BigUint::from_bytes_le(&element), *expected.magnitude());
            }
        }
        assert!(!prime.exceeds(prime.bytes()));
    }
}
