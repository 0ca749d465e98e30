use std::io::{Seek, SeekFrom, Write};

use ark_bls12_381::Bls12_381;
use ark_bn254::{Bn254, Fq, Fr};
use ark_ff::{FftField, Field};
use proofmill_formats::R1csExt;
use proofmill_formats::root_of_unity;
use proofmill_groth16::ZkeyExt;
use proofmill_groth16::{Coefficient, Coefficients, Matrix, ZkeyFile};

use crate::files::sample::*;

/// Offsets in section 2.
const WIRES: usize = 72;
const PUBLIC: usize = 76;
const DOMAIN: usize = 80;
const ALPHA: usize = 84;
const GAMMA: usize = ALPHA + 256;

#[test]
fn the_example_reads_as_its_circuit() {
    let key = zkey(ZKEY).unwrap();
    assert_eq!((key.wires, key.public, key.domain_size), (5, 2, 8));
    assert_eq!(
        (
            key.queries().a.len(),
            key.queries().l.len(),
            key.queries().h.len()
        ),
        (5, 2, 8)
    );
    assert!(!key.lacks_contribution());
    assert!(!key.lacks_contribution());
    assert_eq!(key.verifying_key.to_json(), KEY_JSON);

    let circuit = r1cs(R1CS).unwrap();
    let mut expected = Vec::new();
    for row in 0..2 {
        for (matrix, list) in [Matrix::A, Matrix::B]
            .into_iter()
            .zip(circuit.constraint(row))
        {
            let entry = |(wire, value)| Coefficient::new(matrix, row as u32, wire, value);
            expected.extend(list.terms().map(entry));
        }
    }
    expected.extend((0..3).map(|wire| Coefficient::new(Matrix::A, 2 + wire, wire, Fr::ONE)));
    assert_eq!(key.coefficients().iter().collect::<Vec<_>>(), expected);
}

#[test]
fn writing_reproduces_snarkjs_but_for_the_transcript() {
    let mut written = Vec::new();
    zkey(ZKEY).unwrap().write(&mut written).unwrap();
    assert_eq!(
        written,
        rebuilt(ZKEY, |all| all.retain(|(id, _)| *id != 10))
    );
    let reread = zkey(&written).unwrap();
    assert!(format!("{reread:?}").contains("contributions: None"));
    assert!(!reread.lacks_contribution());
}

#[test]
fn either_sign_of_no_contribution_is_noticed_and_survives_writing() {
    let delta = &sections(ZKEY)[1].1[GAMMA + 192..];
    for file in [
        patched(ZKEY, 10, 64, &[0; 4]),
        patched(ZKEY, 2, GAMMA, delta),
    ] {
        let mut written = Vec::new();
        zkey(&file).unwrap().write(&mut written).unwrap();
        assert!(zkey(&written).unwrap().lacks_contribution());
    }
}

#[test]
fn an_inconsistent_key_is_not_written() {
    let mut key = zkey(ZKEY).unwrap();
    key.queries_mut().h = key.queries().h.slice(0..7);
    assert_refused(key.validate(), "has 7 points instead of 8");
    let mut written = Vec::new();
    assert!(key.write(&mut written).is_err());
    assert!(written.is_empty());
}

