//! A whole key as JSON, byte for byte as `snarkjs zkey export json` writes it.

use std::io::{self, Write};

use proofmill_formats::json::{JsonWriter, decimals, point};
use proofmill_formats::{CurveIdExt, SnarkjsCurve};
use serde_json::Value;

use super::key::Zkey;

/// Writes everything but the contributions.
pub fn write_zkey_json<E: SnarkjsCurve>(key: &Zkey<E>, out: &mut dyn Write) -> io::Result<()> {
    let (verifying, queries) = (&key.verifying_key, &key.queries);
    JsonWriter::new(out).object(|json| {
        json.member("protocol")?.value("groth16")?;
        for (name, prime) in [("q", E::ID.base_prime()), ("r", E::ID.scalar_prime())] {
            json.member(format_args!("n8{name}"))?.value(prime.len())?;
            json.member(name)?.integer(&prime)?;
        }
        json.member("nVars")?.value(key.wires)?;
        json.member("nPublic")?.value(key.public)?;
        json.member("domainSize")?.value(key.domain_size)?;
        json.member("power")?.value(key.domain_size.ilog2())?;
        json.member("vk_alpha_1")?.point(verifying.alpha_g1)?;
        json.member("vk_beta_1")?.point(queries.beta_g1)?;
        json.member("vk_beta_2")?.point(verifying.beta_g2)?;
        json.member("vk_gamma_2")?.point(verifying.gamma_g2)?;
        json.member("vk_delta_1")?.point(queries.delta_g1)?;
        json.member("vk_delta_2")?.point(verifying.delta_g2)?;
        json.member("IC")?
            .list(verifying.ic.iter().copied(), JsonWriter::point)?;
        let coefficients = json.member("ccoefs")?;
        coefficients.list(key.coefficients.iter(), |json, entry| {
            json.object(|json| {
                json.member("matrix")?.value(entry.matrix as u32)?;
                json.member("constraint")?.value(entry.row)?;
                json.member("signal")?.value(entry.wire)?;
                json.member("value")?
                    .value(decimals(&entry.value()).concat())
            })
        })?;
        json.member("A")?
            .list(queries.a.iter(), JsonWriter::point)?;
        json.member("B1")?
            .list(queries.b1.iter(), JsonWriter::point)?;
        json.member("B2")?
            .list(queries.b2.iter(), JsonWriter::point)?;
        // The list is indexed by wire, and ends with the last private one.
        let public = if queries.l.is_empty() {
            0
        } else {
            key.public + 1
        };
        let private = queries.l.iter().map(|it| point(&it));
        let by_wire = std::iter::repeat_n(Value::Null, public).chain(private);
        json.member("C")?.list(by_wire, JsonWriter::value)?;
        json.member("hExps")?
            .list(queries.h.iter(), JsonWriter::point)
    })
}
