//! Affine buckets that take points in any order and with any repeats.
//!
//! A bucket holds one point or none. A point for an empty bucket stays there. A point for a full one
//! leaves with the bucket's point as an addition, whose result is offered to the bucket once its
//! batch is done. So no two additions of a batch share a point, and none is wasted, even if all the
//! points are for one bucket.

use proofmill_arith::Secret;
use proofmill_arith::cpu::CACHE_LINE;

use crate::affine::{Addition, BATCH, BatchAdder, IN_POOL, VANISHED};
use crate::curve::Endomorphism;

const EMPTY: u32 = 0;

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
    adder: &'a BatchAdder,
    source: &'a [u8],
    /// For each bucket, [`EMPTY`] or twice a slot, plus one if the point is negated.
    held: Secret<u32>,
    pool: Pool,
    /// The slots from here on have never been used.
    fresh: u32,
    free: Vec<u32>,
    /// The tag of each holds its bucket, and the lowest bit of its target whether the sum is negated.
    batch: Secret<Addition>,
}

impl<'a> Buckets<'a> {
    /// `count` buckets, fewer than 2^30, that will be offered at most `offers` points of `source`.
    pub fn new(adder: &'a BatchAdder, source: &'a [u8], count: usize, offers: usize) -> Self {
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
            tag: bucket as u32,
        });
        while self.batch.len() == BATCH {
            self.flush();
        }
    }

    /// Copies a point of the source into an empty bucket.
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
            if done.tag & IN_POOL != 0 {
                self.free.push(done.operand >> 1);
            }
            if done.tag & VANISHED != 0 {
                self.free.push(done.target >> 1);
                continue;
            }
            let held = &mut self.held[(done.tag & !IN_POOL) as usize];
            // Written either way and kept only if the bucket is full, since no branch predicts that.
            let is_full = *held != EMPTY;
            self.batch[next] = Addition {
                target: done.target,
                operand: *held ^ done.target & 1,
                tag: done.tag | IN_POOL,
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
    pub fn map(&mut self, endomorphism: &Endomorphism) {
        self.drain();
        let used = self.fresh as usize * self.adder.point_bytes;
        (endomorphism.apply)(&mut self.pool.bytes_mut()[..used]);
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
