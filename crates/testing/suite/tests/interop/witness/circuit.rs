//! A circuit that circom has compiled in a scratch folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use proofmill_formats::{CurveId, SnarkjsCurve};
use proofmill_witness::{Error, Generator, Inputs, Limits};
use tempfile::TempDir;

pub const WASM: &str = "circuit_js/circuit.wasm";

pub static BUSES: LazyLock<Circuit> = LazyLock::new(|| Circuit::example("buses", "bn128"));

pub struct Circuit {
    folder: TempDir,
    pub generator: Generator,
}

pub fn example_text(name: &str, file: &str) -> String {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../examples");
    fs::read_to_string(examples.join(name).join(file)).unwrap()
}

impl Circuit {
    pub fn example(name: &str, curve: &str) -> Self {
        Self::new(&example_text(name, "circuit.circom"), curve)
    }

    pub fn new(source: &str, curve: &str) -> Self {
        Self::compiled_by(
            source,
            &format!("circom2 circuit.circom --wasm --sym --O1 -p {curve}"),
        )
    }

    /// `line` makes [`WASM`] and `circuit.sym` of `circuit.circom`.
    pub fn compiled_by(source: &str, line: &str) -> Self {
        // A folder in a static is never dropped, so it goes where `cargo clean` finds it.
        let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        fs::write(folder.path().join("circuit.circom"), source).unwrap();
        fs::create_dir(folder.path().join("circuit_js")).unwrap();
        run(folder.path(), line);
        let generator = Generator::open(folder.path().join(WASM), Limits::default()).unwrap();
        Self { folder, generator }
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    pub fn wasm(&self) -> Vec<u8> {
        fs::read(self.path(WASM)).unwrap()
    }

    /// The file that `program`, given a generator, inputs and an output, makes of `inputs`.
    pub fn theirs(&self, program: &str, inputs: &str) -> Vec<u8> {
        let own = TempDir::new().unwrap();
        let [json, wtns] = ["input.json", "witness.wtns"].map(|file| own.path().join(file));
        fs::write(&json, inputs).unwrap();
        let line = format!("{program} {WASM} {} {}", json.display(), wtns.display());
        run(self.folder.path(), &line);
        fs::read(wtns).unwrap()
    }

    pub fn snarkjs(&self, inputs: &str) -> Vec<u8> {
        self.theirs("snarkjs wtns calculate", inputs)
    }

    pub fn ours(&self, inputs: impl AsRef<[u8]>) -> Result<Vec<u8>, Error> {
        calculate(&self.generator, inputs)
    }
}

/// The bytes of the `.wtns` file.
pub fn calculate(generator: &Generator, inputs: impl AsRef<[u8]>) -> Result<Vec<u8>, Error> {
    fn on<E: SnarkjsCurve>(generator: &Generator, inputs: &Inputs) -> Result<Vec<u8>, Error> {
        let mut file = Vec::new();
        generator.calculate::<E>(inputs)?.write(&mut file).unwrap();
        Ok(file)
    }
    let inputs = Inputs::from_bytes("input.json", inputs.as_ref())?;
    match generator.curve() {
        CurveId::Bn254 => on::<ark_bn254::Bn254>(generator, &inputs),
        CurveId::Bls12_381 => on::<ark_bls12_381::Bls12_381>(generator, &inputs),
    }
}

/// Asserts that `outcome` is an error whose message has each of `phrases`.
#[track_caller]
pub fn assert_says<T>(outcome: Result<T, Error>, phrases: &[&str]) -> Error {
    let error = outcome
        .err()
        .unwrap_or_else(|| panic!("no error for {phrases:?}"));
    for phrase in phrases {
        assert!(
            error.to_string().contains(phrase),
            "no {phrase:?} in: {error}"
        );
    }
    error
}

fn run(folder: &Path, line: &str) {
    let (program, arguments) = line.split_once(' ').unwrap();
    let mut command = Command::new(program);
    // The folder of the older compilers may have spaces in its path.
    let old = || std::env::var("PROOFMILL_OLD_CIRCOM").expect("scripts/test.sh sets this");
    let expand = |word: &str| {
        word.strip_prefix("OLD")
            .map_or(word.to_owned(), |rest| old() + rest)
    };
    let output = command
        .args(arguments.split(' ').map(expand))
        .current_dir(folder)
        .output();
    let output = output.unwrap_or_else(|error| {
        panic!("cannot run {program} ({error}): use scripts/test.sh, which installs it")
    });
    assert!(output.status.success(), "{line}: {output:?}");
}
