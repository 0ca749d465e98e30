//! Validating the long lists of points that loading a key leaves unread.

use std::fmt::Display;
use std::sync::atomic::{AtomicUsize, Ordering};

use proofmill_arith::{Curve, Points};
use proofmill_formats::CauseExt;
use rayon::prelude::*;

use proofmill_formats::mapping::while_unchanged;
use proofmill_formats::points::{in_group, validate_setup_point};
use proofmill_formats::{Cause, Error, SnarkjsCurve, named};

use super::read::ZkeyFile;
use super::sections::{A, B1, B2, C, CIRCUIT_HASH_BYTES, CONTRIBUTIONS, H, IC};

/// Points that one task checks.
const TASK: usize = 1 << 8;
/// α, β, γ and δ, in the groups that a key has them in.
const HEADER_POINTS: usize = 6;
/// A contribution holds a hash of the transcript, and then a `u32` for its kind.
const TRANSCRIPT_AND_KIND_BYTES: usize = 64 + 4;

impl ZkeyFile {
    /// Does what [`Self::parse`] does, and checks that every point in the file is reduced, on its
    /// curve and in its subgroup. Returns how many points there are. `progress` is told, from any
    /// thread, what fraction is done.
    ///
    /// That the points belong to a given circuit and ceremony is for `proofmill zkey verify` to check.
    pub fn check<E: SnarkjsCurve>(&self, progress: &(dyn Fn(f64) + Sync)) -> Result<usize, Error> {
        let key = self.parse::<E>()?;
        let ic = Points::<E::G1Curve>::from(key.verifying_key.ic.clone());
        let in_g1 = [
            (IC, &ic),
            (A, &key.queries.a),
            (B1, &key.queries.b1),
            (C, &key.queries.l),
            (H, &key.queries.h),
        ];
        let total = key.queries.b2.len() + in_g1.iter().map(|(_, list)| list.len()).sum::<usize>();
        let done = AtomicUsize::new(0);
        let count = |points| {
            progress((done.fetch_add(points, Ordering::Relaxed) + points) as f64 / total as f64);
        };
        let check = || {
            let in_contributions = self.check_contributions::<E>()?;
            for (section, list) in in_g1 {
                check_list(&section, list, &count)?;
            }
            check_list(&B2, &key.queries.b2, &count)?;
            Ok(HEADER_POINTS + total + in_contributions)
        };
        while_unchanged(&[&self.whole], || named(&self.name, check))
    }

    /// Checks the points of the contributions, and counts them. Each contribution has δ in G1 as it
    /// then was, and a proof of knowledge: two points in G1 and one in G2.
    fn check_contributions<E: SnarkjsCurve>(&self) -> Result<usize, Cause> {
        let Some(mut section) = self.container.optional(CONTRIBUTIONS) else {
            return Ok(0);
        };
        section.take(CIRCUIT_HASH_BYTES)?;
        let contributions = section.count()?;
        for number in 1..=contributions {
            let name = format!("a point of contribution {number} in {CONTRIBUTIONS}");
            for _ in 0..3 {
                validate_setup_point::<E::G1Curve>(&name, &section.element()?)?;
            }
            validate_setup_point::<E::G2Curve>(&name, &section.element()?)?;
            section.take(TRANSCRIPT_AND_KIND_BYTES)?;
            let options = section.count()?;
            section.take(options)?;
        }
        Ok(4 * contributions)
    }
}

/// Checks the points of `list` in parallel, and reports the first bad one. `count` is told how many
/// points each task covered.
fn check_list<G: Curve>(
    name: &(dyn Display + Sync),
    list: &Points<G>,
    count: &(dyn Fn(usize) + Sync),
) -> Result<(), Cause> {
    let starts = (0..list.len()).into_par_iter().step_by(TASK);
    let fault = starts.find_map_first(|start| {
        let points = list.slice(start..list.len().min(start + TASK));
        let mut numbered = (start..).zip(points.iter());
        let fault = numbered.find_map(|(index, point)| Some((index, in_group(&point).err()?)));
        count(points.len());
        fault
    });
    fault.map_or(Ok(()), |(index, fault)| {
        Err(Cause::malformed(format!("point {index} of {name}"), fault))
    })
}
