//! Keys and proofs survive their files, and damaged ones are refused.

use ark_bls12_381::Bls12_381;
use ark_bn254::{Bn254, Fq, Fr};
use ark_ff::PrimeField;
use num_bigint::BigUint;
use proofmill::formats::Error;
use proofmill::plonk::{
    Error as PlonkError, ProofFile, Variant, Verifier, VerifyingKeyFile, ZkeyFile, dev_setup,
};
use proofmill_testkit::cpu;
use serde_json::{Value, json};

use crate::plonk::cases::{VARIANTS, assert_proves, dense, prover, section, shapes, to_bytes};

#[track_caller]
fn assert_says<T>(outcome: Result<T, Error>, phrase: &str) -> Error {
    let error = outcome.err().expect(phrase);
    assert!(error.to_string().contains(phrase), "{error}");
    error
}

fn changed(text: &str, place: &str, value: Value) -> bytes::Bytes {
    let mut object: Value = serde_json::from_str(text).unwrap();
    *object.pointer_mut(place).expect(place) = value;
    object.to_string().into()
}

#[test]
fn a_key_s_file_is_read_back_whole_and_checked() {
    for (variant, powers) in VARIANTS.into_iter().zip([14, 16]) {
        let (key, witness) = dense(variant, 4);
        let bytes = to_bytes(&key);
        let open = |bytes: &[u8]| ZkeyFile::from_bytes("key", bytes.to_vec().into());
        let read = open(&bytes).unwrap().parse::<Bn254>().unwrap();
        assert!(to_bytes(&read) == bytes);
        assert_proves(&prover(&cpu(), &read), &witness);

        let header = 2 * 36;
        for (id, offset, word, phrase) in [
            (1, 0, 7, "unknown protocol"),
            (2, header, 2, "public signals among"),
            (2, header + 8, 24, "gates in 24 rows"),
            (2, header + 8, 1 << 30, "has 2^30 rows"),
            (2, header + 8, 32, "is damaged"),
            (2, header + 16, 17, "17 gates in 16 rows"),
            (2, header + 20 + 28, u32::MAX, "not below r"),
            (
                2,
                header + 20 + 64,
                1,
                if variant == Variant::Plonk {
                    "Qm"
                } else {
                    "roots of unity"
                },
            ),
            (3, 4, witness.len() as u32, "a later wire"),
            (3, 8 + 28, u32::MAX, "not below r"),
            (5, 4, 1000, "wire 1000 of only"),
            (9, 28, u32::MAX, "not below r"),
            (powers, 64 * 20, 1, "point 20 of section"),
        ] {
            let mut bytes = bytes.clone();
            let at = section(&bytes, id) + offset;
            bytes[at..at + 4].copy_from_slice(&word.to_le_bytes());
            assert_says(
                open(&bytes).and_then(|file| file.check::<Bn254>(&|_| ())),
                phrase,
            );
        }
        assert_says(open(&bytes[..bytes.len() / 2]), "cut short");
        assert_says(
            open(&bytes).unwrap().parse::<Bls12_381>(),
            "is for the curve bn128",
        );
    }
}

#[test]
fn a_verification_key_is_read_back_whole_and_checked() {
    for variant in VARIANTS {
        let key = dense(variant, 3).0.verifying_key().clone();
        let text = key.to_json();
        let read = |bytes| VerifyingKeyFile::from_bytes("key", bytes)?.parse::<Bn254>();
        assert_eq!(read(text.clone().into()).unwrap(), key);
        let object: Value = serde_json::from_str(&text).unwrap();
        let commitment = if variant == Variant::Plonk {
            "/S2/0"
        } else {
            "/C0/0"
        };
        for (place, value, phrase) in [
            ("/protocol", json!("groth16"), "is for Groth16"),
            ("/power", json!(2), "has 2^2 rows"),
            ("/power", json!(4), "root of unity"),
            ("/power", json!(1u64 << 40), "out of range"),
            ("/nPublic", json!(9), "exceeds the domain"),
            ("/k1", json!("0"), "no coset of its own"),
            ("/k1", object["w"].clone(), "no coset of its own"),
            ("/k2", object["w"].clone(), "no coset of its own"),
            ("/k2", object["k1"].clone(), "no coset of its own"),
            ("/w", json!("1"), "root of unity"),
            (commitment, json!("5"), "not on the curve"),
            (
                "/X_2",
                json!([["0", "0"], ["1", "0"], ["0", "0"]]),
                "is the identity",
            ),
        ] {
            assert!(!assert_says(read(changed(&text, place, value)), phrase).is_rejection());
        }
    }
}

#[test]
fn every_change_to_a_proof_is_rejected() {
    for variant in VARIANTS {
        let (circuit, witness) = shapes(1);
        let key = dev_setup::<Bn254>(&cpu(), variant, &circuit).unwrap();
        let proof = assert_proves(&prover(&cpu(), &key), &witness);
        let (text, verifier) = (proof.to_json(), Verifier::new(key.verifying_key()));
        let read = |bytes| ProofFile::from_bytes("proof", bytes)?.parse::<Bn254>(variant);
        assert_eq!(read(text.clone().into()).unwrap(), proof);

        let object: Value = serde_json::from_str(&text).unwrap();
        let groups: &[&str] = if variant == Variant::Plonk {
            &[""]
        } else {
            &["/polynomials", "/evaluations"]
        };
        let mut tried = 0;
        for group in groups {
            for (name, value) in object.pointer(group).unwrap().as_object().unwrap() {
                let (place, number, modulus) = match value {
                    Value::Array(point) => (format!("{group}/{name}/1"), &point[1], Fq::MODULUS),
                    _ if name == "protocol" || name == "curve" => continue,
                    scalar => (format!("{group}/{name}"), scalar, Fr::MODULUS),
                };
                let number: BigUint = number.as_str().unwrap().parse().unwrap();
                let with =
                    |number: BigUint| read(changed(&text, &place, number.to_string().into()));
                // A negated point is still in its group, so only the equation can tell.
                let negated = with(BigUint::from(modulus) - &number).unwrap();
                let verdict = verifier.verify(&witness[1..2], &negated);
                assert!(matches!(verdict, Err(PlonkError::InvalidProof)), "{place}");
                assert!(assert_says(with(&number + BigUint::from(modulus)), name).is_rejection());
                if value.is_array() {
                    assert!(assert_says(with(number + 1u8), "not on the curve").is_rejection());
                }
                tried += 1;
            }
        }
        assert_eq!(tried, if variant == Variant::Plonk { 15 } else { 20 });
        for signals in [&witness[..0], &witness[1..3]] {
            assert!(matches!(
                verifier.verify(signals, &proof),
                Err(PlonkError::Rejected(_))
            ));
        }
        let other = VARIANTS[usize::from(variant == Variant::Plonk)];
        let file = ProofFile::from_bytes("proof", text.into()).unwrap();
        assert_says(
            file.parse::<Bn254>(other),
            &format!("is for {variant}, not {other}"),
        );
    }
}

#[test]
fn a_point_outside_its_subgroup_is_rejected() {
    let (circuit, witness) = shapes(1);
    let key = dev_setup::<Bls12_381>(&cpu(), Variant::Plonk, &circuit).unwrap();
    let text = assert_proves(&prover(&cpu(), &key), &witness).to_json();
    // (0, 2) has order 3.
    let file = ProofFile::from_bytes("proof", changed(&text, "/Wxiw", json!(["0", "2", "1"])));
    let outcome = file.unwrap().parse::<Bls12_381>(Variant::Plonk);
    assert!(assert_says(outcome, "Wxiw is not in the subgroup").is_rejection());
}
