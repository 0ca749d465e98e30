//! The kinds of file, with their limits and their names in messages.

use std::fmt;

/// What a file is, or should be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// A proving key.
    Zkey,
    /// A witness.
    Wtns,
    /// A circuit's constraints.
    R1cs,
    /// The powers of tau of a ceremony.
    Ptau,
    /// What a contributor to the powers of tau is sent.
    Challenge,
    /// What such a contributor sends back.
    Response,
    /// A proving key and its contributions, as bellman's phase 2 exchanges them.
    MpcParams,
    /// A witness generator.
    Wasm,
    /// A verification key in JSON.
    VerifyingKey,
    /// A proof in JSON.
    Proof,
    /// A JSON list of public signals.
    PublicSignals,
    /// Shockwave's key for a verifier.
    ShockwaveKey,
    /// A Shockwave proof.
    ShockwaveProof,
    /// gnark's proving key.
    GnarkKey,
    /// gnark's verifying key.
    GnarkVerifyingKey,
    /// gnark's proof.
    GnarkProof,
    /// A circuit of gnark's, as the Go module exports it.
    GnarkMatrices,
    /// A witness that gnark has solved, as the Go module exports it.
    GnarkWitness,
    /// A timeline in the trace-event format.
    Trace,
    /// A circuit's constraints in JSON.
    R1csJson,
    /// A witness in JSON.
    WtnsJson,
    /// A proving key in JSON.
    ZkeyJson,
    /// The powers of tau in JSON.
    PtauJson,
    /// A verifier in Solidity.
    Contract,
    /// Any other JSON.
    Json,
    /// A gzip, xz, zstd or zip archive.
    Archive,
    /// What Git leaves in place of a large file that it has not fetched.
    LfsPointer,
}

impl FileKind {
    /// The length of the longest magic number.
    pub(crate) const SNIFFED_BYTES: u64 = 23;

    /// The most bytes in a file of this kind. Those with no limit state their own lengths.
    pub(crate) fn limit(self) -> u64 {
        match self {
            Self::Zkey | Self::Wtns | Self::R1cs | Self::Ptau | Self::ShockwaveProof => u64::MAX,
            Self::GnarkKey | Self::GnarkMatrices | Self::GnarkWitness => u64::MAX,
            // The limit of JavaScript's engines, so of snarkjs too.
            Self::Wasm => 1 << 30,
            // A verification key of this size has over a million public signals.
            _ => 256 << 20,
        }
    }

    /// What to do on finding this where something else belongs.
    pub(crate) fn remedy(self) -> &'static str {
        match self {
            Self::Archive => "unpack it first",
            Self::LfsPointer => "fetch the real file with `git lfs pull`",
            Self::GnarkKey | Self::GnarkMatrices | Self::GnarkWitness => {
                "check the order of the arguments, which `proofmill gnark prove --help` gives"
            }
            _ => "check the order of the arguments",
        }
    }
}

impl fmt::Display for FileKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Zkey => "a proving key (.zkey)",
            Self::Wtns => "a witness (.wtns)",
            Self::R1cs => "a circuit (.r1cs)",
            Self::Ptau => "a powers-of-tau file (.ptau)",
            Self::Challenge => "a ceremony's challenge",
            Self::Response => "a response to a challenge",
            Self::MpcParams => "a key in bellman's form (.mpcparams)",
            Self::Wasm => "a witness generator (.wasm)",
            Self::VerifyingKey => "a verification key (JSON)",
            Self::Proof => "a proof (JSON)",
            Self::PublicSignals => "a list of public signals (JSON)",
            Self::ShockwaveKey => "a Shockwave key",
            Self::ShockwaveProof => "a Shockwave proof",
            Self::GnarkKey => "gnark's proving key",
            Self::GnarkVerifyingKey => "gnark's verifying key",
            Self::GnarkProof => "gnark's proof",
            Self::GnarkMatrices => "a circuit from gnark (.matrices)",
            Self::GnarkWitness => "a witness from gnark (.solved)",
            Self::Trace => "a timeline (JSON)",
            Self::R1csJson => "a circuit (JSON)",
            Self::WtnsJson => "a witness (JSON)",
            Self::ZkeyJson => "a proving key (JSON)",
            Self::PtauJson => "a powers-of-tau file (JSON)",
            Self::Contract => "a verifier (Solidity)",
            Self::Json => "a JSON document",
            Self::Archive => "a compressed archive",
            Self::LfsPointer => "a Git LFS pointer",
        })
    }
}
