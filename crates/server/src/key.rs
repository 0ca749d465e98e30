//! A key whose curve is out of sight, and what it can do. Everything here blocks.

use std::sync::Arc;

use ark_bls12_381::Bls12_381;
use ark_bn254::Bn254;
use bytes::Bytes;
use proofmill::Devices;
use proofmill::formats::{
    self, CurveId, ProofFile, PublicFile, SnarkjsCurve, WtnsFile, Zkey, ZkeyFile, public_to_json,
};
use proofmill::groth16::{self, Prover, Verifier};
use proofmill::msm::Options;
use proofmill::witness::{self, Generator, Inputs};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::body::SecretBytes;

/// More than the headers of a `.wtns` take.
const WTNS_HEADER_BYTES: usize = 256;

/// What snarkjs writes as `proof.json`. Numbers are decimal.
#[derive(Clone, Deserialize, Serialize, ToSchema)]
pub struct Proof {
    pi_a: Vec<String>,
    pi_b: Vec<Vec<String>>,
    pi_c: Vec<String>,
    protocol: String,
    curve: String,
}

/// A verified proof, as snarkjs's `groth16.prove` returns it.
#[derive(Clone, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Proved {
    proof: Proof,
    public_signals: Vec<String>,
}

/// The sizes of a key.
#[derive(Clone, Copy)]
pub struct Shape {
    pub curve: CurveId,
    pub wires: usize,
    pub public: usize,
    pub domain_size: usize,
    pub point_bytes: usize,
    /// No `.wtns` that circom or snarkjs writes for it is longer.
    pub witness_bytes: usize,
    pub is_for_tests_only: bool,
}

/// A key in host memory.
pub trait Key: Send + Sync {
    fn shape(&self) -> Shape;

    /// The text of a `verification_key.json`.
    fn verifying_key(&self) -> String;

    /// The bytes of a `.wtns`.
    fn calculate(&self, generator: &Generator, inputs: &Inputs) -> Result<Bytes, witness::Error>;

    /// Checks the texts of a `proof.json` and a `public.json`.
    fn verify(&self, proof: Bytes, public: Bytes) -> Result<(), groth16::Error>;

    fn load(&self, devices: &Devices) -> Result<Arc<dyn LoadedKey>, groth16::Error>;
}

/// A key on a device.
pub trait LoadedKey: Send + Sync {
    /// How many proofs at once keep the device busy.
    fn concurrency(&self) -> usize;

    fn prove(&self, witness: &WtnsFile) -> Result<Proved, groth16::Error>;
}

pub fn parse(file: &ZkeyFile) -> Result<Box<dyn Key>, formats::Error> {
    fn on<E: SnarkjsCurve>(zkey: Zkey<E>) -> Box<dyn Key> {
        let verifier = Verifier::new(&zkey.verifying_key);
        Box::new(OnHost { zkey, verifier })
    }
    match file.curve() {
        CurveId::Bn254 => file.parse::<Bn254>().map(on),
        CurveId::Bls12_381 => file.parse::<Bls12_381>().map(on),
    }
}

struct OnHost<E: SnarkjsCurve> {
    zkey: Zkey<E>,
    verifier: Verifier<E>,
}

impl<E: SnarkjsCurve> Key for OnHost<E> {
    fn shape(&self) -> Shape {
        let zkey = &self.zkey;
        let in_g1 = [&zkey.a, &zkey.b1, &zkey.c, &zkey.h].map(|points| points.bytes().len());
        Shape {
            curve: E::ID,
            wires: zkey.wires,
            public: zkey.public,
            domain_size: zkey.domain_size,
            point_bytes: in_g1.iter().sum::<usize>() + zkey.b2.bytes().len(),
            witness_bytes: WTNS_HEADER_BYTES + zkey.wires * size_of::<E::ScalarField>(),
            is_for_tests_only: zkey.lacks_contribution(),
        }
    }

    fn verifying_key(&self) -> String {
        self.zkey.verifying_key.to_json()
    }

    fn calculate(&self, generator: &Generator, inputs: &Inputs) -> Result<Bytes, witness::Error> {
        let witness = generator.calculate::<E>(inputs)?;
        let mut file = SecretBytes::with_capacity(self.shape().witness_bytes);
        (witness.write(&mut file)).expect("a key's wires can be counted in a .wtns");
        Ok(Bytes::from_owner(file))
    }

    fn verify(&self, proof: Bytes, public: Bytes) -> Result<(), groth16::Error> {
        let proof = ProofFile::from_bytes("proof", proof)?.parse::<E>()?;
        let public = PublicFile::from_bytes("publicSignals", public)?;
        (self.verifier).verify(&public.parse::<E>(self.zkey.public)?, &proof)
    }

    fn load(&self, devices: &Devices) -> Result<Arc<dyn LoadedKey>, groth16::Error> {
        Ok(Arc::new(OnDevice {
            prover: Prover::new(devices, &self.zkey, &Options::default())?,
            public: self.zkey.public,
        }))
    }
}

struct OnDevice<E: SnarkjsCurve> {
    prover: Prover<E>,
    public: usize,
}

impl<E: SnarkjsCurve> LoadedKey for OnDevice<E> {
    fn concurrency(&self) -> usize {
        self.prover.concurrency()
    }

    fn prove(&self, witness: &WtnsFile) -> Result<Proved, groth16::Error> {
        const OURS: &str = "the library writes snarkjs's JSON";
        let witness = witness.parse::<E>()?;
        let proof = self.prover.prove(&witness)?.to_json();
        let public = public_to_json(&witness[1..=self.public]);
        Ok(Proved {
            proof: serde_json::from_str(&proof).expect(OURS),
            public_signals: serde_json::from_str(&public).expect(OURS),
        })
    }
}
