//! Choosing the window, and dividing the work among the threads.
//!
//! To fit the constants again, time `proofmill bench msm --device cpu` on one thread, under each value
//! of `PROOFMILL_CPU` and a range of `--plan window=N`. None of them can change a result.

use proofmill_arith::{GroupSpec, cpu};
use proofmill_device::Instructions;

use crate::column::HostPoints;
use crate::scalars::{GlvDecomposer, SAMPLES, sample_position};
use crate::settings::{Glv, Plan};

const WIDEST_WINDOW: usize = 18;
/// Buckets of this size stay in a core's second-level cache beside a batch.
const CACHED_BYTES: usize = 512 << 10;

/// arkworks' time for each 32-bit multiplication of a field product.
const SECONDS_PER_MULTIPLY: f64 = 1.5e-10;
/// The time to split one scalar for GLV.
const SECONDS_TO_SPLIT: f64 = 4e-8;
/// A bucket's first point is only copied, and its sum is then added twice, at a little more than the
/// usual price. This is the balance, in additions.
const ADDITIONS_PER_FILLED_BUCKET: f64 = 1.4;
/// Clearing and scanning a bucket, filled or not, in additions.
const ADDITIONS_PER_BUCKET: f64 = 0.02;
/// What an addition loses, in products, each time that the buckets double beyond the cache.
const PRODUCTS_PER_SPILL: f64 = 0.05;
/// Some twenty short batches end a task, each with an inversion.
const PRODUCTS_TO_END_TASK: f64 = 2000.0;
/// A doubling or a mixed addition in XYZZ coordinates.
const PRODUCTS_PER_XYZZ_STEP: usize = 10;

/// How the terms of one class are cut into tasks.
#[derive(Clone, Copy)]
pub(super) struct Partition {
    pub window: usize,
    /// Windows in one task. Narrow ones go together, to fill the batches.
    pub together: usize,
    /// Ranges of the terms.
    pub parts: usize,
}

/// One class of terms over one base vector.
pub(super) struct Workload<'a> {
    pub group: &'a GroupSpec,
    /// The terms whose base is not the identity.
    pub terms: f64,
    /// The length of the longest magnitude.
    pub bits: usize,
    /// Two if GLV has split the terms, and otherwise one.
    pub halves: usize,
    /// Base vectors that share the threads.
    pub columns: usize,
}

