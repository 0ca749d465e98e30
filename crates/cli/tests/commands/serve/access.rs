//! What it takes to start, who is let in, and where secrets do not go.

use std::fs;
use std::path::Path;

use crate::folder::{Folder, Outcome};
use crate::serve::client::{JSON, WTNS, cube_witness, utf16};
use crate::serve::process::{Process, SERVE, serve, with_generator, with_keys};

#[test]
fn it_listens_on_loopback_unless_it_has_a_token_or_is_told_to_go_without() {
    let folder = Folder::cube();
    let help = folder.run("serve --help").succeeds();
    help.prints(&["[default: 127.0.0.1:8080]", "NAME.sym", "whole jobs"]);

    // With no keys it stops at the next step, and so serves nobody.
    let on_all = |flags: &str, token: &str| {
        let line = format!("serve --keys absent --listen 0.0.0.0:0 {flags}");
        Outcome::of(folder.command(&line).env("PROOFMILL_TOKEN", token))
    };
    on_all("", "").fails(2, &["not a loopback address", "--no-auth"]);
    on_all("", "word").fails(2, &["absent: cannot be listed"]);
    on_all("--no-auth", "").fails(2, &["absent: cannot be listed"]);
    on_all("--no-auth", "word").fails(2, &["PROOFMILL_TOKEN is set"]);
    folder.write("token", "\n");
    on_all("--token-file token", "").fails(2, &["the token must be"]);
    on_all("--token-file lost", "").fails(2, &["lost: cannot be read"]);
}

#[test]
fn unusable_keys_devices_and_limits_are_named_at_the_start() {
    let folder = with_keys(&[]);
    let start = |flags| Outcome::of(&mut serve(&folder, flags));
    start("").fails(2, &["keys: holds no key"]);
    folder.write("keys/cube.zkey", &folder.read("circuit.zkey")[..1000]);
    start("").fails(2, &["cube.zkey: is cut short"]);
    folder.write("keys/cube.zkey", folder.read("circuit.zkey"));
    start("--max-buffered 1M").fails(2, &["raise the memory", "--max-buffered"]);
    (folder.run(&format!("{SERVE} --device opencl:99"))).fails(3, &["opencl:99"]);

    let running = Process::cube("");
    let line = format!("serve --keys keys --listen {}", running.address);
    folder.run(&line).fails(2, &["cannot listen on"]);

    let folder = with_generator();
    let other_key = Folder::dense("bn254", 3).read("circuit.zkey");
    folder.write("keys/cube.zkey", other_key);
    Outcome::of(&mut serve(&folder, "")).fails(2, &["cube.wasm: has 5 values"]);
}

/// The cube's key with γ equal to δ, as it is before any contribution.
fn forgeable_key(folder: &Folder) -> Vec<u8> {
    const G1: usize = 64;
    const G2: usize = 128;
    // The header comes second, and has two primes and three sizes before α, β and β in G2.
    const GAMMA: usize = 40 + 2 * 36 + 12 + 2 * G1 + G2;
    const DELTA: usize = GAMMA + G2 + G1;
    let mut key = folder.read("circuit.zkey");
    key.copy_within(DELTA..DELTA + G2, GAMMA);
    key
}

#[test]
fn a_key_for_which_anyone_can_forge_proofs_is_served_only_if_that_is_allowed() {
    let with_forgeable = || {
        let folder = with_keys(&[]);
        folder.write("keys/cube.zkey", forgeable_key(&folder));
        folder
    };
    let phrases = ["cube.zkey: anyone can forge", "zkey contribute"];
    let refusal = Outcome::of(&mut serve(&with_forgeable(), "")).fails(2, &phrases);
    refusal.logs(&["--allow-forgeable-key"]);

    let by_flag = Process::start(with_forgeable(), "--allow-forgeable-key");
    let folder = with_forgeable();
    let mut command = serve(&folder, "");
    command.env("PROOFMILL_ALLOW_FORGEABLE_KEY", "1");
    for service in [by_flag, Process::spawn(folder, command)] {
        let key = service.get("/v1/circuits/cube/verification-key").json(200);
        assert_eq!(key["vk_gamma_2"], key["vk_delta_2"]);
    }

    let service = Process::cube("");
    let folder = &service.folder;
    folder.write("keys/cube.zkey", forgeable_key(folder));
    folder.write("keys/new.zkey", forgeable_key(folder));
    service.await_line(&phrases);
    service.await_line(&["new.zkey: anyone can forge"]);
    service.proves_cube("cube/prove", 3);
    (service.get("/v1/circuits/new/verification-key")).refuses(404, "anyone can forge");
}

