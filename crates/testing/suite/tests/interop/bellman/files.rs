//! Parameter files as bellman writes them, whole and damaged.

use std::fs;

use proofmill::bellman::{Error, Parameters, PreparedKey};
use proofmill::formats::Cause;
use proofmill::msm::Options;
use proofmill_testkit::cpu;

use crate::bellman::with_bellman::Table;

/// Where the length of H is: after three points in each group, and a list of two in G1.
const H: usize = 3 * 96 + 3 * 192 + 4 + 2 * 96;

fn file() -> Vec<u8> {
    let mut bytes = Vec::new();
    Table::product(2, 1).setup().write(&mut bytes).unwrap();
    bytes
}

fn refusal(bytes: &[u8], checked: bool) -> String {
    Parameters::read(bytes, checked).unwrap_err().to_string()
}

#[test]
fn a_file_proves_and_its_transcript_is_left_unread() {
    let circuit = Table::product(4, 9);
    let theirs = circuit.setup();
    let mut bytes = Vec::new();
    theirs.write(&mut bytes).unwrap();
    bytes.extend(b"transcript");
    let mut rest = &bytes[..];
    Parameters::read(&mut rest, false).unwrap();
    assert_eq!(rest, b"transcript");

    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    let parameters = Parameters::open(&file, true).unwrap();
    let prepared = PreparedKey::new(&cpu(), &parameters, circuit.clone(), &Options::default());
    let proof = prepared.unwrap().prove(circuit.clone()).unwrap();
    assert!(circuit.is_proved_by(&theirs, &proof));
}

#[test]
fn a_file_cut_anywhere_names_the_part() {
    let bytes = file();
    let mut parts = Vec::new();
    // Every part starts at a multiple of 4 bytes, and has at least 96.
    for end in (0..bytes.len())
        .step_by(4)
        .flat_map(|end| [end, end + 3])
        .step_by(5)
    {
        match Parameters::read(&bytes[..end], false) {
            Err(Error::File(error)) => match error.cause {
                Cause::Truncated { part, .. } => parts.push(part),
                other => panic!("{end}: {other}"),
            },
            other => panic!("{end}: {other:?}"),
        }
    }
    parts.dedup();
    let expected = "alpha in G1, beta in G1, beta in G2, gamma in G2, delta in G1, delta in G2, \
        the list IC, the list H, the list L, the list A, the list B in G1, the list B in G2";
    assert_eq!(parts.join(", "), expected);
}

#[test]
fn a_false_length_is_refused_without_being_allocated() {
    let mut bytes = file();
    bytes[H..H + 4].fill(0xff);
    let missing = u64::from(u32::MAX) * 96 - (bytes.len() - H - 4) as u64;
    assert!(refusal(&bytes, false).contains(&format!("the list H lacks {missing} bytes")));
}

#[test]
fn bad_points_are_named() {
    let with_point = |offset: usize, first: u8, last: u8| {
        let mut bytes = file();
        bytes[offset..offset + 96].fill(0);
        (bytes[offset], bytes[offset + 95]) = (first, last);
        bytes
    };
    let second_of_h = H + 4 + 96;
    for (first, last, expected) in [
        (0x40, 0, "point 1 of H is the identity"),
        (0x80, 2, "point 1 of H is not the encoding"),
        (0x1f, 2, "point 1 of H is not the encoding"),
        (0, 3, "point 1 of H is not on the curve"),
    ] {
        let message = refusal(&with_point(second_of_h, first, last), false);
        assert!(message.contains(expected), "{message}");
    }
    // (0, 2) has order 3.
    let outside = with_point(second_of_h, 0, 2);
    assert!(Parameters::read(&outside[..], false).is_ok());
    assert!(refusal(&outside, true).contains("point 1 of H is not in the subgroup"));
    let delta = 2 * 96 + 2 * 192;
    assert!(
        refusal(&with_point(delta, 0, 2), false).contains("delta in G1 is not in the subgroup")
    );
    assert!(refusal(&with_point(delta, 0x40, 0), false).contains("delta in G1 is the identity"));
}

#[test]
fn other_files_are_named() {
    let cube = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../examples/cube");
    for (file, expected) in [
        (
            "/circuit.zkey",
            "circuit.zkey: is not a bellman parameter file",
        ),
        ("/absent.params", "absent.params: cannot be read"),
        ("", "cube: cannot be read"),
    ] {
        let error = Parameters::open(format!("{cube}{file}"), false).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
}
