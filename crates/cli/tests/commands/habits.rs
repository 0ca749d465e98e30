//! snarkjs's default names, short forms and small commands, and checking a key.

use std::fs;

use ark_bls12_381::{Fq, G1Affine};
use ark_bn254::{Fq2, G2Affine};
use proofmill_arith::Points;

use crate::folder::{Folder, Outcome};
use crate::sections::Sections;

#[test]
fn default_names_and_short_forms_are_those_of_snarkjs() {
    let folder = Folder::compiled("cube", "bn128");
    let rename = |from, to| fs::rename(folder.path(from), folder.path(to)).unwrap();
    rename("circuit_js/circuit.wasm", "circuit.wasm");
    rename("circuit.zkey", "circuit_final.zkey");
    let save = "bench setup --r1cs circuit.r1cs --save powersoftau.ptau --runs 1 --device cpu";
    folder.run(save).succeeds();

    for (long, short, file) in [
        ("wtns calculate", "wc", "witness.wtns"),
        ("groth16 setup", "g16s", "circuit_0000.zkey"),
        ("zkey export verificationkey", "zkev", "circuit_vk.json"),
        ("groth16 prove", "g16p", "public.json"),
        ("groth16 fullprove", "g16f", "public.json"),
    ] {
        folder.snarkjs(short);
        let theirs = folder.read(file);
        for line in [long, short] {
            fs::remove_file(folder.path(file)).unwrap();
            folder.run(line).succeeds();
            assert!(folder.read(file) == theirs, "{line}");
        }
    }
    folder.snarkjs("g16v");
    for line in ["groth16 verify", "g16v", "wtns check", "wchk", "zkey check"] {
        folder.run(line).succeeds().prints(&["OK!"]);
    }
    folder.refuses("g16p gone.zkey", 2, &["gone.zkey: cannot be read"]);
}

#[test]
fn calldata_and_circuit_info_are_those_of_snarkjs() {
    for (name, curve) in [
        ("no_public", "bn128"),
        ("bits", "bls12381"),
        ("cube", "bn128"),
    ] {
        let folder = Folder::compiled(name, curve);
        let theirs = folder.snarkjs("r1cs info").stdout;
        // Its logger starts each line with a level and a name, and ends them with a colour code.
        let theirs = theirs
            .lines()
            .map(|line| line.split_once("[0m: ").unwrap().1);
        let theirs: Vec<_> = theirs.collect();
        for line in ["r1cs info", "ri circuit.r1cs"] {
            assert_eq!(
                Vec::from_iter(folder.run(line).succeeds().stdout.lines()),
                theirs
            );
        }

        folder
            .run("groth16 dev-setup circuit.r1cs circuit_final.zkey")
            .succeeds();
        folder
            .run("g16f input.json circuit_js/circuit.wasm")
            .succeeds();
        let theirs = folder.snarkjs("zkey export soliditycalldata").stdout;
        for line in [
            "zkey export soliditycalldata",
            "zkesc public.json proof.json",
        ] {
            assert_eq!(folder.run(line).succeeds().stdout, theirs);
        }
    }
}

#[test]
fn calldata_takes_a_proof_without_a_curve_and_refuses_wrong_files() {
    let folder = Folder::cube();
    folder.proves("");
    let expected = folder.run("zkesc").succeeds().stdout;
    let mut proof = folder.json("proof.json");
    proof.as_object_mut().unwrap().remove("curve").unwrap();
    folder.write("proof.json", proof.to_string());
    assert_eq!(folder.run("zkesc").succeeds().stdout, expected);

    folder.refuses(
        "zkesc proof.json public.json",
        2,
        &["order of the arguments"],
    );
    folder.write("public.json", r#"["1", "-1"]"#);
    folder.refuses("zkesc", 1, &["public.json: ", "index 1"]);
}

#[test]
fn zkey_check_finds_a_damaged_point_in_every_list() {
    const CHECK: &str = "zkey check circuit.zkey";
    let folder = Folder::cube();
    // The header's 6, IC's 3, 5 each in A, B1 and B2, 2 in C, 8 in H, and 4 for the contribution.
    folder.run(CHECK).succeeds().prints(&["OK!", "38 in all"]);
    let whole = Sections::of(&folder.read("circuit.zkey"));
    for (id, offset, place) in [
        (2, 84, "alpha in G1"),
        (3, 128, "IC[2]"),
        (5, 256, "point 4 of section 5"),
        (6, 0, "point 0 of section 6"),
        (7, 512, "point 4 of section 7"),
        (8, 64, "point 1 of section 8"),
        (9, 448, "point 7 of section 9"),
        (10, 68 + 192, "contribution 1"),
    ] {
        let mut key = whole.clone();
        key.get(id)[offset] ^= 1;
        folder.write("circuit.zkey", key.bytes());
        folder.refuses(CHECK, 2, &["circuit.zkey: ", place, "is not on the curve"]);
    }
}

#[test]
fn zkey_check_finds_points_outside_their_subgroup() {
    // Nearly every point of these curves is outside the subgroup.
    let in_g2 = (1u8..).find_map(|x| G2Affine::get_point_from_x_unchecked(Fq2::from(x), true));
    let in_g1 = (1u8..).find_map(|x| G1Affine::get_point_from_x_unchecked(Fq::from(x), true));
    let in_g2 = Points::from(vec![in_g2.unwrap()]).bytes().clone();
    let in_g1 = Points::from(vec![in_g1.unwrap()]).bytes().clone();
    for (curve, id, point) in [
        ("bn254", 7, &in_g2),
        ("bls12-381", 3, &in_g1),
        ("bls12-381", 9, &in_g1),
    ] {
        let folder = Folder::dense(curve, 3);
        folder.run("zkey check circuit.zkey").succeeds();
        let mut key = Sections::of(&folder.read("circuit.zkey"));
        key.get(id)[..point.len()].copy_from_slice(point);
        folder.write("circuit.zkey", key.bytes());
        let place = format!("point 0 of section {id} (");
        folder.refuses(
            "zkey check circuit.zkey",
            2,
            &[&place, "is not in the subgroup"],
        );
    }
}

#[test]
fn bash_completes_a_command_and_other_shells_have_a_script() {
    let folder = Folder::cube();
    folder.write(
        "completions",
        folder.run("completions bash").succeeds().stdout,
    );
    let typing = "source ./completions; COMP_WORDS=(proofmill groth16 fu); COMP_CWORD=2
        _proofmill proofmill fu groth16; echo \"${COMPREPLY[@]}\"";
    let outcome = Outcome::of(folder.tool("bash", "-c").arg(typing)).succeeds();
    assert_eq!(outcome.stdout, "fullprove\n");
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        let outcome = folder.run(&format!("completions {shell}"));
        outcome
            .succeeds()
            .prints(&["soliditycalldata", "wasm-timeout"]);
    }
    folder.refuses("completions csh", 2, &["bash"]);
}
