//! An algorithm for each stage, and what they need together.

use proofmill_arith::{FieldSpec, GroupSpec, Products};
use proofmill_device::{GpuInfo, Program, footprint};

use super::accumulate::{AccumulationStage, Segments};
use super::programs;
use super::reduce::{ReductionStage, Tree};
use super::sort::SortStage;
use crate::schedule::{BucketSets, Job, MOST_BUCKETS, MOST_TABLE_POINTS, Pass, TableShape};
use crate::settings::Plan;

/// Entries carry a sign in their top bit, and kernels step a little past the last.
const MOST_ENTRIES: usize = (1 << 31) - (1 << 25);

/// What the planner and a run see of a method. The default is the method `auto`.
pub(crate) struct Pipeline {
    /// If entries index a table of doublings of the bases, how many of those it holds.
    pub doublings: Option<usize>,
    /// `None` if the accumulation reads the scalars itself.
    pub sort: Option<SortStage>,
    pub accumulation: Box<dyn AccumulationStage>,
    pub reduction: Box<dyn ReductionStage>,
    /// The window that the method prescribes, if it does not leave that to the planner.
    pub window: fn(&Job<'_>, &Plan) -> Option<usize>,
    /// Whether the schedule may depend on what the scalars are like.
    pub heeds_profile: bool,
    /// How it differs from the default, as settings that each begin with a comma.
    pub settings: String,
}

impl Default for Pipeline {
    fn default() -> Self {
        Self {
            doublings: None,
            sort: Some(SortStage::DEFAULT),
            accumulation: Box::new(Segments {
                inlined: Products::Inlined,
            }),
            reduction: Box::new(Tree { step_bits: 0 }),
            window: |_, _| None,
            heeds_profile: true,
            settings: String::new(),
        }
    }
}

impl Pipeline {
    /// Whether the bases may come from host memory a chunk at a time.
    pub fn can_stream(&self) -> bool {
        self.doublings.is_none()
    }

    /// Every program that sums over `groups` may launch, each once.
    pub fn programs(
        &self,
        info: &GpuInfo,
        scalar: &FieldSpec,
        groups: &[GroupSpec],
        has_levels: bool,
    ) -> Vec<Program> {
        let mut all = Vec::from_iter(self.sort.map(|sort| sort.program(info, scalar)));
        for group in groups {
            let mut own = self.accumulation.programs(info, scalar, group);
            own.extend(self.reduction.programs(info, group));
            if has_levels || self.doublings.is_some_and(|count| count > 0) {
                own.push(programs::table(info, group));
            }
            for program in own {
                if all.iter().all(|known| known.name() != program.name()) {
                    all.push(program);
                }
            }
        }
        all
    }

    /// The buckets for digits of `window` bits over `table`.
    pub fn bucket_sets(
        &self,
        job: &Job<'_>,
        table: TableShape,
        window: usize,
        chunk: usize,
        threads: Option<usize>,
    ) -> BucketSets {
        self.accumulation
            .own_buckets(job, chunk, threads)
            .unwrap_or_else(|| BucketSets {
                count: table.stride.div_ceil(window),
                bits: window - self.sort.map_or(0, |sort| sort.recoding.saved_bits),
            })
    }

    /// The sizes of the accumulation's buffers. The base vectors use them in turn, so each is as
    /// large as any vector needs.
    pub fn accumulation_bytes(&self, pass: Pass<'_>) -> Vec<usize> {
        let columns = pass.job.groups.iter().zip(&pass.schedule.rounds);
        let sizes =
            columns.map(|(group, rounds)| self.accumulation.scratch_bytes(pass, group, *rounds));
        let larger = |mut most: Vec<usize>, own: Vec<usize>| {
            (most.iter_mut().zip(own)).for_each(|(most, own)| *most = own.max(*most));
            most
        };
        sizes.reduce(larger).unwrap_or_default()
    }

    /// What a pass takes from the budget, or `None` if it is beyond the kernels' or the device's
    /// limits.
    pub fn working_bytes(&self, pass: Pass<'_>) -> Option<usize> {
        if !self.is_indexable(pass) {
            return None;
        }
        let Pass { job, schedule } = pass;
        let mut buffers = self
            .sort
            .map_or_else(Vec::new, |sort| sort.buffer_bytes(pass));
        buffers.extend(self.accumulation_bytes(pass));
        let outputs = self.reduction.output_points(schedule);
        for group in job.groups {
            buffers.push(schedule.buckets() * group.xyzz_bytes());
            buffers.extend(outputs.iter().map(|points| points * group.xyzz_bytes()));
        }

        // One chunk is uploaded while the one before it is worked on.
        for _ in 0..job.input.terms.div_ceil(schedule.chunk).min(2) {
            if job.input.from_host {
                buffers.push(schedule.chunk * schedule.vectors * job.scalar.bytes());
            }
            if job.input.indexed {
                buffers.push(4 * schedule.chunk);
            }
            if schedule.table.streamed {
                buffers.extend(
                    job.groups
                        .iter()
                        .map(|group| schedule.chunk * group.affine_bytes()),
                );
            }
        }
        let fits = buffers.iter().all(|bytes| *bytes <= job.info.max_buffer);
        fits.then(|| buffers.into_iter().map(footprint).sum())
    }

    /// Whether the kernels' 32-bit indices reach every bucket, entry and point.
    fn is_indexable(&self, pass: Pass<'_>) -> bool {
        let entries = self.sort.map_or(0, |sort| {
            sort.binning.capacity(pass).max(pass.most_padded_entries())
        });
        // An entry may name any doubling up to the window, whether it is stored or not.
        let points = self
            .doublings
            .map_or(0, |_| (pass.schedule.window + 1) * pass.job.kept);
        pass.schedule.buckets() <= MOST_BUCKETS
            && entries <= MOST_ENTRIES
            && points <= MOST_TABLE_POINTS
    }
}
