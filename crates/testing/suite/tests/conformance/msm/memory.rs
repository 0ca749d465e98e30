//! The memory budget and the pool.

use ark_bn254::{Fr, G1Affine};
use proofmill_arith::Vector;
use proofmill_device::Error::OutOfMemory;
use proofmill_msm::{Bases, Error, Options, SharedBases};
use proofmill_testkit::{accelerator, random_points, random_values, rng};

use super::cases::*;

#[test]
fn any_budget_gives_the_sum_or_says_what_is_needed() {
    let rng = &mut rng(1);
    let bases = random_points::<Bn254G1>(6000, rng);
    let scalars = random_values(6000, rng);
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
    // 16 sets of 2^15 buckets take 64 MiB, and so few bases would get room for four sums at once.
    let devices = accelerator().with_memory(200 << 20);
    let rng = &mut rng(2);
    let bases = random_points::<Bn254G1>(40, rng);
    let scalars = random_values(40, rng);
    let prepared = Bases::prepare(&devices, &bases, &planned("window=16").no_table()).unwrap();
    assert_eq!(prepared.msm(&scalars).unwrap(), expected(&bases, &scalars));
}

#[test]
fn bases_leave_room_for_vectors_that_are_on_the_device() {
    let devices = accelerator().with_memory(6 << 20);
    let rng = &mut rng(3);
    let bases = random_points::<Bn254G1>(3000, rng);
    let scalars = random_values(3000, rng);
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
    let devices = accelerator().with_memory(1 << 30);
    let rng = &mut rng(2);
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

/// The thin vector gets a sort of its own, whose buckets are as many as those of the dense one.
#[test]
fn a_vector_of_few_points_gets_the_memory_that_its_buckets_need() {
    let rng = &mut rng(4);
    let dense = random_points::<Bn254G1>(300, rng);
    let mut thin = vec![G1Affine::identity(); dense.len()];
    thin[7] = dense[7];
    let scalars = random_values(dense.len(), rng);
    let options = planned("window=9").method("wlc".parse().unwrap());
    let sums = |budget| {
        let mut builder = SharedBases::builder();
        let handles = [builder.add(&dense), builder.add(&thin)];
        let bases = builder.prepare(&accelerator().with_memory(budget), &options)?;
        let sums = bases.msm(&scalars)?;
        Ok(handles.map(|handle| sums.get(handle)))
    };
    let refusal = |budget| match sums(budget) {
        Err(Error::Device(OutOfMemory {
            needed, available, ..
        })) if available == budget => needed,
        other => panic!("{budget} bytes gave {other:?}"),
    };
    let needed = refusal(1000);
    assert_eq!(refusal(needed - 1), needed);
    for budget in [needed, 20 * needed] {
        assert_eq!(
            sums(budget).unwrap(),
            [expected(&dense, &scalars), thin[7] * scalars[7]]
        );
    }
}

#[test]
fn far_more_sparse_terms_than_bases_borrow_memory() {
    const BUDGET: usize = 64 << 20;
    let devices = accelerator().with_memory(BUDGET);
    let rng = &mut rng(5);
    let bases = random_points::<Bn254G1>(1, rng);
    let prepared = Bases::prepare(&devices, &bases, &planned("window=2,levels=127")).unwrap();
    let terms = [(0, Fr::from(3)); 2000];
    assert_eq!(
        prepared.msm_sparse(&terms).unwrap(),
        bases[0] * Fr::from(6000)
    );
    assert!(devices.memory_use().peak <= BUDGET);
}
