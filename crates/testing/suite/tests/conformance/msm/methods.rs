//! The papers' methods. A card runs the whole grid; PoCL runs it under `PROOFMILL_TEST_GRID`, and
//! otherwise a subset that covers every kernel.

use std::collections::BTreeSet;
use std::sync::Arc;

use ark_bn254::Fr;
use ark_ec::short_weierstrass::Affine;
use parking_lot::Mutex;
use proofmill_arith::{Curve, Vector};
use proofmill_device::DevicesExt;
use proofmill_device::{Devices, Faults};
use proofmill_msm::{Bases, Error, Method, Options, SharedBases};
use proofmill_testkit::{
    accelerator, accelerator_name, awkward_points, awkward_values, cpu, is_real_gpu, is_whole_grid,
    random_points, random_values, rng, small_only,
};

use super::cases::*;

fn preset(method: &str, plan: &str) -> Options {
    planned(plan).method(method.parse().unwrap())
}

/// WLC's window of 16 makes a quarter of a million buckets, which is slow without a card.
fn quick(method: Method, plan: &str) -> Options {
    let is_odd = matches!(
        method,
        Method::Wlc | Method::WlcHomogeneous | Method::InputBalanced
    );
    let window = if is_odd && !is_real_gpu(&accelerator()) {
        "window=5,"
    } else {
        ""
    };
    planned(&format!("{window}{plan}")).method(method)
}

fn papers() -> impl Iterator<Item = Method> {
    Method::all().filter(|method| *method != Method::Auto)
}

fn check<C: Curve>(devices: &Devices, count: usize, options: &Options) {
    let rng = &mut rng(count as u64);
    let bases = awkward_points::<C>(count, rng);
    let scalars = awkward_values(count, rng);
    let found = Bases::prepare(devices, &bases, options)
        .unwrap()
        .msm(&scalars)
        .unwrap();
    assert_eq!(
        found,
        expected(&bases, &scalars),
        "{count} terms, {options:?}"
    );
}

fn every_method<C: Curve>() {
    let devices = accelerator();
    let options: Vec<_> = papers().map(|method| quick(method, "")).collect();
    check_all_kinds::<C>(
        &devices,
        if is_real_gpu(&devices) { 300 } else { 12 },
        &options,
    );
    let longer: &[_] = if is_real_gpu(&devices) {
        &[127, 128, 129, 1025, 4095, 40_000]
    } else {
        &[129]
    };
    let shorter = 0..if is_whole_grid(&accelerator()) { 34 } else { 3 };
    for count in shorter.chain(longer.iter().copied()) {
        options
            .iter()
            .for_each(|options| check::<C>(&devices, count, options));
    }
}

#[test]
fn every_method_on_bn254() {
    every_method::<Bn254G1>();
}

#[test]
fn every_method_on_bls12_381() {
    if is_whole_grid(&accelerator()) {
        every_method::<Bls381G1>()
    } else {
        check::<Bls381G1>(&accelerator(), 40, &quick(Method::Wlc, ""))
    }
}

/// The formulas that only these methods use, over an extension field and where a is not zero.
#[test]
fn other_kinds_of_curve() {
    for method in [Method::WlcHomogeneous, Method::InputBalanced, Method::Dbc] {
        check::<ark_secp384r1::Config>(&accelerator(), 20, &quick(method, ""));
        if is_whole_grid(&accelerator()) {
            check::<Bn254G2>(&accelerator(), 20, &quick(method, ""));
        }
    }
}

/// Scalars near r and r / 2 carry out of the top window, which is where the papers go wrong.
fn every_window<C: Curve>() {
    // The widest windows take tens of GiB, which must leave some for the other tests.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    let devices = accelerator();
    let widest = if is_real_gpu(&devices) { 24 } else { 11 };
    for window in 1..=widest {
        for (method, widths) in [
            // Wider ones would pass the limit of 2^26 buckets.
            ("cuzk", 1..=22),
            ("wlc", 2..=24),
            ("wlc-homogeneous", 2..=24),
            ("input-balanced", 2..=24),
            ("pippenger-4", 1..=4),
        ] {
            if widths.contains(&window) {
                check::<C>(&devices, 40, &preset(method, &format!("window={window}")));
            }
        }
    }
}

#[test]
fn every_window_on_bn254() {
    every_window::<Bn254G1>();
}