#[test]
fn numbers_out_of_range_are_refused() {
    for (section, offset, number, words) in [
        (1, 0, 2, "is for PLONK"),
        (1, 0, 10, "is for FFLONK"),
        (2, 0, u32::MAX, "section 2 (header) is too short"),
        (2, 4, 0, "unsupported curve"),
        (2, 40, 0, "unsupported curve"),
        (2, WIRES, 0, "2 public signals among 0 wires"),
        (2, WIRES, u32::MAX, "section 5 (A points) has 320 bytes"),
        (2, PUBLIC, u32::MAX, "among 5 wires"),
        (2, PUBLIC, 1, "section 3 (IC points)"),
        (2, DOMAIN, 0, "not a power of two"),
        (2, DOMAIN, 6, "not a power of two"),
        (2, DOMAIN, 1 << 27, "section 9 (H points)"),
        (2, DOMAIN, 1 << 28, "no root of unity"),
        (4, 0, u32::MAX, "section 4 (coefficients) has 308 bytes"),
        (4, 4 + 44, 2, "matrix 2 of only 2 in entry 1"),
        (4, 8 + 44, 8, "row 8 of only 8 in entry 1"),
        (4, 12 + 44, 5, "wire 5 of only 5 in entry 1"),
    ] {
        assert_refused(
            zkey(&patched(ZKEY, section, offset, &number.to_le_bytes())),
            words,
        );
    }
    assert_refused(zkey(&patched(ZKEY, 4, 16, &modulus::<Fr>())), "not below r");
    let other = ZkeyFile::from_bytes("key", bytes(ZKEY))
        .unwrap()
        .parse::<Bls12_381>();
    assert_refused(other, "curve bn128, but bls12381 is needed");
}

#[test]
fn bad_points_in_the_header_or_ic_are_refused() {
    for (section, offset, patch, words) in [
        (2, ALPHA, modulus::<Fq>(), "alpha in G1 has a coordinate"),
        (2, ALPHA + 64, vec![1; 8], "beta in G1 is not on the curve"),
        (2, GAMMA, vec![0; 128], "gamma in G2 is the identity"),
        (3, 64, vec![1; 8], "IC[1] is not on the curve"),
    ] {
        assert_refused(zkey(&patched(ZKEY, section, offset, &patch)), words);
    }
    assert!(zkey(&patched(ZKEY, 3, 64, &[0; 64])).is_ok());
}

#[test]
fn built_coefficients_keep_their_order_and_the_first_bad_one_is_named() {
    let value = |index: u32| Fr::from(index) - Fr::from(2);
    let entry = |index| Coefficient::new(Matrix::B, index / 2500, index % 5, value(index));
    let built: Coefficients<Fr> = (0..30_000).map(entry).collect();
    assert!(
        built
            .iter()
            .map(|entry| entry.value())
            .eq((0..30_000).map(value))
    );

    let mut key = zkey(ZKEY).unwrap();
    *key.coefficients_mut() = built;
    assert_refused(key.validate(), "row 8 of only 8 in entry 20000");
}

#[test]
fn a_section_above_4_gib_is_read() {
    let rows = 1u32 << 27;
    let length = u64::from(rows) * 64;
    let widened = patched(ZKEY, 2, DOMAIN, &rows.to_le_bytes());
    let small = rebuilt(&widened, |all| {
        all.retain(|(id, _)| *id != 9);
        all.insert(0, (9, Vec::new()));
    });
    // The H points are a hole in the file, which takes no disk space.
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(&[&small[..16], &length.to_le_bytes()].concat())
        .unwrap();
    file.seek(SeekFrom::Current(length as i64)).unwrap();
    file.write_all(&small[24..]).unwrap();

    let key = ZkeyFile::open(file.path())
        .unwrap()
        .parse::<Bn254>()
        .unwrap();
    assert_eq!(key.queries().h.len(), rows as usize);
    assert_eq!(
        key.queries().a.bytes(),
        zkey(ZKEY).unwrap().queries().a.bytes()
    );
}

#[test]
fn roots_of_unity_are_those_of_snarkjs() {
    assert_eq!(root_of_unity::<Fr>(28), Some(Fr::TWO_ADIC_ROOT_OF_UNITY));
    assert_eq!(root_of_unity::<Fr>(1), Some(-Fr::ONE));
    assert_eq!(root_of_unity::<Fr>(0), Some(Fr::ONE));
    assert_eq!(root_of_unity::<Fr>(29), None);
    assert_eq!(
        root_of_unity::<ark_bls12_381::Fr>(32).unwrap().to_string(),
        "937917089079007706106976984802249742464848817460758522850752807661925904159"
    );
}
