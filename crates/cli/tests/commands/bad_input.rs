//! Each refusal has its exit status, names the file and the cause, and changes no file.

use proofmill_testkit::accelerator_name;

use crate::folder::{EXPORT, Folder, PROVE};
use crate::sections::{HEADING_BYTES, Sections};

const CHECK: &str = "wtns check circuit.r1cs witness.wtns";
const SET_UP: &str = "groth16 dev-setup circuit.r1cs new.zkey";

#[test]
fn a_wrong_witness_points_to_the_check_that_names_the_constraint() {
    let folder = Folder::cube();
    folder.run(CHECK).succeeds().prints(&["OK!", "2 in all"]);
    folder.write_cube_witness("witness.wtns", 3, 1);
    let phrases = ["witness.wtns: ", "wtns check", "zkey verify"];
    folder.refuses(PROVE, 1, &phrases);

    // An earlier pair must stay as it is.
    folder.write_cube_witness("right.wtns", 3, 0);
    folder
        .run(&PROVE.replace("witness.wtns", "right.wtns"))
        .succeeds();
    for device in ["cpu", &accelerator_name()] {
        folder.refuses(&format!("{PROVE} --device {device}"), 1, &phrases);
    }
    folder.refuses(CHECK, 1, &["witness.wtns: ", "1 of 2 constraints: 1 "]);
}

#[test]
fn one_flipped_bit_in_a_point_of_the_key_gives_no_proof() {
    let folder = Folder::cube();
    let mut key = Sections::of(&folder.read("circuit.zkey"));
    key.get(9)[70] ^= 1;
    folder.write("circuit.zkey", key.bytes());
    folder.refuses(PROVE, 1, &["the witness or the key is wrong"]);
}

#[test]
fn a_witness_of_another_circuit_is_refused_with_both_sides_named() {
    let folder = Folder::cube();
    for (curve, phrases) in [
        ("bn254", ["witness.wtns: ", "6 values", "5 wires"]),
        ("bls12-381", ["witness.wtns: ", "bls12381", "bn128"]),
    ] {
        folder.write("witness.wtns", Folder::dense(curve, 3).read("witness.wtns"));
        folder.refuses(PROVE, 2, &phrases);
        folder.refuses(CHECK, 2, &phrases);
    }
}

#[test]
fn misplaced_arguments_are_called_what_they_are() {
    let folder = Folder::cube();
    folder.write("empty", "");
    folder.write("pointer", "version https://git-lfs.github.com/spec/v1\n");
    folder.create_folder("build");
    for (files, phrase) in [
        ("witness.wtns circuit.zkey", "witness.wtns: is a witness"),
        ("circuit.r1cs witness.wtns", "circuit.r1cs: is a circuit"),
        ("circuit.zkey input.json", "input.json: is a JSON document"),
        ("circuit.circom witness.wtns", "circuit.circom: is not a"),
        ("empty witness.wtns", "empty: is empty"),
        ("pointer witness.wtns", "git lfs pull"),
        ("build witness.wtns", "build: is a folder"),
        ("circuit.zkey absent.wtns", "absent.wtns: cannot be read"),
    ] {
        let line = format!("groth16 prove {files} proof.json public.json");
        folder.refuses(&line, 2, &[phrase]);
    }
    let swapped = "wtns check witness.wtns circuit.r1cs";
    folder.refuses(swapped, 2, &["witness.wtns: ", "order of the arguments"]);
}

#[test]
fn bad_outputs_are_refused_before_a_device_is_opened() {
    let folder = Folder::cube();
    folder.create_folder("build");
    for (outputs, phrases) in [
        ("a.json gone/b.json", ["gone/b.json: ", "does not exist"]),
        ("build b.json", ["build: ", "is a folder"]),
        ("a.json ./a.json", ["./a.json: ", "the same file as a.json"]),
        ("circuit.zkey b.json", ["circuit.zkey: ", "overwritten"]),
        (
            "a.json b.json --trace gone/t",
            ["gone/t: ", "does not exist"],
        ),
        ("a.json b.json --trace b.json", ["b.json: ", "overwritten"]),
    ] {
        let line = format!("groth16 prove circuit.zkey witness.wtns {outputs} --device cuda:99");
        folder.refuses(&line, 2, &phrases);
    }
    let set_up = "groth16 dev-setup circuit.r1cs gone/new.zkey --device cuda:99";
    folder.refuses(set_up, 2, &["gone/new.zkey: ", "does not exist"]);
}

