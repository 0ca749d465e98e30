//! A scratch folder that holds the bundled example, and running programs in it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use ark_bn254::Fr;
use proofmill::formats::Witness;
use serde_json::Value;
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_proofmill");
pub const PROVE: &str = "groth16 prove circuit.zkey witness.wtns proof.json public.json";
pub const VERIFY: &str = "groth16 verify verification_key.json public.json proof.json";
pub const CALCULATE: &str = "wtns calculate circuit_js/circuit.wasm input.json new.wtns";
pub const EXPORT: &str = "zkey export verificationkey circuit.zkey verification_key.json";
/// The public output of the example, plus BN254's r.
pub const OUTPUT_PLUS_R: &str =
    "21888242871839275222246405745257275088548364400416034343698204186575808495652";

pub struct Folder(TempDir);

impl Folder {
    /// A copy of `examples/cube`.
    pub fn cube() -> Self {
        Self::example("cube")
    }

    pub fn example(name: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
        for entry in examples.join(name).read_dir().unwrap() {
            let entry = entry.unwrap();
            fs::copy(entry.path(), folder.path(entry.file_name())).unwrap();
        }
        folder
    }

    /// An example with its `.r1cs` and `.wasm` from circom.
    pub fn compiled(name: &str, curve: &str) -> Self {
        let folder = Self::example(name);
        let line = format!("circuit.circom --r1cs --wasm --O1 -p {curve}");
        Outcome::of(&mut folder.tool("circom2", &line)).succeeds();
        folder
    }

    /// The synthetic circuit's keys and witness.
    pub fn dense(curve: &str, log_size: u32) -> Self {
        let folder = Self(TempDir::new().unwrap());
        let case = format!("--curve {curve} --log-size {log_size}");
        let save = format!("bench groth16 {case} --save . --runs 1 --device cpu");
        folder.run(&save).succeeds();
        folder.run(EXPORT).succeeds();
        folder
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).expect(name)
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).expect(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn remove(&self, name: &str) {
        fs::remove_file(self.path(name)).unwrap();
    }

    pub fn create_folder(&self, name: &str) {
        fs::create_dir_all(self.path(name)).unwrap();
    }

    /// Writes a witness of the cube for the secret `x`, whose output is too large by `excess`.
    pub fn write_cube_witness(&self, name: &str, x: impl Into<Fr>, excess: u8) {
        let x = x.into();
        let offset = Fr::from(5);
        let output = x * x * x + x + offset + Fr::from(excess);
        let witness = Witness::from(vec![Fr::from(1), output, offset, x, x * x]);
        let mut file = File::create(self.path(name)).unwrap();
        witness.write(&mut file).unwrap();
    }

    /// The files directly in a subfolder, with their contents.
    pub fn contents(&self, subfolder: &str) -> BTreeMap<OsString, Vec<u8>> {
        (self.path(subfolder).read_dir().unwrap().map(Result::unwrap))
            .filter(|entry| entry.path().is_file())
            .map(|entry| (entry.file_name(), fs::read(entry.path()).unwrap()))
            .collect()
    }

    /// `program` with a line of plain words, ready to run here.
    pub fn tool(&self, program: &str, line: &str) -> Command {
        let mut command = Command::new(program);
        command.args(line.split_whitespace());
        command.current_dir(&self.0).env_remove("PROOFMILL_DEVICE");
        command
    }

    pub fn command(&self, line: &str) -> Command {
        self.tool(PROGRAM, line)
    }

    /// A script of `sh` in which `$0` is the program.
    pub fn shell(&self, script: &str) -> Command {
        let mut command = self.tool("sh", "-c");
        command.args([script, PROGRAM]);
        command
    }

    /// The program, with no file to grow past `bytes`. The attempt kills it if `is_fatal`, and
    /// otherwise fails as it would on a full disk.
    pub fn with_file_limit(&self, bytes: usize, is_fatal: bool, line: &str) -> Command {
        let trap = if is_fatal { "" } else { "trap '' XFSZ;" };
        self.shell(&format!(
            r#"{trap} exec prlimit --core=0 --fsize={bytes} "$0" {line}"#
        ))
    }

    pub fn run(&self, line: &str) -> Outcome {
        Outcome::of(&mut self.command(line))
    }

    #[track_caller]
    pub fn snarkjs(&self, line: &str) -> Outcome {
        Outcome::of(&mut self.tool("snarkjs", line)).succeeds()
    }

    /// Proves with these further flags, and verifies what was written.
    #[track_caller]
    pub fn proves(&self, flags: &str) -> Outcome {
        self.proves_by(&mut self.command(&format!("{PROVE} {flags}")))
    }

    #[track_caller]
    pub fn proves_by(&self, command: &mut Command) -> Outcome {
        // A proof from an earlier call must not be the one that is verified.
        self.write("proof.json", "");
        let outcome = Outcome::of(command).succeeds();
        // Some tests prove with a key straight from the setup.
        self.run(&format!("{VERIFY} --allow-forgeable-key"))
            .succeeds();
        outcome
    }

    /// Asserts that a command fails as [`Outcome::fails`] says, and changes no file.
    #[track_caller]
    pub fn refuses(&self, line: &str, status: i32, phrases: &[&str]) -> Outcome {
        self.refuses_by(&mut self.command(line), status, phrases)
    }

    #[track_caller]
    pub fn refuses_by(&self, command: &mut Command, status: i32, phrases: &[&str]) -> Outcome {
        let before = self.contents("");
        let outcome = Outcome::of(command).fails(status, phrases);
        assert!(before == self.contents(""), "{command:?} changed files");
        assert_eq!(outcome.stdout, "", "{command:?}");
        outcome
    }
}

#[derive(Debug)]
pub struct Outcome {
    command: String,
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| {
            panic!("cannot run {command:?} ({error}): use scripts/test.sh, which installs it")
        });
        Self {
            command: format!("{command:?}"),
            status: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into(),
            stderr: String::from_utf8_lossy(&output.stderr).into(),
        }
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert_eq!(self.status, Some(0), "{self:#?}");
        self
    }

    /// Asserts the exit status, and that standard error has each of `phrases`.
    #[track_caller]
    pub fn fails(self, status: i32, phrases: &[&str]) -> Self {
        assert_eq!(self.status, Some(status), "{self:#?}");
        self.logs(phrases)
    }

    #[track_caller]
    pub fn logs(self, phrases: &[&str]) -> Self {
        self.assert_in(&self.stderr, phrases);
        self
    }

    #[track_caller]
    pub fn prints(self, phrases: &[&str]) -> Self {
        self.assert_in(&self.stdout, phrases);
        self
    }

    #[track_caller]
    fn assert_in(&self, text: &str, phrases: &[&str]) {
        for phrase in phrases {
            let command = &self.command;
            assert!(
                text.contains(phrase),
                "no {phrase:?} from {command}:\n{text}"
            );
        }
    }
}
