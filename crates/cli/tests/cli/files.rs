//! Files that are odd but valid, and odd places for them.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::os::unix::ffi::OsStrExt;

use proofmill_testkit::accelerator_name;

use crate::folder::{Folder, Outcome, PROGRAM, PROVE, VERIFY};
use crate::sections::{HEADING_BYTES, Sections};

const UNKNOWN_SECTION: u32 = 77;

fn proves_on_each_backend(folder: &Folder) {
    for device in ["cpu", &accelerator_name()] {
        folder.proves(&format!("--device {device}"));
    }
}

/// Runs a script of `sh` in which `$0` is the program.
fn shell(folder: &Folder, script: &str) -> std::process::Command {
    let mut command = folder.tool("sh", "-c");
    command.args([script, PROGRAM]);
    command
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
        for name in ["circuit.zkey", "witness.wtns"] {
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
    folder.proves_by(&mut shell(&folder, script));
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

#[test]
fn a_write_that_is_cut_off_leaves_the_earlier_file() {
    let folder = Folder::cube();
    let before = folder.contents("");
    let set_up =
        r#"ulimit -c 0; ulimit -f 1; exec "$0" groth16 dev-setup circuit.r1cs circuit.zkey"#;

    // With the signal ignored, the limit on a file's size acts as a full disk does.
    Outcome::of(&mut shell(&folder, &format!("trap '' XFSZ; {set_up}")))
        .fails(2, &["circuit.zkey: cannot be written"]);
    assert!(before == folder.contents(""));

    let killed = Outcome::of(&mut shell(&folder, set_up));
    assert_eq!(killed.status, None, "{killed:?}");
    let mut after = folder.contents("");
    after.retain(|name, _| !name.as_bytes().ends_with(b".partial"));
    assert!(before == after);
}
