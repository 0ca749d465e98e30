//! The bounds on bodies, queues, results and slow clients.

use std::io::{ErrorKind, Read, Write};
use std::time::Duration;

use crate::serve::client::{JSON, WTNS, cube_witness, finish, until};
use crate::serve::process::{Process, with_generator, with_keys};

const CHUNKED: &str = "Transfer-Encoding: chunked";

fn in_chunks(body: &[u8]) -> Vec<u8> {
    let frame =
        |chunk: &[u8]| [format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat();
    (body.chunks(50).chain([&[][..]])).flat_map(frame).collect()
}

#[test]
fn a_long_body_gets_413_but_a_circuit_s_own_witness_always_fits() {
    let service = Process::start(with_generator(), "--max-body 100");
    service.proves_cube("cube/prove", 3);
    let padded = |length| format!("{:length$}", r#"{"x": 3, "offset": 5}"#);
    service.post("cube/prove", JSON, padded(100)).json(200);
    for route in ["cube/prove", "cube/jobs", "cube/verify"] {
        (service.post(route, JSON, padded(101))).refuses(413, "100 bytes");
    }
    // The refusal reaches a client that sends all before it reads, and one that sends nothing.
    (service.post("cube/prove", WTNS, vec![0; 16 << 20])).refuses(413, "longer");
    finish(service.begin_upload("cube", 1 << 50), &[], 413);

    let good = cube_witness(3, 0);
    finish(service.begin("cube", CHUNKED), &in_chunks(&good), 200);
    finish(service.begin("cube", CHUNKED), &in_chunks(&[0; 1000]), 413);
    assert_eq!(service.metric("buffered_bytes", ""), 0.0);
}

#[test]
fn a_full_queue_gets_429_and_leaves_other_circuits_alone() {
    let service = Process::start(with_keys(&["busy", "idle"]), "--max-queue 2");
    let witness = cube_witness(3, 0);
    let [first, second] = [(); 2].map(|()| service.begin_upload("busy", witness.len()));
    service.await_unfinished(2);
    for route in ["busy/prove", "busy/jobs"] {
        (service.post(route, WTNS, &witness)).refuses(429, "queue is full");
    }
    service.proves_cube("idle/prove", 3);

    drop(first);
    service.await_unfinished(1);
    service.proves_cube("busy/prove", 3);
    finish(second, &witness, 200);
}

#[test]
fn all_bodies_together_are_bounded_and_no_circuit_takes_all_the_room() {
    let folder = with_keys(&["a", "b", "c"]);
    let service = Process::start(folder, "--max-body 1000 --max-buffered 3000");
    let hold = |circuit, bytes, total| {
        let upload = service.begin_upload(circuit, bytes);
        until(|| service.metric("buffered_bytes", "") == total);
        upload
    };
    let post = |path| service.post(path, WTNS, cube_witness(3, 0));
    let mut uploads = vec![hold("a", 1000, 1000.0), hold("a", 1000, 2000.0)];
    post("a/prove").refuses(429, "memory for waiting jobs");
    post("b/prove").json(200);
    uploads.push(hold("b", 900, 2900.0));
    post("c/prove").refuses(429, "memory for waiting jobs");
    drop(uploads);
    service.await_unfinished(0);
    post("a/prove").json(200);
}

#[test]
fn only_a_fetched_result_makes_room_for_a_new_job() {
    let service = Process::cube("--max-results 2");
    let witness = cube_witness(3, 0);
    let [first, second] = [(); 2].map(|()| service.submit("cube", &witness));
    service.await_unfinished(0);
    (service.post("cube/jobs", WTNS, &witness)).refuses(429, "results are waiting");
    service.outcome(&second);
    service.submit("cube", &witness);
    service.get(&second).refuses(404, "no such job");
    assert_eq!(service.outcome(&first)["status"], "done");
}

#[test]
fn results_are_bounded_by_their_bytes_and_only_a_fetched_one_makes_way() {
    let service = Process::cube("--max-result-bytes 3000");
    let witness = cube_witness(3, 0);
    // Each takes about 730 bytes, and 1,186 are set aside until it is known.
    let jobs = [(); 3].map(|()| {
        let job = service.submit("cube", &witness);
        service.await_line(&["event=job", &job["/v1/jobs/".len()..][..8]]);
        job
    });
    (service.post("cube/jobs", WTNS, &witness)).refuses(429, "results are waiting");
    service.proves_cube("cube/prove", 3);

    let kept = service.metric("kept_bytes", "");
    let size = |job: &String| service.outcome(job)["result"].to_string().len();
    let sizes = [&jobs[1], &jobs[0], &jobs[2]].map(size);
    assert_eq!(kept, sizes.iter().sum::<usize>() as f64);
    let fourth = service.submit("cube", &witness);
    service.get(&jobs[1]).refuses(404, "no such job");
    for job in [&jobs[0], &jobs[2], &fourth] {
        assert_eq!(service.outcome(job)["status"], "done");
        service.cancel(job);
    }
    assert_eq!(service.metric("kept_bytes", ""), 0.0);

    let service = Process::cube("--max-result-bytes 1");
    let lone = service.submit("cube", &witness);
    (service.post("cube/jobs", WTNS, &witness)).refuses(429, "results are waiting");
    assert_eq!(service.outcome(&lone)["status"], "done");
}

#[test]
fn a_result_expires() {
    let service = Process::cube("--keep-results 0.05");
    let job = service.submit("cube", &cube_witness(3, 0));
    until(|| service.metric("kept_jobs", "") == 0.0);
    service.get(&job).refuses(404, "expired");
    assert_eq!(service.metric("jobs_total", "proved"), 1.0);
}

#[test]
fn slow_clients_are_timed_out() {
    let service = Process::cube("--client-timeout 2");
    let silent = service.connect();
    let mut in_headers = service.connect();
    in_headers.write_all(b"GET /healthz HT").unwrap();
    let stalled = service.begin_upload("cube", 1000);

    // This one is never silent for long, and would take hours.
    let dripping = service.begin_upload("cube", 1 << 20);
    let mut drip = dripping.try_clone().unwrap();
    std::thread::spawn(move || {
        while drip.write_all(b"w").is_ok() {
            std::thread::sleep(Duration::from_millis(50));
        }
    });

    // This one asks and asks, and reads no answer.
    let mut deaf = service.connect();
    let request = b"GET /openapi.json HTTP/1.1\r\nHost: localhost\r\n\r\n";
    while deaf.write_all(request).is_ok() {}

    finish(stalled, &[], 408);
    finish(dripping, &[], 408);
    for mut stream in [silent, in_headers] {
        stream.read_to_end(&mut Vec::new()).unwrap();
    }
    service.await_unfinished(0);
}

#[test]
fn connections_beyond_the_bound_wait_their_turn() {
    let service = Process::cube("--max-connections 1");
    let first = service.connect();
    let witness = cube_witness(3, 0);
    let mut second = service.begin_upload("cube", witness.len());
    second.write_all(&witness).unwrap();
    (second.set_read_timeout(Some(Duration::from_millis(300)))).unwrap();
    let unanswered = second.read(&mut [0]).unwrap_err();
    assert_eq!(unanswered.kind(), ErrorKind::WouldBlock);
    second.set_read_timeout(None).unwrap();
    drop(first);
    finish(second, &[], 200);
}

#[test]
fn the_clients_of_busy_circuits_leave_connections_to_others() {
    let service = Process::start(with_keys(&["a", "b", "idle"]), "--max-connections 8");
    let witness = cube_witness(3, 0);
    let mut waiting = Vec::new();
    for (circuit, share) in [("a", 4), ("b", 2)] {
        waiting.extend((0..share).map(|_| service.begin_upload(circuit, witness.len())));
        service.await_unfinished(waiting.len());
        let refused = service.post(&format!("{circuit}/prove"), WTNS, &witness);
        refused.refuses(429, "too many connections");
    }
    service.proves_cube("idle/prove", 3);
    assert_eq!(service.get("/healthz").headers["connection"], "close");
    let job = service.submit("a", &witness);
    assert_eq!(service.outcome(&job)["status"], "done");
    for stream in waiting {
        finish(stream, &witness, 200);
    }
    service.proves_cube("a/prove", 3);
}

#[test]
fn inputs_far_past_the_circuit_s_are_not_read_to_their_end() {
    let service = Process::start(with_generator(), "");
    for item in ["0,", r#"{"field": 0},"#] {
        let body = format!(r#"{{"x": [{}"unread"]}}"#, item.repeat(100_000));
        (service.post("cube/prove", JSON, body)).refuses(422, "far past the circuit's 2 input");
    }
}
