//! A loaded key of either curve, and the JSON that rapidsnark's callers expect of it.

use ark_bls12_381::Bls12_381;
use ark_bn254::Bn254;
use proofmill::Devices;
use proofmill::formats::{CurveId, SnarkjsCurve, WtnsFile, ZkeyFile, public_to_json};
use proofmill::groth16::Prover;
use proofmill::msm::Options;
use serde_json::{Map, Value};

use crate::error::Result;

/// Room for any proof: eight numbers of up to 77 digits on BN254 and 115 on BLS12-381, 95 other
/// characters and a NUL. The first figure is rapidsnark's.
pub const fn proof_size(curve: CurveId) -> u64 {
    match curve {
        CurveId::Bn254 => 810,
        CurveId::Bls12_381 => 1100,
    }
}

/// rapidsnark's figure for the public signals. One takes up to 77 digits, two quotes and a comma.
pub fn signals_size(key: &ZkeyFile) -> Result<u64> {
    Ok(82 * key.public()? as u64 + 4)
}

pub struct Texts {
    pub proof: String,
    pub signals: String,
    pub room_for_any_proof: u64,
}

pub enum Handle {
    Bn254(Loaded<Bn254>),
    Bls12_381(Loaded<Bls12_381>),
}

impl Handle {
    pub fn new(key: &ZkeyFile, options: &Options) -> Result<Self> {
        Ok(match key.curve() {
            CurveId::Bn254 => Self::Bn254(Loaded::new(key, options)?),
            CurveId::Bls12_381 => Self::Bls12_381(Loaded::new(key, options)?),
        })
    }

    pub fn prove(&self, witness: &WtnsFile) -> Result<Texts> {
        match self {
            Self::Bn254(loaded) => loaded.prove(witness),
            Self::Bls12_381(loaded) => loaded.prove(witness),
        }
    }
}

pub struct Loaded<E: SnarkjsCurve> {
    prover: Prover<E>,
    wires: usize,
    public: usize,
}

impl<E: SnarkjsCurve> Loaded<E> {
    fn new(key: &ZkeyFile, options: &Options) -> Result<Self> {
        let key = key.parse::<E>()?;
        Ok(Self {
            prover: Prover::new(&Devices::from_environment()?, &key, options)?,
            wires: key.wires,
            public: key.public,
        })
    }

    fn prove(&self, witness: &WtnsFile) -> Result<Texts> {
        witness.check_fits(E::ID, self.wires)?;
        let witness = witness.parse::<E>()?;
        let proof = self.prover.prove(&witness)?;
        Ok(Texts {
            proof: without_curve(&proof.to_json()),
            signals: without_spaces(&public_to_json(&witness[1..=self.public])),
            room_for_any_proof: proof_size(E::ID),
        })
    }
}

/// rapidsnark does not name the curve, and a strict decoder would refuse the extra member.
fn without_curve(proof: &str) -> String {
    let mut members: Map<_, _> = serde_json::from_str(proof).expect("a proof is a JSON object");
    members.remove("curve");
    Value::Object(members).to_string()
}

fn without_spaces(signals: &str) -> String {
    signals.split_whitespace().collect()
}
