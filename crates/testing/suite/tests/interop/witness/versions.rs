//! One circuit, compiled by each generation of circom.

use std::fs;
use std::sync::{Arc, Mutex};

use proofmill_formats::Source;
use proofmill_witness::{AnyGenerator, Cancel, Generator, Inputs, Limits};

use crate::witness::circuit::{Circuit, WASM, assert_says, calculate, example_text};

const FLAGS: &str = "circuit.circom --wasm --sym --O1";

fn source() -> String {
    example_text("payout", "circuit.circom")
}

fn changed(from: &str, to: &str) -> String {
    let clean = example_text("payout", "input.json");
    assert!(clean.contains(from));
    clean.replacen(from, to, 1)
}

fn agrees_with_snarkjs(circuit: &Circuit, fee: &str) {
    let inputs = changed("-3", fee);
    assert!(
        circuit.ours(&inputs).unwrap() == circuit.snarkjs(&inputs),
        "{fee}"
    );
}

fn is_compiled_and_behaves(circuit: &Circuit) {
    let source = Source::open(circuit.path(WASM)).unwrap();
    let generator = AnyGenerator::open(&source, Limits::default()).unwrap();
    assert_eq!(generator.why_not_compiled(), None);
    behaves(circuit);
}

fn behaves(circuit: &Circuit) {
    agrees_with_snarkjs(circuit, "-3");
    names_wrong_inputs(circuit);
    names_the_failing_component(circuit);
    logs_on_request(circuit);
}

