//! `r1cs print`, the `export json` family and `wtns debug`, beside snarkjs's.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use ark_bn254::{Fq, Fr};
use ark_ff::{Field, PrimeField};
use num_bigint::BigUint;
use serde_json::{Value, json};

use crate::folder::{Folder, Outcome};
use crate::sections::Sections;

const DEBUG: &str = "wtns debug circuit_js/circuit.wasm input.json new.wtns circuit.sym";

fn compiled(example: &str, source: Option<&str>, prime: &str) -> Folder {
    let folder = Folder::example(example);
    if let Some(source) = source {
        folder.write("circuit.circom", source);
    }
    let line = format!("circuit.circom --r1cs --wasm --sym --O1 -p {prime}");
    Outcome::of(&mut folder.tool("circom2", &line)).succeeds();
    folder
}

/// What snarkjs prints, without the level and the name with which its logger starts a line.
fn their_lines(folder: &Folder, line: &str) -> String {
    let theirs = folder.snarkjs(line).stdout;
    let lines = theirs.split_inclusive('\n');
    (lines.map(|line| line.split_once("[0m: ").map_or(line, |(_, rest)| rest))).collect()
}

/// Ours runs twice: to make the file, and to replace it.
#[track_caller]
fn assert_same_file(folder: &Folder, line: &str, file: &str) {
    folder.snarkjs(line);
    let theirs = String::from_utf8(folder.read(file)).unwrap();
    folder.remove(file);
    for _ in 0..2 {
        assert_eq!(folder.run(line).succeeds().stdout, "");
        assert_eq!(String::from_utf8(folder.read(file)).unwrap(), theirs);
    }
}

#[test]
fn listings_and_exports_are_the_bytes_of_snarkjs() {
    for (example, curve) in [("payout", "bn128"), ("no_private", "bls12381")] {
        let folder = compiled(example, None, curve);
        for line in [
            "groth16 dev-setup circuit.r1cs circuit_final.zkey --device cpu",
            "wtns calculate circuit_js/circuit.wasm",
        ] {
            folder.run(line).succeeds();
        }
        let ours = folder.run("r1cs print").succeeds().stdout;
        assert_eq!(ours, their_lines(&folder, "r1cs print"));
        assert_same_file(&folder, "r1cs export json", "circuit.json");
        assert_same_file(&folder, "wtns export json", "witness.json");
        assert_same_file(&folder, "zkey export json", "circuit_final.zkey.json");
        let mode = fs::metadata(folder.path("witness.json")).unwrap();
        assert_eq!(mode.permissions().mode() & 0o777, 0o600);
        let piped = folder.run("wej witness.wtns -").succeeds().stdout;
        assert_eq!(piped.as_bytes(), folder.read("witness.json"));
    }
}

/// What snarkjs makes of our export on BN254: of each point or hash, the first 32 stored bytes as a
/// scalar in Montgomery form.
fn as_snarkjs_cuts_it(name: &str, value: &Value) -> Value {
    let scalar = |stored: BigUint| {
        let scalar = Fr::from(stored) / Fr::from(2).pow([256]);
        Value::from(scalar.to_string())
    };
    let of_x = |x: &str| {
        scalar(
            (x.parse::<Fq>().unwrap() * Fq::from(2).pow([256]))
                .into_bigint()
                .into(),
        )
    };
    match value {
        Value::Object(members) => (members.iter())
            .map(|(name, value)| (name, as_snarkjs_cuts_it(name, value)))
            .collect(),
        Value::Array(items) => match (&value[0], &value[0][0], value[0].as_array().map(Vec::len)) {
            (Value::String(x), ..) | (_, Value::String(x), Some(2)) => of_x(x),
            _ => (items.iter().map(|item| as_snarkjs_cuts_it("", item))).collect(),
        },
        Value::String(hex) if name.ends_with("Hash") || name == "nextChallenge" => {
            let big_endian = BigUint::parse_bytes(format!("01{}", &hex[..64]).as_bytes(), 16);
            scalar(BigUint::from_bytes_le(
                &big_endian.unwrap().to_bytes_be()[1..],
            ))
        }
        other => other.clone(),
    }
}

