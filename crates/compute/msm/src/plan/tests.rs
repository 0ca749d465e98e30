//! The planner needs no device.

use ark_bn254::Fr;
use proofmill_arith::{FieldSpec, GroupSpec};
use proofmill_device::GpuInfo;

use super::*;
use crate::options::Options;
use crate::scalars::Profile;
use crate::schedule::{Input, Job, Schedule};

const AMPLE: usize = 70 << 30;

/// Dense sums on BN254, with the scalars on the card.
struct Case {
    info: GpuInfo,
    scalar: FieldSpec,
    groups: Vec<GroupSpec>,
    terms: usize,
}

fn g1() -> GroupSpec {
    GroupSpec::of::<ark_bn254::g1::Config>()
}

fn g2() -> GroupSpec {
    GroupSpec::of::<ark_bn254::g2::Config>()
}

impl Case {
    fn new(groups: &[GroupSpec], terms: usize) -> Self {
        Self {
            info: GpuInfo::reference(),
            scalar: FieldSpec::of::<Fr>(),
            groups: groups.to_vec(),
            terms,
        }
    }

    fn job(&self) -> Job<'_> {
        Job {
            info: &self.info,
            scalar: &self.scalar,
            groups: &self.groups,
            bases: self.terms,
            kept: self.terms,
            input: Input::dense(self.terms, false),
        }
    }

    fn plan(&self, options: &Options, budget: usize) -> Result<Choice, Refusal> {
        let planner = Planner {
            job: &self.job(),
            pipeline: &options.pipeline(),
            plan: &options.plan,
        };
        let request = TableRequest {
            streamed: options.is_single_use(),
            allows_levels: options.allows_levels(),
            budget,
            concurrency: 1,
        };
        best_table(planner, request)
    }

    fn schedule(&self, options: &Options) -> Schedule {
        self.plan(options, AMPLE).unwrap().schedule
    }
}

/// The published speeds rest on these plans, so a change to one needs measuring on a card.
#[test]
fn the_plans_for_an_h200_stay_the_same() {
    let reused = Options::default();
    let once = Options::default().uses(1);
    let wires = [g1(), g1(), g2(), g1()];
    let mut changed = Vec::new();
    for (groups, terms, options, budget, expected) in [
        (
            &[g1()][..],
            1 << 8,
            &reused,
            AMPLE,
            "window=8,levels=32,affine=0,chunk=256 (128 buckets)",
        ),
        (
            &[g1()],
            1 << 16,
            &reused,
            AMPLE,
            "window=17,levels=15,affine=0,chunk=65536 (65536 buckets)",
        ),
        (
            &[g1()],
            1 << 20,
            &reused,
            AMPLE,
            "window=17,levels=15,affine=2,chunk=1048576 (65536 buckets)",
        ),
        (
            &[g1()],
            1 << 22,
            &reused,
            AMPLE,
            "window=20,levels=13,affine=3,chunk=4194304 (524288 buckets)",
        ),
        (
            &[g1()],
            1 << 22,
            &reused,
            1 << 30,
            "window=17,levels=2,affine=0,chunk=2097152 (524288 buckets)",
        ),
        (
            &[g1()],
            1 << 22,
            &once,
            AMPLE,
            "window=17,levels=1,affine=0,chunk=699051 (983040 buckets, bases streamed)",
        ),
        (
            &[g2()],
            1 << 22,
            &reused,
            AMPLE,
            "window=20,levels=13,affine=3,chunk=4194304 (524288 buckets)",
        ),
        (
            &wires,
            62_400,
            &reused,
            AMPLE,
            "window=17,levels=15,affine=0/0/0/0,chunk=62400 (65536 buckets)",
        ),
        (
            &wires,
            1 << 20,
            &reused,
            AMPLE,
            "window=17,levels=15,affine=4/4/4/4,chunk=1048576 (65536 buckets)",
        ),
    ] {
        let mut case = Case::new(groups, terms);
        case.info.bandwidth = 4.8e12;
        let schedule = case.plan(options, budget).unwrap().schedule;
        changed.extend(Some(schedule.describe("")).filter(|found| found != expected));
    }
    assert_eq!(changed, [""; 0]);
}

#[test]
fn ample_memory_buys_a_full_table_and_wide_windows() {
    let case = Case::new(&[g1()], 1 << 22);
    let schedule = case.schedule(&Options::default());
    assert_eq!(schedule.sets.count, 1);
    assert!(
        schedule.digits(254) <= 13 && schedule.chunk == 1 << 22,
        "{schedule:?}"
    );
    for options in [Options::default().no_table(), Options::default().uses(1)] {
        assert_eq!(case.schedule(&options).table.levels, 1);
    }
}

#[test]
fn a_slow_card_gets_short_launches() {
    let mut case = Case::new(&[g1(), g2()], 1 << 23);
    assert_eq!(case.schedule(&Options::default()).chunk, 1 << 23);
    case.info.units = 8;
    case.info.multiplies_per_second = 1e11;
    case.info.bandwidth = 4e10;
    let schedule = case.schedule(&Options::default());
    // Each digit takes at least 6 products in the extension, of 3 times 136 multiplications.
    let multiplies = (schedule.chunk * schedule.digits(254) * 6 * 3 * 136) as f64;
    assert!((0.05..0.25).contains(&(multiplies / 1e11)), "{schedule:?}");
}

