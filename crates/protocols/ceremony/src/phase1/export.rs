//! A `.ptau` as JSON, with the members of `snarkjs powersoftau export json`.
//!
//! snarkjs 0.7 reads the first 32 bytes of each point or hash as a scalar and writes that, from which
//! nothing can be recovered. Here a point is its coordinates, as in a key, and a hash is hexadecimal.

use std::io::{self, Write};

use proofmill_arith::{Curve, Points};
use proofmill_formats::json::JsonWriter;
use proofmill_formats::{Bytes, CurveIdExt, SnarkjsCurve};

use super::accumulator::Part;
use super::file::{BASES, Ptau};
use super::record::Record;
use crate::error::Result;

const NAMES: [&str; 5] = ["tauG1", "tauG2", "alphaTauG1", "betaTauG1", "betaG2"];
const NAMES_OF_BASES: [&str; 4] = ["lTauG1", "lTauG2", "lAlphaTauG1", "lBetaTauG1"];

/// Checks the file's structure, but not its points, and gives what writes it. A file that is not
/// prepared has no members for its Lagrange bases.
pub fn json_writer<E: SnarkjsCurve>(
    ptau: &Ptau,
) -> Result<impl Fn(&mut dyn Write) -> io::Result<()> + use<E>> {
    let (records, lists, bases) = (ptau.records::<E>()?, ptau.accumulator()?, ptau.bases()?);
    let shape = ptau.shape;
    Ok(move |out: &mut dyn Write| {
        JsonWriter::new(out).object(|json| {
            json.member("q")?.integer(&E::ID.base_prime())?;
            json.member("power")?.value(shape.power)?;
            let numbered = records.iter().zip(1..);
            json.member("contributions")?.list(numbered, write_record)?;
            for (name, part) in NAMES.iter().zip(Part::ALL) {
                write_part::<E>(json.member(name)?, part, lists.bytes(part).clone())?;
            }
            for ((name, (part, _)), bytes) in NAMES_OF_BASES.iter().zip(BASES).zip(&bases) {
                // The basis of n points starts at the index n − 1.
                let start = |log_size: u32| ((1 << log_size) - 1) * shape.point_bytes(part);
                let bases = (0..=shape.power).map(|it| bytes.slice(start(it)..start(it + 1)));
                json.member(name)?
                    .list(bases, |json, basis| write_part::<E>(json, part, basis))?;
            }
            Ok(())
        })
    })
}

fn write_part<E: SnarkjsCurve>(
    json: &mut JsonWriter<'_>,
    part: Part,
    bytes: Bytes,
) -> io::Result<()> {
    fn write<C: Curve>(json: &mut JsonWriter<'_>, bytes: Bytes) -> io::Result<()> {
        let points = Points::<C>::from_bytes(bytes).expect("the section's length was checked");
        json.list(points.iter(), JsonWriter::point)
    }
    if part.is_in_g2() {
        write::<E::G2Curve>(json, bytes)
    } else {
        write::<E::G1Curve>(json, bytes)
    }
}

fn write_record<E: SnarkjsCurve>(
    json: &mut JsonWriter<'_>,
    (record, number): (&Record<E>, usize),
) -> io::Result<()> {
    let (anchors, report) = (&record.anchors, record.report());
    json.object(|json| {
        json.member("tauG1")?.point(anchors.tau_g1)?;
        json.member("tauG2")?.point(anchors.tau_g2)?;
        json.member("alphaG1")?.point(anchors.alpha_g1)?;
        json.member("betaG1")?.point(anchors.beta_g1)?;
        json.member("betaG2")?.point(anchors.beta_g2)?;
        json.member("key")?.object(|json| {
            let mut proofs = ["tau", "alpha", "beta"].iter().zip(&record.proofs);
            proofs.try_for_each(|(secret, proof)| {
                json.member(secret)?.object(|json| {
                    json.member("g1_s")?.point(proof.in_g1[0])?;
                    json.member("g1_sx")?.point(proof.in_g1[1])?;
                    json.member("g2_spx")?.point(proof.in_g2)
                })
            })
        })?;
        json.member("partialHash")?
            .value(hex::encode(record.partial_hash()))?;
        json.member("nextChallenge")?
            .value(hex::encode(record.next_challenge))?;
        json.member("type")?
            .value(u8::from(report.beacon.is_some()))?;
        json.member("responseHash")?
            .value(hex::encode(report.hash))?;
        if !report.name.is_empty() {
            json.member("name")?.value(report.name)?;
        }
        if let Some(beacon) = report.beacon {
            json.member("numIterationsExp")?.value(beacon.exponent())?;
            json.member("beaconHash")?.value(beacon.value())?;
        }
        json.member("id")?.value(number)
    })
}
