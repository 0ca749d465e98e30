//! JSON byte for byte as snarkjs writes it: its order of members, an indent of one space, and no
//! final newline.

use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::Affine;
use ark_ff::{AdditiveGroup, Field, PrimeField};
use proofmill_arith::Curve;
use serde::{Serialize, Serializer};
use serde_json::Value;
use serde_json::ser::PrettyFormatter;

use crate::{Proof, SnarkjsCurve, VerifyingKey};

impl<E: SnarkjsCurve> Proof<E> {
    /// The text of a `proof.json`.
    pub fn to_json(&self) -> String {
        pretty(&Members(&[
            ("pi_a", point(&self.a)),
            ("pi_b", point(&self.b)),
            ("pi_c", point(&self.c)),
            ("protocol", "groth16".into()),
            ("curve", E::ID.to_string().into()),
        ]))
    }
}

impl<E: SnarkjsCurve> VerifyingKey<E> {
    /// The text of a `verification_key.json`.
    pub fn to_json(&self) -> String {
        // The tower Fq12 over Fq6 over Fq2 nests its 12 numbers as 2 × 3 × 2.
        let numbers = decimals(&E::pairing(self.alpha_g1, self.beta_g2).0);
        let halves = numbers
            .chunks(6)
            .map(|half| Value::from_iter(half.chunks(2)));
        pretty(&Members(&[
            ("protocol", "groth16".into()),
            ("curve", E::ID.to_string().into()),
            ("nPublic", self.public().into()),
            ("vk_alpha_1", point(&self.alpha_g1)),
            ("vk_beta_2", point(&self.beta_g2)),
            ("vk_gamma_2", point(&self.gamma_g2)),
            ("vk_delta_2", point(&self.delta_g2)),
            ("vk_alphabeta_12", halves.collect()),
            ("IC", self.ic.iter().map(point).collect()),
        ]))
    }
}

/// The text of a `public.json`.
pub fn public_to_json<F: PrimeField>(signals: &[F]) -> String {
    if signals.is_empty() {
        return "[\n]".to_owned();
    }
    pretty(&signals.iter().flat_map(decimals).collect::<Value>())
}

fn decimals<F: Field>(element: &F) -> Vec<String> {
    let parts = element.to_base_prime_field_elements();
    parts.map(|part| part.into_bigint().to_string()).collect()
}

fn point<C: Curve>(point: &Affine<C>) -> Value {
    let (zero, one) = (C::BaseField::ZERO, C::BaseField::ONE);
    let coordinates = point.xy().map_or([zero, one, zero], |(x, y)| [x, y, one]);
    let coordinate = |element| match decimals(element).as_slice() {
        [number] => Value::from(number.as_str()),
        numbers => Value::from(numbers),
    };
    coordinates.iter().map(coordinate).collect()
}

/// An object whose members keep their order.
struct Members<'a>(&'a [(&'a str, Value)]);

impl Serialize for Members<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

fn pretty(value: &impl Serialize) -> String {
    let mut text = Vec::new();
    let formatter = PrettyFormatter::with_indent(b" ");
    let mut serializer = serde_json::Serializer::with_formatter(&mut text, formatter);
    (value.serialize(&mut serializer)).expect("strings and lists always serialise into memory");
    String::from_utf8(text).expect("serde_json writes UTF-8")
}
