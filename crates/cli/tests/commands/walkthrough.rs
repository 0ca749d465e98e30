//! The commands of `docs/walkthrough.md` and the README's first proof, run as written.

use std::env;
use std::path::Path;

use proofmill_testkit::evm::{self, Build, Trial};
use serde_json::json;

use crate::folder::{Folder, Outcome, PROGRAM};

const WALKTHROUGH: &str = include_str!("../../../../docs/walkthrough.md");
const README: &str = include_str!("../../../../README.md");

/// The page's `sh` blocks, one after another.
fn script_of(page: &str) -> String {
    let blocks = page.split("```sh\n").skip(1);
    blocks
        .map(|rest| rest.split_once("```").unwrap().0)
        .collect()
}

/// Runs a script that must succeed, with the program under test as its `proofmill`.
fn run(folder: &Folder, script: &str) -> Outcome {
    let programs = Path::new(PROGRAM).parent().unwrap();
    let path = format!("{}:{}", programs.display(), env::var("PATH").unwrap());
    let mut shell = folder.tool("bash", "-euo pipefail -c");
    Outcome::of(shell.arg(script).env("PATH", path)).succeeds()
}

#[test]
fn the_walkthrough_leads_from_a_circuit_to_a_verified_proof() {
    // The page makes a folder of its own, so it sees none of the example's files.
    let folder = Folder::cube();
    let script = script_of(WALKTHROUGH).replace("\ncircom ", "\ncircom2 ");
    run(&folder, &script)
        .logs(&["checking 0", "NonZero", "`main.nonZero[1]`"])
        .prints(&["exit status 1", "OK!"]);
    assert_eq!(folder.json("split/public.json"), json!(["10"]));

    let [contract, calldata] = ["split/verifier.sol", "split/calldata.txt"]
        .map(|name| String::from_utf8(folder.read(name)).unwrap());
    let proved = evm::arguments(&calldata);
    let other_total = json!([proved[0], proved[1], proved[2], [11]]);
    let reports = evm::run(&[Trial {
        source: &contract,
        contract: "Groth16Verifier",
        function: "verifyProof",
        build: Build::Plain,
        calls: &[proved, other_total],
    }]);
    assert_eq!(reports[0].answers, [Some(1), Some(0)]);

    assert!(!script.contains("snarkjs"));
    let by_snarkjs = r#"cd split
        snarkjs powersoftau new bn128 4 theirs.ptau && cmp fresh.ptau theirs.ptau
        for file in first second final; do snarkjs powersoftau verify $file.ptau; done
        for key in initial first split; do snarkjs zkey verify split.r1cs final.ptau $key.zkey; done
        snarkjs zkey export verificationkey split.zkey theirs.json
        snarkjs groth16 verify verification_key.json public.json proof.json"#;
    let log = run(&folder, by_snarkjs).prints(&["OK!"]).stdout;
    assert_eq!(log.matches("Ok!").count(), 6, "{log}");
    assert_eq!(
        folder.json("split/theirs.json"),
        folder.json("split/verification_key.json")
    );
}

#[test]
fn the_readme_s_first_proof_needs_only_the_bundled_files() {
    let folder = Folder::cube();
    folder.create_folder("examples/cube");
    for (name, bytes) in folder.contents("") {
        folder.write(&format!("examples/cube/{}", name.display()), bytes);
    }
    let script = script_of(README);
    let (install, commands) = script.split_once('\n').unwrap();
    assert!(install.starts_with("cargo install"), "{install}");
    run(&folder, commands).prints(&["OK!"]);
    assert_eq!(folder.json("public.json"), json!(["35", "5"]));
}
