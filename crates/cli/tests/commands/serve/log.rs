//! What the log says, what it leaves out, and that the service never waits for it.

use std::io::{BufRead, BufReader, Write, pipe};

use crate::serve::client::{JSON, WTNS, cube_witness, finish};
use crate::serve::process::{Process, serve, with_generator, with_keys};

#[test]
fn every_request_and_job_has_one_line_with_nothing_of_the_client_s() {
    let mut service = Process::start(with_generator(), "");
    service.proves_cube("cube/prove", 3);
    (service.post("cube/prove", JSON, r#"{"private": 1}"#)).refuses(422, "private");
    (service.post("cube/verify", JSON, r#""private""#)).refuses(400, "private");
    (service.post("private%0A%1B/prove", WTNS, "")).refuses(404, "no such circuit");
    (service.post("cube/prove?private=1", WTNS, "")).refuses(400, "private");
    service.get("/private").refuses(404, "no such route");
    let odd_method = b"private /healthz HTTP/1.1\r\nConnection: close\r\n\r\n";
    finish(service.connect(), odd_method, 405);
    finish(service.connect(), b"private\x01\r\n\r\n", 400);
    service.await_line(&["method=none route=none status=400"]);
    let job = service.submit("cube", &cube_witness(3, 1));
    let id = &job["/v1/jobs/".len()..];
    let short = format!("job={}", &id[..8]);
    service.await_line(&["event=job circuit=\"cube\"", &short, "status=422"]);
    service.get(&job).json(200);
    service.signal("TERM");
    assert_eq!(service.exit_status(), Some(0));

    let log = service.log();
    assert!(!log.contains("private") && !log.contains(&id[9..]), "{log}");
    let route = "method=POST route=/v1/circuits/{name}";
    let expected = [
        format!("{route}/prove circuit=\"cube\" status=200 ms="),
        format!("{route}/prove circuit=\"cube\" status=422 ms="),
        format!("{route}/verify circuit=\"cube\" status=400 ms="),
        format!("{route}/prove status=404 ms="),
        format!("{route}/prove circuit=\"cube\" status=400 ms="),
        "method=GET route=none status=404 ms=".into(),
        "method=other route=/healthz status=405 ms=".into(),
        "method=none route=none status=400 ms=".into(),
        format!("{route}/jobs circuit=\"cube\" {short} status=202 ms="),
        format!("method=GET route=/v1/jobs/{{id}} {short} status=200 ms="),
    ];
    let is_request = |line: &&str| line.contains("event=request client=127.0.0.1:");
    let lines: Vec<_> = log.lines().filter(is_request).collect();
    assert_eq!(lines.len(), expected.len(), "{log}");
    for (line, phrase) in lines.iter().zip(&expected) {
        assert!(line.starts_with("time=2") && line.contains(phrase), "{log}");
    }
    assert!(lines[3].contains("error=\"there is no such circuit"));
}

#[test]
fn quiet_leaves_only_errors() {
    let mut service = Process::cube("-q");
    service.proves_cube("cube/prove", 3);
    service.get("/absent").refuses(404, "no such route");
    service.folder.write("keys/two\nlines.zkey", "not a key");
    let line = service.await_line(&["error: ", "two\\nlines.zkey"]);
    service.signal("TERM");
    assert_eq!(service.exit_status(), Some(0));
    assert_eq!(service.log(), line + "\n");
}

#[test]
fn a_stalled_or_closed_standard_error_holds_nothing_up() {
    let start = || {
        let folder = with_keys(&["cube"]);
        let command = serve(&folder, "-v");
        let (reader, writer) = pipe().unwrap();
        let service = Process::spawn_with_log(folder, command, writer.into());
        (service, reader)
    };
    let (mut service, reader) = start();
    drop(reader);
    service.proves_cube("cube/prove", 3);
    service.signal("TERM");
    assert_eq!(service.exit_status(), Some(0));

    let (mut service, _unread) = start();
    // These lines are several times what the pipe holds.
    let mut stream = BufReader::new(service.connect());
    for _ in 0..2000 {
        let request = b"HEAD /healthz HTTP/1.1\r\n\r\n";
        stream.get_mut().write_all(request).unwrap();
        let mut lines = (&mut stream).lines().map(Result::unwrap);
        assert_eq!(lines.next().unwrap(), "HTTP/1.1 200 OK");
        assert!(lines.any(|line| line.is_empty()));
    }
    drop(stream);
    service.proves_cube("cube/prove", 3);
    service.signal("TERM");
    assert_eq!(service.exit_status(), Some(0));
}
