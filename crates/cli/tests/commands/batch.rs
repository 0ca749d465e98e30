//! `groth16 prove-batch`

use proofmill_testkit::accelerator_name;
use serde_json::json;

use crate::folder::{Folder, Outcome, PROGRAM};

pub const BATCH: &str = "groth16 prove-batch circuit.zkey out";

pub fn with_output_folder() -> Folder {
    let folder = Folder::cube();
    folder.create_folder("out");
    folder
}

/// Asserts that `out` holds valid proofs of the cube with these names and secrets, and no more.
#[track_caller]
pub fn assert_proved(folder: &Folder, expected: &[(&str, u32)]) {
    let written: Vec<_> = folder.contents("out").into_keys().collect();
    assert_eq!(written.len(), 2 * expected.len(), "{written:?}");
    for (name, x) in expected {
        let [public, proof] = ["public", "proof"].map(|kind| format!("out/{name}.{kind}.json"));
        let output = x.pow(3) + x + 5;
        assert_eq!(folder.json(&public), json!([output.to_string(), "5"]));
        let verify = format!("groth16 verify verification_key.json {public} {proof}");
        folder.run(&verify).succeeds();
    }
}

#[test]
fn every_witness_gets_its_own_proof() {
    for device in ["cpu", &accelerator_name()] {
        let folder = with_output_folder();
        let names: Vec<_> = (0..40).map(|x| format!("job.{x}")).collect();
        let expected: Vec<_> = names.iter().map(String::as_str).zip(0..).collect();
        let mut line = format!("{BATCH} --device {device}");
        for (name, x) in &expected {
            folder.write_cube_witness(&format!("{name}.wtns"), *x, 0);
            line += &format!(" {name}.wtns");
        }
        let outcome = folder.run(&line).succeeds();
        outcome.logs(&[&format!("on {device}"), "40 in all"]);
        assert_proved(&folder, &expected);
    }
}

#[test]
fn a_bad_witness_fails_alone_and_the_worst_failure_is_the_status() {
    let wrong = "error: wrong.wtns: no valid proof";
    let absent = "error: absent.wtns: cannot";
    let foreign = "error: foreign.wtns: has 6";
    for (bad, status, phrases) in [
        ("wrong.wtns", 1, &[wrong, "1 of 3 witnesses"][..]),
        ("absent.wtns wrong.wtns", 2, &[absent, wrong, "2 of 4"]),
        ("wrong.wtns foreign.wtns", 2, &[wrong, foreign, "2 of 4"]),
    ] {
        let folder = with_output_folder();
        folder.write_cube_witness("wrong.wtns", 2, 1);
        folder.write_cube_witness("last.wtns", 4, 0);
        folder.write(
            "foreign.wtns",
            Folder::dense("bn254", 3).read("witness.wtns"),
        );
        let line = format!("{BATCH} witness.wtns {bad} last.wtns -q");
        folder.run(&line).fails(status, phrases);
        assert_proved(&folder, &[("witness", 3), ("last", 4)]);
    }
}

#[test]
fn an_output_that_cannot_be_written_fails_alone_and_leaves_no_half() {
    for witnesses in ["blocked.wtns witness.wtns", "witness.wtns blocked.wtns"] {
        let folder = with_output_folder();
        folder.write_cube_witness("blocked.wtns", 2, 0);
        folder.create_folder("out/blocked.public.json");
        let outcome = folder.run(&format!("{BATCH} {witnesses} --overwrite"));
        outcome.fails(2, &["out/blocked.public.json: is a folder", "1 of 2"]);
        assert_proved(&folder, &[("witness", 3)]);
    }
}

#[test]
fn witnesses_of_one_name_are_told_apart_by_their_folders() {
    let folder = with_output_folder();
    for (place, x) in [("jobs/1", 1), ("jobs/2/retry", 2)] {
        folder.create_folder(place);
        folder.write_cube_witness(&format!("{place}/witness.wtns"), x, 0);
    }
    let mut command = folder.command(&format!("{BATCH} ./jobs/1/witness.wtns"));
    // The program sees its own folder with links resolved.
    let absolute = folder.path("jobs/2/retry/witness.wtns").canonicalize();
    Outcome::of(command.arg(absolute.unwrap())).succeeds();
    assert_proved(&folder, &[("1-witness", 1), ("2-retry-witness", 2)]);
}

