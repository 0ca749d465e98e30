use ark_bn254::Fr;
use proofmill_formats::{AnyR1cs, R1cs, R1csExt};

use crate::files::sample::*;

#[test]
fn the_example_is_satisfied_by_its_witness() {
    let circuit = r1cs(R1CS).unwrap();
    let witness = wtns(WTNS).unwrap();
    assert_eq!(
        (circuit.wires(), circuit.public(), circuit.constraints()),
        (5, 2, 2)
    );
    for (row, product) in [(0, -9), (1, -27)] {
        let [a, b, c] = circuit.constraint(row).map(|list| {
            let terms = list.terms().map(|(wire, k)| k * witness[wire as usize]);
            terms.sum::<Fr>()
        });
        assert_eq!((a * b, c), (Fr::from(product), Fr::from(product)));
    }
}

#[test]
fn numbers_out_of_range_are_refused() {
    for (section, offset, number, words) in [
        (1, 36, u32::MAX, "counts 4294967295 wires in only"),
        (1, 40, 4, "5 public signals among 5 wires"),
        (1, 60, u32::MAX, "ends in constraint 2 of 4294967295"),
        (1, 60, 1, "goes on after its 1 constraints"),
        (2, 0, u32::MAX, "ends in constraint 0 of 2"),
        (2, 4, 5, "wire 5 of only 5 in constraint 0"),
    ] {
        assert_refused(
            r1cs(&patched(R1CS, section, offset, &number.to_le_bytes())),
            words,
        );
    }
    assert_refused(r1cs(&patched(R1CS, 2, 8, &modulus::<Fr>())), "not below r");
}

#[test]
fn custom_gates_are_refused_when_they_are_used() {
    let with_uses = |count| rebuilt(R1CS, |all| all.push((5, vec![count, 0, 0, 0])));
    assert!(r1cs(&with_uses(0)).is_ok());
    assert_refused(r1cs(&with_uses(1)), "custom gates");
    let inspected = AnyR1cs::from_bytes("sample", with_uses(1).into()).unwrap();
    assert!(inspected.has_custom_gates());
    assert_eq!(inspected.constraints().unwrap().count(), 2);

    // A file that defines gates and ends before their uses has lost them.
    let mut cut = rebuilt(R1CS, |all| all.push((4, vec![1, 0, 0, 0])));
    cut[8] += 1;
    assert_refused(r1cs(&cut), "is cut short");
}

#[test]
fn labels_may_be_narrow_empty_or_absent_and_sections_overcounted() {
    let expected = r1cs(R1CS).unwrap();
    for label_bytes in [Some(4), Some(0), None] {
        let mut file = rebuilt(R1CS, |all| {
            all.retain(|(id, _)| *id != 3);
            all.extend(label_bytes.map(|bytes| (3, vec![0; 5 * bytes])));
        });
        for count in [3, 5] {
            file[8] = count;
            let circuit = r1cs(&file).unwrap();
            assert_eq!((circuit.wires(), circuit.stored()), (5, expected.stored()));
        }
    }
}

#[test]
fn a_circuit_made_in_memory_gives_its_terms_back() {
    let terms = vec![(2, Fr::from(-7)), (0, Fr::from(1)), (2, Fr::from(0))];
    let rows = [Default::default(), [vec![], terms.clone(), vec![]]];
    let circuit = R1cs::new(3, 0, &rows).unwrap();
    let [a, b, _] = circuit.constraint(1);
    assert_eq!(a.terms().count(), 0);
    assert_eq!(b.terms().collect::<Vec<_>>(), terms);
    assert_eq!(b.terms_among(0..2).collect::<Vec<_>>(), terms[1..2]);
    assert_refused(R1cs::new(2, 0, &rows), "wire 2 of only 2 in constraint 1");
}
