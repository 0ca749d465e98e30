//! Builds the C programs here against the headers and the shared library, runs them, and verifies
//! what they prove.

use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use ark_bls12_381::Bls12_381;
use ark_bn254::{Bn254, Fr};
use proofmill::Scalar;
use proofmill::formats::{R1csFile, Witness, WtnsFile};
use proofmill::plonk::{self, Variant};
use proofmill::shockwave;
use proofmill_testkit::{accelerator_name, assert_snarkjs_verifies, cpu};
use tempfile::TempDir;

/// What `caller.c` needs, and the program itself.
struct Folder(TempDir);

fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

impl Folder {
    fn with_example(name: &str, files: &[&str], program: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        for file in files {
            let example = source(&format!("../../../examples/{name}/{file}"));
            fs::copy(example, folder.path(file)).unwrap();
        }
        // Cargo leaves the library beside this test's executable.
        let executable = std::env::current_exe().unwrap();
        let libraries = executable.parent().unwrap().display();
        let mut compiler = folder.command("cc -std=c11 -Wall -Wextra -pedantic -Werror -o caller");
        compiler.arg(source("tests/interop/capi").join(program));
        compiler.arg("-I").arg(source("../../capi/include"));
        compiler.args([format!("-L{libraries}"), format!("-Wl,-rpath,{libraries}")]);
        succeed(compiler.args(["-lrapidsnark", "-pthread"]));
        folder
    }

    /// BN254, with two public signals that differ in every witness.
    fn cube() -> Self {
        let folder = Self::with_example(
            "cube",
            &["circuit.zkey", "verification_key.json"],
            "caller.c",
        );
        folder.fill(2, |x| {
            [1, x * x * x + x + 5, 5, x, x * x].map(Fr::from).into()
        });
        folder
    }

    /// BLS12-381, with no public signals.
    fn triangle() -> Self {
        let folder = Self::with_example("no_public", &["circuit.circom", "input.json"], "caller.c");
        for line in [
            "circom2 circuit.circom --r1cs --wasm --O1 -p bls12381",
            "snarkjs wtns calculate circuit_js/circuit.wasm input.json witness.wtns",
            "snarkjs powersoftau new bls12381 3 fresh.ptau",
            "snarkjs powersoftau contribute fresh.ptau contributed.ptau -e=test",
            "snarkjs powersoftau prepare phase2 contributed.ptau final.ptau",
            "snarkjs groth16 setup circuit.r1cs final.ptau first.zkey",
            "snarkjs zkey contribute first.zkey circuit.zkey -e=test",
            "snarkjs zkey export verificationkey circuit.zkey verification_key.json",
        ] {
            succeed(&mut folder.command(line));
        }
        let witness = WtnsFile::open(folder.path("witness.wtns")).unwrap();
        let witness = witness.parse::<Bls12_381>().unwrap();
        folder.fill(0, |_| witness.to_vec());
        folder
    }

    fn fill<F: Scalar>(&self, public: usize, witness: impl Fn(u64) -> Vec<F>) {
        let write = |name: &str, values: Vec<F>| {
            let mut file = File::create(self.path(&format!("{name}.wtns"))).unwrap();
            Witness::from(values).write(&mut file).unwrap();
        };
        for number in 0..32 {
            let values = witness(number);
            let signals = values[1..=public]
                .iter()
                .map(|value| format!("\"{value}\""));
            let signals = format!("[{}]", signals.collect::<Vec<_>>().join(","));
            fs::write(self.path(&format!("{number}.json")), signals).unwrap();
            write(&number.to_string(), values);
        }
        let mut values = witness(1);
        *values.last_mut().unwrap() += F::ONE;
        write("wrong", values.clone());
        values.pop();
        write("short", values);
        self.write_far_key();
    }

