//! Where vectors live, and their use by the other operations.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ark_bn254::{Fr, G1Projective, g1};
use ark_ec::VariableBaseMSM;
use ark_ff::AdditiveGroup;
use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};
use proofmill_arith::Vector;
use proofmill_device::DevicesExt;
use proofmill_device::{Devices, Faults};
use proofmill_loops::LoopsExt;
use proofmill_loops::{Error, Loops, map};
use proofmill_msm::Bases;
use proofmill_poly::ntt::NttExt;
use proofmill_poly::ntt::{Domain, Ntt, Transform};
use proofmill_poly::sparse::{Csr, Matrix};
use proofmill_testkit::{accelerator, on_each_backend, random_points, rng};

use super::{loops, seeded};

fn doubled(on: &Loops, a: &Vector<Fr>) -> Vector<Fr> {
    map!(
        on,
        for i in 0..a.len() {
            a[i].double()
        }
    )
    .unwrap()
}

fn fills_and_copies(devices: &Devices) {
    let on = loops(devices);
    let (values, on_host) = seeded(50, 13);
    let uploaded = on.upload(&values).unwrap();
    for source in [&on_host, &uploaded] {
        for mut target in [vec![Fr::ZERO; 60].into(), on.zeros(60).unwrap()] {
            on.fill(&mut target, 50..58, Fr::from(7)).unwrap();
            on.copy(source, 10..50, &mut target, 12).unwrap();
            let mut expected = vec![Fr::ZERO; 60];
            expected[50..58].fill(Fr::from(7));
            expected[12..52].copy_from_slice(&values[10..]);
            assert_eq!(target.to_vec().unwrap(), expected);

            let outside = [
                on.fill(&mut target, 50..61, Fr::ZERO),
                on.copy(source, 10..51, &mut target, 0),
                on.copy(source, 10..50, &mut target, 21),
                on.copy(source, 10..50, &mut target, usize::MAX),
            ];
            assert!(
                outside
                    .iter()
                    .all(|result| matches!(result, Err(Error::OutsideVector { .. })))
            );
        }
    }
    assert!(matches!(on.zeros::<Fr>(usize::MAX), Err(Error::Device(_))));
}

#[derive(Default)]
struct Downloads(AtomicUsize);

impl Faults for Downloads {
    fn after_download(&self, bytes: &mut [u8]) {
        self.0.fetch_add(bytes.len(), Relaxed);
    }
}

fn counted(devices: &Devices) -> (Devices, Arc<Downloads>) {
    let downloads = Arc::new(Downloads::default());
    (devices.clone().with_faults(downloads.clone()), downloads)
}

#[test]
fn vectors_move_only_when_needed() {
    let (devices, downloads) = counted(&accelerator());
    let on = loops(&devices);
    let (values, mut a) = seeded(1000, 14);
    let downloaded = || downloads.0.load(Relaxed);
    let allocations = || devices.memory_use().allocations;
    on.fill(&mut a, 0..1, values[1]).unwrap();
    assert_eq!(allocations(), 0, "a vector on the host is filled there");

    for _ in 0..20 {
        drop(doubled(&on, &doubled(&on, &a)));
        on.wait().unwrap();
    }
    assert_eq!(
        (allocations(), downloaded()),
        (3, 0),
        "one upload, and two pooled vectors"
    );

    let mut b = doubled(&on, &a);
    assert_eq!(b.read(0..2).unwrap(), [values[1].double(); 2]);
    assert_eq!(downloaded(), 64);
    let on_host = [
        doubled(Loops::host(), &b),
        doubled(Loops::host(), &b),
        doubled(Loops::host(), &a),
    ];
    assert_eq!(downloaded(), 64 + 32_000);
    assert_eq!(
        on_host[1].as_slice().unwrap()[5],
        values[5].double().double()
    );

    // A write drops the copy that is left behind, on either side.
    on.fill(&mut b, 5..6, Fr::from(3)).unwrap();
    assert_eq!(b.as_slice().unwrap()[5], Fr::from(3));
    Loops::host().fill(&mut b, 5..6, Fr::from(4)).unwrap();
    assert_eq!(doubled(&on, &b).read(5..6).unwrap(), [Fr::from(8)]);
}

