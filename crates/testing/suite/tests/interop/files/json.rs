use std::fmt::Debug;

use ark_bls12_381::Bls12_381;
use ark_bn254::{Bn254, Fq, Fr};
use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::{Affine, SWCurveConfig};
use ark_ff::PrimeField;
use num_bigint::BigUint;
use proofmill_formats::{Error, PublicFile, SnarkjsCurve, public_to_json};
use proofmill_groth16::{Proof, ProofFile, VerifyingKey, VerifyingKeyFile};
use serde_json::{Value, json};

use crate::files::sample::*;

fn proof(text: impl AsRef<[u8]>) -> Result<Proof<Bn254>, Error> {
    ProofFile::from_bytes("proof.json", bytes(text))?.parse()
}

fn key(text: impl AsRef<[u8]>) -> Result<VerifyingKey<Bn254>, Error> {
    VerifyingKeyFile::from_bytes("key.json", bytes(text))?.parse()
}

fn public(text: &str, expected: usize) -> Result<Vec<Fr>, Error> {
    PublicFile::from_bytes("public.json", bytes(text))?.parse::<Bn254>(expected)
}

/// `text` with the value at a JSON pointer replaced, on one line, and with its members sorted.
fn with(text: &str, pointer: &str, value: Value) -> String {
    let mut document: Value = serde_json::from_str(text).unwrap();
    *document.pointer_mut(pointer).unwrap() = value;
    document.to_string()
}

#[track_caller]
fn assert_rejected<T: Debug>(result: Result<T, Error>, words: &str) {
    let error = result.unwrap_err();
    assert!(
        error.is_rejection() && error.to_string().contains(words),
        "{error}"
    );
}

#[test]
fn text_is_written_as_snarkjs_writes_it() {
    assert_eq!(proof(PROOF_JSON).unwrap().to_json(), PROOF_JSON);
    assert_eq!(key(KEY_JSON).unwrap().to_json(), KEY_JSON);
    assert_eq!(
        public_to_json(&[35, 0].map(Fr::from)),
        "[\n \"35\",\n \"0\"\n]"
    );
    assert_eq!(public_to_json::<Fr>(&[]), "[\n]");
    assert_eq!(public("[\n]", 0).unwrap(), []);
}

#[test]
fn text_is_read_however_it_was_saved() {
    let variants = |text: &str| {
        let marked = format!("\u{feff}{text}\n");
        let unquoted = text.split('"').enumerate().map(|(index, piece)| {
            let is_word = index % 2 == 1 && piece.parse::<BigUint>().is_err();
            if is_word {
                format!("\"{piece}\"")
            } else {
                piece.to_owned()
            }
        });
        [
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.replace('\n', "\r\n").into_bytes(),
            unquoted.collect::<String>().into_bytes(),
            with(text, "/curve", json!("BN254")).into_bytes(),
            text.replace("\"protocol\"", "\"note\"").into_bytes(),
        ]
    };
    for text in variants(PROOF_JSON) {
        assert_eq!(proof(text).unwrap().to_json(), PROOF_JSON);
    }
    for text in variants(KEY_JSON) {
        assert_eq!(key(text).unwrap().to_json(), KEY_JSON);
    }
    let rapidsnark = PROOF_JSON.replace(",\n \"curve\": \"bn128\"", "");
    assert_eq!(proof(rapidsnark).unwrap().to_json(), PROOF_JSON);
    let spelt = format!("[\"0x1F\", \"007\", {}]", -Fr::from(1));
    assert_eq!(public(&spelt, 3).unwrap(), [31, 7, -1].map(Fr::from));
}

#[test]
fn public_signals_outside_the_field_or_miscounted_are_rejected() {
    let huge = "9".repeat(1 << 20);
    for number in [
        "-1",
        "\"-1\"",
        &Fr::MODULUS.to_string(),
        &Fq::MODULUS.to_string(),
        &huge,
    ] {
        assert_rejected(
            public(&format!("[0, {number}]"), 2),
            "index 1 is negative or not below",
        );
    }
    assert_rejected(public("[1]", 2), "is 1, but the key takes 2");
    assert_rejected(public("[1, 2, 0]", 2), "is 3, but the key takes 2");
}

#[test]
fn a_public_signal_may_be_an_exact_float() {
    let exact = [10u64.pow(18), 35].map(Fr::from);
    assert_eq!(public("[1e18, 35.0]", 2).unwrap(), exact);
}

