//! A new ceremony, and the smaller files that a finished one contains.

use ark_ec::AffineRepr;
use proofmill_arith::{as_bytes, parallel};
use proofmill_formats::ptau_sections::CONTRIBUTIONS;
use proofmill_formats::{CurveId, SnarkjsCurve};

use super::accumulator::{Part, Shape};
use super::challenge::{first_challenge, repeat};
use super::file::{BASES, Ptau, write_records};
use crate::Hash;
use crate::curve::for_curve;
use crate::error::{Error, Result};
use crate::job::{Draft, Job, cost};

/// Writes the file in which every secret is 1, and returns its challenge.
pub fn create(job: &Job<'_>, curve: CurveId, power: u32, out: &mut dyn Draft) -> Result<Hash> {
    if !(1..=Shape::MOST_POWER).contains(&power) {
        let most = Shape::MOST_POWER;
        return Err(Error::Argument(format!(
            "the power is {power}, but must be from 1 to {most}"
        )));
    }
    for_curve!(curve, create_on(job, Shape { curve, power }, out))
}

fn create_on<E: SnarkjsCurve>(job: &Job<'_>, shape: Shape, out: &mut dyn Draft) -> Result<Hash> {
    let run = job.start(2 * cost::HASH * shape.total_bytes());
    let (g1, g2) = ([E::G1Affine::generator()], [E::G2Affine::generator()]);
    let write = || -> Result<()> {
        shape.write_start(shape.power, 7, out)?;
        for part in Part::ALL {
            part.section().write_start(out, shape.bytes(part))?;
            let generator = if part.is_in_g2() {
                as_bytes(&g2)
            } else {
                as_bytes(&g1)
            };
            repeat(&run, generator, shape.len(part), &mut |bytes| {
                Ok(out.write_all(bytes)?)
            })?;
        }
        Ok(write_records::<E>(&[], out)?)
    };
    let (written, challenge) = parallel::join(write, || first_challenge::<E>(&run, shape));
    written.and(challenge)
}

/// Writes the start of each list of `ptau`, as a file of a lower `power`.
///
/// # Panics
/// If `power` is zero, or above the file's.
pub fn truncate(job: &Job<'_>, ptau: &Ptau, power: u32, out: &mut dyn Draft) -> Result<()> {
    assert!((1..=ptau.power()).contains(&power));
    let shape = Shape {
        power,
        ..ptau.shape
    };
    let (lists, bases) = (ptau.accumulator()?, ptau.bases()?);
    let mut sections = Vec::from(
        Part::ALL.map(|part| (part.section(), lists.bytes(part).slice(..shape.bytes(part)))),
    );
    sections.push((CONTRIBUTIONS, ptau.stored_records()?));
    for ((part, section), bytes) in BASES.into_iter().zip(bases) {
        sections.push((section, bytes.slice(..shape.bases_bytes(part))));
    }
    let run = job.start(
        sections
            .iter()
            .map(|(_, bytes)| cost::HASH * bytes.len() as u64)
            .sum(),
    );
    shape.write_start(ptau.ceremony.power, 1 + sections.len() as u32, out)?;
    for (section, bytes) in sections {
        section.write_start(out, bytes.len())?;
        run.copy(&bytes, out)?;
    }
    Ok(())
}
