//! Choosing the window, and dividing the work among the threads.

use proofmill_arith::{GroupSpec, cpu};
use proofmill_device::Instructions;

use super::Formulas;
use super::glv::Halver;
use crate::Plan;
use crate::column::HostPoints;
use crate::plan::{SAMPLES, sample_position};
use crate::settings::Glv;

const WIDEST_WINDOW: usize = 18;
/// Buckets of this size stay in a core's second cache beside a batch.
const CACHED_BYTES: usize = 512 << 10;

/// How the terms of one class are cut into tasks.
#[derive(Clone, Copy)]
pub(super) struct Division {
    pub window: usize,
    /// Windows in one task. Narrow ones go together, to fill the batches.
    pub together: usize,
    /// Ranges of the terms.
    pub parts: usize,
}

/// One class of terms over one column.
pub(super) struct Job<'a> {
    pub group: &'a GroupSpec,
    /// Those whose base is not the identity.
    pub terms: f64,
    pub bits: usize,
    pub halves: usize,
    /// Columns that share the threads.
    pub columns: usize,
}

/// Seconds for one product of coordinates in arkworks, and for one batched addition.
fn prices(group: &GroupSpec) -> (f64, f64) {
    const SECONDS_PER_MULTIPLY: f64 = 1.5e-10;
    let product = (2 * group.degree() - 1) as f64
        * group.base().multiplies_per_product()
        * SECONDS_PER_MULTIPLY;
    let has_lanes = cpu::has_lanes(group.base()) && (group.degree() == 1 || group.is_complex());
    let products = match cpu::instructions() {
        Instructions::Ifma if has_lanes => 1.5,
        Instructions::Adx if has_lanes => 5.5,
        _ => 7.5,
    };
    (product, products * product)
}

impl Job<'_> {
    /// The best division and its time in seconds.
    pub fn best(&self, window: Option<usize>) -> (Division, f64) {
        let threads = rayon::current_num_threads();
        let widths = window.map_or(1..=WIDEST_WINDOW, |window| window..=window);
        let divisions = widths.flat_map(|window| {
            let window = window.min(self.bits + 1);
            let cached = CACHED_BYTES / (self.group.affine_bytes() << (window - 1));
            let each = ((self.bits + 1).div_ceil(window) * self.columns).div_ceil(threads);
            (1..=threads).map(move |parts| Division {
                window,
                together: (1..=cached.min(each))
                    .rfind(|count| each.is_multiple_of(*count))
                    .unwrap_or(1),
                parts,
            })
        });
        let timed = divisions.map(|division| (division, self.seconds(division, threads)));
        (timed.min_by(|a, b| a.1.total_cmp(&b.1))).expect("there is a window and a thread")
    }

    fn windows(&self, division: Division) -> usize {
        (self.bits + 1).div_ceil(division.window)
    }

    /// The busiest thread's time for each column.
    fn seconds(&self, division: Division, threads: usize) -> f64 {
        let tasks =
            self.windows(division).div_ceil(division.together) * division.parts * self.columns;
        let turns = tasks.div_ceil(threads) as f64 / self.columns as f64;
        // One thread then adds up a point for each bit of each part.
        let products = 10 * self.bits * (1 + division.parts);
        turns * self.task_seconds(division) + products as f64 * prices(self.group).0
    }

    pub fn task_seconds(&self, division: Division) -> f64 {
        /// Some twenty short batches end a task, each with an inversion.
        const PRODUCTS_TO_END: f64 = 2000.0;
        let (product, addition) = prices(self.group);
        let offers = self.terms * self.halves as f64 / division.parts as f64;
        let buckets = f64::from(1u32 << (division.window - 1));
        let filled = buckets * (1.0 - (-offers / buckets).exp());
        let spill = (filled * self.group.affine_bytes() as f64 / CACHED_BYTES as f64).max(1.0);
        // A bucket's first point is only copied, and its sum is then added twice.
        let window = (offers + 1.4 * filled) * (addition + 0.05 * product * spill.log2())
            + (self.halves - 1) as f64 * filled * product
            + (0.02 * buckets + division.window as f64 * filled.sqrt()) * addition;
        division.together.min(self.windows(division)) as f64 * window + PRODUCTS_TO_END * product
    }
}

/// The share of `points` that are not the identity, from a sample.
pub(super) fn presence(points: &HostPoints<'_>) -> f64 {
    let is_present = |sample: &usize| points.get(sample_position(*sample, points.len())).is_some();
    (0..SAMPLES).filter(is_present).count().max(1) as f64 / SAMPLES as f64
}

/// What splits the scalars, if every column has GLV's map and it pays or is asked for.
pub(super) fn halver(
    columns: &[(&HostPoints<'_>, &'static Formulas)],
    terms: usize,
    bits: usize,
    manual: &Plan,
) -> Option<&'static Halver> {
    const SECONDS_TO_SPLIT: f64 = 4e-8;
    let seconds = |halves: usize| -> f64 {
        let job = |group| Job {
            group,
            terms: terms as f64,
            bits: bits / halves,
            halves,
            columns: columns.len(),
        };
        let each = columns
            .iter()
            .map(|(points, _)| job(&points.group).best(manual.window).1);
        each.sum()
    };
    let splitting = SECONDS_TO_SPLIT * terms as f64 / rayon::current_num_threads() as f64;
    let is_wanted = manual.glv.map_or_else(
        || seconds(2) + splitting < seconds(1),
        |glv| glv == Glv::Yes,
    );
    let halvers = columns
        .iter()
        .filter(|_| is_wanted)
        .map(|(_, formulas)| formulas.halver());
    halvers.reduce(Option::and).flatten()
}

/// A rough time for a dense sum of `terms` terms on all the pool's threads.
pub fn cpu_seconds(group: &GroupSpec, scalar_bits: usize, terms: usize) -> f64 {
    let job = Job {
        group,
        terms: terms as f64,
        bits: scalar_bits - 1,
        halves: 1,
        columns: 1,
    };
    job.best(None).1
}
