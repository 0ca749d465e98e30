//! `wtns calculate` and `groth16 fullprove`.

use std::fs;

use proofmill_testkit::accelerator_name;

use crate::folder::{CALCULATE, Folder, Outcome, VERIFY};

const FULL_PROVE: &str =
    "groth16 fullprove input.json circuit_js/circuit.wasm circuit.zkey proof.json public.json";
const COMPILING: &str = "compiling the witness generator";

#[test]
fn fullprove_makes_proofs_that_snarkjs_accepts_and_leaves_no_witness() {
    let folder = Folder::compiled("cube", "bn128");
    fs::remove_file(folder.path("witness.wtns")).unwrap();
    for device in ["cpu", &accelerator_name()] {
        folder.proves_by(&mut folder.command(&format!("{FULL_PROVE} --device {device}")));
    }
    folder.snarkjs(VERIFY);
    let is_witness = |contents: &Vec<u8>| contents.starts_with(b"wtns");
    assert!(!folder.contents("").values().any(is_witness));

    let ours = folder.read("public.json");
    folder.snarkjs(FULL_PROVE);
    assert_eq!(ours, folder.read("public.json"));

    folder.write(
        "circuit.zkey",
        Folder::dense("bn254", 3).read("circuit.zkey"),
    );
    folder.refuses(FULL_PROVE, 2, &["circuit.wasm: ", "5 values", "6 wires"]);
}

#[test]
fn failures_have_their_status_and_no_message_shows_a_value() {
    const SECRET: &str = "987654321";
    let folder = Folder::compiled("buses", "bn128");
    folder
        .run("groth16 dev-setup circuit.r1cs circuit.zkey")
        .succeeds();
    let logged = folder.run(&format!("{CALCULATE} -v")).succeeds();
    let logged = logged.logs(&["calculate witness"]);
    // Whether a circuit logs can depend on a secret.
    assert!(!logged.stderr.contains("log"));
    assert!(!format!("{logged:?}").contains(SECRET));

    let clean = String::from_utf8(folder.read("input.json")).unwrap();
    for line in [CALCULATE, FULL_PROVE] {
        for (from, to, status, phrase) in [
            ("Output\": 1", "Output\": 2", 1, "template Bit_0 at line 15"),
            (",\n  \"selectorOfOutput\": 1", "", 2, "`selectorOfOutput`"),
            ("grid", "grit", 2, "`grit` is not an input"),
        ] {
            folder.write("input.json", clean.replace(from, to));
            let outcome = folder.refuses(&format!("{line} -v"), status, &["input.json: ", phrase]);
            assert!(!outcome.stderr.contains(SECRET));
        }
        folder.write("input.json", &clean);
        folder.refuses(&format!("{line} --wasm-memory 64K"), 2, &["--wasm-memory"]);
        folder.refuses(&format!("{line} --wasm-timeout 0"), 2, &["such as 30"]);
    }
    let swapped = "wtns calculate input.json circuit_js/circuit.wasm new.wtns";
    folder.refuses(swapped, 2, &["circuit.wasm: is a witness generator"]);
    let over_inputs = "wtns calculate circuit_js/circuit.wasm input.json input.json";
    folder.refuses(over_inputs, 2, &["overwritten"]);
}

/// A compiled program suits every processor. wasmtime's code is for this one, and the older must not
/// take it.
#[cfg(target_arch = "x86_64")]
#[test]
fn a_processor_without_avx2_bmi2_or_adx_gets_code_of_its_own() {
    let folder = Folder::compiled("cube", "bn128");
    let prepare = "prepare circuit_js/circuit.wasm";
    Outcome::of(folder.command(prepare).env("PROOFMILL_CACHE", "cache")).succeeds();
    let emulate = |line| {
        let line = format!("-cpu Nehalem {} {line}", crate::folder::PROGRAM);
        let mut emulated = folder.tool("qemu-x86_64", &line);
        Outcome::of(emulated.env("PROOFMILL_CACHE", "cache")).succeeds()
    };
    assert_eq!(folder.contents("cache/generators").len(), 2);
    emulate(prepare);
    assert_eq!(folder.contents("cache/generators").len(), 3);
    assert!(!emulate(CALCULATE).stderr.contains(COMPILING));
    assert_eq!(folder.read("new.wtns"), folder.read("witness.wtns"));
}

#[test]
fn verbose_runs_say_why_a_generator_is_not_compiled() {
    let folder = Folder::compiled("cube", "goldilocks");
    // The second finds the reason in the cache.
    for compiles in [1, 0] {
        let mut command = folder.command(&format!("{CALCULATE} -v"));
        let outcome = Outcome::of(command.env("PROOFMILL_CACHE", "cache")).succeeds();
        let outcome = outcome.logs(&["circuit.wasm runs in wasmtime", "BN254 or BLS12-381"]);
        assert_eq!(outcome.stderr.matches(COMPILING).count(), compiles);
    }
    let explain = "wtns explain circuit_js/circuit.wasm";
    folder.refuses(explain, 2, &["has no compiled program", "in wasmtime"]);
}