fn names_wrong_inputs(circuit: &Circuit) {
    for (from, to, phrase) in [
        ("fee", "fees", "`fees` is not an input"),
        ("{", r#"{"total": 1, "#, "`total` is not an input"),
        ("{", r#"{"spend": 1, "#, "`spend` is not an input"),
        ("12, ", "", "`amount` takes 3 values, but has 2"),
        ("[2, 3]", "[2, 3, 4]", "`parts` takes 6 values, but has 7"),
        ("-3", "[1, 2]", "`fee` takes 1 value, but has 2"),
        (r#", "fee": -3"#, "", "add `fee` (1 value)"),
    ] {
        assert_says(circuit.ours(changed(from, to)), &[phrase]);
    }
    assert_says(
        circuit.ours("{}"),
        &["`parts` (6 values)", "`identityOfPayer` (1 value)"],
    );
}

fn names_the_failing_component(circuit: &Circuit) {
    let line = |text| {
        1 + source()
            .lines()
            .position(|line| line.contains(text))
            .unwrap()
    };
    let at = |text| format!("at line {}", line(text));
    for (from, to, phrase, component) in [
        (
            "[5, 6]",
            "[5, 7]",
            at("each * parts"),
            "main.spend[1].share[1]",
        ),
        (
            "[2, 3]",
            "[0, 3]",
            "divide by zero".into(),
            "main.spend[0].share[0]",
        ),
        // These fail after their subcomponents have returned.
        (
            "40], \"parts\": [[2, 3], [5, 6], [8, 10]]",
            "7], \"parts\": [[2, 3], [5, 6], [1, 1]]",
            at("!= 49"),
            "main.spend[2]",
        ),
        ("-3", "13", at("!= 13"), "main"),
    ] {
        let error = assert_says(
            circuit.ours(changed(from, to)),
            &[&phrase, "has log output"],
        );
        assert!(error.is_rejection());
        assert_eq!(error.circumstances.component.as_deref(), Some(component));
        assert!(!format!("{error} {error:?}").contains("3000"));
    }
}

fn logs_on_request(circuit: &Circuit) {
    let lines = Arc::new(Mutex::new(Vec::new()));
    let shared = lines.clone();
    let generator = AnyGenerator::open(
        &Source::open(circuit.path(WASM)).unwrap(),
        Limits::default(),
    );
    let generator = generator
        .unwrap()
        .with_log(move |line| shared.lock().unwrap().push(line.to_owned()));
    let inputs = Inputs::from_bytes("input.json", changed("-3", "3").as_bytes()).unwrap();
    generator.calculate_plain(&inputs, &Cancel::new()).unwrap();
    let charge = "370370367037037036703703703670";
    assert_eq!(
        *lines.lock().unwrap(),
        ["5", "4", "600", "500", "6", "4", charge]
    );
}

#[test]
fn circom_0_5() {
    let line = format!("node OLD/circom-0.5/cli.js circuit.circom -s -w {WASM}");
    let circuit = Circuit::compiled_by(&source().replace("pragma", "// pragma"), &line);
    behaves(&circuit);
    // These are at the ends of what it stores as a short integer.
    for fee in ["-2147483648", "2147483648"] {
        agrees_with_snarkjs(&circuit, fee);
    }
    let cramped = Limits::new(1 << 20, Limits::default().time);
    assert_says(
        Generator::open(circuit.path(WASM), cramped),
        &["more than 1 MiB"],
    );
}

#[test]
fn circom_0_5_may_state_a_constraint_before_its_signals_are_set() {
    let source = "template Square() { signal input a; signal output b; b === a * a; b <-- a * a; }
        component main = Square();";
    let line = format!("node OLD/circom-0.5/cli.js circuit.circom -w {WASM}");
    let circuit = Circuit::compiled_by(source, &line);
    let inputs = r#"{"a": 3}"#;
    assert!(circuit.ours(inputs).unwrap() == circuit.snarkjs(inputs));
}

/// snarkjs gives a wrong witness with this generator, so it gets the later one.
#[test]
fn early_circom_0_5() {
    let source = source()
        .replace("pragma", "// pragma")
        .replace("assert", "// assert");
    let [early, late] = ["0.5.10", "0.5"].map(|version| {
        let line = format!("node OLD/circom-{version}/cli.js circuit.circom -s -w {WASM}");
        Circuit::compiled_by(&source, &line)
    });
    let inputs = example_text("payout", "input.json");
    assert!(early.ours(&inputs).unwrap() == late.snarkjs(&inputs));
    names_wrong_inputs(&early);
}

#[test]
fn circom_2_0_with_no_sizes_in_its_table() {
    is_compiled_and_behaves(&Circuit::compiled_by(
        &source(),
        &format!("node OLD/circom-2.0.3/cli.js {FLAGS}"),
    ));
}

#[test]
fn circom_2_0_with_sizes() {
    is_compiled_and_behaves(&Circuit::compiled_by(
        &source(),
        &format!("node OLD/circom-2.0.6/cli.js {FLAGS}"),
    ));
}

#[test]
fn circom_2_1() {
    is_compiled_and_behaves(&Circuit::compiled_by(
        &source(),
        &format!("node OLD/circom-2.1.6/cli.js {FLAGS}"),
    ));
}

#[test]
fn circom_2_2() {
    is_compiled_and_behaves(&Circuit::new(&source(), "bls12381"));
}

#[test]
fn a_sym_file_that_changes_never_gives_a_wrong_name() {
    let circuit = Circuit::new(&source(), "bn128");
    let path = circuit.path("circuit.sym");
    let symbols = fs::read_to_string(&path).unwrap();
    let open = |contents: &[u8]| {
        fs::write(&path, contents).unwrap();
        Generator::open(circuit.path(WASM), Limits::default()).unwrap()
    };
    let component = |generator: &Generator| {
        let error = calculate(generator, changed("[5, 6]", "[5, 7]")).unwrap_err();
        assert!(error.is_rejection());
        error.circumstances.component
    };
    let right = Some("main.spend[1].share[1]".to_owned());

    let saved = format!("\u{feff}{}", symbols.replace('\n', "\r\n"));
    let from_windows = open(&Vec::from_iter(
        saved.encode_utf16().flat_map(u16::to_le_bytes),
    ));
    let cut = open(&symbols.as_bytes()[..symbols.len() / 2]);
    assert_eq!(component(&from_windows), right);
    assert_eq!(component(&cut), None);

    // A large file is read only when a name is needed.
    let padded = symbols + &" ".repeat(5 << 20);
    let rewritten = open(padded.as_bytes());
    let removed = open(padded.replace("main.total", "main.sum").as_bytes());
    fs::remove_file(&path).unwrap();
    assert_eq!(component(&rewritten), None);
    assert_eq!(component(&removed), right);
}