#[test]
fn a_file_cut_at_or_inside_any_section_names_the_section() {
    for (name, line) in [
        ("circuit.zkey", PROVE),
        ("circuit.zkey", EXPORT),
        ("witness.wtns", PROVE),
        ("circuit.r1cs", CHECK),
        ("circuit.r1cs", SET_UP),
    ] {
        let folder = Folder::cube();
        let whole = folder.read(name);
        let mut end = HEADING_BYTES;
        for (id, contents) in Sections::of(&whole).list {
            let start = end + HEADING_BYTES;
            end = start + contents.len();
            // A circuit is whole without its labels, which follow its header.
            let is_whole = |cut| cut == whole.len() || (name, id, cut) == ("circuit.r1cs", 1, end);
            for cut in [start, end - 1, end]
                .into_iter()
                .filter(|&cut| !is_whole(cut))
            {
                folder.write(name, &whole[..cut]);
                let section = format!("section {id} (");
                folder.refuses(line, 2, &[name, "is cut short", &section]);
            }
        }
    }
}

#[test]
fn counts_and_indices_out_of_range_are_refused() {
    // Offsets: a header starts with one or two primes of 4 + 32 bytes, and a list with its count.
    for (name, id, offset, number, cause) in [
        ("circuit.zkey", 2, 72, u32::MAX, "for 4294967295 items"),
        ("circuit.zkey", 2, 76, 5, "5 public signals among 5 wires"),
        ("circuit.zkey", 2, 80, 7, "not a power of two"),
        ("circuit.zkey", 2, 80, 1 << 27, "section 9"),
        ("circuit.zkey", 4, 0, u32::MAX, "for 4294967295 items"),
        ("circuit.zkey", 4, 4, 2, "matrix 2 of only 2"),
        ("circuit.zkey", 4, 8, 8, "row 8 of only 8"),
        ("circuit.zkey", 4, 12, 5, "wire 5 of only 5"),
        ("witness.wtns", 1, 36, u32::MAX, "for 4294967295 items"),
        ("witness.wtns", 2, 0, 2, "does not start with the value 1"),
        (
            "witness.wtns",
            2,
            124,
            u32::MAX,
            "wire 3 that is not below r",
        ),
        ("circuit.r1cs", 1, 36, u32::MAX, "4294967295 wires"),
        ("circuit.r1cs", 1, 60, u32::MAX, "section 2"),
        ("circuit.r1cs", 2, 4, 5, "wire 5"),
    ] {
        let folder = Folder::cube();
        let sections = Sections::of(&folder.read(name));
        folder.write(name, sections.with_number(id, offset, number));
        let line = if name == "circuit.r1cs" {
            SET_UP
        } else {
            PROVE
        };
        folder.refuses(line, 2, &[name, cause]);
    }
}

#[test]
fn mistyped_flags_say_what_they_take() {
    let folder = Folder::cube();
    for (flags, phrase) in [
        ("--device gpu", "cuda[:N]"),
        ("--memory lots", "such as 512M"),
        ("--plan windw=3", "not one of window"),
        ("--method best", "auto"),
        ("-v -q", "cannot be used with"),
        ("fifth.json", "unexpected argument"),
    ] {
        folder.refuses(&format!("{PROVE} {flags}"), 2, &[phrase]);
    }
    folder.refuses("groth16 dev-setup circuit.r1cs", 2, &["<circuit.zkey>"]);
    let help = folder.run("serve --help").succeeds().prints(&["--memory"]);
    assert!(!help.stdout.contains("--trace"));
}
