//! Wrong inputs are named, and their values never shown.

use std::fs;

use proofmill_formats::CurveId;
use proofmill_witness::{Error, Generator, Inputs, Limits};

use crate::witness::circuit::{BUSES, Circuit, WASM, assert_says, calculate, example_text};

const SECRET: &str = "987654321";
/// `grid[0][1]` in the example.
const CELL: &str = "\"-17\"";

fn changed(from: &str, to: &str) -> String {
    let clean = example_text("buses", "input.json");
    assert!(clean.contains(from));
    clean.replacen(from, to, 1)
}

#[track_caller]
fn refused(inputs: &str, phrases: &[&str]) -> Error {
    let error = assert_says(BUSES.ours(inputs), phrases);
    assert_eq!(error.file, "input.json");
    assert!(!format!("{error} {error:?}").contains(SECRET), "{error}");
    error
}

#[test]
fn unknown_repeated_and_mis_sized_signals_are_named() {
    for (from, to, phrase) in [
        ("{", "{\"comment\": \"x\",", "`comment` is not an input"),
        ("{", "{\"//\": null, \"//\": 1.5,", "`//` is not an input"),
        ("\"grid\"", "\"gird\"", "`gird` is not an input signal"),
        (
            "\"y\": 4",
            "\"z\": 4",
            "`segment.ends[1].z` is not an input",
        ),
        ("\"grid\"", "\"\\u001b[2J\"", "`\\u{1b}[2J` is not an input"),
        ("\"-17\", ", "", "`grid` takes 6 values, but has 5"),
        (
            "5, 6",
            "5, 5, 6",
            "`segment.weights` takes 3 values, but has 4",
        ),
        ("Output\": 1", "Output\": []", "takes 1 value, but has 0"),
        ("\"x\": 8", "\"x\": 8, \"x\": 8", "`corners[0][0].x` twice"),
        (
            "{",
            "{\"segment\": [1, 2, 3, 4, 5, 6, 7],",
            "`segment` twice",
        ),
    ] {
        assert!(!refused(&changed(from, to), &[phrase]).is_rejection());
    }
}

#[test]
fn values_that_are_no_exact_integer_are_refused_by_their_place() {
    let quoted = [
        "",
        "0x",
        "--1",
        "987654321n",
        "987,654,321",
        "1_0",
        "٣",
        "NaN",
    ];
    let quoted = quoted.map(|text| format!("\"{text}\""));
    for value in quoted.iter().map(String::as_str).chain(["null"]) {
        refused(&changed(CELL, value), &["`grid[0][1]` is not an integer"]);
    }
    for value in [
        "987654321.5",
        "1e-1",
        "1e999",
        "1e999999999",
        "1e-999999999",
        "1e99999999999999999999",
        "\"1.23457E+11\"",
        // What JavaScript, Python, C's %f and NumPy print of longer numbers that became floats.
        "1.2345678901234568e+21",
        "1.2345678901234568e+16",
        "1234567890123456774144.000000",
        "1.234567890123456774e+21",
        "9007199254740992.0",
    ] {
        refused(&changed(CELL, value), &["`grid[0][1]` has a fraction"]);
    }
}

#[test]
fn a_file_that_is_no_object_of_signals_is_refused() {
    refused(&changed(CELL, ","), &["is not valid JSON", "line 4"]);
    refused(SECRET, &["does not start with {"]);
    refused("[1, 2]", &["one JSON object"]);
    refused("", &["is empty"]);
    refused("wtns\x02", &["is a witness", "order of the arguments"]);
    let deep = format!("{}1{}", "[".repeat(100_000), "]".repeat(100_000));
    refused(
        &changed(CELL, &deep),
        &["`grid` is nested more than 64 deep"],
    );
    let inputs = Inputs::from_bytes("input.json", changed("{", "{").as_bytes());
    assert!(!format!("{inputs:?}").contains(SECRET));
}

