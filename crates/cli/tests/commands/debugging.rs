//! Looking into a circuit: its log, its failing constraints, other primes and custom gates.

use crate::folder::{CALCULATE, Folder, Outcome};
use crate::sections::Sections;

const CHECK: &str = "wtns check circuit.r1cs new.wtns";
const SET_UP: &str = "groth16 dev-setup circuit.r1cs new.zkey --device cpu";
const INDEX: &str = "shockwave index circuit.r1cs new.key --device cpu";

fn compiled(source: &str, inputs: &str, prime: &str) -> Folder {
    let folder = Folder::example("payout");
    folder.write("circuit.circom", source);
    folder.write("input.json", inputs);
    let line = format!("circuit.circom --r1cs --wasm --sym --O1 -p {prime}");
    Outcome::of(&mut folder.tool("circom2", &line)).succeeds();
    folder
}

/// Sets the low four bytes of each of these wires in `new.wtns`.
fn spoil(folder: &Folder, wires: impl IntoIterator<Item = usize>, number: u32) {
    let mut witness = Sections::of(&folder.read("new.wtns"));
    let width = usize::from(witness.get(1)[0]);
    for wire in wires {
        witness.get(2)[wire * width..][..4].copy_from_slice(&number.to_le_bytes());
    }
    folder.write("new.wtns", witness.bytes());
}

