//! The service under test, and its clients.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::symlink;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tempfile::TempDir;
use ureq::Agent;

use crate::requests::Case;
use crate::{Arguments, Result};

/// How often in a run the service's memory is read.
const SAMPLES: usize = 20;

pub struct Service {
    child: Child,
    url: String,
    /// Each keeps one connection open.
    clients: Vec<Agent>,
    _keys: TempDir,
}

/// The status is 0 if no answer came.
pub struct Answer {
    pub status: u16,
    pub text: String,
}

pub struct Run {
    /// In the order of the requests.
    pub answers: Vec<Answer>,
    pub seconds: f64,
    /// At even steps through the requests.
    pub resident_mib: Vec<usize>,
}

fn client() -> Agent {
    let config = Agent::config_builder()
        .proxy(None)
        .http_status_as_error(false)
        .output_buffer_size(512 << 10)
        .timeout_recv_response(Some(Duration::from_secs(300)));
    config.build().into()
}

impl Service {
    pub fn start(arguments: &Arguments) -> Result<Self> {
        let keys = TempDir::new()?;
        let link = keys.path().join("circuit.zkey");
        symlink(arguments.zkey.canonicalize()?, link)?;
        if let Some(wasm) = &arguments.wasm {
            symlink(wasm.canonicalize()?, keys.path().join("circuit.wasm"))?;
        }
        // The service logs every request, as it would in use, but not over the report.
        let log = keys.path().join("log");
        let child = Command::new(&arguments.program)
            .args(["serve", "--listen", "127.0.0.1:0", "--device"])
            .arg(&arguments.device)
            .arg("--keys")
            .arg(keys.path())
            .env_remove("PROOFMILL_TOKEN")
            // Unlike the flag, this is no error to a release that lacks it.
            .env("PROOFMILL_ALLOW_FORGEABLE_KEY", "1")
            .stdout(Stdio::piped())
            .stderr(File::create(&log)?)
            .spawn()
            .map_err(|error| format!("{}: {error}", arguments.program.display()))?;
        let mut service = Self {
            child,
            url: String::new(),
            clients: (0..arguments.clients.get()).map(|_| client()).collect(),
            _keys: keys,
        };
        let stdout = service.child.stdout.take();
        let mut line = String::new();
        BufReader::new(stdout.expect("it is piped")).read_line(&mut line)?;
        let Some(url) = line.trim().strip_prefix("Listening on ") else {
            let log = fs::read_to_string(log)?;
            return Err(format!("the service did not start: {log}").into());
        };
        service.url = url.to_owned();
        Ok(service)
    }

    /// Each client takes the next case as soon as it has its last answer.
    pub fn send_all(&self, cases: &[&Case]) -> Result<Run> {
        let next = AtomicUsize::new(0);
        let step = cases.len().div_ceil(SAMPLES);
        let answers = Mutex::new(Vec::new());
        let samples = Mutex::new(Vec::new());
        let take_turns = |client| {
            loop {
                let index = next.fetch_add(1, Relaxed);
                let Some(case) = cases.get(index) else { break };
                let answer = self.answer(client, case);
                answers.lock().push((index, answer));
                if index % step == step / 2 {
                    samples.lock().push(self.resident_mib());
                }
            }
        };
        let start = Instant::now();
        std::thread::scope(|scope| {
            (self.clients.iter()).for_each(|client| _ = scope.spawn(move || take_turns(client)));
        });
        let seconds = start.elapsed().as_secs_f64();

        let mut answers = answers.into_inner();
        answers.sort_by_key(|(index, _)| *index);
        Ok(Run {
            answers: answers.into_iter().map(|(_, answer)| answer).collect(),
            seconds,
            resident_mib: samples.into_inner().into_iter().collect::<Result<_>>()?,
        })
    }

    /// Each client sends `case` once, and again for as long as `time` lasts. It gives the answers, and
    /// the seconds until the last.
    pub fn send_for(&self, case: &Case, time: Duration) -> (Vec<Answer>, f64) {
        let answers = Mutex::new(Vec::new());
        let start = Instant::now();
        let repeat = |client| {
            let mut own = vec![self.answer(client, case)];
            while start.elapsed() < time {
                own.push(self.answer(client, case));
            }
            answers.lock().append(&mut own);
        };
        std::thread::scope(|scope| {
            (self.clients.iter()).for_each(|client| _ = scope.spawn(move || repeat(client)));
        });
        (answers.into_inner(), start.elapsed().as_secs_f64())
    }

    fn answer(&self, client: &Agent, case: &Case) -> Answer {
        self.send(client, case).unwrap_or_else(|error| Answer {
            status: 0,
            text: error.to_string(),
        })
    }

    pub fn send_one(&self, case: &Case) -> Result<Answer> {
        self.send(&self.clients[0], case)
    }

    fn send(&self, client: &Agent, case: &Case) -> Result<Answer> {
        let request = client.post(format!("{}/v1/circuits/circuit/prove", self.url));
        let mut response = (request.content_type(case.content_type)).send(&case.body[..])?;
        Ok(Answer {
            status: response.status().as_u16(),
            text: response.body_mut().read_to_string()?,
        })
    }

    fn resident_mib(&self) -> Result<usize> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let mut words = status
            .split_whitespace()
            .skip_while(|word| *word != "VmRSS:");
        Ok(words
            .nth(1)
            .ok_or("the service has ended")?
            .parse::<usize>()?
            >> 10)
    }

    pub fn device_mib(&self) -> Result<usize> {
        let mut response = client().get(format!("{}/metrics", self.url)).call()?;
        let text = response.body_mut().read_to_string()?;
        let line = (text.lines()).find(|line| line.starts_with("proofmill_device_memory_bytes"));
        let value = line.and_then(|line| line.rsplit(' ').next());
        Ok(value.ok_or("the metric is missing")?.parse::<usize>()? >> 20)
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        _ = (self.child.kill(), self.child.wait());
    }
}