#[test]
fn a_full_device_waits_for_its_temporaries() {
    let devices = accelerator().with_memory(100_000);
    let on = loops(&devices);
    let (values, mut a) = seeded(1000, 15);
    for _ in 0..10 {
        a = doubled(&on, &a);
    }
    assert_eq!(a.read(9..10).unwrap(), [values[9] * Fr::from(1024)]);
    assert!(on.reserve(90_000).is_ok());
    assert!(matches!(on.reserve(200_000), Err(Error::Device(_))));
    assert!(on.reserve_if_spare(90_000).is_some() && on.reserve_if_spare(200_000).is_none());
    assert!(on.reserve_scarce(90_000).is_ok() && on.reserve_scarce(200_000).is_err());
}

#[test]
fn the_host_spares_only_memory_that_it_has() {
    let on = Loops::host();
    assert!(on.reserve_if_spare(1 << 20).is_some() && on.reserve_if_spare(1 << 60).is_none());
}

#[test]
fn the_host_keeps_what_is_reserved() {
    // No other test has vectors of this length.
    const LEN: usize = 12_345;
    let on = Loops::host();
    let address = |vector: &Vector<u64>| vector.as_slice().unwrap().as_ptr();
    let _reserved = on.reserve(1 << 30).unwrap();
    let mut first = map!(
        on,
        for i in 0..LEN {
            i as u64
        }
    )
    .unwrap();
    let kept = address(&first);
    first.truncate(1);
    drop(first);
    let rival = vec![1u64; LEN];
    let second = on.zeros::<u64>(LEN).unwrap();
    assert!(address(&second) == kept && rival.as_ptr() != kept);
    assert!(second.to_vec().unwrap() == [0; LEN]);
}

fn composes(devices: &Devices) {
    const LEN: usize = 64;
    let (devices, downloads) = counted(devices);
    let on = loops(&devices);
    let (values, a) = seeded(LEN, 16);
    let points = random_points::<g1::Config>(LEN, &mut rng(17));
    let ntt = Ntt::new(&devices, &Domain::new(LEN.ilog2()).unwrap()).unwrap();
    let reversal: Vec<_> = (0..LEN as u32)
        .map(|i| (i, LEN as u32 - 1 - i, Fr::from(3)))
        .collect();
    let matrix = Matrix::new(&devices, Csr::new(LEN, LEN, &reversal).unwrap()).unwrap();

    let mut transformed = doubled(&on, &a);
    ntt.apply(Transform::FORWARD, &mut transformed).unwrap();
    let mut product = matrix.multiply(&mut doubled(&on, &transformed)).unwrap();
    let deferred = on.enqueue(&[&a], &mut product, |queue, product| {
        Ok::<_, Error>(ntt.enqueue(queue, Transform::FORWARD, product))
    });
    deferred.unwrap().unwrap();
    let scalars = doubled(&on, &product);
    assert_eq!(downloads.0.load(Relaxed), 0);
    let sum = Bases::prepare(&devices, &points, &Default::default())
        .unwrap()
        .msm_vector(&scalars);

    let domain = Radix2EvaluationDomain::<Fr>::new(LEN).unwrap();
    let reversed: Vec<_> = (domain.fft(&values).iter().rev().map(|x| Fr::from(24) * x)).collect();
    assert_eq!(
        sum.unwrap(),
        G1Projective::msm(&points, &domain.fft(&reversed)).unwrap()
    );
}

on_each_backend! {
    fill_and_copy_work_wherever_vectors_live => fills_and_copies;
    other_operations_take_the_same_vectors => composes;
}