#[test]
fn a_second_call_never_overwrites_the_proofs_of_the_first_unless_asked() {
    let folder = with_output_folder();
    for (place, x) in [("day1/a", 1), ("day1/b", 2), ("day2/a", 3), ("day2/b", 4)] {
        folder.create_folder(place);
        folder.write_cube_witness(&format!("{place}/witness.wtns"), x, 0);
    }
    let batch = |day| format!("{BATCH} {day}/a/witness.wtns {day}/b/witness.wtns");
    folder.run(&batch("day1")).succeeds();
    folder.run(&batch("day2")).fails(
        2,
        &["out/a-witness.proof.json: exists already", "--overwrite"],
    );
    assert_proved(&folder, &[("a-witness", 1), ("b-witness", 2)]);

    folder.write_cube_witness("day2/b/witness.wtns", 4, 1);
    folder
        .run(&(batch("day2") + " --overwrite"))
        .fails(1, &["1 of 2"]);
    assert_proved(&folder, &[("a-witness", 3)]);

    // Not even then is a file of another kind replaced or removed.
    folder.write("out/b-witness.public.json", "my notes");
    folder
        .run(&(batch("day2") + " --overwrite"))
        .fails(1, &["would be overwritten"]);
    folder
        .run(&(batch("day1") + " --overwrite"))
        .fails(2, &["would be overwritten"]);
    assert_eq!(folder.read("out/b-witness.public.json"), b"my notes");
}

#[test]
fn of_batches_that_race_for_one_name_only_one_succeeds() {
    let folder = with_output_folder();
    let winners = std::thread::scope(|scope| {
        let racers = [1, 2, 3, 4].map(|x| {
            folder.create_folder(&x.to_string());
            folder.write_cube_witness(&format!("{x}/witness.wtns"), x, 0);
            let mut command = folder.command(&format!("{BATCH} {x}/witness.wtns"));
            scope.spawn(move || {
                (Outcome::of(&mut command).status == Some(0)).then_some(("witness", x))
            })
        });
        Vec::from_iter(racers.into_iter().filter_map(|racer| racer.join().unwrap()))
    });
    assert_eq!(winners.len(), 1);
    assert_proved(&folder, &winners);
}

#[test]
fn mistakes_that_concern_the_whole_batch_are_refused_up_front() {
    let folder = Folder::cube();
    folder.write_cube_witness("witness.bin", 2, 0);
    for (arguments, phrase) in [
        (". witness.wtns ./witness.wtns", "would both be proved"),
        (". witness.wtns witness.bin", "witness.wtns and witness.bin"),
        ("absent witness.wtns", "absent: is not a folder"),
        ("witness.bin witness.wtns", "name it before the witnesses"),
        ("/proc witness.wtns", "/proc: cannot be written"),
        (".", "<witness.wtns|input.json|inputs.jsonl>"),
        (". witness.wtns --trace witness.proof.json", "overwritten"),
    ] {
        let line = format!("groth16 prove-batch circuit.zkey {arguments} --device cuda:99");
        folder.refuses(&line, 2, &[phrase]);
    }
}

#[test]
fn a_terminal_shows_a_bar_that_log_lines_never_run_into() {
    const ERASE_LINE: &str = "\x1b[2K";
    let folder = with_output_folder();
    folder.write_cube_witness("wrong.wtns", 2, 1);
    let batch = format!("{BATCH} absent.wtns witness.wtns wrong.wtns");
    let on_terminal = |flags: &str| {
        let mut command = folder.tool("script", "--quiet --return /dev/null --command");
        command.arg(format!("\"$PROGRAM\" {batch} {flags}"));
        command.envs([("PROGRAM", PROGRAM), ("TERM", "xterm"), ("SHELL", "sh")]);
        Outcome::of(&mut command).fails(2, &[]).stdout
    };

    let shown = on_terminal("");
    assert!(shown.contains(" left"), "{shown:?}");
    let lines = shown
        .lines()
        .filter_map(|line| line.rsplit(ERASE_LINE).next());
    let left_on_screen: Vec<_> = lines.map(|line| line.trim_matches('\r')).collect();
    assert_eq!(left_on_screen.len(), 3, "{shown:?}");
    let is_whole = |line: &&str| line.starts_with("error: ") && !line.contains(" left");
    assert!(left_on_screen.iter().all(is_whole), "{shown:?}");

    assert!(!on_terminal("-q").contains(" left"));
    assert!(!folder.run(&batch).stderr.contains(" left"));
}
