//! `groth16 prove-batch` from inputs, in files or in JSON Lines.

use std::io::Write;
use std::process::Stdio;
use std::time::{Duration, Instant};

use proofmill_testkit::accelerator_name;

use crate::batch::{BATCH, assert_proved, with_output_folder};
use crate::folder::{Folder, Outcome};

fn inputs(x: u32) -> String {
    format!(r#"{{"x": {x}, "offset": 5}}"#)
}

#[test]
fn input_files_and_witnesses_may_share_a_batch() {
    for device in ["cpu", &accelerator_name()] {
        let folder = with_output_folder();
        let names: Vec<_> = (0..12).map(|x| format!("job{x}")).collect();
        let mut expected: Vec<_> = names.iter().map(String::as_str).zip(0..).collect();
        let mut line = format!("{BATCH} witness.wtns --wasm circuit.wasm --device {device}");
        for (name, x) in &expected {
            folder.write(&format!("{name}.json"), inputs(*x).replace(',', ",\n"));
            line += &format!(" {name}.json");
        }
        folder.run(&line).succeeds().logs(&["13 in all"]);
        expected.push(("witness", 3));
        assert_proved(&folder, &expected);
    }
}

#[test]
fn lines_are_read_as_people_save_them_and_numbered_as_editors_do() {
    let [one, two, three] = [1, 2, 3].map(inputs);
    // The second is longer than a block of the reader.
    let two = two + &" ".repeat(150_000);
    let text = format!("\u{feff}{one}\r\n\r\n \t\n{two}\n\u{feff}{three}");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    for (file, contents) in [
        ("a.jsonl", text.clone().into_bytes()),
        ("a.NDJSON", utf16(u16::to_le_bytes)),
        ("a.json", utf16(u16::to_be_bytes)),
    ] {
        let folder = with_output_folder();
        folder.write(file, contents);
        let outcome = folder.run(&format!("{BATCH} {file}")).succeeds();
        outcome.logs(&["with circuit.wasm", "3 in all"]);
        assert_proved(&folder, &[("a-1", 1), ("a-4", 2), ("a-5", 3)]);
    }
}

#[test]
fn a_bad_line_fails_alone_and_is_named_without_its_values() {
    let folder = with_output_folder();
    let mut text = b"{\"x\": 987654321, \n{\"y\": 987654321}\n\xff\xfe\n".to_vec();
    text.extend(format!("{}\n[987654321]\n", inputs(4)).bytes());
    folder.write("a.jsonl", text);
    let phrases = [
        "error: a.jsonl:1: is not valid JSON",
        "error: a.jsonl:2: `y` is not an input",
        "error: a.jsonl:3: ",
        "error: a.jsonl:5: does not start with {",
        "4 of 5 inputs",
    ];
    let outcome = folder.run(&format!("{BATCH} a.jsonl -v"));
    assert!(!outcome.fails(2, &phrases).stderr.contains("987654321"));
    assert_proved(&folder, &[("a-4", 4)]);
}

#[test]
fn a_line_is_named_even_if_the_generator_or_the_key_gets_the_blame() {
    let folder = with_output_folder();
    let source = String::from_utf8(folder.read("circuit.circom")).unwrap();
    folder.write("circuit.circom", source.replace("+ offset", "- offset"));
    Outcome::of(&mut folder.tool("circom2", "circuit.circom --wasm --O1")).succeeds();
    folder.remove("circuit.wasm");
    folder.write("a.jsonl", inputs(1));
    let phrase = "error: a.jsonl:1: circuit_js/circuit.wasm: no valid proof";
    folder.run(&format!("{BATCH} a.jsonl")).fails(1, &[phrase]);
}

#[test]
fn a_pipe_is_proved_line_by_line_as_it_comes() {
    let folder = with_output_folder();
    let mut command = folder.command(&format!("{BATCH} - --wasm circuit.wasm --device cpu -q"));
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    writeln!(pipe, "{}", inputs(1)).unwrap();
    let start = Instant::now();
    while !folder.path("out/line-1.public.json").exists() {
        assert!(start.elapsed() < Duration::from_secs(120));
        std::thread::sleep(Duration::from_millis(10));
    }
    write!(pipe, "\n{}", inputs(2)).unwrap();
    drop(pipe);
    assert!(child.wait().unwrap().success());
    assert_proved(&folder, &[("line-1", 1), ("line-3", 2)]);
}

#[test]
fn the_proofs_of_earlier_lines_are_never_overwritten_unless_asked() {
    let folder = with_output_folder();
    let batch = format!("{BATCH} a.jsonl");
    folder.write("a.jsonl", format!("\n{}\n{}", inputs(1), inputs(2)));
    folder.run(&batch).succeeds();
    folder.write("a.jsonl", format!("{}\n{}\n{{}}", inputs(3), inputs(4)));
    let phrases = ["out/a-2.proof.json: exists already", "--overwrite"];
    folder.run(&batch).fails(2, &phrases);
    assert_proved(&folder, &[("a-2", 1), ("a-3", 2)]);
    let outcome = folder.run(&format!("{batch} --overwrite"));
    outcome.fails(2, &["a.jsonl:3: gives 0 of"]);
    assert_proved(&folder, &[("a-1", 3), ("a-2", 4)]);
}

#[test]
fn mistakes_that_concern_all_the_inputs_are_refused_up_front() {
    let folder = Folder::cube();
    folder.write("a.jsonl", inputs(1));
    folder.write("blank.jsonl", "\u{feff}\r\n\n");
    folder.write("packed.jsonl", b"\x1f\x8b\x08\0");
    folder.write("other.zkey", folder.read("circuit.zkey"));
    folder.write("dense.zkey", Folder::dense("bn254", 3).read("circuit.zkey"));
    for (arguments, status, phrase) in [
        ("other.zkey . input.json", 2, "other_js/other.wasm; give it"),
        ("dense.zkey . a.jsonl --wasm circuit.wasm", 2, "6 wires"),
        ("circuit.zkey . circuit.wasm a.jsonl", 2, "as --wasm"),
        ("circuit.zkey . input.json a.jsonl", 2, "give it alone"),
        ("circuit.zkey . blank.jsonl", 2, "blank.jsonl: is empty"),
        ("circuit.zkey . packed.jsonl", 2, "unpack it first"),
        ("circuit.zkey . absent.jsonl", 2, "absent.jsonl: cannot"),
        ("circuit.zkey absent a.jsonl", 2, "absent: is not a folder"),
        ("circuit.zkey . a.jsonl", 3, "is not usable"),
    ] {
        let line = format!("groth16 prove-batch {arguments} --device cuda:99");
        folder.refuses(&line, status, &[phrase]);
    }
    let script = r#"true | "$0" groth16 prove-batch circuit.zkey . - --wasm circuit.wasm"#;
    folder.refuses_by(&mut folder.shell(script), 2, &["-: is empty"]);
}
