//! Talking to a service that a test has started.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::{Duration, Instant};

use ark_bn254::Fr;
use proofmill::formats::Witness;
use serde_json::{Value, json};
use ureq::Agent;
use ureq::http::{HeaderMap, Request};

pub const WTNS: &str = "application/octet-stream";
pub const JSON: &str = "application/json";
/// Only a test that has failed waits this long.
const DEADLINE: Duration = Duration::from_secs(600);

pub struct Client {
    pub address: SocketAddr,
    agent: Agent,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Client {
    pub fn new(address: SocketAddr) -> Self {
        let config = Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false)
            // Some tests have the service close idle connections at once.
            .max_idle_connections(0)
            .timeout_global(Some(DEADLINE));
        let agent = config.build().into();
        Self { address, agent }
    }

    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &[u8]) -> Answer {
        let url = format!("http://{}{path}", self.address);
        let mut request = Request::builder().method(method).uri(url);
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        let response = match method {
            "POST" => self.agent.run(request.body(body).unwrap()),
            _ => self.agent.run(request.body(()).unwrap()),
        };
        let (parts, mut body) = response.expect(path).into_parts();
        Answer {
            status: parts.status.as_u16(),
            headers: parts.headers,
            text: body.read_to_string().unwrap(),
        }
    }

    pub fn get(&self, path: &str) -> Answer {
        self.send("GET", path, &[], &[])
    }

    /// `path` is below `/v1/circuits/`.
    pub fn post(&self, path: &str, content_type: &str, body: impl AsRef<[u8]>) -> Answer {
        let path = format!("/v1/circuits/{path}");
        let headers = [("Content-Type", content_type)];
        self.send("POST", &path, &headers, body.as_ref())
    }

    /// Has the cube's witness for `x` proved at `path`, and checks that the answer is for `x`.
    #[track_caller]
    pub fn proves_cube(&self, path: &str, x: u64) -> Value {
        let proved = self.post(path, WTNS, cube_witness(x, 0)).json(200);
        assert_eq!(proved["publicSignals"], cube_signals(x));
        proved
    }

    /// Submits a job, and returns its path.
    #[track_caller]
    pub fn submit(&self, circuit: &str, witness: &[u8]) -> String {
        self.submit_as(circuit, WTNS, witness)
    }

    #[track_caller]
    pub fn submit_as(&self, circuit: &str, content_type: &str, body: impl AsRef<[u8]>) -> String {
        let answer = self.post(&format!("{circuit}/jobs"), content_type, body);
        let path = format!("/v1/jobs/{}", answer.json(202)["id"].as_str().unwrap());
        assert_eq!(answer.headers["location"], path);
        path
    }

    /// Polls a job until it has ended.
    #[track_caller]
    pub fn outcome(&self, job: &str) -> Value {
        let mut report = Value::Null;
        until(|| {
            report = self.get(job).json(200);
            report["status"] == "done" || report["status"] == "failed"
        });
        report
    }

    #[track_caller]
    pub fn cancel(&self, job: &str) {
        assert_eq!(self.send("DELETE", job, &[], &[]).status, 204);
    }

    /// The sum of a metric's series whose labels include `label`.
    pub fn metric(&self, name: &str, label: &str) -> f64 {
        let text = self.get("/metrics").text;
        let name = format!("proofmill_{name}");
        (text.lines().filter(|line| line.contains(label)))
            .filter(|line| line.split(['{', ' ']).next() == Some(&name))
            .map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap())
            .sum()
    }

    #[track_caller]
    pub fn await_unfinished(&self, jobs: usize) {
        until(|| self.metric("unfinished_jobs", "") == jobs as f64);
    }

    pub fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(self.address).unwrap();
        stream.set_read_timeout(Some(DEADLINE)).unwrap();
        stream
    }

    /// Sends a request for a proof up to its body, which `framing` describes.
    pub fn begin(&self, circuit: &str, framing: &str) -> TcpStream {
        let mut stream = self.connect();
        let head = format!(
            "POST /v1/circuits/{circuit}/prove HTTP/1.1\r\nHost: localhost\r\n\
             Connection: close\r\nContent-Type: {WTNS}\r\n{framing}\r\n\r\n"
        );
        stream.write_all(head.as_bytes()).unwrap();
        stream
    }

    /// The same, for a body of `bytes`. The job stays unfinished for as long as the test likes.
    pub fn begin_upload(&self, circuit: &str, bytes: usize) -> TcpStream {
        self.begin(circuit, &format!("Content-Length: {bytes}"))
    }
}

impl Answer {
    #[track_caller]
    pub fn json(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{self:?}");
        assert_eq!(self.headers["content-type"], JSON);
        serde_json::from_str(&self.text).unwrap()
    }

    #[track_caller]
    pub fn refuses(&self, status: u16, phrase: &str) {
        let refusal = self.json(status);
        assert_eq!(refusal["code"], status);
        let error = refusal["error"].as_str().unwrap();
        assert!(error.contains(phrase), "no {phrase:?} in {error:?}");
        assert!(!error.contains("keys/"), "a path is in {error:?}");
        let without_circom_s = error.replace("`circom --", "");
        assert!(!without_circom_s.contains("--"), "a flag is in {error:?}");
        let is_passing = [429, 503].contains(&status);
        assert_eq!(self.headers.contains_key("retry-after"), is_passing);
    }
}

/// Sends `rest`, and asserts that the answer has this status.
#[track_caller]
pub fn finish(mut stream: TcpStream, rest: &[u8], status: u16) {
    stream.write_all(rest).unwrap();
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    assert!(text.starts_with(&format!("HTTP/1.1 {status} ")), "{text}");
}

#[track_caller]
pub fn until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < DEADLINE, "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// `text` as PowerShell's `>` writes it.
pub fn utf16(text: &str) -> Vec<u8> {
    let units = "\u{feff}".encode_utf16().chain(text.encode_utf16());
    units.flat_map(u16::to_le_bytes).collect()
}

fn cube_output(x: Fr) -> Fr {
    x * x * x + x + Fr::from(5)
}

/// A witness of the cube for the secret `x`, whose output is too large by `excess`.
pub fn cube_witness(x: u64, excess: u8) -> Vec<u8> {
    let x = Fr::from(x);
    let mut bytes = Vec::new();
    let output = cube_output(x) + Fr::from(excess);
    let witness = Witness::from(vec![Fr::from(1), output, Fr::from(5), x, x * x]);
    witness.write(&mut bytes).unwrap();
    bytes
}

pub fn cube_signals(x: u64) -> Value {
    json!([cube_output(Fr::from(x)).to_string(), "5"])
}
