//! The index on a device, the commitment to it, and the key that names that commitment.

use proofmill_arith::Scalar;
use proofmill_device::{Devices, timeline};
use proofmill_formats::{CurveId, R1cs};
use proofmill_loops::Loops;

use crate::adversary::Hook;
use crate::cache::{CachedCrown, Caching};
use crate::entries::Entries;
use crate::files::Version;
use crate::footprint::Footprint;
use crate::index::Index;
use crate::opening::commitment::{Commitment, Committer, root_of_layer};
use crate::opening::message::{Message, Rows};
use crate::plan::Plan;
use crate::shape::ENTRY_VECTORS;
use crate::{Committed, Key, Result};

pub(crate) struct Indexed<F: Scalar> {
    pub key: Key,
    pub plan: Plan,
    pub index: Index<F>,
    pub commitment: Commitment<F>,
    /// That of the first code, and then that of each level.
    pub committers: Vec<Committer<F>>,
}

impl<F: Scalar> Indexed<F> {
    pub fn new(
        devices: &Devices,
        curve: CurveId,
        entries: &Entries<F>,
        footprint: Footprint,
        cached: &CachedCrown,
    ) -> Result<Self> {
        let on = &Loops::new(devices)?;
        let plan = Plan::new(entries.shape);
        let index = Index::new(on, entries)?;
        let mut committers = vec![Committer::new(devices, plan.first, footprint)?];
        for level in &plan.levels {
            committers.push(Committer::new(devices, level.code, Footprint::Ample)?);
        }
        let message = message(&plan, &index);
        let commitment = match cached.get() {
            Some(crown) => {
                let _span = timeline::span("recall index");
                committers[0].recall(on, &message, crown)?
            }
            None => {
                let _span = timeline::span("commit to index");
                let commitment = committers[0].commit(on, Hook::new(None), &message)?;
                cached.put(&commitment.crown);
                commitment
            }
        };
        Ok(Self {
            key: Key::new(Version::Two, curve, entries.sizes, &[commitment.root]),
            plan,
            index,
            commitment,
            committers,
        })
    }

    pub fn message(&self) -> Message<'_, F> {
        message(&self.plan, &self.index)
    }
}

fn message<'a, F: Scalar>(plan: &Plan, index: &'a Index<F>) -> Message<'a, F> {
    let entries = Rows::whole(&index.entries, ENTRY_VECTORS);
    let counts = Rows::whole(&index.counts, 2 * plan.rows_of_counts());
    Message::plain(Committed::Index, vec![entries, counts])
}

/// The key, and whether it came from the cache, in which case no device was opened.
pub(crate) fn make_key<F: Scalar>(
    devices: &Devices,
    curve: CurveId,
    circuit: &R1cs<F>,
    caching: Caching,
) -> Result<(Key, bool)> {
    let entries = Entries::of(circuit)?;
    let cached = CachedCrown::of(&entries, caching);
    if let Some(crown) = cached.get() {
        let root = root_of_layer(&crown);
        return Ok((Key::new(Version::Two, curve, entries.sizes, &[root]), true));
    }
    // Nothing will be opened, so keeping the codewords would save no time.
    let indexed = Indexed::new(devices, curve, &entries, Footprint::Lean, &cached)?;
    Ok((indexed.key, false))
}
