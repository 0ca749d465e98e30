//! Finding accidental damage in a key, before it takes the place of one that works.

use ark_ec::AffineRepr;
use proofmill_arith::{Curve, Points};
use proofmill_formats::points::on_curve;
use proofmill_formats::{Cause, CauseExt, Protocol, SnarkjsCurve, Source, named};
use proofmill_groth16::{ZkeyExt, ZkeyFile};
use proofmill_plonk::ZkeyExt as _;
use rayon::prelude::*;

use super::curve::on_curve;
use super::key::protocol_of_key;
use crate::error::Result;

/// Points that one task checks.
const TASK: usize = 1 << 10;

/// Reads the long lists of points that opening a `.zkey` leaves unread.
///
/// A changed byte moves a point off its curve, so this leaves out the subgroup checks of
/// [`check_key`](crate::check_key), which take far longer and matter only for a crafted key.
pub fn check_for_damage(key: Source) -> Result<()> {
    if protocol_of_key(&key)? != Protocol::Groth16 {
        let file = proofmill_plonk::ZkeyFile::from_bytes(&key.name, key.bytes)?;
        return on_curve!(file.curve(), E => check_powers(file.parse::<E>()?.powers(), &key.name));
    }
    let file = ZkeyFile::from_bytes(&key.name, key.bytes)?;
    on_curve!(file.curve(), E => check::<E>(&file, &key.name))
}

fn check_powers<C: Curve>(powers: &Points<C>, name: &str) -> Result<()> {
    const LIST: &str = "the powers of tau";
    Ok(named(name, || match count_identities(LIST, powers)? {
        0 => Ok(()),
        _ => Err(Cause::malformed(LIST, "have zeros in place of points")),
    })?)
}

fn check<E: SnarkjsCurve>(file: &ZkeyFile, name: &str) -> Result<()> {
    let key = file.parse::<E>()?;
    let queries = key.queries();
    Ok(named(name, || {
        count_identities("A", &queries.a)?;
        count_identities("C", &queries.l)?;
        // A download that has set aside the file's whole length leaves zeros at its end, and those
        // spell the identity. The last list is B2 or H. B2 is the identity wherever B1 is, and H
        // has no run of identities unless its powers of tau are trivial.
        let zeros = |list| Cause::malformed(list, "has zeros in place of points");
        if count_identities("B1", &queries.b1)? != count_identities("B2", &queries.b2)? {
            return Err(zeros("B1 or B2"));
        }
        if count_identities("H", &queries.h)? > 1 && !key.verifying_key.is_forgeable() {
            return Err(zeros("H"));
        }
        Ok(())
    })?)
}

/// Fails if a point of the list is not on its curve.
fn count_identities<C: Curve>(name: &str, list: &Points<C>) -> std::result::Result<usize, Cause> {
    let count_from = |start: usize| {
        let points = list.slice(start..list.len().min(start + TASK));
        let mut identities = 0;
        for (index, point) in (start..).zip(points.iter()) {
            on_curve(&point).map_err(|fault| {
                Cause::malformed(format_args!("point {index} of {name}"), fault)
            })?;
            identities += usize::from(point.is_zero());
        }
        Ok(identities)
    };
    let starts = (0..list.len()).into_par_iter().step_by(TASK);
    starts.map(count_from).sum()
}
