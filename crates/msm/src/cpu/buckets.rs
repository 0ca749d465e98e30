//! Affine buckets that take points in any order and with any repeats.
//!
//! A bucket holds one point or none. A point for an empty bucket stays there. A point for a full one
//! leaves with the bucket's point as an addition, whose result is offered to the bucket once its
//! batch is done. So no two additions of a batch share a point, and none is wasted, even if all the
//! points are for one bucket.

use proofmill_arith::cpu::CACHE_LINE;
use proofmill_arith::{GroupSpec, Secret};

use super::Formulas;
use super::chords::{self, Chords};

/// Additions that share an inversion. Their points and products stay in the second cache.
const BATCH: usize = 1 << 10;
const EMPTY: u32 = 0;
/// The operand of the addition is in the pool, not the source.
const IN_POOL: u32 = 1 << 31;
/// The result of the addition is the identity.
const VANISHED: u32 = 1 << 30;

/// Adds a point, or subtracts it, to one in the pool. Neither is the identity.
#[derive(Clone, Copy)]
pub(super) struct Addition {
    /// Twice the slot, plus one if the bucket wants its negation.
    target: u32,
    /// Twice the index, plus one to subtract.
    operand: u32,
    /// With the flags above.
    bucket: u32,
}

impl Addition {
    /// The addition of one point in the pool to another, for no bucket.
    pub fn within_pool((target, operand): (usize, usize)) -> Self {
        Self {
            target: 2 * target as u32,
            operand: 2 * operand as u32,
            bucket: IN_POOL,
        }
    }

    /// The index in the pool of the point that is replaced by the result. Index 0 is never used,
    /// and may be overwritten.
    #[inline(always)]
    pub fn target(&self) -> usize {
        (self.target >> 1) as usize
    }

    /// The other point's index.
    #[inline(always)]
    pub fn operand(&self) -> usize {
        (self.operand >> 1) as usize
    }

    /// Where the other point is.
    #[inline(always)]
    pub fn home<'a>(&self, source: &'a [u8], pool: &'a [u8]) -> &'a [u8] {
        std::hint::select_unpredictable(self.bucket & IN_POOL != 0, pool, source)
    }

    #[inline(always)]
    pub fn subtracts(&self) -> bool {
        self.operand & 1 != 0
    }
}

/// Does batches of additions in one group.
pub(super) struct Adder<'a> {
    pub formulas: &'a Formulas,
    pub point_bytes: usize,
    chords: Option<Box<dyn Chords>>,
}

impl<'a> Adder<'a> {
    pub fn new(group: &GroupSpec, formulas: &'a Formulas) -> Self {
        Self {
            formulas,
            point_bytes: group.affine_bytes(),
            chords: chords::for_group(group),
        }
    }

    fn add(&self, source: &[u8], pool: &mut [u8], batch: &mut [Addition]) {
        let declined = match &self.chords {
            Some(chords) => chords.add(source, pool, batch),
            None => (0..batch.len()).collect(),
        };
        if declined.is_empty() {
            return;
        }
        let additions: Vec<_> = declined.iter().map(|index| batch[*index]).collect();
        (self.formulas.add)(source, pool, &additions);
        for (index, addition) in declined.into_iter().zip(additions) {
            if is_identity(&pool[addition.target() * self.point_bytes..][..self.point_bytes]) {
                batch[index].bucket |= VANISHED;
            }
        }
    }
}

#[inline(always)]
pub(super) fn is_identity(point: &[u8]) -> bool {
    point.as_chunks().0.iter().all(|word| *word == [0; 8])
}

/// Points in slots that start on a cache line.
pub(super) struct Pool {
    bytes: Secret<u8>,
    start: usize,
}

impl Pool {
    fn new(len: usize) -> Self {
        let bytes = Secret::from(vec![0; len + CACHE_LINE]);
        let start = bytes.as_ptr().addr().wrapping_neg() % CACHE_LINE;
        Self { bytes, start }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[self.start..]
    }

