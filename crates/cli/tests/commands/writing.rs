//! Every command that writes: nothing is lost, and no file merely looks finished.

use std::fs;
use std::os::unix::fs::symlink;

use crate::folder::{EXPORT, Folder, Outcome, PROVE, VERIFY};

/// Each has `out` for one of its outputs, and `./` before its inputs.
const WRITERS: [&str; 14] = [
    "wtns calculate ./circuit.wasm ./input.json out",
    "groth16 setup ./circuit.r1cs ./pot.ptau out",
    "groth16 dev-setup ./circuit.r1cs out --device cpu",
    "groth16 prove ./circuit.zkey ./witness.wtns out other",
    "groth16 prove ./circuit.zkey ./witness.wtns other out",
    "groth16 prove ./circuit.zkey ./witness.wtns /dev/null /dev/null --trace out",
    "groth16 fullprove ./input.json ./circuit.wasm ./circuit.zkey out other",
    "groth16 fullprove ./input.json ./circuit.wasm ./circuit.zkey other out",
    "zkey export verificationkey ./circuit.zkey out",
    "shockwave index ./circuit.r1cs out",
    "shockwave prove ./circuit.r1cs ./witness.wtns out other",
    "shockwave prove ./circuit.r1cs ./witness.wtns other out",
    "shockwave fullprove ./input.json ./circuit.wasm ./circuit.r1cs out other",
    "bench setup --r1cs ./circuit.r1cs --save out --runs 1 --device cpu",
];
/// These name their own outputs.
const FOLDER_WRITERS: [&str; 2] = [
    "groth16 prove-batch circuit.zkey . witness.wtns --overwrite",
    "bench groth16 --log-size 2 --save . --runs 1 --device cpu",
];

/// The inputs of all of them, with the generator in the cache.
fn prepared() -> Folder {
    let folder = Folder::compiled("cube", "bn128");
    fs::rename(
        folder.path("circuit_js/circuit.wasm"),
        folder.path("circuit.wasm"),
    )
    .unwrap();
    folder.run("wtns calculate").succeeds();
    let ceremony = "bench setup --r1cs circuit.r1cs --save pot.ptau --runs 1 --device cpu";
    folder.run(ceremony).succeeds();
    folder
}

#[test]
fn a_full_disk_or_a_kill_leaves_the_earlier_files() {
    let folder = prepared();
    // The last of them replaces the key, which it would refuse to do to a ceremony's.
    folder.remove("circuit.zkey");
    folder
        .run("groth16 dev-setup circuit.r1cs circuit.zkey")
        .succeeds();
    for line in WRITERS.into_iter().chain(FOLDER_WRITERS) {
        // First with no earlier outputs, and then with those of a run that succeeded.
        for _ in 0..2 {
            // Only the public signals fit.
            let limited = |is_fatal| folder.with_file_limit(50, is_fatal, line);
            let before = folder.contents("");
            folder.refuses_by(&mut limited(false), 2, &["cannot be written"]);

            let killed = Outcome::of(&mut limited(true));
            assert_eq!(killed.status, None, "{killed:?}");
            assert!(before == folder.contents(""), "{line}");
            folder.run(line).succeeds();
        }
        for name in ["out", "other"] {
            _ = fs::remove_file(folder.path(name));
        }
    }
}

#[test]
fn when_one_output_fails_the_other_is_not_replaced() {
    let folder = prepared();
    for line in WRITERS {
        // An earlier run leaves `other` with a file of the right kind.
        folder.run(line).succeeds();
        let line = line.replace(" out", " /dev/full");
        folder.refuses(&line, 2, &["/dev/full: cannot be written"]);
        for name in ["out", "other"] {
            _ = fs::remove_file(folder.path(name));
        }
    }
}

