//! The Solidity verifier, compiled by solc and run in an EVM beside snarkjs's.

use ark_bn254::{Fq, Fq2, Fr, G2Affine};
use ark_ff::PrimeField;
use num_bigint::BigUint;
use proofmill_testkit::evm::{self, Build, Trial};
use serde_json::{Value, json};

use crate::folder::{Folder, Outcome};

const EXPORT: &str = "zkey export solidityverifier circuit.zkey verifier.sol";
pub const BUILDS: [Build; 4] = [
    Build::Plain,
    Build::Optimised,
    Build::ThroughIr,
    Build::Oldest,
];
pub const ACCEPTED: Option<u64> = Some(1);
pub const REFUSED: Option<u64> = Some(0);

fn trial<'a>(source: &'a str, build: Build, calls: &'a [Value]) -> Trial<'a> {
    Trial {
        source,
        contract: "Groth16Verifier",
        function: "verifyProof",
        build,
        calls,
    }
}

pub fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

/// Our contract, and the arguments for the proof that is in the folder.
fn exported(folder: &Folder) -> (String, Value) {
    folder.run(EXPORT).succeeds();
    let calldata = folder.run("zkesc").succeeds().stdout;
    (text(folder, "verifier.sol"), evm::arguments(&calldata))
}

/// A key and a proof for a circuit whose public signals are `signals`.
fn publishing(signals: &[String]) -> Folder {
    let folder = Folder::example("no_public");
    let count = signals.len();
    let source = format!(
        "pragma circom 2.1.0;
        template Squares(n) {{
            signal input shown[n];
            signal squares[n];
            for (var i = 0; i < n; i++) squares[i] <== shown[i] * shown[i];
        }}
        component main {{public [shown]}} = Squares({count});"
    );
    folder.write("circuit.circom", source);
    folder.write("input.json", json!({ "shown": signals }).to_string());
    Outcome::of(&mut folder.tool("circom2", "circuit.circom --r1cs --wasm")).succeeds();
    set_up_and_prove(folder)
}

fn set_up_and_prove(folder: Folder) -> Folder {
    for line in [
        "groth16 dev-setup circuit.r1cs circuit.zkey --device cpu",
        "g16f input.json circuit_js/circuit.wasm circuit.zkey --device cpu",
    ] {
        folder.run(line).succeeds();
    }
    folder
}

/// `call` with the word at a JSON pointer changed.
pub fn changed(call: &Value, place: &str, change: impl Fn(BigUint) -> BigUint) -> Value {
    let mut call = call.clone();
    let word = call.pointer_mut(place).unwrap();
    let old = BigUint::parse_bytes(&word.as_str().unwrap().as_bytes()[2..], 16).unwrap();
    *word = change(old).to_string().into();
    call
}

#[test]
fn the_contract_accepts_a_proof_and_refuses_every_change_to_it() {
    let folder = Folder::cube();
    folder.proves("");
    let (source, good) = exported(&folder);
    let (q, r) = (BigUint::from(Fq::MODULUS), BigUint::from(Fr::MODULUS));
    let replaced = |index: usize, value: Value| {
        let mut call = good.clone();
        call[index] = value;
        call
    };

    let mut bad = Vec::new();
    for place in "/0/0 /0/1 /1/0/0 /1/0/1 /1/1/0 /1/1/1 /2/0 /2/1".split(' ') {
        bad.push(changed(&good, place, |word| word + 1u8));
        bad.push(changed(&good, place, |word| word + &q));
    }
    for place in ["/3/0", "/3/1"] {
        bad.push(changed(&good, place, |word| word + 1u8));
        bad.push(changed(&good, place, |_| BigUint::ZERO));
        // Each of these stands for the right signal modulo r, and the first is below q.
        bad.push(changed(&good, place, |word| word + &r));
        bad.push(changed(&good, place, |word| word + &r * 5u8));
    }
    // Points that are in their groups, so that only the pairing can tell.
    bad.push(changed(&good, "/0/1", |y| &q - y));
    bad.push(changed(&good, "/2/1", |y| &q - y));
    bad.push(replaced(0, good[2].clone()));
    bad.push(replaced(3, json!([good[3][1], good[3][0]])));
    bad.push(json!([[0, 0], [[0, 0], [0, 0]], [0, 0], good[3]]));
    let outside = (1u8..).find_map(|x| G2Affine::get_point_from_x_unchecked(Fq2::from(x), true));
    let outside = outside.filter(|it| !it.is_in_correct_subgroup_assuming_on_curve());
    let words = |it: Fq2| [it.c1, it.c0].map(|part| part.into_bigint().to_string());
    let (x, y) = outside.map(|it| (words(it.x), words(it.y))).unwrap();
    bad.push(replaced(1, json!([x, y])));

    // Another contract may inherit it, and goes on with its own memory intact.
    let heir = source.clone()
        + "contract Heir is Groth16Verifier {
            function twice(uint[2] calldata signals, uint[2] calldata c, uint[2][2] calldata b,
                    uint[2] calldata a) external view returns (uint) {
                uint[1] memory before = [uint(40)];
                if (verifyProof(a, b, c, signals)) before[0] += 1;
                uint[] memory later = new uint[](1);
                if (verifyProof(a, b, c, signals)) later[0] += 1;
                return before[0] + later[0];
            }
        }";
    let calls = [vec![good], bad].concat();
    let reversed = [0, 1].map(|at| Value::from_iter((0..4).rev().map(|it| calls[at][it].clone())));
    let inheriting = Trial {
        contract: "Heir",
        function: "twice",
        ..trial(&heir, Build::Optimised, &reversed)
    };
    let reports = evm::run(&[trial(&source, Build::Optimised, &calls), inheriting]);
    assert_eq!(reports[0].answers.len(), calls.len());
    for (index, (call, answer)) in calls.iter().zip(&reports[0].answers).enumerate() {
        let expected = if index == 0 { ACCEPTED } else { REFUSED };
        assert_eq!(*answer, expected, "{call}");
    }
    assert_eq!(reports[1].answers, [Some(42), Some(40)]);
}

