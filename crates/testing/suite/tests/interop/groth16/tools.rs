//! Running circom and snarkjs in a scratch folder.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use proofmill_formats::{
    PublicFile, R1cs, R1csFile, SnarkjsCurve, Witness, WtnsFile, public_to_json,
};
use proofmill_groth16::{Proof, ProofFile, Zkey};
use proofmill_testkit::assert_snarkjs_verifies;
use tempfile::TempDir;

/// The circuits in `examples/`.
pub const EXAMPLES: [&str; 6] = [
    "cube",
    "no_public",
    "no_private",
    "linear",
    "long_rows",
    "bits",
];

pub fn example(name: &str, file: &str) -> PathBuf {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../examples");
    examples.join(name).join(file)
}

struct Scratch(TempDir);

impl Scratch {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    /// Runs a command line of plain words, which must succeed.
    fn run(&self, line: &str) {
        let (program, arguments) = line.split_once(' ').unwrap();
        let mut command = Command::new(program);
        let output = command
            .args(arguments.split(' '))
            .current_dir(&self.0)
            .output();
        let output = output.unwrap_or_else(|error| {
            panic!("cannot run {program} ({error}): use scripts/test.sh, which installs it")
        });
        let log = [output.stdout, output.stderr].concat();
        assert!(
            output.status.success(),
            "{line}: {}",
            String::from_utf8_lossy(&log)
        );
    }
}

/// An example's circuit from circom, and the witness for its input from snarkjs.
pub fn compile<E: SnarkjsCurve>(name: &str) -> (R1cs<E::ScalarField>, Witness<E::ScalarField>) {
    let scratch = Scratch::new();
    for file in ["circuit.circom", "input.json"] {
        fs::copy(example(name, file), scratch.path(file)).unwrap();
    }
    scratch.run(&format!(
        "circom2 circuit.circom --r1cs --wasm --O1 -p {}",
        E::ID
    ));
    scratch.run("snarkjs wtns calculate circuit_js/circuit.wasm input.json witness.wtns");
    let circuit = R1csFile::open(scratch.path("circuit.r1cs")).unwrap();
    let witness = WtnsFile::open(scratch.path("witness.wtns")).unwrap();
    (circuit.parse::<E>().unwrap(), witness.parse::<E>().unwrap())
}

/// snarkjs's public signals and proof, from a key and a witness that we wrote.
pub fn snarkjs_prove<E: SnarkjsCurve>(
    key: &Zkey<E>,
    witness: &Witness<E::ScalarField>,
) -> (Vec<E::ScalarField>, Proof<E>) {
    let scratch = Scratch::new();
    key.write(&mut File::create(scratch.path("circuit.zkey")).unwrap())
        .unwrap();
    witness
        .write(&mut File::create(scratch.path("witness.wtns")).unwrap())
        .unwrap();
    scratch.run("snarkjs groth16 prove circuit.zkey witness.wtns proof.json public.json");
    let public = PublicFile::open(scratch.path("public.json")).unwrap();
    let proof = ProofFile::open(scratch.path("proof.json")).unwrap();
    (
        public.parse::<E>(key.public).unwrap(),
        proof.parse().unwrap(),
    )
}

/// Asserts that snarkjs accepts the JSON that we write for these.
pub fn assert_snarkjs_accepts<E: SnarkjsCurve>(
    key: &Zkey<E>,
    public: &[E::ScalarField],
    proof: &Proof<E>,
) {
    let key = key.verifying_key.to_json();
    assert_snarkjs_verifies(&key, &public_to_json(public), &proof.to_json());
}
