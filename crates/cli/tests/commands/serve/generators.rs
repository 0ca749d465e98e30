//! Stopping a generator that would never end.

use std::io::Write;

use crate::serve::client::{JSON, cube_signals, until};
use crate::serve::process::{COUNTING, Process, counting_to, with_keys};

/// It runs one generator at a time, and no limit would end that within a test's patience.
fn start(flags: &str) -> Process {
    let folder = with_keys(&["cube"]);
    folder.write("keys/cube.wasm", &COUNTING[0]);
    Process::start(folder, &format!("--threads 1 --wasm-timeout 86400 {flags}"))
}

fn submit_endless(service: &Process) -> String {
    let job = service.submit_as("cube", JSON, counting_to(-1));
    until(|| service.get(&job).json(200)["status"] == "running");
    job
}

#[test]
fn cancelling_or_hanging_up_stops_a_running_generator() {
    let service = start("");
    let endless = submit_endless(&service);
    let behind = service.submit_as("cube", JSON, counting_to(3));
    service.cancel(&endless);
    let report = service.outcome(&behind);
    assert_eq!(report["result"]["publicSignals"], cube_signals(3));

    let body = counting_to(-1);
    let mut client = service.connect();
    let head = "POST /v1/circuits/cube/prove HTTP/1.1\r\nHost: localhost";
    let framing = format!("Content-Type: {JSON}\r\nContent-Length: {}", body.len());
    write!(client, "{head}\r\n{framing}\r\n\r\n{body}").unwrap();
    // A job that stays queued shows that the generator has the only turn.
    until(|| {
        let probe = service.submit_as("cube", JSON, counting_to(3));
        std::thread::sleep(std::time::Duration::from_millis(100));
        let is_queued = service.get(&probe).json(200)["status"] == "queued";
        service.cancel(&probe);
        is_queued
    });
    drop(client);
    service.await_unfinished(0);
    service.post("cube/prove", JSON, counting_to(3)).json(200);
    service.await_line(&["/prove", "status=499"]);
}

#[test]
fn sigterm_stops_a_generator_that_outlasts_the_grace() {
    let mut service = start("--grace 1");
    let body = counting_to(-1);
    std::thread::scope(|scope| {
        let asking = scope.spawn(|| service.post("cube/prove", JSON, body));
        service.await_unfinished(1);
        service.signal("TERM");
        asking.join().unwrap().refuses(503, "stopping");
    });
    assert_eq!(service.exit_status(), Some(0));
}

#[test]
fn sigterm_stops_no_generator_within_the_grace() {
    let mut service = start("--grace 3600");
    let endless = submit_endless(&service);
    let behind = service.submit_as("cube", JSON, counting_to(3));
    service.signal("TERM");
    until(|| service.get("/healthz").status == 503);
    assert_eq!(service.get(&endless).json(200)["status"], "running");
    service.cancel(&endless);
    let report = service.outcome(&behind);
    assert_eq!(report["result"]["publicSignals"], cube_signals(3));
    assert_eq!(service.exit_status(), Some(0));
}
