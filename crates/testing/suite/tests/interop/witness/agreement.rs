//! Our file equals theirs byte for byte, however the inputs are written.

use crate::witness::circuit::{BUSES, Circuit, assert_says, calculate, example_text};

#[test]
fn the_examples_give_the_witnesses_of_snarkjs() {
    for (name, curve) in [("bits", "bn128"), ("long_rows", "bls12381")] {
        let circuit = Circuit::example(name, curve);
        let inputs = example_text(name, "input.json");
        assert!(circuit.ours(&inputs).unwrap() == circuit.snarkjs(&inputs));
    }
}

#[test]
fn buses_are_read_by_field_by_full_name_or_flat() {
    let by_field = example_text("buses", "input.json");
    let expected = BUSES.theirs("node circuit_js/generate_witness.js", &by_field);
    let rest = r#""grid": [987654321, -17, 18, 19, -20, "0x100000000000000000000000000000001"],
        "corners": [[8, 9, 10, 11], [12, 13, 14, 15]], "selectorOfOutput": true"#;
    let flat = format!(r#"{{{rest}, "segment": [1, 2, 3, 4, 5, 6, 7]}}"#);
    assert!(BUSES.snarkjs(&flat) == expected);
    let by_full_name = format!(
        r#"{{"segment.weights": [5, 6, 7], "segment.ends[1]": {{"y": 4, "x": 3}},
            "segment.ends[0].x": 1, "segment.ends[0].y": 2, {rest}}}"#
    );
    for inputs in [by_field, flat, by_full_name] {
        assert!(BUSES.ours(&inputs).unwrap() == expected, "{inputs}");
    }
}

#[test]
fn every_notation_gives_the_number_that_snarkjs_reads_from_its_digits() {
    let huge = "1234567890".repeat(1000);
    let r = "21888242871839275222246405745257275088548364400416034343698204186575808495617";
    // Left, as written; right, in the plain digits that snarkjs gets. It would round a bare number.
    let numbers = [
        ("9007199254740993", "9007199254740993"),
        (
            "-123456789012345678901234567890",
            "-123456789012345678901234567890",
        ),
        (&huge, &huge),
        (r, "0"),
        ("-0", "0"),
        (r#"" 42\n""#, "42"),
        (r#""+007""#, "7"),
        (r#""0XfFffffffffffffffff""#, "4722366482869645213695"),
        (r#""-0x10""#, "-16"),
        (r#""0b101""#, "5"),
        (r#""0o17""#, "15"),
        (r#""\u0031\u0032""#, "12"),
        ("false", "0"),
        ("3.0", "3"),
        ("-1.25e2", "-125"),
        ("1200E-2", "12"),
        ("1e18", "1000000000000000000"),
        ("-2.5E+30", "-2500000000000000000000000000000"),
        ("0e999999999999", "0"),
        ("9007199254740993.0", "9007199254740993"),
        ("1.234567890123456789e18", "1234567890123456789"),
    ];
    let source = format!(
        "pragma circom 2.1.0; template Squares(n) {{ signal input x[n]; signal output y[n];
        for (var i = 0; i < n; i++) y[i] <== x[i] * x[i]; }} component main = Squares({});",
        numbers.len()
    );
    let circuit = Circuit::new(&source, "bn128");
    let inputs = |values: &[String]| format!(r#"{{"x": [{}]}}"#, values.join(", "));
    let written = inputs(&numbers.map(|(written, _)| written.to_owned()));
    let plain = inputs(&numbers.map(|(_, digits)| format!("{digits:?}")));
    assert!(circuit.ours(written).unwrap() == circuit.snarkjs(&plain));
}

#[test]
fn a_file_saved_on_windows_gives_the_same_witness() {
    let clean = example_text("buses", "input.json");
    let saved = format!("\u{feff}\r\n{}", clean.replace('\n', "\r\n"));
    let little: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = saved.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [saved.into_bytes(), little, big] {
        assert!(BUSES.ours(bytes).unwrap() == BUSES.ours(&clean).unwrap());
    }
}

#[test]
fn threads_share_a_generator_and_nothing_else() {
    let clean = example_text("buses", "input.json");
    let of = |cell: u32| {
        BUSES
            .ours(clean.replace("987654321", &cell.to_string()))
            .unwrap()
    };
    let alone: Vec<_> = (0..32).map(of).collect();
    assert!(alone[0] != alone[1]);
    std::thread::scope(|scope| {
        for (cell, expected) in (0..).zip(&alone) {
            scope.spawn(move || assert!(of(cell) == *expected));
        }
    });
}

/// Its table is then read, whichever layout that has.
#[test]
fn a_generator_that_cannot_be_asked_for_sizes_works_all_the_same() {
    let circuit = Circuit::example("cube", "bn128");
    let mut wasm = circuit.wasm();
    let name = b"getInputSignalSize";
    let export = wasm.windows(name.len()).position(|bytes| bytes == name);
    wasm[export.unwrap()] = b'_';
    let generator = crate::witness::sandbox::open(&wasm).unwrap();
    let inputs = example_text("cube", "input.json");
    assert!(calculate(&generator, &inputs).unwrap() == circuit.snarkjs(&inputs));
    assert_says(calculate(&generator, r#"{"nobody": 1}"#), &["nobody"]);
    assert_says(
        calculate(&generator, r#"{"x": 1, "offset": [1, 2]}"#),
        &["offset"],
    );
    assert_says(calculate(&generator, r#"{"x": 1}"#), &["offset"]);
}