#[test]
fn nesting_and_names_may_reach_their_limits_and_no_further() {
    // The object and the grid's two lists are the first three levels.
    let nested = |lists| changed(CELL, &["[".repeat(lists), "]".repeat(lists)].join(CELL));
    assert_eq!(
        BUSES.ours(nested(61)).unwrap(),
        BUSES.ours(nested(0)).unwrap()
    );
    refused(&nested(62), &["`grid` is nested more than 64 deep"]);

    let with_field = |bytes| changed("\"y\": 4", &format!("\"{}\": 4", "y".repeat(bytes)));
    let room = 512 - "segment.ends[1].".len();
    refused(&with_field(room), &["is not an input signal"]);
    refused(
        &with_field(room + 1),
        &["`segment` has a name of more than 512 bytes"],
    );
}

#[test]
fn punctuation_inside_a_string_is_not_structure() {
    let inputs = changed("\"grid\"", r#""],\": {" : 1, "grid""#);
    refused(&inputs, &[r#"`],": {` is not an input"#]);
}

#[test]
fn a_failed_assertion_gives_its_template_and_line() {
    let source = example_text("buses", "circuit.circom");
    let line = |text| 1 + source.lines().position(|line| line.contains(text)).unwrap();
    let inner = format!("in template Bit_0 at line {}, ", line("(value - 1)"));
    let outer = format!("from template Shapes_1 at line {};", line("Bit()("));
    let inputs = changed("Output\": 1", &format!("Output\": {SECRET}"));
    assert!(refused(&inputs, &[&inner, &outer]).is_rejection());
}

#[test]
fn missing_signals_are_named_from_the_files_nearby() {
    let all = "gives 0 of the circuit's 22 values; add `segment` (7 values), `corners` (8 values), \
               `grid` (6 values), `selectorOfOutput` (1 value)";
    refused("{}", &[all]);
    let lacks_field = changed(", \"y\": 13", "");
    refused(&lacks_field, &["21 of", "add `corners[1][0].y` (1 value)"]);

    let alone = Generator::from_bytes("circuit.wasm", &BUSES.wasm(), Limits::default()).unwrap();
    let hint = "circom --sym";
    assert_says(
        calculate(&alone, lacks_field),
        &["a field of `corners`", hint],
    );
    let phrases = [
        "`segment` (7 values), `corners`",
        "a signal of 1 value",
        hint,
    ];
    assert_says(calculate(&alone, "{}"), &phrases);
}

#[test]
fn missing_signals_are_named_from_the_source_or_by_search() {
    let names = ["a", "in", "x_1", "rootA0", "nullifier", "pathElements"];
    let declarations = names.map(|name| format!("signal input {name};")).concat();
    let template = format!("template T() {{ {declarations} signal output out <== a * in; }}");
    let circuit = Circuit::new(
        &format!("pragma circom 2.1.0; {template} component main = T();"),
        "bn128",
    );
    let named = names.map(|name| format!("`{name}` (1 value)"));
    fs::remove_file(circuit.path("circuit.sym")).unwrap();
    let reopened = || Generator::open(circuit.path(WASM), Limits::default()).unwrap();
    assert_says(calculate(&reopened(), "{}"), &[&named.join(", ")]);
    fs::remove_file(circuit.path("circuit.circom")).unwrap();
    assert_says(
        calculate(&reopened(), "{}"),
        &[&named[..5].join(", "), "a signal of 1"],
    );
}

#[test]
fn a_generator_for_another_key_is_refused_with_both_sides_named() {
    let generator = &BUSES.generator;
    let phrases = ["circuit.wasm: ", "bn128", "bls12381"];
    assert_says(generator.check_fits(CurveId::Bls12_381, 5), &phrases);
    let inputs = Inputs::from_bytes("input.json", b"{}").unwrap();
    assert_says(
        generator.calculate::<ark_bls12_381::Bls12_381>(&inputs),
        &phrases,
    );
    assert_says(
        generator.check_fits(CurveId::Bn254, 5),
        &["24 values", "5 wires"],
    );
}