#[test]
fn public_signals_that_are_not_integers_are_refused() {
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    for item in [
        "null", "true", "\"\"", "\"+1\"", "\"1_0\"", "\"NaN\"", "{}", &deep,
    ] {
        assert_refused(
            public(&format!("[{item}]"), 1),
            "signal[0] is not an integer",
        );
    }
    for item in ["1.5", "2.1888e+76", "\"1e3\""] {
        assert_refused(public(&format!("[{item}]"), 1), "may have been rounded");
    }
    assert_refused(public("null\n", 0), "write [] instead");
    for text in ["true", "\"1\"", "// signals\n[1]"] {
        assert_refused(public(text, 1), "does not start with { or [");
    }
    assert_refused(public("{\"x\": 1}", 1), "is not a list of public signals");
}

#[test]
fn proof_points_outside_the_field_or_the_curve_are_rejected() {
    let x = BigUint::from(proof(PROOF_JSON).unwrap().a.x);
    let aliased = (&x + BigUint::from(Fq::MODULUS)).to_string();
    for (pointer, value, words) in [
        ("/pi_a/0", json!(aliased), "pi_a has a coordinate"),
        ("/pi_b/1/1", json!("-1"), "pi_b has a coordinate"),
        ("/pi_b/0/0", json!("1"), "pi_b is not on the curve"),
        ("/pi_c", json!(["0", "0", "1"]), "pi_c is not on the curve"),
    ] {
        assert_rejected(proof(with(PROOF_JSON, pointer, value)), words);
    }
}

#[test]
fn proof_points_outside_the_subgroup_are_rejected() {
    fn off_subgroup<C: SWCurveConfig>() -> Affine<C> {
        let point = |x: u64| Affine::get_point_from_x_unchecked(x.into(), true);
        (1..).find_map(point).unwrap()
    }
    fn reread<E: SnarkjsCurve>(proof: Proof<E>) -> Result<Proof<E>, Error> {
        ProofFile::from_bytes("proof.json", proof.to_json().into())?.parse()
    }
    let bn = proof(PROOF_JSON).unwrap();
    assert_rejected(
        reread(Proof {
            b: off_subgroup(),
            ..bn
        }),
        "pi_b is not in the subgroup",
    );

    let bls = Proof::<Bls12_381> {
        a: Affine::generator(),
        b: Affine::identity(),
        c: Affine::identity(),
    };
    assert_eq!(reread(bls).unwrap(), bls);
    assert_rejected(
        reread(Proof {
            a: off_subgroup(),
            ..bls
        }),
        "pi_a is not in the subgroup",
    );
    assert_rejected(
        reread(Proof {
            b: off_subgroup(),
            ..bls
        }),
        "pi_b is not in the subgroup",
    );
    assert_rejected(
        reread(Proof {
            c: off_subgroup(),
            ..bls
        }),
        "pi_c is not in the subgroup",
    );
}

#[test]
fn malformed_proofs_and_keys_are_refused() {
    for (pointer, value, words) in [
        ("/pi_a", json!(null), "pi_a is missing"),
        ("/pi_a", json!(["1"]), "pi_a is not a list of 3"),
        ("/pi_a/2", json!("2"), "third coordinate"),
        ("/pi_b/0", json!(["1"]), "pi_b[0] is not a list of 2"),
        ("/protocol", json!("plonk"), "is for PLONK"),
        ("/curve", json!("bls12381"), "bls12381, but bn128 is needed"),
        ("/curve", json!("pallas"), "unsupported curve"),
    ] {
        assert_refused(proof(with(PROOF_JSON, pointer, value)), words);
    }
    for (pointer, value, words) in [
        ("/curve", json!("pallas"), "unsupported curve"),
        ("/vk_alpha_1", json!(null), "vk_alpha_1 is missing"),
        ("/nPublic", json!(3), "IC has 3 points, not nPublic + 1"),
        ("/IC/1/0", json!("5"), "IC[1] is not on the curve"),
        ("/vk_alpha_1/0", json!("-5"), "vk_alpha_1 has a coordinate"),
        ("/vk_alpha_1", json!([0, 1, 0]), "is the identity"),
    ] {
        assert_refused(key(with(KEY_JSON, pointer, value)), words);
    }
    assert_refused(
        proof(PROOF_JSON.replace("pi_c", "pi_a")),
        "duplicate field `pi_a`",
    );
    for length in 1..PROOF_JSON.len() {
        assert_refused(proof(&PROOF_JSON[..length]), "the JSON is invalid");
    }
}

#[test]
fn swapped_arguments_are_recognised() {
    assert_refused(
        key(PROOF_JSON),
        "is a proof (JSON), but should be a verification key",
    );
    assert_refused(key(ZKEY), "is a proving key");
    assert_refused(proof("[\"35\"]"), "is a list of public signals");
    assert_refused(public(KEY_JSON, 2), "is a verification key");
    assert_refused(proof(" \n"), "is empty");
}
