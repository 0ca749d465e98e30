//! `groth16 verify` tells a wrong proof (exit 1) from an unusable file (exit 2).

use serde_json::json;

use crate::folder::{EXPORT, Folder, OUTPUT_PLUS_R, Outcome, PROVE, VERIFY};

const ALLOW: &str = "PROOFMILL_ALLOW_FORGEABLE_KEY";

const Q: &str = "21888242871839275222246405745257275088696311157297823662689037894645226208583";

#[test]
fn only_the_proved_signals_pass() {
    let folder = Folder::cube();
    folder.proves("");
    folder.run(VERIFY).succeeds().prints(&["OK!"]);
    assert_eq!(folder.json("public.json"), json!(["35", "5"]));
    for (public, status, phrase) in [
        (json!(["36", "5"]), 1, "proof.json: the proof is not valid"),
        (json!(["35"]), 1, "is 1, but the key takes 2"),
        (json!(["35", "5", "0"]), 1, "is 3, but the key takes 2"),
        (json!([OUTPUT_PLUS_R, "5"]), 1, "index 0 is negative or not"),
        (json!(["35", "-5"]), 1, "index 1 is negative or not"),
        (json!(["35", "five"]), 2, "public.json: "),
        (json!({"y": "35", "offset": "5"}), 2, "public.json: "),
        (json!(null), 2, "public.json: "),
    ] {
        folder.write("public.json", public.to_string());
        folder.refuses(VERIFY, status, &[phrase]);
    }
}

#[test]
fn points_outside_their_groups_are_rejected() {
    let folder = Folder::cube();
    folder.proves("");
    let proof = folder.json("proof.json");
    // Almost every point of the twist has the wrong order.
    let off_subgroup = (1..)
        .find_map(|x| ark_bn254::G2Affine::get_point_from_x_unchecked(x.into(), true))
        .unwrap();
    let [x, y] = [off_subgroup.x, off_subgroup.y].map(|c| [c.c0.to_string(), c.c1.to_string()]);
    for (member, point, cause) in [
        ("pi_a", json!([Q, "2", "1"]), "pi_a has a coordinate"),
        ("pi_c", json!(["1", "3", "1"]), "pi_c is not on the curve"),
        (
            "pi_b",
            json!([x, y, ["1", "0"]]),
            "pi_b is not in the subgroup",
        ),
        ("pi_a", json!(["1", "2", "1"]), "the proof is not valid"),
    ] {
        let mut changed = proof.clone();
        changed[member] = point;
        folder.write("proof.json", changed.to_string());
        folder.refuses(VERIFY, 1, &["proof.json: ", cause]);
    }
}

#[test]
fn swapped_arguments_are_a_mistake_and_no_verdict() {
    let folder = Folder::cube();
    folder.proves("");
    for files in [
        "verification_key.json proof.json public.json",
        "proof.json public.json verification_key.json",
        "circuit.zkey public.json proof.json",
    ] {
        let line = format!("groth16 verify {files}");
        folder.refuses(&line, 2, &["order of the arguments"]);
    }
}

#[test]
fn a_key_with_no_contribution_proves_with_a_warning_and_verifies_nothing() {
    let folder = Folder::cube();
    folder.remove("circuit.zkey");
    folder
        .run("bench setup --r1cs circuit.r1cs --save pot.ptau --runs 1 --device cpu")
        .succeeds();
    folder
        .run("groth16 setup circuit.r1cs pot.ptau circuit.zkey")
        .succeeds();
    for line in [EXPORT, PROVE] {
        folder
            .run(line)
            .succeeds()
            .logs(&["warning: ", "anyone can forge"]);
    }
    let remedy = [
        "verification_key.json: ",
        "zkey contribute",
        "--allow-forgeable-key",
    ];
    folder.refuses(VERIFY, 2, &remedy);
    folder.refuses_by(folder.command(VERIFY).env(ALLOW, "0"), 2, &remedy);
    folder
        .run(&format!("{VERIFY} --allow-forgeable-key"))
        .succeeds()
        .logs(&["warning: "]);
    Outcome::of(folder.command(VERIFY).env(ALLOW, "1")).succeeds();

    // The forgery (α, β, −IC₀) for the signals 0 and 0, which snarkjs accepts.
    let key = folder.json("verification_key.json");
    let y: ark_bn254::Fq = key["IC"][0][1].as_str().unwrap().parse().unwrap();
    let c = json!([key["IC"][0][0], (-y).to_string(), "1"]);
    let forgery = json!({"pi_a": key["vk_alpha_1"], "pi_b": key["vk_beta_2"], "pi_c": c});
    folder.write("proof.json", forgery.to_string());
    folder.write("public.json", r#"["0", "0"]"#);
    folder.snarkjs(VERIFY).prints(&["OK"]);
    folder.refuses(VERIFY, 2, &remedy);
}

#[test]
fn the_files_of_the_earliest_snarkjs_verify() {
    let folder = Folder::cube();
    folder.proves("");
    for name in ["verification_key.json", "proof.json"] {
        let mut contents = folder.json(name);
        contents["protocol"] = "groth".into();
        contents.as_object_mut().unwrap().remove("curve");
        folder.write(
            name,
            contents.to_string().replace("vk_alpha_1", "vk_alfa_1"),
        );
    }
    folder.run(VERIFY).succeeds();
}

#[test]
fn every_name_that_snarkjs_has_for_a_command_is_taken_in_any_case() {
    let folder = Folder::cube();
    for (command, names) in [
        ("groth16 setup", "g16s,zkn,zkey new"),
        ("groth16 prove", "g16p,zpw,zksnark proof,proof"),
        ("groth16 fullprove", "g16f,g16i,groth16 fullProve"),
        ("groth16 verify", "g16v,verify"),
        (
            "zkey export verificationkey",
            "zkev,zkey export verificationKey",
        ),
        ("zkey export soliditycalldata", "zkesc,generatecall"),
        ("wtns calculate", "wc,calculatewitness"),
        ("zkey export solidityverifier", "zkesv,generateverifier"),
        ("zkey export json", "zkej"),
        ("powersoftau export json", "ptej"),
        ("wtns debug", "wd"),
        ("wtns export json", "wej"),
        ("wtns check", "wchk"),
        ("r1cs print", "rp,print"),
        ("r1cs export json", "rej"),
        ("r1cs info", "ri,info"),
    ] {
        for name in names.split(',').chain([command]) {
            for name in [name.to_owned(), name.to_uppercase()] {
                let outcome = folder.run(&format!("--threads 1 {name} --help")).succeeds();
                outcome.prints(&[&format!("Usage: proofmill {command} ")]);
            }
        }
    }
    // A file's name keeps its case, and is never taken for a command.
    folder
        .run("-q ZKSNARK Proof circuit.zkey witness.wtns PROOF Verify")
        .succeeds();
    folder
        .run("VERIFY verification_key.json Verify PROOF")
        .succeeds();
}