#[test]
fn a_ceremony_is_exported_with_the_members_of_snarkjs_and_whole_points() {
    let folder = Folder::cube();
    let beacon = "5a".repeat(32);
    for line in [
        "ptn bn128 3 0.ptau",
        r#"ptc 0.ptau 1.ptau -e=text -n=A"\é"#,
        &format!("ptb 1.ptau 2.ptau {beacon} 10"),
        "pt2 2.ptau powersoftau.ptau",
        "ptej 2.ptau ours.json",
    ] {
        folder.run(line).succeeds();
    }
    let unprepared = folder.json("ours.json");
    folder.run("ptej powersoftau.ptau ours.json").succeeds();
    folder.snarkjs("ptej powersoftau.ptau theirs.json");
    let mut ours = folder.json("ours.json");
    assert_eq!(as_snarkjs_cuts_it("", &ours), folder.json("theirs.json"));

    folder.snarkjs("groth16 setup");
    folder.snarkjs("zkev circuit_0000.zkey");
    let key = folder.json("circuit_vk.json");
    assert_eq!(ours["alphaTauG1"][0], key["vk_alpha_1"]);
    assert_eq!(ours["contributions"][1]["betaG2"], key["vk_beta_2"]);
    assert_eq!(ours["contributions"][1]["beaconHash"], beacon);
    let members = ours.as_object_mut().unwrap();
    members.retain(|name, _| !name.starts_with('l'));
    assert_eq!(ours, unprepared);
    folder.refuses("ptej 2.ptau input.json", 2, &["would be overwritten"]);
}

#[test]
fn an_early_prepared_file_is_converted_to_the_bytes_of_snarkjs() {
    let folder = Folder::cube();
    for line in [
        "ptn bn128 2 0.ptau",
        "ptc 0.ptau 1.ptau -e=text",
        "pt2 1.ptau 2.ptau",
    ] {
        folder.run(line).succeeds();
    }
    // It ends with the basis of 4 points, before that of 8.
    let mut early = Sections::of(&folder.read("2.ptau"));
    early.get(12).truncate(7 * 64);
    folder.write("early.ptau", early.bytes());
    folder.snarkjs("powersoftau convert early.ptau theirs.ptau");
    folder
        .run("powersoftau convert early.ptau ours.ptau")
        .succeeds();
    assert!(folder.read("ours.ptau") == folder.read("theirs.ptau"));
}

#[test]
fn custom_gates_and_other_primes_are_exported() {
    let source = "pragma circom 2.1.0; pragma custom_templates;
        template custom Power(n, m) { signal input base; signal output power; power <-- base ** n + m; }
        template Sixth() {
            signal input x;
            component fifth = Power(5, -1);
            fifth.base <== x;
            signal output y <== fifth.power * x;
        }
        component main = Sixth();";
    let folder = compiled("no_public", Some(source), "bn128");
    assert_same_file(&folder, "rej circuit.r1cs gates.json", "gates.json");
    let mut cut = Sections::of(&folder.read("circuit.r1cs"));
    cut.get(5).pop();
    folder.write("circuit.r1cs", cut.bytes());
    folder.refuses("rej", 2, &["circuit.r1cs: section 5", "too short"]);

    // snarkjs cannot write these.
    let folder = compiled("cube", None, "goldilocks");
    for line in ["wc circuit_js/circuit.wasm input.json new.wtns", "rej"] {
        folder.run(line).succeeds();
    }
    let minus_one = "18446744069414584320";
    let first = json!([{ "3": minus_one }, { "3": "1" }, { "4": minus_one }]);
    assert_eq!(folder.json("circuit.json")["constraints"][0], first);
    folder.run("wej new.wtns").succeeds();
    assert_eq!(
        folder.json("witness.json"),
        json!(["1", "35", "5", "3", "9"])
    );
    let line = format!("[ {minus_one}main.x ] * [ main.x ] - [ {minus_one}main.square ] = 0\n");
    folder.run("rp").succeeds().prints(&[&line]);
}

