//! Reading verification keys and proofs.
//!
//! A bad number in a key makes the file unusable. In a proof it is a
//! [`Rejection`]: the claim is false.

use ark_ec::short_weierstrass::Affine;
use bytes::Bytes;
use proofmill_arith::Curve;
use proofmill_formats::CurveIdExt;
use proofmill_formats::json::{self, Members, Node};
use proofmill_formats::{
    Cause, CurveId, Error, FileKind, Protocol, Rejection, SnarkjsCurve, constructors, named,
};

use crate::proof::{Proof, VerifyingKey};

/// A `verification_key.json` whose outline has been checked.
pub struct VerifyingKeyFile {
    name: String,
    curve: CurveId,
    object: Members,
}

impl VerifyingKeyFile {
    constructors!();

    fn outline(name: String, bytes: Bytes) -> Result<Self, Cause> {
        let object = json::object(&bytes, FileKind::VerifyingKey)?;
        object.protocol()?.require(Protocol::Groth16)?;
        // The earliest snarkjs had one curve, and did not name it.
        let curve = object.curve()?;
        Ok(Self {
            name,
            curve: curve.unwrap_or(CurveId::Bn254),
            object,
        })
    }

    /// The curve of the key.
    pub fn curve(&self) -> CurveId {
        self.curve
    }

    /// Reads and checks the points. `vk_alphabeta_12` is ignored, since α and β determine it.
    pub fn parse<E: SnarkjsCurve>(&self) -> Result<VerifyingKey<E>, Error> {
        named(&self.name, || {
            self.curve.require(E::ID)?;
            let object = &self.object;
            let ic = object.get("IC")?;
            // The earliest snarkjs spelt α with an f.
            let alpha = object
                .get("vk_alpha_1")
                .or_else(|missing| object.optional("vk_alfa_1").ok_or(missing))?;
            let key = VerifyingKey {
                alpha_g1: key_point(alpha)?,
                beta_g2: key_point(object.get("vk_beta_2")?)?,
                gamma_g2: key_point(object.get("vk_gamma_2")?)?,
                delta_g2: key_point(object.get("vk_delta_2")?)?,
                ic: ic.items()?.map(key_point).collect::<Result<_, _>>()?,
            };
            let public = object.get("nPublic")?.natural()?;
            let points = key.ic.len();
            if points == 0 || public != Some(key.public().into()) {
                return Err(ic.refuse(format_args!("has {points} points, not nPublic + 1")));
            }
            key.validate()?;
            Ok(key)
        })
    }
}

fn key_point<C: Curve>(node: Node<'_>) -> Result<Affine<C>, Cause> {
    node.point()?.map_err(|fault| node.refuse(fault))
}

/// A `proof.json` whose outline has been checked.
pub struct ProofFile {
    name: String,
    object: Members,
}

impl ProofFile {
    constructors!();

    fn outline(name: String, bytes: Bytes) -> Result<Self, Cause> {
        let object = json::object(&bytes, FileKind::Proof)?;
        object.protocol()?.require(Protocol::Groth16)?;
        Ok(Self { name, object })
    }

    /// The curve, if the file names it. rapidsnark's proofs, which are all on BN254, do not.
    pub fn curve(&self) -> Result<Option<CurveId>, Error> {
        named(&self.name, || self.object.curve())
    }

    /// Reads the points, and checks that they are in their groups. The file need not name its
    /// curve.
    pub fn parse<E: SnarkjsCurve>(&self) -> Result<Proof<E>, Error> {
        named(&self.name, || {
            let object = &self.object;
            object.curve()?.unwrap_or(E::ID).require(E::ID)?;
            let a = object.get("pi_a")?.point()?;
            let b = object.get("pi_b")?.point()?;
            let c = object.get("pi_c")?.point()?;
            let reject = |name| move |fault| Cause::Rejected(Rejection::Point { name, fault });
            let proof = Proof {
                a: a.map_err(reject("pi_a"))?,
                b: b.map_err(reject("pi_b"))?,
                c: c.map_err(reject("pi_c"))?,
            };
            proof.validate().map_err(Cause::Rejected)?;
            Ok(proof)
        })
    }
}
