//! JSON byte for byte as snarkjs writes it: its order of members, an indent of one space, and no
//! final newline.

use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::Affine;
use ark_ff::{AdditiveGroup, Field, PrimeField};
use proofmill_arith::Curve;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::Value;
use serde_json::ser::PrettyFormatter;

/// The text of a `public.json`.
pub fn public_to_json<F: PrimeField>(signals: &[F]) -> String {
    if signals.is_empty() {
        return "[\n]".to_owned();
    }
    pretty(&signals.iter().flat_map(decimals).collect::<Value>())
}

/// The decimal digits of each part of a field element.
pub fn decimals<F: Field>(element: &F) -> Vec<String> {
    let parts = element.to_base_prime_field_elements();
    parts.map(|part| part.into_bigint().to_string()).collect()
}

/// A point in projective coordinates.
pub fn point<C: Curve>(point: &Affine<C>) -> Value {
    let zero = C::BaseField::ZERO;
    let one = C::BaseField::ONE;
    let coordinates = point.xy().map_or([zero, one, zero], |(x, y)| [x, y, one]);
    let coordinate = |element| match decimals(element).as_slice() {
        [number] => Value::from(number.as_str()),
        numbers => Value::from(numbers),
    };
    coordinates.iter().map(coordinate).collect()
}

type Ordered<'a> = &'a [(&'a str, Value)];

/// The text of an object whose members keep their order.
pub fn object_to_json(members: Ordered<'_>) -> String {
    groups_to_json(&[], members)
}

/// The same for one that starts with `groups`, which are such objects too.
pub fn groups_to_json(groups: &[(&str, Ordered<'_>)], members: Ordered<'_>) -> String {
    pretty(&Object(groups, members))
}

struct Object<'a>(&'a [(&'a str, Ordered<'a>)], Ordered<'a>);

impl Serialize for Object<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (name, members) in self.0 {
            map.serialize_entry(name, &Object(&[], members))?;
        }
        for (name, value) in self.1 {
            map.serialize_entry(name, value)?;
        }
        map.end()
    }
}

fn pretty(value: &impl Serialize) -> String {
    let mut text = Vec::new();
    let formatter = PrettyFormatter::with_indent(b" ");
    let mut serializer = serde_json::Serializer::with_formatter(&mut text, formatter);
    (value.serialize(&mut serializer)).expect("strings and lists always serialise into memory");
    String::from_utf8(text).expect("serde_json writes UTF-8")
}
