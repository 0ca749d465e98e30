//! `groth16 verify` tells a wrong proof (exit 1) from an unusable file (exit 2).

use serde_json::json;

use crate::folder::{Folder, OUTPUT_PLUS_R, VERIFY};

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