    /// The unused section is a hole in the file, and takes no room on the disk.
    fn write_far_key(&self) {
        const UNUSED_SECTION: u32 = 99;
        const HOLE: i64 = 1 << 32;
        let mut key = fs::read(self.path("circuit.zkey")).unwrap();
        let (heading, sections) = key.split_at_mut(12);
        heading[8] += 1;
        let mut file = File::create(self.path("far.zkey")).unwrap();
        file.write_all(heading).unwrap();
        file.write_all(&UNUSED_SECTION.to_le_bytes()).unwrap();
        file.write_all(&HOLE.to_le_bytes()).unwrap();
        file.seek(SeekFrom::Current(HOLE)).unwrap();
        file.write_all(sections).unwrap();
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    /// A command line of plain words, to run in the folder.
    fn command(&self, line: &str) -> Command {
        let (program, arguments) = line.split_once(' ').unwrap();
        let mut command = Command::new(program);
        command.args(arguments.split(' ')).current_dir(&self.0);
        command
    }

    fn check_on_each_backend(&self) {
        for device in ["cpu", &accelerator_name()] {
            succeed(self.command("./caller all").env("PROOFMILL_DEVICE", device));
            let [key, public, proof] = ["verification_key.json", "public.json", "proof.json"]
                .map(|file| fs::read_to_string(self.path(file)).unwrap());
            assert_snarkjs_verifies(&key, &public, &proof);
        }
    }
}

fn succeed(command: &mut Command) {
    let output = command.output();
    let output = output.unwrap_or_else(|error| panic!("{command:?}: {error}; use scripts/test.sh"));
    let log = [output.stdout, output.stderr].concat();
    let status = output.status;
    let log = String::from_utf8_lossy(&log);
    assert!(status.success(), "{command:?}: {status}\n{log}");
}

#[test]
fn bn254() {
    Folder::cube().check_on_each_backend();
}

#[test]
fn bls12_381_without_public_signals() {
    Folder::triangle().check_on_each_backend();
}

#[test]
fn inputs_are_proved_singly_and_in_batches() {
    let files = [
        "circuit.zkey",
        "circuit.wasm",
        "witness.wtns",
        "verification_key.json",
    ];
    Folder::with_example("cube", &files, "inputs.c").check_on_each_backend();
}

#[test]
fn shockwave_proves_witnesses_and_inputs() {
    let files = ["circuit.r1cs", "circuit.wasm", "witness.wtns"];
    let folder = Folder::with_example("cube", &files, "shockwave.c");
    for device in ["cpu", &accelerator_name()] {
        succeed(
            folder
                .command("./caller all")
                .env("PROOFMILL_DEVICE", device),
        );
        let key = shockwave::Key::open(folder.path("verifier.key")).unwrap();
        assert_eq!(key.to_bytes(), include_bytes!("../../data/cube.key"));
        let proof = shockwave::Proof::open(folder.path("proof.bin")).unwrap();
        shockwave::verify(&key, &[11, 1].map(Fr::from), &proof).unwrap();
    }
}

#[test]
fn keys_of_plonk_and_fflonk_go_through_the_same_calls() {
    let folder = Folder::with_example("cube", &["circuit.r1cs", "circuit.wasm"], "plonk.c");
    let circuit = R1csFile::open(folder.path("circuit.r1cs"))
        .unwrap()
        .parse::<Bn254>()
        .unwrap();
    for variant in [Variant::Plonk, Variant::Fflonk] {
        let key = plonk::dev_setup::<Bn254>(&cpu(), variant, &circuit).unwrap();
        key.write(&mut File::create(folder.path("circuit.zkey")).unwrap())
            .unwrap();
        fs::write(
            folder.path("verification_key.json"),
            key.verifying_key().to_json(),
        )
        .unwrap();
        succeed(
            folder
                .command("./caller all")
                .env("PROOFMILL_DEVICE", "cpu"),
        );
    }
}

#[test]
fn a_key_that_anyone_can_forge_for_verifies_nothing() {
    let folder = Folder::cube();
    let path = folder.path("verification_key.json");
    let mut key: serde_json::Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    key["vk_delta_2"] = key["vk_gamma_2"].clone();
    fs::write(path, key.to_string()).unwrap();
    succeed(&mut folder.command("./caller refuses PROOFMILL_ALLOW_FORGEABLE_KEY"));
}

#[test]
fn a_bad_device_is_an_error() {
    let folder = Folder::cube();
    for (device, expected) in [("gpu", "\"gpu\""), ("opencl:99", "usable")] {
        let mut caller = folder.command(&format!("./caller fails {expected}"));
        succeed(caller.env("PROOFMILL_DEVICE", device));
    }
}

/// Rust panics when it cannot start a thread, and no system has room for such a stack.
#[test]
fn a_panic_becomes_an_error() {
    let folder = Folder::cube();
    let mut caller = folder.command("./caller fails unexpectedly");
    succeed(caller.env("RUST_MIN_STACK", (1u64 << 60).to_string()));
}
