//! Signals, and inputs that change, in the middle of a command.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::time::Duration;

use super::folder::{Folder, Outcome, PROGRAM};

#[test]
fn a_signal_leaves_no_partial_file_and_no_half_of_a_pair() {
    const PIPE_CAPACITY: usize = 1 << 16;
    let folder = Folder::cube();
    folder.proves("");
    let before = folder.contents("");
    for signal in [1, 2, 15] {
        // The signals go to a full pipe, so the command waits there with its new proof not yet renamed.
        let (_reader, mut writer) = io::pipe().unwrap();
        writer.write_all(&[0; PIPE_CAPACITY]).unwrap();
        let mut command = folder.tool("env", "--default-signal");
        command.args([
            PROGRAM,
            "g16p",
            "circuit.zkey",
            "witness.wtns",
            "proof.json",
            "-",
        ]);
        let mut child = command.stdout(writer).spawn().unwrap();
        let is_staged = |entry: io::Result<fs::DirEntry>| {
            let entry = entry.unwrap();
            !before.contains_key(&entry.file_name())
                && entry.metadata().is_ok_and(|it| it.len() > 0)
        };
        while !folder.path("").read_dir().unwrap().any(is_staged) {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::sleep(Duration::from_millis(5));
        }
        Outcome::of(&mut folder.shell(&format!("kill -{signal} {}", child.id()))).succeeds();
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert!(before == folder.contents(""), "signal {signal}");
    }
}

#[test]
fn an_input_that_is_cut_is_named() {
    let folder = Folder::cube();
    folder
        .run("bench setup --r1cs circuit.r1cs --save pot.ptau --runs 1 --device cpu")
        .succeeds();
    Outcome::of(&mut folder.tool("mkfifo", "late")).succeeds();
    // Each command has mapped the first file by the time that it waits for the second.
    for (line, first, second) in [
        ("g16p first late", "circuit.zkey", "witness.wtns"),
        (
            "groth16 prove-batch first . late",
            "circuit.zkey",
            "witness.wtns",
        ),
        ("g16s first late", "circuit.r1cs", "pot.ptau"),
        ("wtns check first late", "circuit.r1cs", "witness.wtns"),
        (
            "shockwave prove first late proof.bin public.json",
            "circuit.r1cs",
            "witness.wtns",
        ),
    ] {
        for kept in [0, 40] {
            folder.write("first", folder.read(first));
            let names = Vec::from_iter(folder.contents("").into_keys());
            let child = folder.command(line).stderr(Stdio::piped()).spawn().unwrap();
            let mut pipe = File::options()
                .write(true)
                .open(folder.path("late"))
                .unwrap();
            folder.write("first", &folder.read(first)[..kept]);
            pipe.write_all(&folder.read(second)).unwrap();
            drop(pipe);

            let output = child.wait_with_output().unwrap();
            let log = String::from_utf8_lossy(&output.stderr);
            assert_eq!(output.status.code(), Some(2), "{line}: {log}");
            // A batch loads its key meanwhile, and if that was quicker it names the job too.
            let log = log.replacen("error: late: ", "error: ", 1);
            assert!(
                log.starts_with("error: first: changed while"),
                "{line}: {log}"
            );
            assert_eq!(names, Vec::from_iter(folder.contents("").into_keys()));
        }
    }
}

#[test]
fn a_signal_ends_a_contribution_that_would_take_years() {
    let folder = Folder::cube();
    let before = folder.contents("");
    let line =
        format!("--default-signal {PROGRAM} zkb circuit.zkey new.zkey 01 60 --beacon-limit 60");
    let mut child = folder.tool("env", &line).spawn().unwrap();
    let has_draft = || folder.path("").read_dir().unwrap().count() > before.len();
    // An earlier temporary file only tries the folder, and is gone at once.
    while !(0..3).all(|_| {
        std::thread::sleep(Duration::from_millis(20));
        has_draft()
    }) {
        assert!(child.try_wait().unwrap().is_none());
    }
    Outcome::of(&mut folder.shell(&format!("kill -2 {}", child.id()))).succeeds();
    assert_eq!(child.wait().unwrap().signal(), Some(2));
    assert!(before == folder.contents(""));
}