impl Workload<'_> {
    /// The best partition and its time in seconds.
    pub fn best(&self, window: Option<usize>) -> (Partition, f64) {
        let threads = rayon::current_num_threads();
        let widths = window.map_or(1..=WIDEST_WINDOW, |window| window..=window);
        let partitions = widths.flat_map(|window| {
            let window = window.min(self.bits + 1);
            let together = self.windows_together(window, threads);
            (1..=threads).map(move |parts| Partition {
                window,
                together,
                parts,
            })
        });
        let timed = partitions.map(|partition| (partition, self.seconds(partition, threads)));
        (timed.min_by(|a, b| a.1.total_cmp(&b.1))).expect("there is a window and a thread")
    }

    /// Signed digits need one bit more than the magnitude has.
    fn windows(&self, window: usize) -> usize {
        (self.bits + 1).div_ceil(window)
    }

    /// The most windows whose buckets fit the cache, and that divide a thread's windows evenly.
    fn windows_together(&self, window: usize, threads: usize) -> usize {
        let cached = CACHED_BYTES / (self.group.affine_bytes() << (window - 1));
        let for_each_thread = (self.windows(window) * self.columns).div_ceil(threads);
        (1..=cached.min(for_each_thread))
            .rfind(|count| for_each_thread.is_multiple_of(*count))
            .unwrap_or(1)
    }

    /// Seconds for one product of coordinates in arkworks.
    fn product_seconds(&self) -> f64 {
        self.group.multiplies_per_product() * SECONDS_PER_MULTIPLY
    }

    /// One batched addition with the instructions in force, in products of arkworks.
    fn products_per_addition(&self) -> f64 {
        let group = self.group;
        let is_fast = cpu::has_lanes(group.base()) && (group.degree() == 1 || group.is_complex());
        match cpu::instructions() {
            Instructions::Ifma if is_fast => 1.5,
            Instructions::Adx | Instructions::Arm64 if is_fast => 5.5,
            _ => 7.5,
        }
    }

    /// The busiest thread's time for each base vector.
    fn seconds(&self, partition: Partition, threads: usize) -> f64 {
        let Partition {
            window,
            together,
            parts,
        } = partition;
        let tasks = self.windows(window).div_ceil(together) * parts * self.columns;
        let tasks_in_a_row = tasks.div_ceil(threads) as f64 / self.columns as f64;
        // One thread then doubles for each bit, and adds a point for each bit of each part.
        let products = PRODUCTS_PER_XYZZ_STEP * self.bits * (1 + parts);
        tasks_in_a_row * self.task_seconds(partition) + products as f64 * self.product_seconds()
    }

    pub fn task_seconds(&self, partition: Partition) -> f64 {
        let Partition {
            window,
            together,
            parts,
        } = partition;
        let product = self.product_seconds();
        let addition = self.products_per_addition() * product;
        let points = self.terms * self.halves as f64 / parts as f64;
        let buckets = f64::from(1u32 << (window - 1));
        let filled = buckets * (1.0 - (-points / buckets).exp());
        let spill = (filled * self.group.affine_bytes() as f64 / CACHED_BYTES as f64).max(1.0);

        let accumulating = (points + ADDITIONS_PER_FILLED_BUCKET * filled)
            * (addition + PRODUCTS_PER_SPILL * product * spill.log2());
        // GLV's map takes a product for each bucket.
        let mapping = (self.halves - 1) as f64 * filled * product;
        // The rows and columns of the buckets are each added to about half of the window's bits.
        let reducing = (ADDITIONS_PER_BUCKET * buckets + window as f64 * filled.sqrt()) * addition;
        together.min(self.windows(window)) as f64 * (accumulating + mapping + reducing)
            + PRODUCTS_TO_END_TASK * product
    }
}

/// The fraction of `points` that are not the identity, from a sample.
pub(super) fn presence(points: &HostPoints<'_>) -> f64 {
    let is_present = |sample: &usize| points.get(sample_position(*sample, points.len())).is_some();
    (0..SAMPLES).filter(is_present).count().max(1) as f64 / SAMPLES as f64
}

/// What splits the scalars, if that pays or is asked for, and every curve has GLV's map.
pub(super) fn decomposer(
    columns: &[HostPoints<'_>],
    scalars: &[u8],
    manual: &Plan,
) -> Option<&'static GlvDecomposer> {
    let ops = &columns[0].curve.scalars;
    let terms = scalars.len() / ops.field.bytes();
    let whole = ops.field.bits() - 1;
    // Scalars of one limb are never split. If the sample has no others, any that it missed count as whole.
    let longest = Some(ops.longest_sample(scalars)).filter(|bits| *bits > u64::BITS as usize);
    // A split gives two halves of a whole scalar, however short the scalar was.
    let bits = [longest.unwrap_or(whole), whole / 2];
    let seconds = |halves: usize| -> f64 {
        let workload = |points: &HostPoints<'_>| Workload {
            group: points.group(),
            terms: terms as f64,
            bits: bits[halves - 1],
            halves,
            columns: columns.len(),
        };
        columns
            .iter()
            .map(|points| workload(points).best(manual.window).1)
            .sum()
    };
    let splitting = SECONDS_TO_SPLIT * terms as f64 / rayon::current_num_threads() as f64;
    let is_wanted = match manual.glv {
        Some(glv) => glv == Glv::Yes,
        None => seconds(2) + splitting < seconds(1),
    };
    if !is_wanted
        || columns
            .iter()
            .any(|points| points.curve.endomorphism().is_none())
    {
        return None;
    }
    Some(&columns[0].curve.endomorphism()?.decomposer)
}

/// A rough time for a dense sum of `terms` terms on all the pool's threads.
pub fn cpu_seconds(group: &GroupSpec, scalar_bits: usize, terms: usize) -> f64 {
    let workload = Workload {
        group,
        terms: terms as f64,
        bits: scalar_bits - 1,
        halves: 1,
        columns: 1,
    };
    workload.best(None).1
}
