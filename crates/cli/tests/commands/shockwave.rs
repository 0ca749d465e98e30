//! `shockwave` and `bench shockwave`. The protocol's own tests are in the suite.

use proofmill_testkit::accelerator_name;
use serde_json::{Value, json};

use crate::folder::{Folder, OUTPUT_PLUS_R, Outcome};

const INDEX: &str = "shockwave index circuit.r1cs verifier.key";
const PROVE: &str = "shockwave prove circuit.r1cs witness.wtns proof.bin public.json";
const VERIFY: &str = "shockwave verify verifier.key public.json proof.bin";

fn proved(folder: Folder) -> Folder {
    folder.run(INDEX).succeeds();
    (folder.run(PROVE).succeeds()).logs(&["verified"]);
    folder.run(VERIFY).succeeds().prints(&["OK!"]);
    folder
}

#[test]
fn the_example_gives_the_stored_key_and_a_new_proof_each_time() {
    let folder = proved(Folder::cube());
    assert!(
        folder.read("verifier.key") == include_bytes!("../../../testing/suite/tests/data/cube.key")
    );
    let first = folder.read("proof.bin");
    folder.run(PROVE).succeeds();
    assert!(folder.read("proof.bin") != first);
    let public = folder.json("public.json");
    folder.proves("");
    assert_eq!(folder.json("public.json"), public);
}

#[test]
fn files_of_version_1_verify_and_do_not_mix_with_new_ones() {
    let folder = proved(Folder::cube());
    let key = include_bytes!("../../../testing/suite/tests/data/cube_version1.key");
    let proof = include_bytes!("../../../testing/suite/tests/data/cube_version1.proof");
    folder.write("verifier.key", key);
    folder.refuses(VERIFY, 2, &["proof.bin", "shockwave index` again"]);
    folder.write("proof.bin", proof);
    (folder.run(VERIFY).succeeds()).logs(&["version 1", "reveal"]);
    folder.run(INDEX).succeeds();
    folder.refuses(VERIFY, 2, &["proof.bin", "the key that it was made for"]);
}