#[test]
fn an_output_is_never_an_input_by_any_name() {
    let folder = prepared();
    symlink(".", folder.path("here")).unwrap();
    for line in WRITERS {
        for input in line.split(' ').filter(|word| word.starts_with("./")) {
            symlink(input, folder.path("soft")).unwrap();
            fs::hard_link(folder.path(input), folder.path("hard")).unwrap();
            let through_folder = format!("here/{input}");
            let appended = format!("- >>{input}");
            for output in [input, "soft", "hard", &through_folder, &appended] {
                let script = format!(r#""$0" {}"#, line.replace(" out", &format!(" {output}")));
                // A trace is refused sooner, for replacing a key or a witness.
                let phrase = if line.contains("--trace") {
                    "would be overwritten".to_owned()
                } else {
                    format!("is the same file as {input}")
                };
                folder.refuses_by(&mut folder.shell(&script), 2, &[&phrase]);
            }
            for link in ["soft", "hard"] {
                fs::remove_file(folder.path(link)).unwrap();
            }
        }
    }
    for script in [
        r#""$0" wtns calculate circuit.wasm - input.json <input.json"#,
        r#""$0" wtns calculate circuit.wasm /dev/stdin input.json <input.json"#,
        r#""$0" groth16 prove circuit.zkey witness.wtns - input.json >>input.json"#,
    ] {
        folder.refuses_by(&mut folder.shell(script), 2, &["is the same file as"]);
    }
}

#[test]
fn a_slip_destroys_no_source() {
    let folder = prepared();
    folder.write("notes.txt", "a");
    for line in WRITERS {
        for source in ["circuit.circom", "input.json", "notes.txt"] {
            let slip = line.replace(" out", &format!(" {source}"));
            folder.refuses(&slip, 2, &[source, "would be overwritten"]);
        }
    }
    folder.proves("");
    folder.refuses(
        "g16p circuit.zkey witness.wtns public.json proof.json",
        2,
        &["order of the arguments"],
    );
    folder.remove("circuit.zkey");
    folder.write("witness.wtns", "my notes");
    folder.refuses(
        FOLDER_WRITERS[1],
        2,
        &["witness.wtns", "would be overwritten"],
    );
}

#[test]
fn what_a_ceremony_made_is_never_replaced() {
    let folder = prepared();
    folder.snarkjs("powersoftau new bn128 2 fresh.ptau");
    folder.snarkjs("powersoftau contribute fresh.ptau real.ptau -e=test");
    for line in [
        "groth16 setup circuit.r1cs pot.ptau circuit.zkey",
        "groth16 dev-setup circuit.r1cs circuit.zkey",
        "bench groth16 --log-size 2 --save .",
        "bench setup --r1cs circuit.r1cs --save real.ptau",
    ] {
        folder.refuses(line, 2, &["with contributions", "move it away"]);
    }
}

#[test]
fn a_verifiers_key_is_replaced_only_by_another() {
    let folder = prepared();
    let index = "shockwave index circuit.r1cs verifier.key --trace trace.json";
    for line in [index, index, EXPORT] {
        folder.run(line).succeeds();
    }
    let marked = [b"\xef\xbb\xbf", &folder.read("verification_key.json")[..]];
    folder.write("marked.json", marked.concat());
    for key in ["verifier.key", "verification_key.json", "marked.json"] {
        for prove in ["groth16 prove circuit.zkey", "shockwave prove circuit.r1cs"] {
            let line = format!("{prove} witness.wtns {key} public.json");
            folder.refuses(&line, 2, &[key, "would be overwritten"]);
        }
    }
}

#[test]
fn a_batch_does_not_write_through_a_link_to_an_input() {
    let folder = Folder::cube();
    folder.write("other.wtns", folder.read("witness.wtns"));
    for input in ["circuit.zkey", "witness.wtns", "other.wtns"] {
        let link = folder.path("witness.proof.json");
        symlink(input, &link).unwrap();
        let before = folder.read(input);
        let line = "groth16 prove-batch circuit.zkey . witness.wtns other.wtns --overwrite";
        folder
            .run(line)
            .fails(2, &["would be overwritten", "1 of 2"]);
        assert_eq!(folder.read(input), before);
        fs::remove_file(link).unwrap();
    }
}

#[test]
fn processes_that_race_for_one_output_leave_a_whole_file() {
    let folder = Folder::cube();
    let before = folder.contents("").len();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| folder.run(PROVE).succeeds());
        }
    });
    folder.run(VERIFY).succeeds();
    assert_eq!(folder.contents("").len(), before + 2);
}
