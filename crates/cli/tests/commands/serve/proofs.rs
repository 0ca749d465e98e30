//! Proofs, jobs, verification and the descriptive routes.

use std::collections::HashSet;

use proofmill_testkit::assert_snarkjs_verifies;
use serde_json::{Value, json};

use crate::folder::{Folder, OUTPUT_PLUS_R};
use crate::serve::client::{Client, JSON, WTNS, cube_signals, cube_witness, utf16};
use crate::serve::process::{Process, with_generator, with_keys};

fn assert_snarkjs_accepts(client: &Client, circuit: &str, proved: &Value) {
    let key = client.get(&format!("/v1/circuits/{circuit}/verification-key"));
    let [public, proof] = ["publicSignals", "proof"].map(|name| proved[name].to_string());
    assert_snarkjs_verifies(&key.text, &public, &proof);
}

#[test]
fn snarkjs_accepts_proofs_from_witnesses_and_from_inputs_on_both_curves() {
    let folder = with_generator();
    let dense = Folder::dense("bls12-381", 4);
    folder.write("keys/dense é.v2.zkey", dense.read("circuit.zkey"));
    folder.write("keys/._cube.zkey", "not a key");
    let service = Process::start(folder, "");
    let key = service.get("/v1/circuits/cube/verification-key").json(200);
    assert_eq!(key, service.folder.json("verification_key.json"));

    let from_witness = service.post("cube/prove", WTNS, service.folder.read("witness.wtns"));
    assert_snarkjs_accepts(&service, "cube", &from_witness.json(200));
    let inputs = "\u{feff}{\"x\": 7, \"offset\": \"5\"}";
    let from_inputs = service.post("cube/prove", "Application/JSON; charset=utf-8", inputs);
    assert_eq!(from_inputs.json(200)["publicSignals"], cube_signals(7));
    assert_snarkjs_accepts(&service, "cube", &from_inputs.json(200));
    let name = "dense%20%C3%A9.v2";
    let on_bls = service.post(&format!("{name}/prove"), WTNS, dense.read("witness.wtns"));
    assert_snarkjs_accepts(&service, name, &on_bls.json(200));

    let circuits = service.get("/v1/circuits").json(200);
    let cube = json!({
        "name": "cube", "protocol": "groth16", "curve": "bn128", "wires": 5, "publicSignals": 2,
        "domainSize": 8, "takesInputs": true, "residentOn": ["cpu"],
    });
    assert_eq!(circuits.as_array().unwrap().len(), 3);
    assert_eq!(circuits[0]["takesInputs"], false);
    assert_eq!(circuits[1], cube);
    assert_eq!(circuits[2]["name"], "dense é.v2");

    let other_curve = service.post("cube/prove", WTNS, dense.read("witness.wtns"));
    other_curve.refuses(422, "is for the curve bls12381");
}

#[test]
fn each_bad_request_is_told_why_and_harms_no_other() {
    let service = Process::start(with_generator(), "");
    let good = cube_witness(3, 0);
    let mut unreduced = good.clone();
    unreduced[good.len() - 32..].fill(0xff);
    let longer = Folder::dense("bn254", 3).read("witness.wtns");
    let cases: [(&str, &str, &[u8], u16, &str); 16] = [
        ("cube/prove", WTNS, &cube_witness(3, 1), 422, "not satisfy"),
        ("cube/prove", WTNS, &unreduced, 422, "not below r"),
        ("cube/prove", WTNS, &longer, 422, "has 5 wires"),
        ("cube/prove", WTNS, &good[..200], 400, "cut short"),
        ("cube/prove", WTNS, b"", 400, "is empty"),
        ("cube/prove", WTNS, b"{}", 400, "application/json"),
        ("cube/prove", JSON, &good, 400, "application/octet-stream"),
        ("cube/prove", JSON, b"{\"x\": ", 400, "not valid JSON"),
        ("cube/prove", JSON, b"{\"x\": 1}", 422, "offset"),
        (
            "cube/prove",
            JSON,
            b"{\"z\": 1}",
            422,
            "`z` is not an input",
        ),
        ("bare/prove", JSON, b"{}", 415, "no .wasm"),
        ("cube/prove", "text/plain", &good, 415, "Content-Type"),
        ("cube/prove?device=cuda", WTNS, &good, 400, "one of cpu"),
        ("cube/prove?devise=cpu", WTNS, &good, 400, "unknown field"),
        ("cube/verify", JSON, b"{}", 400, "publicSignals"),
        ("cube/proof", WTNS, &good, 404, "no such route"),
    ];
    for (path, content_type, body, status, phrase) in cases {
        let answer = service.post(path, content_type, body);
        answer.refuses(status, phrase);
        service.proves_cube("cube/prove", 4);
    }
    (service.get("/v1/circuits/cube/prove")).refuses(405, "no such route");
}