#[test]
fn a_token_guards_every_route_but_the_probe_of_health() {
    let first = with_keys(&["cube"]);
    let second = with_keys(&["cube"]);
    let third = with_keys(&["cube"]);
    first.write("token", "\u{feff}open-sesame\r\n");
    third.write("token", utf16("open-sesame\r\n"));
    let mut command = serve(&second, "-v");
    command.env("PROOFMILL_TOKEN", "open-sesame");
    let from_file = Process::start(first, "-v --token-file token");
    let from_utf16 = Process::start(third, "--token-file token");
    for service in [from_file, from_utf16, Process::spawn(second, command)] {
        for path in ["/v1/circuits", "/v1/jobs/1", "/metrics", "/openapi.json"] {
            service.get(path).refuses(401, "Bearer");
        }
        service.get("/healthz").json(200);
        let prove = |authorization| {
            let headers = [("Authorization", authorization), ("Content-Type", WTNS)];
            let witness = cube_witness(3, 0);
            service.send("POST", "/v1/circuits/cube/prove", &headers, &witness)
        };
        for wrong in ["Bearer open-sesam", "Bearer", "Basic open-sesame"] {
            assert_eq!(prove(wrong).headers["www-authenticate"], "Bearer");
        }
        prove("Bearer open-sesame").json(200);
        prove("bearer open-sesame").json(200);
        service.await_line(&["/prove", "status=200"]);
        assert!(!service.log().contains("sesam"));
    }
}

#[test]
fn without_a_token_it_takes_nothing_that_a_web_page_can_send() {
    let service = Process::cube("");
    let list = |header| service.send("GET", "/v1/circuits", &[header], &[]);
    for host in ["localhost", "LOCALHOST:1", "127.0.0.1:80", "[::1]:80"] {
        list(("Host", host)).json(200);
    }
    for host in ["page.test", "localhost.page.test", "127.0.0.1.page.test"] {
        list(("Host", host)).refuses(403, "Host must be");
    }
    list(("Origin", "http://page.test")).refuses(403, "web pages");
    for route in ["prove", "jobs", "verify"] {
        for simple in ["text/plain", "application/x-www-form-urlencoded"] {
            let answer = service.post(&format!("cube/{route}"), simple, cube_witness(3, 0));
            answer.refuses(415, "Content-Type");
        }
    }
}

fn all_bytes_under(path: &Path) -> Vec<u8> {
    match fs::read_dir(path) {
        Ok(entries) => {
            (entries.flat_map(|entry| all_bytes_under(&entry.unwrap().path()))).collect()
        }
        Err(_) => fs::read(path).unwrap(),
    }
}

#[test]
fn witnesses_reach_neither_disk_nor_log_nor_any_refusal() {
    const SECRET: u64 = 0x5ec2_e7f0_0dca_fe17;
    let folder = with_generator();
    let mut command = serve(&folder, "-v");
    for variable in ["HOME", "TMPDIR", "PROOFMILL_CACHE"] {
        command.env(variable, folder.path(""));
    }
    let mut service = Process::spawn(folder, command);

    let good = cube_witness(SECRET, 0);
    let wrong = cube_witness(SECRET, 1);
    let mut seen = Vec::new();
    for witness in [&good[..], &wrong, &good[..good.len() - 1]] {
        seen.extend(service.post("cube/prove", WTNS, witness).text.bytes());
    }
    for rest in [", \"offset\": 5}", "}", ".5, \"offset\": 5}", " oops"] {
        let inputs = format!("{{\"x\": {SECRET}{rest}");
        seen.extend(service.post("cube/prove", JSON, inputs).text.bytes());
    }
    let report = service.outcome(&service.submit("cube", &wrong));
    seen.extend(report.to_string().bytes());
    assert_eq!(service.metric("jobs_total", "proved"), 2.0);
    seen.extend(service.get("/metrics").text.bytes());
    service.signal("TERM");
    assert_eq!(service.exit_status(), Some(0));

    assert!(service.log().contains("422"));
    seen.extend(all_bytes_under(&service.folder.path("")));
    let decimal = SECRET.to_string();
    let hex = format!("{SECRET:x}");
    for form in [decimal.as_bytes(), hex.as_bytes(), &SECRET.to_le_bytes()] {
        assert!(!seen.windows(form.len()).any(|window| window == form));
    }
}
