//! PLONK and FFLONK: files go both ways with snarkjs, and the contracts run in an EVM.

use ark_bn254::{Fq, Fr};
use ark_ff::PrimeField;
use num_bigint::BigUint;
use proofmill_testkit::evm::{self, Build, Trial};
use serde_json::{Value, json};

use crate::contract::{ACCEPTED, BUILDS, REFUSED, changed, text};
use crate::folder::{EXPORT, Folder, Outcome};

const PROTOCOLS: [&str; 2] = ["plonk", "fflonk"];
/// It has long sums, constants on every side, and three public signals.
const CIRCUIT: &str = "pragma circom 2.1.0;
    template Mixed() {
        signal input shown[2], x[5];
        signal output y;
        signal sum <== x[0] + 2 * x[1] + 3 * x[2] + 4 * x[3] + 5 * x[4] + shown[0] + 6;
        signal product <== (x[0] + x[1] + 7) * (sum - shown[1] + 8) + x[2] + 9;
        y <== product * product;
    }
    component main {public [shown]} = Mixed();";

/// The circuit, its witness, and powers of tau that suit both protocols.
fn prepared(curve: &str) -> Folder {
    let folder = Folder::example("no_public");
    folder.write("circuit.circom", CIRCUIT);
    folder.write(
        "input.json",
        json!({"shown": [0, -1], "x": [1, 2, 3, 4, 5]}).to_string(),
    );
    let line = format!("circuit.circom --r1cs --wasm --O1 -p {curve}");
    Outcome::of(&mut folder.tool("circom2", &line)).succeeds();
    for line in [
        "wtns calculate circuit_js/circuit.wasm input.json witness.wtns",
        &format!("powersoftau new {curve} 7 fresh.ptau"),
        "powersoftau contribute fresh.ptau plain.ptau --device cpu",
        "powersoftau prepare phase2 plain.ptau powersoftau.ptau --device cpu",
    ] {
        folder.run(line).succeeds();
    }
    folder
}

fn agrees_with_snarkjs(folder: &Folder, protocol: &str) {
    folder.snarkjs(&format!(
        "{protocol} setup circuit.r1cs powersoftau.ptau theirs.zkey"
    ));
    for ptau in ["powersoftau", "plain"] {
        let setup = format!("{protocol} setup circuit.r1cs {ptau}.ptau circuit.zkey --device cpu");
        assert!(!folder.run(&setup).succeeds().stderr.contains("warning"));
        assert!(folder.read("circuit.zkey") == folder.read("theirs.zkey"));
    }
    folder.snarkjs("zkey export verificationkey circuit.zkey theirs.json");
    folder.run(EXPORT).succeeds();
    assert_eq!(
        text(folder, "verification_key.json"),
        text(folder, "theirs.json")
    );

    folder.write("circuit.vkey", folder.read("verification_key.json"));
    folder.snarkjs(&format!("{protocol} prove"));
    folder.run(&format!("{protocol} verify")).succeeds();
    let calldata = folder.snarkjs("zkey export soliditycalldata").stdout;
    assert_eq!(folder.run("zkesc").succeeds().stdout, calldata);
    let without_digits = || text(folder, "proof.json").replace(|it: char| it.is_ascii_digit(), "");
    let theirs = (without_digits(), folder.read("public.json"));

    folder.remove("proof.json");
    let fullprove = format!("{protocol} fullprove input.json circuit_js/circuit.wasm --device cpu");
    assert!(!folder.run(&fullprove).succeeds().stderr.contains("warning"));
    assert_eq!((without_digits(), folder.read("public.json")), theirs);
    folder.snarkjs(&format!("{protocol} verify"));
}

fn arguments(folder: &Folder) -> Value {
    let line = folder.run("zkesc").succeeds().stdout;
    let words = line.split(|it: char| !it.is_alphanumeric());
    let words = Vec::from_iter(words.filter(|it| !it.is_empty()));
    json!([words[..24], words[24..]])
}

fn trial<'a>(protocol: &str, source: &'a str, build: Build, calls: &'a [Value]) -> Trial<'a> {
    Trial {
        source,
        contract: if protocol == "plonk" {
            "PlonkVerifier"
        } else {
            "FflonkVerifier"
        },
        function: "verifyProof",
        build,
        calls,
    }
}

fn contract_judges_as_snarkjs_s(folder: &Folder, protocol: &str) {
    folder.run("zkesv circuit.zkey ours.sol").succeeds();
    folder.snarkjs("zkey export solidityverifier circuit.zkey theirs.sol");
    let (ours, theirs, good) = (
        text(folder, "ours.sol"),
        text(folder, "theirs.sol"),
        arguments(folder),
    );
    let (q, r) = (BigUint::from(Fq::MODULUS), BigUint::from(Fr::MODULUS));
    let coordinates = if protocol == "plonk" { 18 } else { 8 };
    let mut calls = vec![good.clone()];
    for (list, word) in (0..24)
        .map(|word| (0, word))
        .chain((0..3).map(|word| (1, word)))
    {
        let (place, is_point) = (format!("/{list}/{word}"), list == 0 && word < coordinates);
        let modulus = if is_point { &q } else { &r };
        calls.push(changed(&good, &place, |word| word + modulus));
        // The negated y leaves a point in its group.
        calls.push(match is_point && word % 2 == 1 {
            true => changed(&good, &place, |y| modulus - y),
            false => changed(&good, &place, |word| (word + 1u8) % modulus),
        });
    }

    let mut trials = vec![trial(protocol, &theirs, Build::Optimised, &calls[..1])];
    for build in BUILDS {
        let count = if build == Build::Optimised {
            calls.len()
        } else {
            2
        };
        trials.push(trial(protocol, &ours, build, &calls[..count]));
    }
    let reports = evm::run(&trials);
    assert_eq!(reports[0].answers, [ACCEPTED], "{:?}", reports[0]);
    for (report, build) in reports[1..].iter().zip(BUILDS) {
        assert_eq!(report.complaints, [""; 0], "{build:?}");
        assert_eq!(report.abi, reports[0].abi);
        assert_eq!(report.answers[0], ACCEPTED, "{build:?}");
        assert!(
            report.answers[1..].iter().all(|answer| *answer == REFUSED),
            "{report:?}"
        );
        println!(
            "{protocol}, {build:?}: {} gas, and snarkjs's {}",
            report.gas[0], reports[0].gas[0]
        );
        // snarkjs's gas varies with the proof, since it inverts by Euclid's algorithm.
        assert!(report.gas[0] < reports[0].gas[0] * 21 / 20);
    }
}

