//! What the targets share.

use ark_bn254::{Bn254, Fr};
use proofmill_formats::{R1cs, R1csFile, Witness, WtnsFile};

/// Evaluates `body` with `E` as the pairing of a `CurveId`.
#[macro_export]
macro_rules! on_curve {
    ($curve:expr, $E:ident => $body:expr) => {
        match $curve {
            proofmill_formats::CurveId::Bn254 => {
                type $E = ark_bn254::Bn254;
                $body
            }
            proofmill_formats::CurveId::Bls12_381 => {
                type $E = ark_bls12_381::Bls12_381;
                $body
            }
        }
    };
}

/// The result of a target. A refusal is as good as a success.
pub type Outcome = Result<(), Box<dyn std::error::Error>>;

/// Runs `target`, and makes the message of its refusal, as a front end would.
pub fn run(target: fn(&[u8]) -> Outcome, bytes: &[u8]) {
    if let Err(error) = target(bytes) {
        assert!(!error.to_string().is_empty());
    }
}

/// Whether these bytes are among the one in 16 that go on to a step as slow as proving. It depends
/// on nothing else, so a finding repeats.
pub fn is_sampled(bytes: &[u8]) -> bool {
    bytes.iter().map(|&byte| usize::from(byte)).sum::<usize>() % 16 == 0
}

/// A Shockwave key and proof of `examples/cube` for each version, in order.
pub const SHOCKWAVE_PAIRS: [(&[u8], &[u8]); 2] = [
    (
        include_bytes!("../../crates/testing/suite/tests/data/cube_version1.key"),
        include_bytes!("../../crates/testing/suite/tests/data/cube_version1.proof"),
    ),
    (
        include_bytes!("../../crates/testing/suite/tests/data/cube.key"),
        include_bytes!("../../crates/testing/suite/tests/data/cube.proof"),
    ),
];

/// The circuit of `examples/cube`.
pub fn cube() -> R1cs<Fr> {
    let bytes = &include_bytes!("../../examples/cube/circuit.r1cs")[..];
    let file = R1csFile::from_bytes("cube", bytes.into()).unwrap();
    file.parse::<Bn254>().unwrap()
}

/// Its witness.
pub fn cube_witness() -> Witness<Fr> {
    let bytes = &include_bytes!("../../examples/cube/witness.wtns")[..];
    let file = WtnsFile::from_bytes("cube", bytes.into()).unwrap();
    file.parse::<Bn254>().unwrap()
}
