//! What a signal does.

use proofmill_testkit::accelerator_name;

use crate::serve::client::{WTNS, cube_signals, cube_witness, finish, until};
use crate::serve::process::{Process, SERVE, with_keys};

fn begin_stop(service: &Process, signal: &str) {
    service.signal(signal);
    until(|| service.get("/healthz").status == 503);
}

#[test]
fn sigterm_finishes_accepted_work_and_waits_for_it_to_be_fetched() {
    let mut service = Process::cube("--grace 3600");
    let witness = cube_witness(3, 0);
    let upload = service.begin_upload("cube", witness.len());
    service.await_unfinished(1);
    let submit = |x| service.submit("cube", &cube_witness(x, 0));
    let jobs: Vec<_> = (0..20).map(submit).collect();
    begin_stop(&service, "TERM");
    assert_eq!(service.get("/healthz").json(503)["status"], "stopping");
    (service.post("cube/prove", WTNS, &witness)).refuses(503, "stopping");

    finish(upload, &witness, 200);
    service.await_unfinished(0);
    for (x, job) in (0..).zip(&jobs) {
        let report = service.outcome(job);
        assert_eq!(report["result"]["publicSignals"], cube_signals(x));
    }
    assert_eq!(service.exit_status(), Some(0));
}

#[test]
fn no_driver_takes_the_signals_over() {
    for (device, signal) in [("auto", "INT"), (&accelerator_name()[..], "TERM")] {
        let folder = with_keys(&["cube"]);
        let witness = cube_witness(3, 0);
        let command = folder.command(&format!("{SERVE} --device {device}"));
        let mut service = Process::spawn(folder, command);
        let upload = service.begin_upload("cube", witness.len());
        service.await_unfinished(1);
        begin_stop(&service, signal);
        finish(upload, &witness, 200);
        assert_eq!(service.exit_status(), Some(0));
    }
}

#[test]
fn a_result_that_nobody_fetches_delays_the_end_only_by_the_grace() {
    let mut service = Process::cube("--grace 0.1");
    service.submit("cube", &cube_witness(3, 0));
    let _idle = service.connect();
    service.signal("INT");
    assert_eq!(service.exit_status(), Some(0));
    assert!(service.log().contains("results that nobody fetched: 1"));
}

#[test]
fn a_second_signal_ends_the_waiting() {
    let mut service = Process::cube("--client-timeout 3600");
    let _upload = service.begin_upload("cube", 1000);
    service.await_unfinished(1);
    begin_stop(&service, "TERM");
    service.signal("TERM");
    assert_eq!(service.exit_status(), Some(2));
    assert!(service.log().contains("second signal"));
}
