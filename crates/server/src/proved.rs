//! A proof as a client gets it.

use std::sync::Arc;

use proofmill_engine::KeyInfo;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};
use utoipa::ToSchema;

/// What snarkjs writes as `proof.json`. Numbers are decimal.
#[derive(Deserialize, Serialize, ToSchema)]
pub struct Proof {
    pi_a: Vec<String>,
    pi_b: Vec<Vec<String>>,
    pi_c: Vec<String>,
    protocol: String,
    curve: String,
}

/// A verified proof, as snarkjs's `groth16.prove` returns it.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Proved {
    proof: Proof,
    public_signals: Vec<String>,
}

/// The JSON of a [`Proved`] with no white space, in one allocation that all clones share.
#[derive(Clone)]
pub struct ProvedJson(Arc<RawValue>);

impl ProvedJson {
    pub fn new(proof: &proofmill_engine::Proof) -> Self {
        const OURS: &str = "the engine writes snarkjs's JSON";
        let proved = Proved {
            proof: serde_json::from_slice(proof.contents()).expect(OURS),
            public_signals: serde_json::from_str(proof.public_json()).expect(OURS),
        };
        Self(to_raw_value(&proved).expect(OURS).into())
    }

    pub fn bytes(&self) -> usize {
        self.0.get().len()
    }

    /// No proof with `key` has more bytes than this.
    pub fn most_bytes(key: &KeyInfo) -> usize {
        /// A scalar is below 2^256, which has 78 digits. Two quotes and a comma go with them.
        const SIGNAL_BYTES: usize = 78 + 3;
        /// More than the members' names and all the punctuation take.
        const FRAME_BYTES: usize = 256;
        // A proof has eight coordinates, and a byte makes fewer than three digits.
        FRAME_BYTES + 8 * 3 * key.coordinate_bytes() + key.public * SIGNAL_BYTES
    }
}

impl Serialize for ProvedJson {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}
