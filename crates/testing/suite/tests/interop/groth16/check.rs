use ark_bn254::Fr;
use ark_ff::{AdditiveGroup, Field};
use proofmill_formats::R1cs;
use proofmill_groth16::{Error, check_witness};

const ROWS: u32 = 5000;

/// Row i says that wire i + 1 is a bit.
fn bits() -> R1cs<Fr> {
    let row = |wire| [(); 3].map(|()| vec![(wire, Fr::ONE)]);
    R1cs::new(
        ROWS as usize + 1,
        0,
        &(1..=ROWS).map(row).collect::<Vec<_>>(),
    )
    .unwrap()
}

fn message(broken_rows: impl IntoIterator<Item = usize>) -> String {
    let mut witness = vec![Fr::ONE; ROWS as usize + 1];
    check_witness(&bits(), &witness).unwrap();
    for row in broken_rows {
        witness[row + 1] = Fr::from(987_654_321);
    }
    let error = check_witness(&bits(), &witness).unwrap_err();
    assert!(error.is_rejection());
    assert!(!format!("{error:?}").contains("987654321"));
    error.to_string()
}

#[test]
fn the_first_failing_constraints_are_named_and_all_are_counted() {
    assert_eq!(
        message([4999, 0]),
        "the witness fails 2 of 5000 constraints: 0, 4999 (counted from 0)"
    );
    let many = message((7..5000).step_by(100));
    assert!(
        many.contains("fails 50 of 5000 constraints: 7, 107, 207,"),
        "{many}"
    );
    assert!(many.contains(", 907 and 40 more"), "{many}");
}

#[test]
fn a_witness_of_the_wrong_shape_is_refused() {
    let short = check_witness(&bits(), &[Fr::ONE; 3]);
    assert!(matches!(
        short,
        Err(Error::WitnessLength {
            expected: 5001,
            found: 3
        })
    ));
    let zeros = check_witness(&bits(), &vec![Fr::ZERO; 5001]);
    assert!(matches!(zeros, Err(Error::WitnessConstant)));
}