#[test]
fn a_name_is_only_looked_up_among_the_loaded_keys() {
    let service = Process::cube("");
    for name in ["absent", "..%2Fcircuit", ".%2Fcube", "cube.zkey", "CUBE"] {
        let answer = service.post(&format!("{name}/prove"), WTNS, cube_witness(3, 0));
        answer.refuses(404, "no such circuit");
    }
    assert!(!service.get("/metrics").text.contains("absent"));
}

#[test]
fn every_job_has_its_own_id_and_outcome() {
    let service = Process::cube("");
    let submit = |x| service.submit("cube", &cube_witness(x, (x == 5).into()));
    let jobs: Vec<_> = (0..12).map(submit).collect();
    // Counters or clocks would share their first or their last digits.
    for part in [9..17, 33..45] {
        let parts: HashSet<_> = jobs.iter().map(|job| &job[part.clone()]).collect();
        assert_eq!(parts.len(), jobs.len());
    }
    for (x, job) in (0..).zip(&jobs) {
        let report = service.outcome(job);
        match x {
            5 => assert_eq!(report["failure"]["code"], 422),
            _ => assert_eq!(report["result"]["publicSignals"], cube_signals(x)),
        }
    }
    assert_snarkjs_accepts(&service, "cube", &service.outcome(&jobs[0])["result"]);
    service.cancel(&jobs[0]);
    service.get(&jobs[0]).refuses(404, "no such job");
    service.get("/v1/jobs/1").refuses(404, "no such job");
}

#[test]
fn verification_takes_snarkjs_s_proofs_and_rejects_false_ones() {
    let service = Process::cube("");
    let folder = &service.folder;
    folder.snarkjs("groth16 prove circuit.zkey witness.wtns proof.json public.json");
    let verdict = |proof: &Value, signals: Value| {
        let body = json!({"proof": proof, "publicSignals": signals}).to_string();
        service.post("cube/verify", JSON, body).json(200)
    };
    let mut proof = folder.json("proof.json");
    let valid = verdict(&proof, folder.json("public.json"));
    assert_eq!(valid, json!({"valid": true}));
    let text = json!({"proof": proof, "publicSignals": cube_signals(3)}).to_string();
    for body in [utf16(&text), format!("\u{feff}{text}").into()] {
        assert_eq!(service.post("cube/verify", JSON, body).json(200), valid);
    }
    assert_eq!(verdict(&proof, cube_signals(4))["valid"], false);
    for signals in [
        json!(["35"]),
        json!(["35", "5", "0"]),
        json!([OUTPUT_PLUS_R, "5"]),
        json!(["35", "-5"]),
    ] {
        assert_eq!(verdict(&proof, signals)["valid"], false);
    }
    proof["pi_a"][0] = "1".into();
    let off_curve = verdict(&proof, cube_signals(3));
    assert_eq!(off_curve["valid"], false);
    assert!(off_curve["reason"].as_str().unwrap().contains("pi_a"));
}

#[test]
fn health_metrics_and_the_description_match_the_service() {
    let service = Process::start(with_keys(&["cube", "a\"b"]), "");
    let health = json!({"status": "ok", "devices": {"cpu": "ok"}});
    assert_eq!(service.get("/healthz").json(200), health);
    service.proves_cube("cube/prove", 1);
    service.proves_cube("cube/prove", 2);
    service.post("cube/prove", WTNS, cube_witness(1, 1));
    assert_eq!(service.metric("jobs_total", "proved"), 2.0);
    assert_eq!(service.metric("jobs_total", "rejected"), 1.0);
    assert_eq!(service.metric("job_seconds_count", "cube"), 3.0);
    assert_eq!(service.metric("requests_total", "code=\"422\""), 1.0);
    assert_eq!(service.metric("key_loads_total", r#"circuit="a\"b""#), 1.0);
    assert_eq!(service.metric("key_loads_total", "cube"), 1.0);

    let answer = service.get("/openapi.json");
    let description = answer.json(200);
    let paths = description["paths"].as_object().unwrap();
    assert_eq!(paths.len(), 8);
    for (path, methods) in paths {
        for method in methods.as_object().unwrap().keys() {
            let path = path.replace("{name}", "cube").replace("{id}", "1");
            let answer = service.send(&method.to_uppercase(), &path, &[], &[]);
            assert!(!answer.text.contains("no such route"), "{method} {path}");
        }
    }
    for reference in answer.text.split("\"$ref\":\"#").skip(1) {
        let pointer = reference.split('"').next().unwrap();
        assert!(description.pointer(pointer).is_some(), "{pointer}");
    }
    let proved = &description["components"]["schemas"]["Proved"];
    assert_eq!(proved["required"], json!(["proof", "publicSignals"]));
}
