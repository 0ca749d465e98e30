//! The trusted setup beside snarkjs's: the same bytes, and each tool carrying on from the other.

use proofmill_testkit::accelerator_name;

use crate::folder::{EXPORT, Folder, Outcome, VERIFY};
use crate::sections::Sections;

/// Runs a line with each tool, for which `OUT` is `name` and a file of snarkjs's, and compares them. What snarkjs
/// prints of the first hash in its log must be in ours.
#[track_caller]
fn same_bytes(folder: &Folder, line: &str, name: &str) {
    let theirs = folder.snarkjs(&line.replace("OUT", &format!("their_{name}")));
    let ours = folder.run(&line.replace("OUT", name)).succeeds();
    assert!(
        folder.read(name) == folder.read(&format!("their_{name}")),
        "{line}"
    );
    ours.logs(&Vec::from_iter(hash_lines(&theirs).rev().take(4)));
}

fn hash_lines(snarkjs: &Outcome) -> impl DoubleEndedIterator<Item = &str> {
    (snarkjs.stdout.lines().filter(|line| line.starts_with('\t'))).map(str::trim)
}

/// Both tools accept it, and show the same hashes. snarkjs also shows the first challenge.
#[track_caller]
fn both_verify(folder: &Folder, line: &str) {
    let theirs = folder.snarkjs(line);
    let ours = folder.run(line).succeeds().prints(&["OK!"]);
    let hashes = ours.stdout.lines().filter(|line| line.starts_with("    "));
    let hashes = Vec::from_iter(hashes.map(str::trim));
    assert!(!hashes.is_empty());
    theirs.prints(&["Ok!"]).prints(&hashes);
}

fn take_turns(curve: &str) {
    let folder = Folder::compiled("cube", curve);
    let run = |line: &str| folder.run(line).succeeds();
    let device = accelerator_name();
    same_bytes(&folder, &format!("ptn {curve} 4 OUT"), "0.ptau");
    run(&format!(
        "ptc 0.ptau 1.ptau --name=Ada -e=one --device {device}"
    ));
    folder.snarkjs("ptc 1.ptau 2.ptau -n=Bob -e=two");
    same_bytes(&folder, "ptec 2.ptau OUT", "first");
    run(&format!("ptcc {curve} first -e=three"));
    same_bytes(&folder, "ptir 2.ptau first.response OUT -name=Cy", "3.ptau");
    run("ptec 3.ptau");
    folder.snarkjs(&format!("ptcc {curve} challenge response -e=four"));
    same_bytes(
        &folder,
        "ptir 2.ptau first.response OUT -name=Cy -nopoints",
        "bare.ptau",
    );
    run("ptir bare.ptau response 4.ptau -nocheck");
    run("ptir 3.ptau response again.ptau");
    assert!(folder.read("4.ptau") == folder.read("again.ptau"));
    let long_name = format!("é{}😀x", "n".repeat(62));
    same_bytes(
        &folder,
        &format!("ptb 4.ptau OUT 00FFa5 10 -n={long_name}"),
        "5.ptau",
    );
    same_bytes(&folder, "pt2 5.ptau OUT", "pot.ptau");
    both_verify(&folder, "powersoftau verify pot.ptau");

    folder.snarkjs("ptt their_pot.ptau");
    run("ptt pot.ptau");
    for name in ["pot_01.ptau", "pot_02.ptau", "pot_03.ptau"] {
        assert!(folder.read(name) == folder.read(&format!("their_{name}")));
        run(&format!("ptv {name}"));
    }
    // snarkjs can neither truncate the unprepared file, nor verify one that it prepares afterwards.
    run("ptt 5.ptau");
    run(&format!("pt2 5_03.ptau small.ptau --device {device}"));
    folder.snarkjs("ptv small.ptau").prints(&["Ok!"]);

    // The cube's domain is that of power 3, whose largest basis lacks a power.
    for (unprepared, prepared) in [("5_03.ptau", "small.ptau"), ("5.ptau", "pot.ptau")] {
        same_bytes(
            &folder,
            &format!("g16s circuit.r1cs {prepared} OUT"),
            "0.zkey",
        );
        run(&format!("g16s circuit.r1cs {unprepared} again.zkey"));
        assert!(folder.read("0.zkey") == folder.read("again.zkey"));
    }
    run(&format!(
        "zkc 0.zkey 1.zkey -name=Ada -entropy=one --device {device}"
    ));
    folder.snarkjs("zkc 1.zkey 2.zkey -e=two");
    same_bytes(&folder, "zkeb 2.zkey OUT", "0.mpcparams");
    run(&format!("zkbc {curve} 0.mpcparams 1.mpcparams -e=three"));
    folder.snarkjs(&format!("zkbc {curve} 1.mpcparams 2.mpcparams -e=four"));
    same_bytes(&folder, "zkib 2.zkey 2.mpcparams OUT --n=Cy", "3.zkey");
    same_bytes(&folder, "zkb 3.zkey OUT 0123 11 -n=Final", "final.zkey");
    both_verify(&folder, "zkey verify circuit.r1cs pot.ptau final.zkey");
    run("zkvi 0.zkey 5.ptau final.zkey").prints(&["#1 \"Ada\"", "#4 \"Cy\"", "the beacon 0123"]);

    folder.write("circuit.zkey", folder.read("final.zkey"));
    run(EXPORT);
    run("g16f input.json circuit_js/circuit.wasm circuit.zkey");
    folder.snarkjs(VERIFY);
}