#[test]
fn a_slow_link_shows_in_the_time_of_streamed_bases() {
    let mut case = Case::new(&[g1()], 1 << 22);
    case.info.upload_rate = 1e9;
    let choice = case.plan(&Options::default().uses(1), AMPLE).unwrap();
    assert!((0.26..0.32).contains(&choice.seconds), "{choice:?}");
}

#[test]
fn plans_fit_their_budget_and_more_memory_never_slows_them() {
    let case = Case::new(&[g1()], 1 << 22);
    let mut previous = f64::INFINITY;
    for budget in (29..37).map(|log| 1 << log) {
        let choice = case.plan(&Options::default(), budget).unwrap();
        let table = choice.schedule.table;
        let bytes = choice.working_bytes + table.resident_bytes(&case.job()).unwrap();
        assert!(bytes <= budget && choice.seconds <= previous, "{choice:?}");
        assert!(table.levels * table.stride >= 254);
        previous = choice.seconds;
    }
}

#[test]
fn a_refusal_names_the_least_budget_that_works() {
    let case = Case::new(&[g1()], 1 << 20);
    for options in [Options::default(), Options::default().uses(1)] {
        let Err(Refusal::Needs(least)) = case.plan(&options, 1000) else {
            panic!("1000 bytes cannot do")
        };
        assert!(case.plan(&options, least).is_ok());
        assert!(case.plan(&options, least - 1).is_err());
    }
}

#[test]
fn the_largest_jobs_stay_within_32_bit_indices() {
    let case = Case::new(&[g1()], (1 << 31) - 1);
    let schedule = case
        .plan(&Options::default().uses(1), usize::MAX / 2)
        .unwrap()
        .schedule;
    assert!(schedule.chunk * schedule.digits(254) < 1 << 31);
}

#[test]
fn manual_settings_are_followed_or_refused() {
    let options = |text: &str| Options::default().plan(text.parse().unwrap());
    let case = Case::new(&[g1()], 5000);
    let schedule = case.schedule(&options("window=7,levels=3,affine=2,chunk=999"));
    assert_eq!(
        (schedule.window, schedule.rounds[0], schedule.chunk),
        (7, 2, 999)
    );
    assert!((2..=3).contains(&schedule.table.levels));
    let refusal = case
        .plan(&options("window=24,levels=1"), 1 << 40)
        .unwrap_err();
    assert_eq!(refusal, Refusal::Impossible);
}

#[test]
fn dear_groups_get_batched_affine_rounds() {
    let rounds = |terms| {
        Case::new(&[g2()], terms)
            .schedule(&Options::default())
            .rounds[0]
    };
    assert!(rounds(1 << 22) >= 2);
    assert_eq!(rounds(1 << 8), 0);
}

#[test]
fn a_witness_of_bits_gets_a_narrower_window_over_the_same_table() {
    let case = Case::new(&[g1()], 1 << 20);
    let options = Options::default();
    let dense = case.plan(&options, AMPLE).unwrap();
    let bits: Vec<_> = (0..1000u32).map(|i| Fr::from(i % 2)).collect();
    let mut job = case.job();
    job.input.profile = Profile::of(&bits);
    let planner = Planner {
        job: &job,
        pipeline: &options.pipeline(),
        plan: &options.plan,
    };
    let choice = planner
        .best_schedule(dense.schedule.table, 1 << 30)
        .unwrap();
    assert!(choice.schedule.window < dense.schedule.window && choice.seconds < dense.seconds / 4.0);
}

#[test]
fn each_preset_has_its_papers_buckets_and_table() {
    let terms = 1 << 22;
    for (name, sets, buckets_in_set, copies) in [
        ("auto", 1, 1 << 19, 13),
        ("cuzk", 15, 1 << 17, 1),
        ("wlc", 16, 1 << 14, 7),
        ("wlc-homogeneous", 16, 1 << 14, 16),
        ("input-balanced", 16, 1 << 14, 16),
        // These have places for their threads' sums, and no shared buckets.
        ("dbc", 1, terms, 1),
        ("binary", 1, terms, 1),
        ("window", 1, terms, 1),
        ("pippenger-1", 254, 512, 1),
        ("pippenger-4", 64, 2048, 1),
        ("pippenger-4-local", 1, 2048, 1),
    ] {
        // In one chunk, since there is a place for each term of a chunk.
        let whole = format!("chunk={terms}").parse().unwrap();
        let options = Options::default().method(name.parse().unwrap()).plan(whole);
        options.check().unwrap();
        let schedule = Case::new(&[g1()], terms).schedule(&options);
        let found = (
            schedule.sets.count,
            schedule.buckets(),
            schedule.table.copies(),
        );
        assert_eq!(found, (sets, sets * buckets_in_set, copies), "{name}");
    }
}
