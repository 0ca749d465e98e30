//! `prepare`, seen through the line that announces compiling.

use crate::cache::private;
use crate::drivers::{USABLE, compile, with_mocks};
use crate::folder::{Folder, Outcome, PROVE};

fn cached(folder: &Folder, line: &str) -> Outcome {
    Outcome::of(folder.command(line).env("PROOFMILL_CACHE", "cache"))
}

#[test]
fn no_later_command_compiles_a_generator() {
    let folder = private(Folder::cube());
    let outcome = cached(&folder, "prepare . --device cpu").succeeds();
    outcome.logs(&["compiling ", "cache holds ./circuit.wasm", "--cuda-arch"]);
    let filled = folder.contents("cache/generators");
    assert_eq!(filled.len(), 2, "our program, and wasmtime's code");
    folder.write("wrong.json", r#"{"x": 1}"#);
    for (line, status) in [
        ("groth16 fullprove input.json circuit.wasm circuit.zkey", 0),
        ("wtns calculate circuit.wasm wrong.json new.wtns", 2),
        ("prepare circuit.wasm", 0),
    ] {
        let outcome = cached(&folder, line);
        assert_eq!(outcome.status, Some(status), "{outcome:?}");
        assert!(!outcome.stderr.contains("compiling "), "{outcome:?}");
    }
    assert!(filled == folder.contents("cache/generators"));
}

#[test]
fn a_folder_as_circom_leaves_it_has_its_generator_prepared() {
    let folder = private(Folder::cube());
    folder.create_folder("circuit_js");
    folder.write("circuit_js/circuit.wasm", folder.read("circuit.wasm"));
    folder.remove("circuit.wasm");
    let outcome = cached(&folder, "prepare . --device cpu").succeeds();
    outcome.logs(&["cache holds ./circuit_js/circuit.wasm"]);
}

#[test]
fn what_cannot_be_prepared_is_an_error() {
    let folder = private(Folder::cube());
    folder.create_folder("empty");
    for (arguments, status, phrase) in [
        ("circuit.r1cs", 2, "circuit.r1cs: is a circuit"),
        ("absent.wasm", 2, "absent.wasm: cannot be read"),
        ("empty", 2, "empty: holds no .zkey or .wasm"),
        ("circuit.zkey --cuda-arch ampere", 2, "such as 90"),
        ("circuit.zkey --cuda-arch 3.5", 3, "compile for sm_35"),
        ("circuit.zkey --device cuda:99", 3, "is not usable"),
    ] {
        cached(&folder, &format!("prepare {arguments}")).fails(status, &[phrase]);
    }
    folder.write("cache", "a file in the folder's place");
    let phrases = ["error: the cache was not filled", "PROOFMILL_CACHE"];
    cached(&folder, "prepare circuit.wasm").fails(2, &phrases);
}

/// A proof loads all its kernels before it finds that the mock has no memory.
#[test]
fn kernels_that_were_prepared_with_or_without_the_card_serve_every_proof() {
    for target in ["--cuda-arch sm_80,9.0", "--device cuda"] {
        let folder = private(Folder::cube());
        compile(
            &folder,
            "cuda.c",
            "libcuda.so",
            &format!("{USABLE} -DOPENS"),
        );
        compile(&folder, "nvrtc.c", "nvrtc.so", "-O0");
        let run = |line: &str| {
            let mut command = with_mocks(&folder, line);
            command.env("PROOFMILL_NVRTC", folder.path("nvrtc.so"));
            Outcome::of(command.env("PROOFMILL_CACHE", "cache"))
        };
        let outcome = run(&format!("prepare . {target}")).succeeds();
        outcome.logs(&["compiling kernels", "holds the kernels of bn254"]);

        // So many proofs repay tables, which have kernels of their own.
        folder.write("a.jsonl", "{\"x\": 1, \"offset\": 5}\n".repeat(80));
        for (line, compiles) in [
            (PROVE, false),
            ("groth16 prove-batch circuit.zkey . a.jsonl", false),
            (&format!("{PROVE} --method cuzk"), true),
        ] {
            let outcome = run(&format!("{line} --device cuda")).fails(3, &["too little memory"]);
            assert_eq!(outcome.stderr.contains("compiling "), compiles, "{line}");
        }
    }
}
