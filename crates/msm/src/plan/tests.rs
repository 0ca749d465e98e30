//! The planner needs no device.

use ark_bn254::Fr;
use proofmill_arith::{FieldSpec, GroupSpec};
use proofmill_device::GpuInfo;

use super::search::Choice;
use super::*;
use crate::Options;

fn plan_for(
    groups: &[GroupSpec],
    terms: usize,
    options: &Options,
    budget: usize,
) -> Result<(Choice, usize), Refusal> {
    let input = Input {
        terms,
        vectors: 1,
        from_host: false,
        indexed: false,
        profile: Profile::DENSE,
    };
    let job = Job {
        info: &GpuInfo::reference(),
        scalar: &FieldSpec::of::<Fr>(),
        groups,
        bases: terms,
        kept: terms,
        input,
    };
    let choice = best_layout(&job, options, options.is_single_use(), budget, 1)?;
    let bytes = choice.working_bytes + choice.schedule.layout.resident_bytes(&job).unwrap();
    Ok((choice, bytes))
}

fn g1() -> [GroupSpec; 1] {
    [GroupSpec::of::<ark_bn254::g1::Config>()]
}

#[test]
fn ample_memory_buys_a_full_table_and_wide_windows() {
    let schedule = plan_for(&g1(), 1 << 22, &Options::default(), 70 << 30)
        .unwrap()
        .0
        .schedule;
    assert_eq!(schedule.sets(), 1);
    assert!(
        schedule.digits(254) <= 13 && schedule.chunk == 1 << 22,
        "{schedule}"
    );
    for options in [Options::default().no_table(), Options::default().uses(1)] {
        assert_eq!(
            plan_for(&g1(), 1 << 22, &options, 70 << 30)
                .unwrap()
                .0
                .schedule
                .layout
                .levels,
            1
        );
    }
}

#[test]
fn plans_fit_their_budget_and_more_memory_never_slows_them() {
    let mut previous = f64::INFINITY;
    for budget in (29..37).map(|log| 1 << log) {
        let (choice, bytes) = plan_for(&g1(), 1 << 22, &Options::default(), budget).unwrap();
        assert!(
            bytes <= budget && choice.seconds <= previous,
            "{}",
            choice.schedule
        );
        assert!(choice.schedule.layout.levels * choice.schedule.layout.stride >= 254);
        previous = choice.seconds;
    }
}

#[test]
fn a_refusal_names_the_least_budget_that_works() {
    for options in [Options::default(), Options::default().uses(1)] {
        let Err(Refusal::Needs(least)) = plan_for(&g1(), 1 << 20, &options, 1000) else {
            panic!("1000 bytes cannot do")
        };
        assert!(plan_for(&g1(), 1 << 20, &options, least).is_ok());
        assert!(plan_for(&g1(), 1 << 20, &options, least - 1).is_err());
    }
}

#[test]
fn the_largest_jobs_stay_within_32_bit_indices() {
    let schedule = plan_for(
        &g1(),
        (1 << 31) - 1,
        &Options::default().uses(1),
        usize::MAX / 2,
    )
    .unwrap()
    .0
    .schedule;
    assert!(schedule.chunk * schedule.digits(254) < 1 << 31);
}

#[test]
fn manual_settings_are_followed_or_refused() {
    let options = |text: &str| Options::default().plan(text.parse().unwrap());
    let schedule = plan_for(
        &g1(),
        5000,
        &options("window=7,levels=3,affine=2,chunk=999"),
        1 << 30,
    )
    .unwrap()
    .0
    .schedule;
    assert_eq!(
        (schedule.window, schedule.rounds[0], schedule.chunk),
        (7, 2, 999)
    );
    assert!((2..=3).contains(&schedule.layout.levels));
    assert_eq!(
        plan_for(&g1(), 5000, &options("window=24,levels=1"), 1 << 40).unwrap_err(),
        Refusal::Impossible
    );
}

#[test]
fn dear_groups_get_batched_affine_rounds() {
    let groups = [GroupSpec::of::<ark_bn254::g2::Config>()];
    assert!(
        plan_for(&groups, 1 << 22, &Options::default(), 70 << 30)
            .unwrap()
            .0
            .schedule
            .rounds[0]
            >= 2
    );
    assert_eq!(
        plan_for(&groups, 1 << 8, &Options::default(), 70 << 30)
            .unwrap()
            .0
            .schedule
            .rounds[0],
        0
    );
}

#[test]
fn a_witness_of_bits_gets_a_narrower_window_over_the_same_table() {
    let (terms, groups) = (1 << 20, g1());
    let dense = plan_for(&groups, terms, &Options::default(), 70 << 30)
        .unwrap()
        .0;
    let bits: Vec<_> = (0..1000u32).map(|i| Fr::from(i % 2)).collect();
    let input = Input {
        terms,
        vectors: 1,
        from_host: false,
        indexed: false,
        profile: Profile::of(&bits),
    };
    let job = Job {
        info: &GpuInfo::reference(),
        scalar: &FieldSpec::of::<Fr>(),
        groups: &groups,
        bases: terms,
        kept: terms,
        input,
    };
    let choice = best_schedule(&job, dense.schedule.layout, &Default::default(), 1 << 30).unwrap();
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
    ] {
        // In one chunk, since there is a place for each term of a chunk.
        let whole = format!("chunk={terms}").parse().unwrap();
        let options = Options::default().method(name.parse().unwrap()).plan(whole);
        options.stages().check(&options).unwrap();
        let schedule = plan_for(&g1(), terms, &options, 70 << 30)
            .unwrap()
            .0
            .schedule;
        let found = (
            schedule.sets(),
            schedule.buckets(),
            schedule.layout.copies(),
        );
        assert_eq!(found, (sets, sets * buckets_in_set, copies), "{name}");
    }
}

#[test]
fn the_window_formula_gives_cuzks_own_example() {
    assert_eq!(stages::cuzk_window(255, 1 << 20, 5120), 16);
}