#[test]
fn the_log_is_shown_as_snarkjs_shows_it_and_only_on_request() {
    let source = "pragma circom 2.2.0;
        bus Pair() { signal left; signal right; }
        template Equal() { input Pair() pair; log(\"pair\", pair.left, -1); log(); pair.left === pair.right; }
        template Both() {
            signal input x, y;
            component equal[2];
            for (var i = 0; i < 2; i++) {
                equal[i] = Equal();
                equal[i].pair.left <== x;
                equal[i].pair.right <== x + i * y;
            }
            log(\"ESCAPE[2J\");
        }
        component main = Both();";
    let source = source.replace("ESCAPE", "\u{9b}");
    let folder = compiled(&source, r#"{"x": 987654321, "y": 0}"#, "bn128");
    let theirs = folder.snarkjs(CALCULATE).stdout;
    let shown = folder.run(&format!("{CALCULATE} --log -q")).succeeds();
    assert!(
        shown.stderr.lines().take(4).eq(theirs.lines().take(4)),
        "{shown:?}"
    );
    assert!(shown.stderr.ends_with("\n\\u{9b}[2J\n"), "{shown:?}");
    assert_eq!(shown.stdout, "");

    folder.run(SET_UP).succeeds();
    folder.write("input.json", r#"{"x": 987654321, "y": 1}"#);
    let full_prove = "groth16 fullprove input.json circuit_js/circuit.wasm new.zkey --device cpu";
    for line in [CALCULATE, full_prove] {
        let hidden = folder.refuses(line, 1, &["`main.equal[1]`", "log output", "(--log)"]);
        assert!(!hidden.stderr.contains("987654321"));
        let shown = folder.refuses(&format!("{line} --log"), 1, &["pair 987654321 "]);
        assert!(!shown.stderr.contains("--log"));
    }
}

#[test]
fn failing_constraints_are_shown_by_name_and_their_values_on_request() {
    let source = "pragma circom 2.1.0;
        template Scaled(n) {
            signal output product;
            signal input secret, factors[n];
            signal squares[n];
            var sum = 0;
            for (var i = 0; i < n; i++) { squares[i] <== factors[i] * factors[i]; sum += squares[i]; }
            product <== (secret - 7) * sum;
        }
        component main = Scaled(150);";
    let inputs = format!(r#"{{"secret": 987654321, "factors": {:?}}}"#, [1; 150]);
    let folder = compiled(source, &inputs, "bn128");
    folder.run(CALCULATE).succeeds();
    spoil(&folder, [3], 424242);
    let equation = "constraint 0: (-main.factors[0]) * (main.factors[0]) = -main.squares[0]\n";
    let named = folder.refuses(CHECK, 1, &[equation, "fails 1 of 151"]);
    assert!(!named.stderr.contains("424242"));
    let values = [
        "main.factors[0] = 424242\n",
        "left side is -179981274564, and the right side is -1",
    ];
    folder.refuses(&format!("{CHECK} --values"), 1, &values);

    let symbols = String::from_utf8(folder.read("circuit.sym")).unwrap();
    folder.remove("circuit.sym");
    folder.refuses(CHECK, 1, &["circom --sym", "fails 1 of 151"]);
    folder.refuses(&format!("{CHECK} --values"), 1, &["w[3] = 424242"]);
    let with_names = format!("{CHECK} --sym names");
    folder.refuses(&with_names, 2, &["names: cannot be read"]);
    let saved = format!("\u{feff}{}", symbols.replace('\n', "\r\n"));
    folder.write(
        "names",
        Vec::from_iter(saved.encode_utf16().flat_map(u16::to_be_bytes)),
    );
    folder.refuses(&with_names, 1, &[equation]);
    folder.write("names", "1,1,0,main.other\n");
    folder.refuses(
        &with_names,
        1,
        &["names: does not name the signals", "(-w[3])"],
    );

    folder.write("circuit.sym", symbols);
    folder.run(CALCULATE).succeeds();
    spoil(&folder, [1], 0);
    folder.refuses(CHECK, 1, &["(7 - main.secret)", "+ ... (118 more)"]);
    spoil(&folder, 3..153, 2);
    folder.refuses(CHECK, 1, &["constraint 99: ", "\nand 51 more constraints"]);
}

#[test]
fn other_primes_are_calculated_and_checked_but_not_proved() {
    let source = "pragma circom 2.1.0;
        template Horner() {
            signal input at, terms[3];
            signal partial <== terms[0] * at + terms[1];
            signal output value <== partial * at + terms[2];
        }
        component main = Horner();";
    let inputs = format!(
        r#"{{"at": "-123456789123", "terms": ["-1", "{}", "7"]}}"#,
        "9".repeat(99)
    );
    for prime in ["goldilocks", "pallas", "secq256r1"] {
        let folder = compiled(source, &inputs, prime);
        folder.run(CALCULATE).succeeds();
        folder.snarkjs("wtns calculate circuit_js/circuit.wasm input.json witness.wtns");
        assert_eq!(folder.read("new.wtns"), folder.read("witness.wtns"));
        let modulus = match prime {
            "goldilocks" => "18446744069414584321\n",
            "pallas" => {
                "28948022309329048855892746252171976963363056481941560715954676764349967630337\n"
            }
            _ => "115792089210356248762697446949407573530086143415290314195533631308867097853951\n",
        };
        folder
            .run("r1cs info")
            .succeeds()
            .prints(&["Unknown Curve. Prime: ", modulus, "Wires: 7"]);
        folder.run(CHECK).succeeds();
        spoil(&folder, [1], 5);
        folder.refuses(CHECK, 1, &["fails 1 of 2", "main.value"]);
        folder.write("new.wtns", Folder::cube().read("witness.wtns"));
        folder.refuses(CHECK, 2, &["new.wtns: is over another prime"]);

        folder.write("cube.zkey", Folder::cube().read("circuit.zkey"));
        let full_prove = "groth16 fullprove input.json circuit_js/circuit.wasm cube.zkey";
        for line in [
            SET_UP,
            INDEX,
            full_prove,
            "groth16 prove cube.zkey witness.wtns",
        ] {
            folder.refuses(line, 2, &["unsupported curve"]);
        }
    }
}

#[test]
fn custom_gates_are_inspected_but_not_proved() {
    let source = "pragma circom 2.1.0; pragma custom_templates;
        template custom Fifth() { signal input base; signal output power; power <-- base ** 5; }
        template Sixth() {
            signal input x;
            component fifth = Fifth();
            fifth.base <== x;
            signal output y <== fifth.power * x;
        }
        component main = Sixth();";
    let folder = compiled(source, r#"{"x": 3}"#, "bn128");
    folder.run(CALCULATE).succeeds();
    folder
        .run("r1cs info")
        .succeeds()
        .prints(&["# of Constraints: 1"]);
    folder
        .run(CHECK)
        .succeeds()
        .logs(&["custom gates are not checked"]);
    for line in [SET_UP, INDEX] {
        folder.refuses(line, 2, &["uses custom gates"]);
    }
}

#[test]
fn a_circuit_whose_header_leaves_out_the_constant_is_traced_to_its_compiler() {
    let folder = Folder::cube();
    let old = std::env::var("PROOFMILL_OLD_CIRCOM").expect("scripts/test.sh sets it");
    let source = String::from_utf8(folder.read("circuit.circom")).unwrap();
    let without_pragma = source.lines().filter(|line| !line.starts_with("pragma"));
    folder.write("circuit.circom", Vec::from_iter(without_pragma).join("\n"));
    let line = format!("{old}/circom-2.0.3/cli.js circuit.circom --r1cs --wasm --O0");
    super::folder::Outcome::of(&mut folder.tool("node", &line)).succeeds();
    folder.remove("circuit.zkey");
    let phrases = ["circuit.r1cs", "wire 4 of only 4", "circom 2.0.3"];
    folder.refuses("groth16 dev-setup circuit.r1cs circuit.zkey", 2, &phrases);
}