#[test]
fn an_export_replaces_nothing_else_and_leaves_nothing_when_it_fails() {
    let folder = Folder::cube();
    folder.proves("");
    let exports = ["rej circuit.r1cs", "wej witness.wtns", "zkej circuit.zkey"];
    for (index, export) in exports.iter().enumerate() {
        folder.run(&format!("{export} {index}.json")).succeeds();
    }
    for (index, export) in exports.iter().enumerate() {
        let another = format!("{}.json", (index + 1) % exports.len());
        for taken in [
            "input.json",
            "public.json",
            "verification_key.json",
            &another,
        ] {
            folder.refuses(&format!("{export} {taken}"), 2, &["would be overwritten"]);
        }
        let mut full_disk = folder.with_file_limit(20, false, &format!("{export} new.json"));
        folder.refuses_by(&mut full_disk, 2, &["new.json: cannot be written"]);
    }
    for line in ["rej witness.wtns", "wej circuit.zkey", "zkej circuit.r1cs"] {
        folder.refuses(line, 2, &["check the order of the arguments"]);
    }
}

#[test]
fn constraints_are_printed_without_names_but_not_with_wrong_ones() {
    let folder = Folder::cube();
    let numbered = folder.run("r1cs print").succeeds();
    numbered.prints(&["* [ w[3] ]"]).logs(&["circom --sym"]);
    folder.refuses("rp circuit.r1cs gone.sym", 2, &["gone.sym: cannot be read"]);
    folder.write("circuit.sym", "1,1,0,main.other\n");
    folder.refuses("rp", 2, &["circuit.sym: does not name the signals"]);
    folder.write("circuit.sym", "3,3,0,main.\x1b[2J\r\n4,4,0,main.square\r\n");
    folder.run("rp").succeeds().prints(&["[ main.\\u{1b}[2J ]"]);

    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let unread = Outcome::of(folder.command("rp").stdout(writer)).succeeds();
    assert_eq!(unread.stderr, "");
}

#[test]
fn debugging_prints_the_log_and_names_a_failure_from_the_given_symbols() {
    let source = "pragma circom 2.1.0;
        template Three() { signal input value; log(\"is\", value); value === 3; }
        template Main() { signal input x; signal output y <== x * x; component three = Three(); three.value <== x; }
        component main = Main();";
    let folder = compiled("no_public", Some(source), "bn128");
    folder.write("input.json", r#"{"x": 3}"#);
    let theirs = their_lines(&folder, DEBUG);
    let witness = folder.read("new.wtns");
    folder.remove("new.wtns");
    assert_eq!(folder.run(DEBUG).succeeds().stdout, theirs);
    assert_eq!(folder.read("new.wtns"), witness);
    let steps = folder.run(&format!("{DEBUG} --set")).succeeds();
    assert_eq!(steps.logs(&["only circom 0.5"]).stdout, theirs);
    let piped = folder
        .command("wd circuit_js/circuit.wasm input.json -")
        .output();
    assert_eq!(piped.unwrap().stdout, witness);

    fs::rename(folder.path("circuit.sym"), folder.path("names")).unwrap();
    folder.refuses(DEBUG, 2, &["circuit.sym: cannot be read"]);
    folder.write("input.json", r#"{"x": 4}"#);
    let failed = folder.run(&DEBUG.replace("circuit.sym", "names"));
    failed.fails(1, &["`main.three`"]).prints(&["is 4\n"]);
}

#[test]
fn debugging_shows_the_steps_of_circom_0_5_as_snarkjs_does() {
    let folder = Folder::example("no_public");
    let source =
        "template Square() { signal input base; signal output power; power <== base * base; }
        template Main() {
            signal private input x;
            signal output y;
            component square = Square();
            square.base <== x - 5;
            y <== square.power * x + 2;
        }
        component main = Main();";
    folder.write("circuit.circom", source);
    folder.write("input.json", r#"{"x": 3}"#);
    let old = std::env::var("PROOFMILL_OLD_CIRCOM").expect("scripts/test.sh sets it");
    let line = format!("{old}/circom-0.5/cli.js circuit.circom --r1cs --wasm --sym");
    Outcome::of(&mut folder.tool("node", &line)).succeeds();
    for (line, word) in [
        ("wd -g", "GET main.x --> 3"),
        ("wd --set", "SET main.y <-- 14"),
        ("wd -get --s -trigger", "FINISH: main.square"),
        ("rp", "[ 51 +"),
    ] {
        let ours = folder.run(line).succeeds().prints(&[word]).stdout;
        assert_eq!(ours, their_lines(&folder, line));
    }
}