#[test]
fn the_two_tools_take_turns_on_bn254() {
    take_turns("bn128");
}

#[test]
fn the_two_tools_take_turns_on_bls12_381() {
    take_turns("bls12381");
}

/// A ceremony of power 3 with one contribution to each phase.
fn started() -> Folder {
    let folder = Folder::cube();
    for line in [
        "ptn bn128 3",
        "ptc powersOfTau3_0000.ptau powersoftau.ptau",
        "g16s",
        "zkc circuit_0000.zkey circuit_final.zkey",
        "ptec powersoftau.ptau",
        "zkeb circuit_final.zkey",
    ] {
        folder.run(line).succeeds();
    }
    folder
}

#[test]
fn defaults_pipes_and_every_set_of_instructions_work() {
    let folder = started();
    for line in [
        "zkey verify",
        "ZKEY VERIFY R1CS",
        "zkvr",
        "zkey verify init",
        "zkey verify --device cpu init",
    ] {
        folder
            .run(line)
            .succeeds()
            .prints(&["Contribution #1\n", "OK!"]);
    }
    assert_eq!(folder.run("zkv -q").succeeds().stdout, "");
    let first = folder.run("zkv circuit.r1cs powersoftau.ptau circuit_0000.zkey");
    first.succeeds().logs(&["anyone can forge"]);
    folder
        .run("g16s circuit.r1cs powersOfTau3_0000.ptau weak0.zkey")
        .succeeds();
    folder.run("zkc weak0.zkey weak1.zkey").succeeds();
    for first in ["zkv circuit.r1cs", "zkvi weak0.zkey"] {
        let weak = folder.run(&format!("{first} powersOfTau3_0000.ptau weak1.zkey"));
        weak.succeeds().logs(&["tau have had no contribution"]);
    }
    let script =
        r#""$0" ptc powersoftau.ptau - -e=hunter2 -v -n="$(printf 'a\033b')" | "$0" ptv -"#;
    let piped = Outcome::of(&mut folder.shell(script)).succeeds();
    assert!(!piped.stderr.contains("hunter2"));
    piped
        .logs(&["multiply points"])
        .prints(&[r#"#2 "a\u{1b}b""#]);

    let script = r#"echo the rest | ("$0" zkc circuit_0000.zkey piped.zkey -q && cat)"#;
    let unread = Outcome::of(&mut folder.shell(script)).succeeds();
    unread.prints(&["the rest"]);
    for line in [
        "ptb powersOfTau3_0000.ptau public.ptau 01 10",
        "ptv public.ptau",
        "zkb circuit_0000.zkey public.zkey 01 10",
        "zkv circuit.r1cs powersoftau.ptau public.zkey",
    ] {
        folder.run(line).succeeds().logs(&["anyone can forge"]);
    }
    let sound = folder.run("zkb circuit_final.zkey sound.zkey 01 10");
    assert!(!sound.succeeds().stderr.contains("forge"));

    folder.run("ptn bls12381 1 bls.ptau").succeeds();
    for old in ["powersoftau.ptau", "bls.ptau"] {
        let files = ["", "portable", "emulated-ifma"].map(|instructions| {
            let mut command = folder.command(&format!("ptb {old} - 0x01 10"));
            let output = command.env("PROOFMILL_CPU", instructions).output().unwrap();
            assert!(output.status.success(), "{instructions}");
            output.stdout
        });
        assert!(files[0] == files[1] && files[0] == files[2]);
    }
}

#[test]
fn mistakes_are_named_and_change_nothing() {
    let folder = started();
    folder.run("ptt powersoftau.ptau").succeeds();
    folder.run("ptcc bn128 challenge").succeeds();
    folder
        .run("ptir powersoftau.ptau challenge.response bare.ptau --nopoints")
        .succeeds();
    folder.run("ptn bls12381 3 bls.ptau").succeeds();
    for (line, phrases) in [
        ("ptn bn129 3", &["no curve \"bn129\"", "bls12381"][..]),
        ("ptn bn128 0", &["from 1 to 28"]),
        ("ptn bn128 29", &["from 1 to 28"]),
        ("ptn bn128 3 powersoftau.ptau", &["with contributions"]),
        ("ptn bn128 3 bare.ptau", &["with contributions"]),
        ("ptc bls.ptau ./bls.ptau", &["the same file"]),
        (
            "zkc circuit_0000.zkey circuit_0000.zkey",
            &["the same file"],
        ),
        ("pt2 bls.ptau bls.ptau", &["the same file"]),
        (
            "ptc missing.ptau new.ptau",
            &["missing.ptau: cannot be read"],
        ),
        (
            "ptc circuit.zkey new.ptau",
            &["circuit.zkey: is a proving key"],
        ),
        (
            "ptc powersoftau_02.ptau new.ptau",
            &["was truncated", "power 3"],
        ),
        ("ptv bare.ptau", &["bare.ptau: has no points"]),
        ("ptb bls.ptau new.ptau 0g 10", &["hexadecimal"]),
        ("ptb bls.ptau new.ptau 012 10", &["hexadecimal"]),
        ("ptb bls.ptau new.ptau 01 9", &["from 10 to 63"]),
        (
            "ptb bls.ptau new.ptau 01 63",
            &["2^63", "years", "--beacon-limit"],
        ),
        (
            "zkb circuit.zkey new.zkey 01 12 --beacon-limit 11",
            &["the limit of 2^11"],
        ),
        (
            "ptcc bn128 challenge",
            &["challenge.response: exists already"],
        ),
        (
            "ptcc bls12381 challenge new",
            &["challenge: ", "check the curve"],
        ),
        (
            "ptcc bn128 powersoftau.ptau new",
            &["is a powers-of-tau file"],
        ),
        (
            "ptir powersoftau.ptau challenge new.ptau",
            &["challenge: ", "but a response"],
        ),
        (
            "zkbc bls12381 circuit.mpcparams new",
            &["circuit.mpcparams: ", "check the curve"],
        ),
        (
            "zkib circuit.zkey circuit_final.zkey new.zkey",
            &["circuit_final.zkey: is a proving key"],
        ),
        (
            "zkv circuit.r1cs bls.ptau",
            &["bls.ptau: is for the curve bls12381"],
        ),
        (
            "zkvi circuit_0000.zkey powersoftau_02.ptau",
            &["power 3 or more"],
        ),
        (
            "zkvi circuit_final.zkey powersoftau.ptau circuit_0000.zkey",
            &["give that one first"],
        ),
    ] {
        folder.refuses(line, 2, phrases);
    }
    folder.refuses(
        "ptc bls.ptau new.ptau --device cuda:99",
        3,
        &["is not usable"],
    );
    let mut full = folder.with_file_limit(2000, false, "ptc bls.ptau new.ptau");
    folder.refuses_by(&mut full, 2, &["new.ptau: cannot be written"]);

    folder.refuses("ptv bls.ptau", 1, &["bls.ptau: has had no contribution"]);
    folder.refuses(
        "zkv circuit.r1cs powersoftau.ptau circuit.zkey",
        1,
        &["circuit.zkey: its alpha"],
    );
    let mut damaged = Sections::of(&folder.read("powersoftau.ptau"));
    damaged.get(4)[64..192].rotate_left(64);
    folder.write("damaged.ptau", damaged.bytes());
    for line in ["ptv damaged.ptau", "ptc damaged.ptau new.ptau"] {
        let line = format!("{line} --device {}", accelerator_name());
        folder.refuses(&line, 1, &["damaged.ptau: ", "not successive powers"]);
    }
}