/// `--nocapture` shows the gas.
#[test]
fn the_contract_has_the_abi_of_snarkjs_s_and_costs_no_more_gas() {
    // No signal is zero, for which ours does less.
    let signals: Vec<_> = (1..=32).map(|index| format!("-{index}")).collect();
    let cases = [1, 4, 32].map(|count| {
        let folder = publishing(&signals[..count]);
        // Ours then writes over snarkjs's file, as it does in a project that has switched.
        folder.snarkjs(EXPORT);
        let theirs = text(&folder, "verifier.sol");
        let (ours, call) = exported(&folder);
        (count, [ours, theirs], [call])
    });
    let pairs = (cases.iter()).flat_map(|case| BUILDS.map(|build| (case, build)));
    let trials = (pairs.clone()).flat_map(|((_, sources, calls), build)| {
        (sources.iter()).map(move |source| trial(source, build, calls))
    });
    let reports = evm::run(&Vec::from_iter(trials));
    for (((count, ..), build), [ours, theirs]) in pairs.zip(reports.as_chunks().0) {
        let figures = [ours, theirs].map(|it| (&it.gas, it.code_bytes));
        println!("{count} signals, {build:?}: gas and bytes, ours then snarkjs's: {figures:?}");
        assert_eq!(ours.complaints, [""; 0]);
        assert_eq!(ours.abi, theirs.abi);
        assert_eq!([&ours.answers, &theirs.answers], [&[ACCEPTED]; 2]);
        assert!(ours.gas[0] <= theirs.gas[0], "{count} signals, {build:?}");
    }
}

#[test]
fn a_key_with_no_public_signals_takes_an_empty_list() {
    let folder = set_up_and_prove(Folder::compiled("no_public", "bn128"));
    let (source, good) = exported(&folder);
    let surplus = json!([good[0], good[1], good[2], [0]]);
    let swapped = json!([good[2], good[1], good[0], []]);
    let calls = [good, surplus, swapped];
    for report in evm::run(&[Build::Plain, Build::Oldest].map(|it| trial(&source, it, &calls))) {
        assert_eq!(report.complaints, [""; 0]);
        assert_eq!(report.answers, [ACCEPTED, REFUSED, REFUSED]);
    }
}

#[test]
fn as_many_signals_as_bring_no_warning_can_be_deployed() {
    const MOST: usize = 280;
    // Most are zero, since a multiplication is slow in this EVM.
    let mut signals = vec!["0".to_owned(); MOST + 1];
    for (index, signal) in [(0, "1"), (1, "-1"), (100, "7"), (MOST - 1, "-2")] {
        signals[index] = signal.to_owned();
    }
    let warning = "may exceed Ethereum's limit";
    publishing(&signals).run(EXPORT).succeeds().logs(&[warning]);
    let folder = publishing(&signals[..MOST]);
    assert!(!folder.run(EXPORT).succeeds().stderr.contains(warning));

    let (source, good) = exported(&folder);
    let exactly_r = changed(&good, "/3/2", |_| Fr::MODULUS.into());
    let one_more = changed(&good, "/3/278", |word| word + 1u8);
    let calls = [good, exactly_r, one_more];
    for report in evm::run(&[Build::Plain, Build::ThroughIr].map(|it| trial(&source, it, &calls))) {
        println!("{MOST} signals: {:?} bytes", report.code_bytes);
        assert_eq!(report.answers, [ACCEPTED, REFUSED, REFUSED], "{report:?}");
    }
}

#[test]
fn no_contract_comes_of_an_unfit_key_or_replaces_other_code() {
    let other_curve = Folder::dense("bls12-381", 3);
    other_curve.refuses(EXPORT, 2, &["circuit.zkey: ", "only bn128"]);

    let folder = Folder::cube();
    folder.proves("");
    folder.run("zkesv circuit.zkey").succeeds();
    let renamed = text(&folder, "verifier.sol").replace("Groth16Verifier", "CubeVerifier");
    folder.write("verifier.sol", renamed.replace('\n', "\r\n"));
    folder.run(EXPORT).succeeds();
    for own in ["contract Token {}", &(renamed + "contract Token {}")] {
        folder.write("verifier.sol", own);
        folder.refuses(EXPORT, 2, &["verifier.sol: ", "would be overwritten"]);
    }
    folder.remove("verifier.sol");
    folder.refuses("zkesv circuit.zkey proof.json", 2, &["is a proof"]);
    folder.refuses("zkesv verification_key.json", 2, &["a proving key"]);

    for line in [
        "bench setup --r1cs circuit.r1cs --save powersoftau.ptau --runs 1 --device cpu",
        "groth16 setup --device cpu",
    ] {
        folder.run(line).succeeds();
    }
    let forgeable = "zkesv circuit_0000.zkey";
    folder.refuses(forgeable, 2, &["anyone can forge", "--allow-forgeable-key"]);
    let allowed = folder.run(&format!("{forgeable} --allow-forgeable-key"));
    allowed.succeeds().logs(&["warning: ", "anyone can forge"]);
}
