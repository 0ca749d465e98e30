//! Files that are odd but valid, and odd places for them.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::os::unix::ffi::OsStrExt;

use proofmill_testkit::accelerator_name;

use crate::folder::{Folder, Outcome, PROVE, VERIFY};
use crate::sections::{HEADING_BYTES, Sections};

const UNKNOWN_SECTION: u32 = 77;

fn proves_on_each_backend(folder: &Folder) {
    for device in ["cpu", &accelerator_name()] {
        folder.proves(&format!("--device {device}"));
    }
}

#[test]
fn sections_may_have_any_order_and_alignment() {
    for padding in [1, 2, 7] {
        let folder = Folder::cube();
        for name in ["circuit.zkey", "witness.wtns"] {
            let mut file = Sections::of(&folder.read(name));
            file.list.reverse();
            let count = file.list.len();
            file.list.rotate_left(padding % count);
            file.list.insert(0, (UNKNOWN_SECTION, vec![0; padding]));
            folder.write(name, file.bytes());
        }
        proves_on_each_backend(&folder);
    }
}

#[test]
fn a_key_needs_no_transcript_and_no_order_among_its_coefficients() {
    let folder = Folder::cube();
    let mut key = Sections::of(&folder.read("circuit.zkey"));
    key.list.retain(|(id, _)| *id != 10);
    key.get(4)[4..].as_chunks_mut::<44>().0.reverse();
    folder.write("circuit.zkey", key.bytes());
    proves_on_each_backend(&folder);
}

#[test]
fn sections_may_cross_or_lie_beyond_2_and_4_gib() {
    for hole in [(1u64 << 31) - 1000, (1 << 32) - 1000, (1 << 32) + 1] {
        let folder = Folder::cube();
        for name in ["circuit.zkey", "witness.wtns", "circuit.r1cs"] {
            let mut sections = Sections::of(&folder.read(name));
            sections.list.insert(0, (UNKNOWN_SECTION, Vec::new()));
            let bytes = sections.bytes();
            let mut file = File::create(folder.path(name)).unwrap();
            file.write_all(&bytes[..HEADING_BYTES + 4]).unwrap();
            file.write_all(&hole.to_le_bytes()).unwrap();
            file.seek(SeekFrom::Current(hole as i64)).unwrap();
            file.write_all(&bytes[2 * HEADING_BYTES..]).unwrap();
        }
        proves_on_each_backend(&folder);
        folder.run("wtns check").succeeds();
    }
}

#[test]
fn paths_may_have_spaces_and_any_letters() {
    let folder = Folder::cube();
    let place = "mes preuves/証明 №1";
    folder.create_folder(place);
    let inside = |name: &[u8]| folder.path(place).join(OsStr::from_bytes(name));
    let [key, witness, proof, public] =
        ["clé 1.zkey".as_bytes(), b"latin \xe9.wtns", b"a b", b"\xff"].map(inside);
    fs::rename(folder.path("circuit.zkey"), &key).unwrap();
    fs::rename(folder.path("witness.wtns"), &witness).unwrap();
    let run = |line, paths: &[&_]| Outcome::of(folder.command(line).args(paths));
    let verify = "groth16 verify verification_key.json";

    run("groth16 prove", &[&key, &witness, &proof, &public]).succeeds();
    run(verify, &[&public, &proof]).succeeds();
    run("groth16 prove-batch", &[&key, &inside(b""), &witness]).succeeds();
    let [proof, public] = [&b"latin \xe9.proof.json"[..], b"latin \xe9.public.json"].map(inside);
    run(verify, &[&public, &proof]).succeeds();
    run("wtns check", &[&key, &witness]).fails(2, &["証明 №1/clé 1.zkey: "]);
}

#[test]
fn a_witness_may_come_from_a_pipe_and_a_proof_may_go_to_one() {
    let folder = Folder::cube();
    let script = r#"cat witness.wtns |
        "$0" groth16 prove circuit.zkey /dev/stdin /dev/stdout public.json | cat >proof.json"#;
    folder.proves_by(&mut folder.shell(script));
}

#[test]
fn a_dash_is_a_standard_stream() {
    let folder = Folder::cube();
    let script =
        r#"cat witness.wtns | "$0" groth16 prove circuit.zkey - - public.json >proof.json"#;
    folder.proves_by(&mut folder.shell(script));
    let script = r#""$0" groth16 verify verification_key.json public.json - <proof.json"#;
    Outcome::of(&mut folder.shell(script)).succeeds();

    let key = folder.read("verification_key.json");
    let export = |to| folder.run(&format!("zkev circuit.zkey {to}")).succeeds();
    assert_eq!(export("-").stdout.as_bytes(), key);
    assert!(!folder.path("-").exists());
    export("./-");
    assert_eq!(folder.read("-"), key);
    folder.refuses("r1cs info -", 2, &["-: is empty"]);
}

#[test]
fn every_command_takes_odd_paths() {
    let folder = Folder::compiled("cube", "bn128");
    let odd = |word: &str| {
        [
            b"\xe9 ",
            "証明 ".as_bytes(),
            word.replace('/', " ").as_bytes(),
        ]
        .concat()
    };
    let rename = |word: &str| {
        if word.contains('.') {
            OsStr::from_bytes(&odd(word)).to_owned()
        } else {
            word.into()
        }
    };
    for name in ["circuit.r1cs", "circuit_js/circuit.wasm", "input.json"] {
        fs::rename(folder.path(name), folder.path(rename(name))).unwrap();
    }
    for line in [
        "r1cs info circuit.r1cs",
        "wtns calculate circuit_js/circuit.wasm input.json witness.wtns",
        "wtns check circuit.r1cs witness.wtns",
        "bench setup --r1cs circuit.r1cs --save pot.ptau --runs 1 --json --device cpu",
        "groth16 setup circuit.r1cs pot.ptau circuit.zkey --trace trace.json",
        "groth16 dev-setup circuit.r1cs circuit.zkey --device cpu",
        "zkey check circuit.zkey",
        "zkey export verificationkey circuit.zkey key.json",
        "groth16 fullprove input.json circuit_js/circuit.wasm circuit.zkey proof.json public.json",
        "groth16 verify key.json public.json proof.json",
        "zkey export soliditycalldata public.json proof.json",
        "shockwave index circuit.r1cs verifier.key",
        "shockwave prove circuit.r1cs witness.wtns proof.bin public.json",
        "shockwave verify verifier.key public.json proof.bin",
    ] {
        Outcome::of(folder.command("").args(line.split(' ').map(rename))).succeeds();
    }
}

#[test]
fn a_second_run_replaces_the_proof_with_a_fresh_one() {
    let folder = Folder::cube();
    let [first, second] = [(); 2].map(|()| {
        folder.run(PROVE).succeeds();
        folder.run(VERIFY).succeeds();
        folder.json("proof.json")
    });
    for point in ["pi_a", "pi_b", "pi_c"] {
        assert_ne!(first[point], second[point]);
    }
}
