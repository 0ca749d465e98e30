//! Circuits that are served from their `.r1cs`.

use serde_json::{Value, json};

use crate::folder::{Folder, Outcome};
use crate::serve::client::{JSON, WTNS, cube_signals, cube_witness, until};
use crate::serve::process::{Process, SERVE, with_keys};

/// `open` has only a circuit and a generator, and `cube` has a `.zkey` beside its circuit.
fn with_circuits() -> Folder {
    let folder = with_keys(&["cube"]);
    for (name, kind) in [("cube", "r1cs"), ("open", "r1cs"), ("open", "wasm")] {
        let contents = folder.read(&format!("circuit.{kind}"));
        folder.write(&format!("keys/{name}.{kind}"), contents);
    }
    folder
}

fn protocols(service: &Process) -> Value {
    let circuits = service.get("/v1/circuits").json(200);
    let pair = |one: &Value| json!([one["name"], one["protocol"]]);
    circuits.as_array().unwrap().iter().map(pair).collect()
}

#[test]
fn the_command_accepts_what_the_service_proves_under_the_key_that_it_gives() {
    let service = Process::start(with_circuits(), "--shockwave");
    let expected = json!([["cube", "groth16"], ["open", "shockwave"]]);
    assert_eq!(protocols(&service), expected);
    let from_witness = service.post("open/prove", WTNS, cube_witness(3, 0));
    let job = service.submit_as("open", JSON, r#"{"x": 7, "offset": 5}"#);
    let from_inputs = service.outcome(&job)["result"].clone();
    for (proved, x) in [(from_witness.json(200), 3), (from_inputs, 7)] {
        assert_eq!(proved["publicSignals"], cube_signals(x));
        let verdict = service.post("open/verify", JSON, proved.to_string());
        assert_eq!(verdict.json(200), json!({"valid": true}));
        service.folder.write("answer.json", proved.to_string());
        let script = format!(
            r#"set -e
            curl -sS http://{}/v1/circuits/open/verification-key > verifier.key
            jq -r .proof.base64 answer.json | base64 -d > proof.bin
            jq .publicSignals answer.json > public.json
            "$0" shockwave verify verifier.key public.json proof.bin"#,
            service.address
        );
        let outcome = Outcome::of(service.folder.shell(&script).env("no_proxy", "*"));
        outcome.succeeds().prints(&["OK!"]);
    }

    let mut proved = from_witness.json(200);
    proved["publicSignals"] = cube_signals(4);
    let verdict = service.post("open/verify", JSON, proved.to_string());
    assert_eq!(verdict.json(200)["valid"], false);
    for (base64, phrase) in [("c3dwZg==", "cut short"), ("?", "Base64")] {
        proved["proof"]["base64"] = base64.into();
        (service.post("open/verify", JSON, proved.to_string())).refuses(400, phrase);
    }
    let of_groth16 = service.proves_cube("cube/prove", 3).to_string();
    (service.post("open/verify", JSON, of_groth16)).refuses(400, "not one of Shockwave");
    (service.post("open/prove", WTNS, cube_witness(3, 1))).refuses(422, "not satisfy");

    let circuit = service.folder.read("circuit.r1cs");
    service.folder.write("keys/later.r1cs", circuit);
    until(|| protocols(&service)[1] == json!(["later", "shockwave"]));
    service.proves_cube("later/prove", 2);
}

#[test]
fn without_the_flag_no_circuit_is_served() {
    let service = Process::start(with_circuits(), "");
    assert_eq!(protocols(&service), json!([["cube", "groth16"]]));
    let folder = with_circuits();
    folder.remove("keys/cube.zkey");
    (folder.run(SERVE)).fails(2, &["holds no key", "--shockwave"]);
}

/// One proof of the cube takes over half of this limit.
#[test]
fn a_job_sets_aside_room_for_its_whole_proof() {
    let service = Process::start(with_circuits(), "--shockwave --max-result-bytes 400K");
    service.submit("open", &cube_witness(3, 0));
    let second = service.post("open/jobs", WTNS, cube_witness(3, 0));
    assert_eq!(second.status, 429);
}
