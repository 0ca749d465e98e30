//! `-v`, `-q` and `--trace`, and what none of them may show.

use std::collections::HashMap;

use ark_bn254::{Fr, g1, g2};
use proofmill_arith::{FieldSpec, GroupSpec};
use proofmill_testkit::accelerator_name;
use serde_json::Value;

use crate::folder::{Folder, PROVE};

/// Asserts that `text` has no number as long as one limb of a full-width value, in decimal or
/// hexadecimal, whether plain or in Montgomery form. The curve's own names hold a hash that long.
#[track_caller]
fn assert_shows_no_value(text: &str) {
    let text = text
        .replace(&FieldSpec::of::<Fr>().name(), "Fr")
        .replace(&GroupSpec::of::<g1::Config>().name(), "G1")
        .replace(&GroupSpec::of::<g2::Config>().name(), "G2");
    let numbers = text.split(|letter: char| !letter.is_ascii_hexdigit());
    assert!(numbers.map(str::len).all(|digits| digits < 15), "{text}");
}

#[test]
fn no_log_trace_or_error_shows_a_witness_value() {
    let folder = Folder::cube();
    let secret = Fr::from(1) / Fr::from(1_234_567);
    folder.write_cube_witness("witness.wtns", secret, 0);
    folder.write_cube_witness("wrong.wtns", secret, 1);
    let whole = folder.read("witness.wtns");
    let (last, rest) = whole.split_last().unwrap();
    folder.write("unreduced.wtns", [rest, &[last | 0xf0]].concat());
    folder.write("cut.wtns", rest);

    let flags = format!("-v --trace trace.json --device {}", accelerator_name());
    for (name, status) in [("witness", 0), ("wrong", 1), ("unreduced", 2), ("cut", 2)] {
        for line in [
            format!("groth16 prove circuit.zkey {name}.wtns proof.json public.json {flags}"),
            format!("groth16 prove-batch circuit.zkey . {name}.wtns {flags}"),
            format!("wtns check circuit.r1cs {name}.wtns -v"),
            // The witness in the place of other files.
            format!("groth16 verify verification_key.json {name}.wtns {name}.wtns -v"),
        ] {
            let outcome = folder.run(&line);
            let expected = if line.contains("verify") { 2 } else { status };
            assert_eq!(outcome.status, Some(expected), "{outcome:?}");
            assert_shows_no_value(&outcome.stdout);
            assert_shows_no_value(&outcome.stderr);
            assert_shows_no_value(&String::from_utf8(folder.read("trace.json")).unwrap());
        }
    }
}

#[test]
fn the_trace_has_named_tracks_of_host_and_device_work() {
    let folder = Folder::cube();
    folder.proves(&format!(
        "--trace trace.json --device {}",
        accelerator_name()
    ));
    let trace = folder.json("trace.json");
    let events = trace["traceEvents"].as_array().unwrap();
    let names_by = |kind: &str, number: &str| -> HashMap<&Value, &Value> {
        (events
            .iter()
            .filter(|event| event["ph"] == "M" && event["name"] == kind))
        .map(|event| (&event[number], &event["args"]["name"]))
        .collect()
    };
    let processes = names_by("process_name", "pid");
    let threads = names_by("thread_name", "tid");

    let mut work = Vec::new();
    for event in events.iter().filter(|event| event["ph"] != "M") {
        assert_eq!(event["ph"], "X");
        assert!(event["ts"].as_f64().unwrap() >= 0.0 && event["dur"].as_f64().unwrap() >= 0.0);
        assert!(threads[&event["tid"]].is_string());
        work.push([processes[&event["pid"]], &event["name"]].map(|name| name.as_str().unwrap()));
    }
    assert!(work.contains(&["host", "prove"]), "{work:?}");
    assert!(work.contains(&["devices", "ntt_numerator"]), "{work:?}");
}

#[test]
fn verbose_shows_plans_and_stages_and_quiet_shows_only_errors() {
    let folder = Folder::dense("bn254", 3);
    let device = format!("--device {}", accelerator_name());
    let outcome = folder.proves(&format!("{device} -v --plan window=5"));
    outcome.logs(&["msm plan for", "total ms", "ntt_numerator"]);

    let outcome = folder.proves(&format!("{device} -q"));
    assert_eq!([outcome.stdout, outcome.stderr], ["", ""]);
    folder.refuses(&format!("{PROVE} -q --device cuda:99"), 3, &["error: cuda"]);
}
