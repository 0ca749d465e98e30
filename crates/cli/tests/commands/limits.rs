//! Input past a limit of docs/limits.md is refused, without being read to its end.

use std::fs::File;

use crate::folder::{Folder, VERIFY};

#[test]
fn a_file_past_its_size_is_refused() {
    let folder = Folder::cube();
    folder.proves("");
    let calculate = "wtns calculate circuit.wasm input.json new.wtns";
    folder.write("circuit.wasm", b"\0asm\x01\0\0\0");
    for (name, line, mebibytes) in [
        ("verification_key.json", VERIFY, 256),
        ("public.json", VERIFY, 256),
        ("proof.json", VERIFY, 256),
        ("input.json", calculate, 256),
        ("circuit.wasm", calculate, 1024),
    ] {
        let file = File::options().write(true).open(folder.path(name)).unwrap();
        let length = file.metadata().unwrap().len();
        file.set_len((mebibytes << 20) + 1).unwrap();
        let phrase = format!("{name}: is larger than {mebibytes} MiB");
        folder.run(line).fails(2, &[&phrase]);
        file.set_len(length).unwrap();
    }
}

#[test]
fn a_list_past_its_length_is_refused() {
    let folder = Folder::cube();
    folder.proves("");
    let zeros = |count: usize| format!("[{}0]", "0,".repeat(count - 1));
    folder.write("public.json", zeros(1 << 22));
    folder.refuses(VERIFY, 1, &["is 4194304, but the key takes 2"]);
    folder.write("public.json", zeros((1 << 22) + 1));
    for line in [VERIFY, "zkey export soliditycalldata"] {
        folder.refuses(line, 2, &["public.json: has a list of more than 4194304"]);
    }
}

#[test]
fn an_endless_input_is_refused() {
    let folder = Folder::cube();
    for (script, phrase) in [
        (r#""$0" r1cs info /dev/zero"#, "is not a circuit"),
        (
            r#"yes '[' | "$0" groth16 verify -"#,
            "is larger than 256 MiB",
        ),
    ] {
        folder.refuses_by(&mut folder.shell(script), 2, &[phrase]);
    }
}

#[test]
fn nesting_in_a_verifiers_files_does_not_grow_the_stack() {
    let folder = Folder::cube();
    folder.proves("");
    let deep = ["[".repeat(1 << 20), "]".repeat(1 << 20)].concat();
    let proof = String::from_utf8(folder.read("proof.json")).unwrap();
    let with_member = |name| proof.replacen("\"pi_a\"", &format!("\"{name}\": {deep}, \"old\""), 1);
    folder.write(
        "proof.json",
        proof.replacen('{', &format!("{{\"note\": {deep},"), 1),
    );
    folder.run(VERIFY).succeeds();

    folder.write("public.json", format!("[35, {deep}]"));
    folder.refuses(VERIFY, 2, &["signal[1] is not an integer"]);
    folder.write("proof.json", with_member("pi_a"));
    folder.refuses(VERIFY, 2, &["pi_a is not a list of 3 coordinates"]);
}

#[test]
fn a_number_of_a_million_digits_is_out_of_range() {
    let folder = Folder::cube();
    folder.proves("");
    folder.write("public.json", format!("[35, {}]", "9".repeat(1 << 20)));
    let outcome = folder.refuses(VERIFY, 1, &["index 1 is negative or not below"]);
    assert!(outcome.stderr.len() < 200);
}