#[test]
fn every_window_on_bls12_381() {
    if is_whole_grid(&accelerator()) {
        return every_window::<Bls381G1>();
    }
    // 255 is a multiple of both, so the top window is full.
    for window in [3, 5] {
        check::<Bls381G1>(
            &accelerator(),
            40,
            &preset("wlc", &format!("window={window}")),
        );
    }
}

#[test]
fn stages_combine() {
    for (method, plan) in [
        ("wlc", "window=9,tau=0"),
        ("wlc", "window=9,tau=8,reduce=tree,finish=device"),
        ("wlc", "window=6,accumulate=snapped"),
        ("wlc", "window=4,threads=3000"),
        ("wlc-homogeneous", "window=6,accumulate=snapped"),
        ("input-balanced", "window=3,threads=700"),
        ("cuzk", "window=3,threads=3000"),
        ("cuzk", "window=9,threads=1"),
        ("cuzk", "window=5,levels=7,reduce=tree"),
        ("pippenger-1", "finish=device"),
        ("pippenger-4", "finish=device"),
        ("pippenger-4-local", "window=1,chunk=70"),
        ("auto", "window=7,reduce=layers,affine=1"),
        ("auto", "window=7,reduce=ranges,finish=device"),
    ] {
        check::<Bn254G1>(&accelerator(), 200, &preset(method, plan));
    }
}

#[test]
fn every_method_takes_every_form_of_input() {
    let devices = accelerator();
    let rng = &mut rng(5);
    let count = 30;
    let mut bases = random_points::<Bn254G1>(count, rng);
    bases[7] = Affine::identity();
    let others: Vec<_> = bases.iter().map(|base| -*base).collect();
    let vectors: [Vec<Fr>; 2] = [random_values(count, rng), awkward_values(count, rng)];
    let sums = vectors.each_ref().map(|scalars| expected(&bases, scalars));
    let pairs = [(3, vectors[0][0]), (7, vectors[0][1]), (3, vectors[0][2])];
    for method in papers() {
        for options in [
            quick(method, ""),
            quick(method, "chunk=11"),
            quick(method, "chunk=16").uses(1),
        ] {
            let mut builder = SharedBases::builder();
            let first = builder.add(&bases);
            let second = builder.add(&others);
            let shared = builder.prepare(&devices, &options).unwrap();
            let batch = shared.msm_batch(&[&vectors[0], &vectors[1]]).unwrap();
            assert_eq!(
                [batch[0].get(first), -batch[1].get(second)],
                sums,
                "{options:?}"
            );
            let on_device = shared.msm_vector(&Vector::new(&devices, &vectors[0]).unwrap());
            assert_eq!(on_device.unwrap().get(first), sums[0], "{options:?}");
            let sparse = shared.msm_sparse(&pairs).unwrap().get(first);
            assert_eq!(sparse, bases[3] * (pairs[0].1 + pairs[2].1), "{options:?}");
        }
    }
}

#[derive(Default)]
struct Launched(Mutex<Vec<String>>);

impl Faults for Launched {
    fn before_launch(&self, kernel: &str) -> proofmill_device::Result<()> {
        self.0.lock().push(kernel.into());
        Ok(())
    }
}

fn watched() -> (Devices, Arc<Launched>) {
    let launched = Arc::new(Launched::default());
    let devices: Devices = accelerator_name().parse().unwrap();
    (devices.with_faults(launched.clone()), launched)
}

