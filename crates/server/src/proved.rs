//! A proof as a client gets it.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use proofmill_engine::{FileKind, ProofSystem};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};
use utoipa::ToSchema;

use crate::circuit::ServedKey;
use crate::refusal::Refusal;

/// A proof in the form of its circuit's protocol.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
pub enum Proof {
    Groth16(Groth16Proof),
    /// What snarkjs writes as `proof.json` for PLONK or FFLONK.
    #[schema(value_type = Object)]
    Plonk(serde_json::Value),
    Shockwave(ShockwaveProof),
    Gnark(GnarkProof),
}

/// What `gnark prove` writes as `proof.bin`.
#[derive(Serialize, ToSchema)]
pub struct GnarkProof {
    /// `gnark`.
    protocol: String,
    /// What gnark's `WriteRawTo` writes. For verifying, that of `WriteTo` will do too.
    base64: String,
}

/// What `shockwave prove` writes as `proof.bin`.
#[derive(Deserialize, Serialize, ToSchema)]
pub struct ShockwaveProof {
    /// `shockwave`.
    protocol: String,
    /// The whole file.
    base64: String,
}

/// The contents of the file that the `json` of a proof stands for.
pub fn proof_file(system: ProofSystem, json: &RawValue) -> Result<Vec<u8>, Refusal> {
    if system.proof_kind() == FileKind::Proof {
        return Ok(json.get().into());
    }
    // The two binary proofs have the same members.
    let proof = serde_json::from_str::<ShockwaveProof>(json.get()).ok();
    let proof = proof.filter(|proof| proof.protocol == system.name());
    (proof.and_then(|proof| BASE64.decode(proof.base64).ok())).ok_or_else(|| {
        let name = system.name();
        let title = if system == ProofSystem::Shockwave {
            "Shockwave"
        } else {
            name
        };
        Refusal::malformed(format_args!(
            "proof: is not one of {title}, which this circuit is served with; send \
             {{\"protocol\": \"{name}\", \"base64\": the proof's file in Base64 on one line}}",
        ))
    })
}

/// What snarkjs writes as `proof.json`. Numbers are decimal.
#[derive(Deserialize, Serialize, ToSchema)]
pub struct Groth16Proof {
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
    pub fn new(system: ProofSystem, proof: &proofmill_engine::Proof) -> Self {
        const OURS: &str = "the engine writes snarkjs's JSON";
        let proved = Proved {
            proof: match system {
                ProofSystem::Groth16 => {
                    Proof::Groth16(serde_json::from_slice(proof.contents()).expect(OURS))
                }
                ProofSystem::Plonk | ProofSystem::Fflonk => {
                    Proof::Plonk(serde_json::from_slice(proof.contents()).expect(OURS))
                }
                ProofSystem::Shockwave => Proof::Shockwave(ShockwaveProof {
                    protocol: system.name().into(),
                    base64: BASE64.encode(proof.contents()),
                }),
                ProofSystem::Gnark => Proof::Gnark(GnarkProof {
                    protocol: system.name().into(),
                    base64: BASE64.encode(proof.contents()),
                }),
            },
            public_signals: serde_json::from_str(proof.public_json()).expect(OURS),
        };
        Self(to_raw_value(&proved).expect(OURS).into())
    }

    pub fn bytes(&self) -> usize {
        self.0.get().len()
    }

    /// No proof with `key` has more bytes than this.
    pub fn most_bytes(key: &ServedKey) -> usize {
        /// A scalar is below 2^256, which has 78 digits. Two quotes and a comma go with them.
        const SIGNAL_BYTES: usize = 78 + 3;
        /// More than the members' names and all the punctuation take.
        const FRAME_BYTES: usize = 256;
        let proof_bytes = match key.verifier.proof_bytes() {
            Some(binary) => 4 * binary.div_ceil(3),
            None => key.info().proof_json_bytes(),
        };
        FRAME_BYTES + proof_bytes + key.info().public * SIGNAL_BYTES
    }
}

impl Serialize for ProvedJson {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}
