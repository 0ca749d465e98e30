//! The three files that a verifier takes.
//!
//! A bad number in a key makes the file unusable. In a proof or its public signals it is a
//! [`Rejection`]: the claim is false.

use ark_ec::short_weierstrass::Affine;
use bytes::Bytes;
use proofmill_arith::Curve;
use serde_json::value::RawValue;

use super::document::{self, Object};
use super::node::Node;
use crate::source::{constructors, named};
use crate::{Cause, CurveId, Error, FileKind, Proof, Rejection, SnarkjsCurve, VerifyingKey};

/// A `verification_key.json` whose outline has been checked.
pub struct VerifyingKeyFile {
    name: String,
    curve: CurveId,
    object: Object,
}

impl VerifyingKeyFile {
    constructors!();

    fn outline(name: String, bytes: Bytes) -> Result<Self, Cause> {
        let object = document::object(&bytes, FileKind::VerifyingKey)?;
        let curve = object.curve()?;
        Ok(Self {
            name,
            curve: curve.ok_or_else(|| Cause::malformed("curve", "is missing"))?,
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
            let ic = Node::member("IC", &object.ic)?;
            let key = VerifyingKey {
                alpha_g1: key_point(Node::member("vk_alpha_1", &object.vk_alpha_1)?)?,
                beta_g2: key_point(Node::member("vk_beta_2", &object.vk_beta_2)?)?,
                gamma_g2: key_point(Node::member("vk_gamma_2", &object.vk_gamma_2)?)?,
                delta_g2: key_point(Node::member("vk_delta_2", &object.vk_delta_2)?)?,
                ic: ic.items()?.map(key_point).collect::<Result<_, _>>()?,
            };
            let public = Node::member("nPublic", &object.public)?.natural()?;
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
    object: Object,
}

impl ProofFile {
    constructors!();

    fn outline(name: String, bytes: Bytes) -> Result<Self, Cause> {
        let object = document::object(&bytes, FileKind::Proof)?;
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
            let a = Node::member("pi_a", &object.pi_a)?.point()?;
            let b = Node::member("pi_b", &object.pi_b)?.point()?;
            let c = Node::member("pi_c", &object.pi_c)?.point()?;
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

/// A `public.json` whose outline has been checked.
pub struct PublicFile {
    name: String,
    list: Box<RawValue>,
}

impl PublicFile {
    constructors!();

    fn outline(name: String, bytes: Bytes) -> Result<Self, Cause> {
        let list = document::list(&bytes)?;
        Ok(Self { name, list })
    }

    /// The number of signals.
    pub fn count(&self) -> Result<usize, Error> {
        let list = Node::new("signal", &self.list);
        named(&self.name, || Ok(list.items()?.len()))
    }

    /// Reads the signals. There must be `expected` of them, each from 0 to r − 1.
    pub fn parse<E: SnarkjsCurve>(&self, expected: usize) -> Result<Vec<E::ScalarField>, Error> {
        named(&self.name, || {
            let list = Node::new("signal", &self.list);
            let signals = list.items()?;
            let found = signals.len();
            if found != expected {
                return Err(Cause::Rejected(Rejection::PublicCount { expected, found }));
            }
            let outside = |index| Cause::Rejected(Rejection::PublicRange(index));
            (signals.enumerate())
                .map(|(index, signal)| signal.element()?.ok_or_else(|| outside(index)))
                .collect()
        })
    }
}
