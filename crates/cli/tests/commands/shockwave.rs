//! `shockwave` and `bench shockwave`. The protocol's own tests are in its crate.

use serde_json::{Value, json};

use crate::folder::{Folder, OUTPUT_PLUS_R};

const INDEX: &str = "shockwave index circuit.r1cs verifier.key";
const PROVE: &str = "shockwave prove circuit.r1cs witness.wtns proof.bin public.json";
const VERIFY: &str = "shockwave verify verifier.key public.json proof.bin";

fn proved(folder: Folder) -> Folder {
    folder.run(INDEX).succeeds();
    (folder.run(PROVE).succeeds()).logs(&["verified", "can reveal the witness"]);
    folder.run(VERIFY).succeeds().prints(&["OK!"]);
    folder
}

#[test]
fn the_example_gives_the_stored_key_and_proof() {
    let folder = proved(Folder::cube());
    assert!(
        folder.read("verifier.key") == include_bytes!("../../../testing/suite/tests/data/cube.key")
    );
    assert!(
        folder.read("proof.bin") == include_bytes!("../../../testing/suite/tests/data/cube.proof")
    );
    let public = folder.json("public.json");
    folder.proves("");
    assert_eq!(folder.json("public.json"), public);
}

#[test]
fn the_help_says_that_it_is_not_zero_knowledge() {
    for line in ["--help", "shockwave --help", "shockwave prove --help"] {
        let help = Folder::cube().run(line).succeeds().stdout;
        let words = help.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(
            words.contains("not zero-knowledge: a proof can reveal the whole witness"),
            "{help}"
        );
    }
}

#[test]
fn a_wrong_witness_gives_no_file() {
    let folder = Folder::cube();
    folder.write_cube_witness("witness.wtns", 3, 1);
    folder.refuses(PROVE, 1, &["witness.wtns", "fails constraint"]);
}

#[test]
fn a_change_to_any_file_is_rejected() {
    let folder = proved(Folder::cube());
    for name in ["verifier.key", "proof.bin"] {
        let honest = folder.read(name);
        let mut changed = honest.clone();
        *changed.last_mut().unwrap() ^= 1;
        folder.write(name, changed);
        folder.refuses(VERIFY, 1, &["proof.bin", "not valid"]);
        folder.write(name, honest);
    }
    folder.write("public.json", json!(["36", "5"]).to_string());
    folder.refuses(VERIFY, 1, &["not valid"]);
    for signals in [json!([OUTPUT_PLUS_R, "5"]), json!(["35", "-5"])] {
        folder.write("public.json", signals.to_string());
        folder.refuses(VERIFY, 1, &["public.json", "is negative or not"]);
    }
    folder.write("public.json", "[]");
    folder.refuses(VERIFY, 1, &["public.json", "number of public signals"]);
}

#[test]
fn unusable_files_are_named() {
    let folder = proved(Folder::cube());
    let swapped = "shockwave verify proof.bin public.json verifier.key";
    folder.refuses(swapped, 2, &["proof.bin", "is a Shockwave proof", "order"]);
    let over_a_key = "shockwave index circuit.r1cs circuit.zkey";
    folder.refuses(over_a_key, 2, &["circuit.zkey", "overwritten"]);
    folder.write("proof.bin", &folder.read("proof.bin")[..100]);
    folder.refuses(VERIFY, 2, &["proof.bin", "cut short"]);
}

#[test]
fn the_benchmark_times_proving_and_verifying_apart() {
    let folder = proved(Folder::cube());
    let reports = |case: &str| -> Vec<Value> {
        let line = format!("bench shockwave {case} --device cpu --runs 1 --json -v");
        let lines = folder.run(&line).succeeds().stdout;
        (lines
            .lines()
            .map(|line| serde_json::from_str(line).unwrap()))
        .collect()
    };
    let from_files = reports("--r1cs circuit.r1cs --witness witness.wtns");
    let size = format!("{} bytes", folder.read("proof.bin").len());
    assert_eq!(from_files[0]["proof_size"], size);
    for reports in [from_files, reports("--log-size 6 --curve bls12-381")] {
        let steps: Vec<_> = reports.iter().map(|report| &report["step"]).collect();
        assert_eq!(steps, ["prove", "verify"]);
        assert!(reports[0]["stages_ms"]["product trees"].is_number());
        assert!(reports[0]["stages_ms"]["verify"].is_null());
    }
    folder.write_cube_witness("witness.wtns", 3, 1);
    let wrong = "bench shockwave --r1cs circuit.r1cs --witness witness.wtns --device cpu";
    folder.refuses(wrong, 1, &["fails constraint"]);
}
