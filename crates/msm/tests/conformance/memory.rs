//! The memory budget and the pool.

use proofmill_arith::Vector;
use proofmill_device::Error::OutOfMemory;
use proofmill_msm::{Bases, Error, Options};
use proofmill_testkit::{accelerator, random_points, random_values, rng};

use crate::cases::*;

#[test]
fn any_budget_gives_the_sum_or_says_what_is_needed() {
    let rng = &mut rng(1);
    let (bases, scalars) = (
        random_points::<Bn254G1>(6000, rng),
        random_values(6000, rng),
    );
    let sum = expected(&bases, &scalars);
    let prepare = |budget| {
        let devices = accelerator().with_memory(budget);
        Bases::prepare(&devices, &bases, &Options::default()).map(|prepared| (devices, prepared))
    };
    let Err(Error::Device(OutOfMemory { needed, .. })) = prepare(1000) else {
        panic!("1000 bytes cannot do")
    };

    for budget in [needed, 2 * needed, 5 * needed, 100 * needed] {
        let (devices, prepared) = prepare(budget).unwrap();
        std::thread::scope(|scope| {
            for _ in 0..2 {
                scope.spawn(|| assert_eq!(prepared.msm(&scalars).unwrap(), sum));
            }
        });
        assert!(devices.memory_use().peak <= budget);
    }
}

#[test]
fn a_window_whose_buckets_fit_only_once_is_accepted() {
    // 16 sets of 2^15 buckets take 64 MiB, and so few bases would get four lanes.
    let (devices, rng) = (accelerator().with_memory(200 << 20), &mut rng(2));
    let (bases, scalars) = (random_points::<Bn254G1>(40, rng), random_values(40, rng));
    let prepared = Bases::prepare(&devices, &bases, &planned("window=16").no_table()).unwrap();
    assert_eq!(prepared.msm(&scalars).unwrap(), expected(&bases, &scalars));
}

#[test]
fn bases_leave_room_for_vectors_that_are_on_the_device() {
    let (devices, rng) = (accelerator().with_memory(6 << 20), &mut rng(3));
    let (bases, scalars) = (
        random_points::<Bn254G1>(3000, rng),
        random_values(3000, rng),
    );
    let _other = Vector::new(&devices, &scalars.repeat(40)).unwrap();
    let vector = Vector::new(&devices, &scalars).unwrap();
    let prepared = Bases::prepare(&devices, &bases, &Options::default()).unwrap();
    assert_eq!(
        prepared.msm_vector(&vector).unwrap(),
        expected(&bases, &scalars)
    );
}

#[test]
fn a_warm_sum_allocates_nothing_and_dropping_frees_the_table() {
    let (devices, rng) = (accelerator().with_memory(1 << 30), &mut rng(2));
    let prepared = Bases::prepare(
        &devices,
        &random_points::<Bn254G1>(200, rng),
        &Options::default(),
    )
    .unwrap();
    let _ = prepared.msm(&random_values(200, rng)).unwrap();
    let warm = devices.memory_use();
    for _ in 0..5 {
        let _ = prepared.msm(&random_values(200, rng)).unwrap();
    }
    assert_eq!(devices.memory_use(), warm);
    drop(prepared);
    assert!(devices.memory_use().held <= warm.held - 200 * 64);
}