#[test]
fn on_bn254_both_have_snarkjs_s_files_and_a_contract() {
    let folder = prepared("bn128");
    for protocol in PROTOCOLS {
        agrees_with_snarkjs(&folder, protocol);
        contract_judges_as_snarkjs_s(&folder, protocol);
    }

    folder.run("ptn bn128 5 small.ptau").succeeds();
    folder.refuses(
        "ffs circuit.r1cs small.ptau",
        2,
        &["small.ptau", "power, 7 or more"],
    );
    folder
        .run("pks circuit.r1cs small.ptau")
        .succeeds()
        .logs(&["anyone can forge"]);
    folder.run(EXPORT).succeeds();
    folder.run("pkp").succeeds().logs(&["fit for tests only"]);
    for line in ["pkv", "zkesv circuit.zkey"] {
        folder.refuses(line, 2, &["anyone can forge"]);
    }
    folder.run("pkv --allow-forgeable-key").succeeds();
}

#[test]
fn on_bls12_381_plonk_has_snarkjs_s_files() {
    let folder = prepared("bls12381");
    agrees_with_snarkjs(&folder, "plonk");
    folder.refuses("fflonk setup", 2, &["circuit.r1cs", "only curve of FFLONK"]);
    folder.refuses("zkesv circuit.zkey", 2, &["takes only bn128"]);
}

#[test]
fn a_circuit_with_no_signals_has_proofs_and_contracts() {
    let folder = Folder::compiled("no_public", "bn128");
    let made = PROTOCOLS.map(|protocol| {
        for line in [
            &format!("{protocol} dev-setup circuit.r1cs circuit.zkey"),
            &format!("{protocol} fullprove input.json circuit_js/circuit.wasm"),
            "zkesv circuit.zkey ours.sol",
        ] {
            folder.run(line).succeeds().logs(&["for tests only"]);
        }
        let good = arguments(&folder);
        (
            text(&folder, "ours.sol"),
            [json!([good[0], []]), json!([good[0], [0]])],
        )
    });
    let trials = [0, 1].map(|k| trial(PROTOCOLS[k], &made[k].0, Build::Plain, &made[k].1));
    for report in evm::run(&trials) {
        assert_eq!(report.answers, [ACCEPTED, REFUSED], "{report:?}");
    }
}

#[test]
fn batches_prove_and_mistakes_are_named() {
    let folder = Folder::cube();
    folder.proves("");
    folder.refuses(
        "plonk prove",
        2,
        &[
            "circuit.zkey: is for Groth16, not PLONK",
            "proofmill groth16",
        ],
    );
    folder.refuses(
        "fflonk verify verification_key.json",
        2,
        &["is for Groth16, not FFLONK"],
    );
    folder.remove("circuit.zkey");
    folder.write_cube_witness("wrong.wtns", 3, 1);
    for (protocol, title) in PROTOCOLS.into_iter().zip(["PLONK", "FFLONK"]) {
        folder
            .run(&format!("{protocol} dev-setup circuit.r1cs circuit.zkey"))
            .succeeds();
        folder.run(EXPORT).succeeds();
        folder
            .run("zkey check circuit.zkey")
            .succeeds()
            .prints(&["Every point"]);
        let (key, verify) = (
            format!("is for {title}, not Groth16"),
            format!("{protocol} verify verification_key.json"),
        );
        folder.refuses(
            "groth16 prove circuit.zkey",
            2,
            &[&key, &format!("proofmill {protocol}")],
        );
        folder.refuses("groth16 verify", 2, &[&key]);
        folder.refuses(&verify, 2, &["proof.json: is for"]);
        let wrong = format!("{protocol} prove circuit.zkey wrong.wtns");
        folder.refuses(
            &wrong,
            1,
            &["wrong.wtns: does not satisfy gate", "constraint 1 of"],
        );

        folder.create_folder(protocol);
        let batch =
            format!("{protocol} prove-batch circuit.zkey {protocol} wrong.wtns witness.wtns");
        folder.run(&batch).fails(1, &["wrong.wtns"]);
        let made = |kind| format!("{protocol}/witness.{kind}.json");
        let line = format!("{verify} {} {}", made("public"), made("proof"));
        folder.run(&line).succeeds();
        folder.write(&made("public"), r#"["36", "5"]"#);
        folder.refuses(&line, 1, &["not valid"]);
    }
}