#[test]
fn inputs_are_proved_with_no_witness_on_disk() {
    let folder = Folder::cube();
    folder.run(INDEX).succeeds();
    let line = "shockwave fullprove input.json circuit.wasm circuit.r1cs proof.bin public.json";
    folder.write("input.json", r#"{"x": 2}"#);
    folder.refuses(line, 2, &["input.json", "offset"]);
    folder.write("input.json", r#"{"x": 2, "offset": 1}"#);
    let with_a_zkey = line.replace(".r1cs", ".zkey");
    folder.refuses(&with_a_zkey, 2, &["circuit.zkey", "is a proving key"]);

    let files = folder.contents("").len();
    folder.run(line).succeeds();
    assert_eq!(folder.contents("").len(), files + 2);
    assert_eq!(folder.json("public.json"), json!(["11", "1"]));
    folder.run(VERIFY).succeeds();
}

#[test]
fn a_batch_takes_witnesses_and_lines_and_a_bad_one_fails_alone() {
    for device in ["cpu", &accelerator_name()] {
        let folder = Folder::cube();
        folder.run(INDEX).succeeds();
        folder.create_folder("out");
        let batch = format!("shockwave prove-batch circuit.r1cs out --device {device}");
        folder.write_cube_witness("wrong.wtns", 3, 1);
        let outcome = folder.run(&format!("{batch} witness.wtns wrong.wtns"));
        outcome.fails(1, &["wrong.wtns", "fails constraint", "1 of 2"]);
        folder.write(
            "a.jsonl",
            "{\"x\": 1, \"offset\": 0}\n{\"x\": 2, \"offset\": 0}\n",
        );
        folder.run(&format!("{batch} a.jsonl")).succeeds();

        assert_eq!(folder.contents("out").len(), 6);
        for (name, cube) in [("witness", "35"), ("a-1", "2"), ("a-2", "10")] {
            let public = format!("out/{name}.public.json");
            assert_eq!(folder.json(&public)[0], cube);
            let verify = format!("shockwave verify verifier.key {public} out/{name}.proof.bin");
            folder.run(&verify).succeeds();
        }
        let again = folder.run(&format!("{batch} a.jsonl"));
        again.fails(2, &["a-1.proof.bin", "--overwrite"]);
    }
}

#[test]
fn a_circuit_is_committed_to_once() {
    let folder = Folder::cube();
    let commits = |line: &str| {
        let mut command = folder.command(&format!("{line} --device cpu -v"));
        let outcome = Outcome::of(command.env("PROOFMILL_CACHE", "cache")).succeeds();
        outcome.stderr.contains("commit to index")
    };
    assert!(commits(INDEX));
    let key = folder.read("verifier.key");
    assert!(!commits(INDEX) && !commits(PROVE));
    assert_eq!(folder.read("verifier.key"), key);
    folder.run(VERIFY).succeeds();

    let (name, mut entry) = folder.contents("cache/indexes").pop_first().unwrap();
    *entry.last_mut().unwrap() ^= 1;
    folder.write(&format!("cache/indexes/{}", name.display()), &entry);
    assert!(commits(PROVE) && !commits(PROVE));
    folder.run(VERIFY).succeeds();

    // A coefficient of 1 becomes 2, and nothing else changes.
    let mut circuit = folder.read("circuit.r1cs");
    let one = [&[3, 0, 0, 0, 1][..], &[0; 31]].concat();
    let term = circuit.windows(36).position(|bytes| bytes == one).unwrap();
    circuit[term + 4] = 2;
    folder.write("circuit.r1cs", circuit);
    assert!(commits(INDEX));
    assert_ne!(folder.read("verifier.key"), key);
}

/// As a faulty device would leave it: whole, and wrong.
#[test]
fn a_cached_index_that_gives_no_valid_proof_is_dropped() {
    let folder = Folder::cube();
    let run = |line: &str| {
        let mut command = folder.command(&format!("{line} --device cpu"));
        Outcome::of(command.env("PROOFMILL_CACHE", "cache"))
    };
    run(INDEX).succeeds();
    let (name, mut entry) = folder.contents("cache/indexes").pop_first().unwrap();
    let header = entry.len() - (32 << 12);
    let (header, crown) = entry.split_at_mut(header);
    crown.fill(0);
    *header.last_chunk_mut().unwrap() = *blake3::hash(crown).as_bytes();
    folder.write(&format!("cache/indexes/{}", name.display()), &entry);

    run(PROVE).fails(3, &["proving a witness that is right"]);
    run(PROVE).succeeds();
    folder.run(VERIFY).succeeds();
}

#[test]
fn too_little_memory_names_the_floor() {
    let line = format!("{PROVE} --device {} --memory 1M", accelerator_name());
    Folder::cube().refuses(&line, 3, &["MiB", "memory"]);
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
    let synthetic = ["--log-size 6 --curve bls12-381", "--log-size 6 --paper"].map(reports);
    for reports in synthetic.into_iter().chain([from_files]) {
        let steps: Vec<_> = reports.iter().map(|report| &report["step"]).collect();
        assert_eq!(steps, ["prove", "verify"]);
        assert!(reports[0]["stages_ms"]["product trees"].is_number());
        assert!(reports[0]["stages_ms"]["verify"].is_null());
    }
    let unmasked = "bench shockwave --paper --r1cs circuit.r1cs --witness witness.wtns";
    folder.refuses(unmasked, 2, &["--paper", "cannot be used"]);
    folder.write_cube_witness("witness.wtns", 3, 1);
    let wrong = "bench shockwave --r1cs circuit.r1cs --witness witness.wtns --device cpu";
    folder.refuses(wrong, 1, &["fails constraint"]);
}
