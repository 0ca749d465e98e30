//! One thread's part of a sum: some windows of some terms.
//!
//! Bucket d of a window counts d times. Written as d = 2^h row + column, it is added to one row and
//! one column, and those are added to one sum for each set bit of their weight. That is about two
//! additions for each bucket, as with a running sum, but they are independent and so can be batched.

use std::ops::Range;

use super::buckets::Buckets;
use super::plan::Partition;
use crate::affine::is_identity;
use crate::column::HostPoints;
use crate::curve::WeightedPoint;
use crate::scalars::Class;

pub(super) struct Task<'a> {
    class: &'a Class,
    terms: Range<usize>,
    window: usize,
    /// Counted from the lowest.
    windows: Range<usize>,
}

impl<'a> Task<'a> {
    /// The tasks that cover `class`.
    pub fn all(class: &'a Class, partition: Partition) -> impl Iterator<Item = Self> {
        let Partition {
            window,
            together,
            parts,
        } = partition;
        let windows = (class.bits + 1).div_ceil(window);
        let edge = move |part| class.len() * part / parts;
        (0..parts).flat_map(move |part| {
            (0..windows).step_by(together).map(move |first| Self {
                class,
                terms: edge(part)..edge(part + 1),
                window,
                windows: first..windows.min(first + together),
            })
        })
    }

    /// Points whose weighted sum is this task's part of the whole.
    pub fn run(&self, points: &HostPoints<'_>) -> Vec<WeightedPoint> {
        let adder = &points.curve.adder;
        let window = self.window;
        let count = self.windows.len();
        let (leading, source) = points.parts(0..points.len());
        let offers = count * self.terms.len() * self.class.halves();
        let mut buckets = Buckets::new(adder, source, count << (window - 1), offers);
        for half in (0..self.class.halves()).rev() {
            self.accumulate(&mut buckets, half, leading, source, adder.point_bytes);
            if half > 0 {
                let endomorphism = points.curve.endomorphism();
                buckets.map(endomorphism.expect("terms are split only if every curve has the map"));
            }
        }

        // A window's lines are its columns, of weight 0 to 2^h - 1, and then its rows.
        let h = (window - 1) / 2;
        let lines = (1 << h) + (1 << (window - 1 - h)) + 1;
        let (sums, pool) = buckets.finish();
        let mut by_line = Buckets::new(adder, pool.bytes(), count * lines, 2 * offers);
        for (bucket, point) in sums {
            let first = (bucket >> (window - 1)) * lines;
            let digit = (bucket & ((1 << (window - 1)) - 1)) + 1;
            let row = digit >> h;
            let column = digit & ((1 << h) - 1);
            if column != 0 {
                by_line.offer(first + column, point);
            }
            if row != 0 {
                by_line.offer(first + (1 << h) + row, point);
            }
        }

        let (sums, pool) = by_line.finish();
        let mut by_bit = Buckets::new(adder, pool.bytes(), count * window, offers * window);
        for (line, point) in sums {
            let first = line / lines * window;
            let line = line % lines;
            let weight = line.checked_sub(1 << h).map_or(line, |row| row << h);
            for bit in (0..window).filter(|bit| weight >> bit & 1 != 0) {
                by_bit.offer(first + bit, point);
            }
        }

        let (sums, pool) = by_bit.finish();
        let weighted = |(bit, point): (usize, u32)| WeightedPoint {
            bit: self.windows.start * window + bit,
            is_negative: point & 1 != 0,
            point: pool.bytes()[adder.place((point >> 1) as usize)]
                .to_vec()
                .into(),
        };
        sums.map(weighted).collect()
    }

    /// Offers the base of each term to the bucket of its digit, in each of the windows. `source` holds
    /// the bases from `leading` on, and those before are the identity.
    fn accumulate(
        &self,
        buckets: &mut Buckets<'_>,
        half: usize,
        leading: usize,
        source: &[u8],
        size: usize,
    ) {
        let window = self.window;
        for (block, range) in self.class.pieces(half, self.terms.clone()) {
            for (set, position) in self.windows.clone().enumerate() {
                let digits = block.digits(range.clone(), position * window, window);
                for (digit, base) in digits.zip(&block.bases[range.clone()]) {
                    let Some(point) = base.checked_sub(2 * leading as u32).filter(|_| digit != 0)
                    else {
                        continue;
                    };
                    if !is_identity(&source[(point >> 1) as usize * size..][..size]) {
                        let bucket = (set << (window - 1)) + digit.unsigned_abs() as usize - 1;
                        buckets.offer(bucket, point ^ u32::from(digit < 0));
                    }
                }
            }
        }
    }
}