    #[inline(always)]
    fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[self.start..]
    }
}

pub(super) struct Buckets<'a> {
    adder: &'a Adder<'a>,
    source: &'a [u8],
    /// For each bucket, [`EMPTY`] or twice a slot, plus one if the point is negated.
    held: Secret<u32>,
    pool: Pool,
    /// The slots from here on have never been used.
    fresh: u32,
    free: Vec<u32>,
    batch: Secret<Addition>,
}

impl<'a> Buckets<'a> {
    /// `count` buckets, fewer than 2^30, that will be offered at most `offers` points of `source`.
    pub fn new(adder: &'a Adder<'a>, source: &'a [u8], count: usize, offers: usize) -> Self {
        let slots = 1 + offers.min(count + 2 * BATCH);
        Self {
            adder,
            source,
            held: vec![EMPTY; count].into(),
            pool: Pool::new(slots * adder.point_bytes),
            fresh: 1,
            free: Vec::new(),
            batch: Secret::with_capacity(offers.min(BATCH)),
        }
    }

    /// Adds a point of the source that is not the identity. `point` is twice its index, plus one
    /// for its negation.
    #[inline(always)]
    pub fn offer(&mut self, bucket: usize, point: u32) {
        let target = std::mem::replace(&mut self.held[bucket], EMPTY);
        if target == EMPTY {
            return self.keep(bucket, point);
        }
        self.batch.push(Addition {
            target,
            operand: point ^ target & 1,
            bucket: bucket as u32,
        });
        while self.batch.len() == BATCH {
            self.flush();
        }
    }

    #[inline(always)]
    fn keep(&mut self, bucket: usize, point: u32) {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.fresh += 1;
            self.fresh - 1
        });
        let size = self.adder.point_bytes;
        let from = &self.source[(point >> 1) as usize * size..][..size];
        self.pool.bytes_mut()[slot as usize * size..][..size].copy_from_slice(from);
        self.held[bucket] = slot << 1 | point & 1;
    }

    /// Does the batch. Results that find their bucket full begin the next.
    #[inline(never)]
    fn flush(&mut self) {
        (self.adder).add(self.source, self.pool.bytes_mut(), &mut self.batch);
        let mut next = 0;
        for index in 0..self.batch.len() {
            let done = self.batch[index];
            if done.bucket & IN_POOL != 0 {
                self.free.push(done.operand >> 1);
            }
            if done.bucket & VANISHED != 0 {
                self.free.push(done.target >> 1);
                continue;
            }
            let held = &mut self.held[(done.bucket & !IN_POOL) as usize];
            // Written either way and kept only if the bucket is full, since no branch predicts that.
            let is_full = *held != EMPTY;
            self.batch[next] = Addition {
                target: done.target,
                operand: *held ^ done.target & 1,
                bucket: done.bucket | IN_POOL,
            };
            next += usize::from(is_full);
            *held = std::hint::select_unpredictable(is_full, EMPTY, done.target);
        }
        self.batch.truncate(next);
    }

    fn drain(&mut self) {
        while !self.batch.is_empty() {
            self.flush();
        }
    }

    /// Replaces what the buckets hold so far with its image under GLV's map.
    pub fn map(&mut self) {
        self.drain();
        let used = self.fresh as usize * self.adder.point_bytes;
        self.adder.formulas.map(&mut self.pool.bytes_mut()[..used]);
    }

    /// The sums: each bucket that is not the identity with its point, as [`Self::offer`] takes it,
    /// and the source of those points.
    pub fn finish(mut self) -> (impl Iterator<Item = (usize, u32)> + use<>, Pool) {
        self.drain();
        let Self { held, pool, .. } = self;
        let points = (0..held.len()).map(move |bucket| (bucket, held[bucket]));
        (points.filter(|(_, point)| *point != EMPTY), pool)
    }
}