/// Between them these launch every kernel of an MSM, at a size that suits a sanitizer.
#[test]
fn each_kernel_runs_in_the_methods_that_name_it() {
    const SORT: &str = "count_bins place_in_bins count_buckets place_in_buckets";
    const LAYERS: &str = "fill_table fill_buffer gather_buckets add_suffixes take_firsts fold_sets";
    let (devices, launched) = watched();
    let terms = 130;
    for (method, plan, stages) in [
        (
            "auto",
            "window=14,levels=19,affine=2",
            &[
                SORT,
                "fill_table add_pairs accumulate merge_carries join_blocks collect_sums",
            ][..],
        ),
        (
            "auto",
            "window=5,levels=1,affine=0",
            &[SORT, "accumulate merge_carries join_blocks fold_sums"],
        ),
        (
            "cuzk",
            "window=6,threads=200",
            &[
                "fill_ell pack_csr count_columns place_columns count_buckets place_in_buckets",
                "classify_rows share_threads accumulate_rows merge_carries",
                "weigh_ranges fold_sets take_firsts",
            ],
        ),
        ("wlc", "window=9", &[SORT, LAYERS]),
        ("wlc-homogeneous", "window=5", &[SORT, LAYERS]),
        (
            "input-balanced",
            "window=5",
            &[SORT, LAYERS, "merge_segments"],
        ),
        (
            "dbc",
            "",
            &["list_terms multiply_chains fold_sets take_firsts"],
        ),
        (
            "binary",
            "",
            &["list_terms multiply_binary fold_sets take_firsts"],
        ),
        (
            "window",
            "",
            &["list_terms multiply_windowed fold_sets take_firsts"],
        ),
        ("pippenger-1", "", &["scan_segments fold_sets take_firsts"]),
        (
            "pippenger-4",
            "finish=device",
            &["scan_segments fold_sets take_firsts join_sets"],
        ),
        (
            "pippenger-4-local",
            "",
            &["scan_and_join fold_sets take_firsts"],
        ),
    ] {
        check::<Bn254G1>(&devices, terms, &preset(method, plan));
        let names = std::mem::take(&mut *launched.0.lock());
        let found: BTreeSet<_> = names
            .iter()
            .map(String::as_str)
            .filter(|name| !name.ends_with("_spans"))
            .collect();
        assert_eq!(
            found,
            stages.iter().flat_map(|names| names.split(' ')).collect(),
            "{method}"
        );
    }
    // Enough terms for the planner to sample them, and enough buckets for the sort's widest path.
    let count = 1 << 17;
    let mut scalars = vec![Fr::from(0); count];
    scalars[..terms].copy_from_slice(&random_values(terms, &mut rng(6)));
    let bases = random_points::<Bn254G1>(256, &mut rng(7)).repeat(count / 256);
    let window = if is_real_gpu(&devices) || small_only() {
        20
    } else {
        13
    };
    let prepared = Bases::prepare(
        &devices,
        &bases,
        &planned(&format!("window={window},levels=1")),
    )
    .unwrap();
    let sum = prepared.msm_vector(&Vector::new(&devices, &scalars).unwrap());
    assert_eq!(sum.unwrap(), expected(&bases[..terms], &scalars[..terms]));
    assert!(launched.0.lock().contains(&"sample_scalars".into()));
}

#[test]
fn input_balanced_launches_the_same_whatever_the_scalars() {
    let (devices, launched) = watched();
    let rng = &mut rng(8);
    let bases = random_points::<Bn254G1>(150, rng);
    let prepared = Bases::prepare(&devices, &bases, &quick(Method::InputBalanced, "")).unwrap();
    let mut runs = BTreeSet::new();
    for (_, scalars) in scalar_kinds(bases.len(), rng) {
        launched.0.lock().clear();
        assert_eq!(prepared.msm(&scalars).unwrap(), expected(&bases, &scalars));
        runs.insert(launched.0.lock().clone());
    }
    assert_eq!(runs.len(), 1);
}

#[test]
fn settings_that_no_kernel_implements_are_refused() {
    let bases = random_points::<Bn254G1>(3, &mut rng(9));
    for (devices, options, cause) in [
        (cpu(), preset("wlc", ""), "CPU back end"),
        (accelerator(), preset("cuzk", "window=23"), "more buckets"),
        (accelerator(), preset("wlc", "window=1"), "at least 2"),
        (
            accelerator(),
            preset("wlc", "affine=1"),
            "accumulate=segments",
        ),
        (
            accelerator(),
            preset("input-balanced", "tau=3"),
            "every doubling",
        ),
        (
            accelerator(),
            preset("wlc-homogeneous", "").no_table(),
            "every doubling",
        ),
        (
            accelerator(),
            preset("pippenger-4", "window=5"),
            "at most 4",
        ),
        (accelerator(), preset("dbc", "reduce=tree"), "reduce=sum"),
        (accelerator(), preset("auto", "tau=2"), "digits=odd"),
    ] {
        let refusal = Bases::prepare(&devices, &bases, &options).err();
        assert!(
            matches!(&refusal, Some(Error::BadPlan(text)) if text.contains(cause)),
            "{refusal:?}"
        );
    }
}
