//! The real `proofmill serve`, on a free port of loopback.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::ops::Deref;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use crate::folder::{Folder, Outcome};
use crate::serve::client::{Client, until};

pub const SERVE: &str = "serve --keys keys --listen 127.0.0.1:0";

/// The cube's files, with its key in `keys` under each of `names`.
pub fn with_keys(names: &[&str]) -> Folder {
    let folder = Folder::cube();
    folder.create_folder("keys");
    for name in names {
        folder.write(&format!("keys/{name}.zkey"), folder.read("circuit.zkey"));
    }
    folder
}

/// The same for `cube`, with its witness generator, and for `bare`, without.
pub fn with_generator() -> Folder {
    static WASM: LazyLock<Vec<u8>> =
        LazyLock::new(|| Folder::compiled("cube", "bn128").read("circuit_js/circuit.wasm"));
    let folder = with_keys(&["bare", "cube"]);
    folder.write("keys/cube.wasm", &*WASM);
    folder
}

/// A circuit with the cube's constraints, whose generator counts up to its secret and so never ends
/// on -1. That input's name is too long to be found without the `.sym`.
pub static COUNTING: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
    let folder = Folder::cube();
    let source = "pragma circom 2.1.0;
        function count_to(end) {
            var count = 0;
            while (count != end) { count++; }
            return count;
        }
        template Cube() {
            signal input theSecretCubeRoot;
            signal input offset;
            signal output y;
            signal square <-- count_to(theSecretCubeRoot) * theSecretCubeRoot;
            square === theSecretCubeRoot * theSecretCubeRoot;
            y <== square * theSecretCubeRoot + theSecretCubeRoot + offset;
        }
        component main {public [offset]} = Cube();";
    folder.write("circuit.circom", source);
    Outcome::of(&mut folder.tool("circom2", "circuit.circom --wasm --sym --O1")).succeeds();
    ["circuit_js/circuit.wasm", "circuit.sym"].map(|name| folder.read(name))
});

/// Inputs for [`COUNTING`].
pub fn counting_to(end: i32) -> String {
    format!(r#"{{"theSecretCubeRoot": {end}, "offset": 5}}"#)
}

pub struct Process {
    pub folder: Folder,
    child: Child,
    client: Client,
}

impl Process {
    /// Serves `cube` on the CPU.
    pub fn cube(flags: &str) -> Self {
        Self::start(with_keys(&["cube"]), flags)
    }

    pub fn start(folder: Folder, flags: &str) -> Self {
        let command = serve(&folder, flags);
        Self::spawn(folder, command)
    }

    pub fn spawn(folder: Folder, command: Command) -> Self {
        let log = File::create(folder.path("log")).unwrap();
        Self::spawn_with_log(folder, command, log.into())
    }

    pub fn spawn_with_log(folder: Folder, mut command: Command, log: Stdio) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let mut line = String::new();
        let mut stdout = BufReader::new(child.stdout.take().unwrap());
        stdout.read_line(&mut line).unwrap();
        let Some(address) = line.trim().strip_prefix("Listening on http://") else {
            _ = (child.kill(), child.wait());
            panic!("{}", String::from_utf8_lossy(&folder.read("log")));
        };
        Self {
            client: Client::new(address.parse().unwrap()),
            folder,
            child,
        }
    }

    pub fn signal(&self, name: &str) {
        let line = format!("kill -s {name} {}", self.child.id());
        Outcome::of(Command::new("sh").args(["-c", &line])).succeeds();
    }

    pub fn exit_status(&mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }

    pub fn log(&self) -> String {
        String::from_utf8(self.folder.read("log")).unwrap()
    }

    /// Waits for a line of the log that has all of `phrases`, and returns it.
    #[track_caller]
    pub fn await_line(&self, phrases: &[&str]) -> String {
        let has_all = |line: &&str| phrases.iter().all(|phrase| line.contains(phrase));
        let find = || self.log().lines().find(has_all).map(str::to_owned);
        until(|| find().is_some());
        find().unwrap()
    }

    /// How many files with no name the process has mapped, as its copies of keys are.
    pub fn private_copies(&self) -> usize {
        let maps = fs::read_to_string(format!("/proc/{}/maps", self.child.id())).unwrap();
        let is_copy = |line: &&str| line.contains(" r--s ") && line.ends_with("(deleted)");
        maps.lines().filter(is_copy).count()
    }

    pub fn resident_bytes(&self) -> usize {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        let mut words = status
            .split_whitespace()
            .skip_while(|word| *word != "VmRSS:");
        words.nth(1).unwrap().parse::<usize>().unwrap() << 10
    }
}

pub fn serve(folder: &Folder, flags: &str) -> Command {
    let mut command = folder.command(&format!("{SERVE} --device cpu {flags}"));
    command.env_remove("PROOFMILL_TOKEN");
    command.env_remove("PROOFMILL_ALLOW_FORGEABLE_KEY");
    command
}

impl Deref for Process {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = (self.child.kill(), self.child.wait());
    }
}
