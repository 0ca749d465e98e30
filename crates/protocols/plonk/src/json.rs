//! Verification keys and proofs, byte for byte as snarkjs writes them.
//!
//! A bad number in a key makes the file unusable. In a proof it is a [`Rejection`]: the claim is false.

use ark_ec::short_weierstrass::Affine;
use ark_ff::PrimeField;
use proofmill_arith::Curve;
use proofmill_formats::json::{self, Members, Node, groups_to_json, object_to_json, point};
use proofmill_formats::{
    Bytes, Cause, CurveId, CurveIdExt, Error, FileKind, Rejection, SnarkjsCurve, constructors,
    named,
};
use serde_json::Value;

use crate::proof::Proof;
use crate::variant::Variant;
use crate::verifying_key::VerifyingKey;

/// The two objects in FFLONK's proof.
const GROUPS: [&str; 2] = ["polynomials", "evaluations"];

/// A `verification_key.json` of PLONK or FFLONK whose outline has been checked.
pub struct VerifyingKeyFile {
    name: String,
    variant: Variant,
    curve: CurveId,
    object: Members,
}

impl VerifyingKeyFile {
    constructors!();

    fn outline(name: String, bytes: Bytes) -> Result<Self, Cause> {
        let object = json::object(&bytes, FileKind::VerifyingKey)?;
        Ok(Self {
            name,
            variant: Variant::of(object.protocol()?)?,
            curve: CurveId::from_name(&object.get("curve")?.string()?)?,
            object,
        })
    }

    /// The curve of the key.
    pub fn curve(&self) -> CurveId {
        self.curve
    }

    /// Reads and checks every number.
    pub fn parse<E: SnarkjsCurve>(&self) -> Result<VerifyingKey<E>, Error> {
        named(&self.name, || {
            self.curve.require(E::ID)?;
            let object = &self.object;
            let count = |name: &str| {
                let node = object.get(name)?;
                let count = node.natural()?.and_then(|count| u32::try_from(count).ok());
                count.ok_or_else(|| node.refuse("is out of range"))
            };
            let scalar = |name: &str| {
                let node = object.get(name)?;
                (node.element()?).ok_or_else(|| node.refuse("is negative or not below r"))
            };
            let commitments = self.variant.key_names().iter();
            let key = VerifyingKey::<E>::new(
                self.variant,
                count("nPublic")? as usize,
                count("power")?,
                [scalar("k1")?, scalar("k2")?],
                (commitments.map(|name| key_point(object.get(name)?))).collect::<Result<_, _>>()?,
                key_point(object.get("X_2")?)?,
            )?;
            for (name, root) in key.roots() {
                if scalar(name)? != root {
                    return Err(object
                        .get(name)?
                        .refuse("is not the domain's root of unity"));
                }
            }
            Ok(key)
        })
    }
}

fn key_point<C: Curve>(node: Node<'_>) -> Result<Affine<C>, Cause> {
    node.point()?.map_err(|fault| node.refuse(fault))
}

fn decimal<F: PrimeField>(scalar: &F) -> Value {
    scalar.into_bigint().to_string().into()
}

impl<E: SnarkjsCurve> VerifyingKey<E> {
    fn roots(&self) -> Vec<(&'static str, E::ScalarField)> {
        let mut roots = vec![("w", self.root)];
        if self.variant == Variant::Fflonk {
            roots.extend(self.small_roots());
        }
        roots
    }

    /// The text of a `verification_key.json`.
    pub fn to_json(&self) -> String {
        let start = vec![
            ("protocol", self.variant.protocol().name().into()),
            ("curve", E::ID.to_string().into()),
            ("nPublic", self.public.into()),
            ("power", self.log_size.into()),
            ("k1", decimal(&self.shifts[1])),
            ("k2", decimal(&self.shifts[2])),
        ];
        let names = self.variant.key_names().iter().copied();
        let commitments = Vec::from_iter(names.zip(self.commitments.iter().map(point)));
        let roots = Vec::from_iter(
            self.roots()
                .iter()
                .map(|(name, root)| (*name, decimal(root))),
        );
        let tau = vec![("X_2", point(&self.tau_g2))];
        object_to_json(&match self.variant {
            Variant::Plonk => [start, commitments, tau, roots].concat(),
            Variant::Fflonk => [start, roots, tau, commitments].concat(),
        })
    }
}

/// A `proof.json` of PLONK or FFLONK whose outline has been checked.
pub struct ProofFile {
    name: String,
    object: Members,
}

impl ProofFile {
    constructors!();

    fn outline(name: String, bytes: Bytes) -> Result<Self, Cause> {
        let object = json::object(&bytes, FileKind::Proof)?;
        Ok(Self { name, object })
    }

    /// The curve, if the file names it.
    pub fn curve(&self) -> Result<Option<CurveId>, Error> {
        named(&self.name, || self.object.curve())
    }

    /// Reads a proof of `variant`, and checks that its numbers are in their fields and groups.
    pub fn parse<E: SnarkjsCurve>(&self, variant: Variant) -> Result<Proof<E>, Error> {
        named(&self.name, || {
            let object = &self.object;
            object.protocol()?.require(variant.protocol())?;
            object.curve()?.unwrap_or(E::ID).require(E::ID)?;
            let groups;
            let [of_points, of_scalars] = match variant {
                Variant::Plonk => [object; 2],
                Variant::Fflonk => {
                    groups = [object.group(GROUPS[0])?, object.group(GROUPS[1])?];
                    groups.each_ref()
                }
            };
            // A file that is unusable is reported before one that is merely wrong.
            let (mut points, mut scalars) = (Vec::new(), Vec::new());
            for &name in variant.point_names() {
                let point = of_points.get(name)?.point()?;
                points.push(point.map_err(|fault| Rejection::Point { name, fault }));
            }
            for &name in variant.scalar_names() {
                let scalar = of_scalars.get(name)?.element()?;
                scalars.push(scalar.ok_or(Rejection::ScalarRange(name)));
            }
            let judge = || {
                let proof = Proof {
                    variant,
                    points: points.into_iter().collect::<Result<_, _>>()?,
                    scalars: scalars.into_iter().collect::<Result<_, _>>()?,
                };
                proof.validate().map(|()| proof)
            };
            judge().map_err(Cause::Rejected)
        })
    }
}

impl<E: SnarkjsCurve> Proof<E> {
    /// The text of a `proof.json`.
    pub fn to_json(&self) -> String {
        let variant = self.variant;
        let points = variant.point_names().iter().copied();
        let points = Vec::from_iter(points.zip(self.points.iter().map(point)));
        let scalars = variant.scalar_names().iter().copied();
        let scalars = Vec::from_iter(scalars.zip(self.scalars.iter().map(decimal)));
        let end = vec![
            ("protocol", variant.protocol().name().into()),
            ("curve", E::ID.to_string().into()),
        ];
        match variant {
            Variant::Plonk => object_to_json(&[points, scalars, end].concat()),
            Variant::Fflonk => groups_to_json(&[(GROUPS[0], &points), (GROUPS[1], &scalars)], &end),
        }
    }
}
