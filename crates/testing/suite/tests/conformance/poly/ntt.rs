//! Compares every transform with ark-poly on every back end.

use ark_bn254::Fr;
use ark_ff::{AdditiveGroup, Field};
use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};
use proofmill_arith::VectorExt;
use proofmill_arith::{FieldSpec, Scalar, Vector};
use proofmill_device::DevicesExt;
use proofmill_device::{Devices, GpuInfo, Queue};
use proofmill_poly::ntt::NttExt;
use proofmill_poly::ntt::{Domain, Error, Ntt, Order, QuotientNumerator, Transform, Tuning};
use proofmill_testkit::{
    FourLimbs, SixLimbs, accelerator, accelerator_name, awkward_values, cpu, is_real_gpu,
    on_each_backend, random_values, rng, small_only,
};

const ORDERS: [Order; 2] = [Order::Natural, Order::BitReversed];

/// ark-poly's transform of each vector in `batch`, with this domain's root.
fn reference<F: Scalar>(domain: &Domain<F>, is_inverse: bool, shift: F, batch: &[F]) -> Vec<F> {
    let mut points = Radix2EvaluationDomain::new_coset(domain.size(), shift).unwrap();
    points.group_gen = domain.root();
    points.group_gen_inv = domain.root().inverse().unwrap();
    let transform = |values| {
        if is_inverse {
            points.ifft(values)
        } else {
            points.fft(values)
        }
    };
    batch.chunks(domain.size()).flat_map(transform).collect()
}

fn arranged<F: Copy>(batch: &[F], log_size: u32, order: Order) -> Vec<F> {
    let source = |i: usize| match order {
        Order::BitReversed if log_size > 0 => {
            i >> log_size << log_size | i.reverse_bits() >> (usize::BITS - log_size)
        }
        _ => i,
    };
    (0..batch.len()).map(|i| batch[source(i)]).collect()
}

/// Awkward values at small sizes, and a quickly made sequence of full-width ones beyond.
fn inputs<F: Scalar>(count: usize) -> Vec<F> {
    let rng = &mut rng(count as u64);
    let mut values = awkward_values(count.min(64), rng);
    let squares = std::iter::successors(Some(F::rand(rng)), |x| Some(x.square() + F::ONE));
    values.extend(squares.take(count - values.len()));
    values
}

fn check_transforms<F: Scalar>(
    devices: &Devices,
    domain: &Domain<F>,
    tuning: Tuning,
    batch: usize,
) {
    let ntt = Ntt::on(&devices.open().unwrap()[0], domain, tuning).unwrap();
    let log_size = domain.log_size();
    let values = inputs::<F>(batch * domain.size());
    for (transform, is_inverse, shift) in [
        (Transform::FORWARD, false, F::ONE),
        (Transform::INVERSE, true, F::ONE),
        (Transform::FORWARD.on_coset(), false, domain.shift()),
        (Transform::INVERSE.on_coset(), true, domain.shift()),
    ] {
        let expected = reference(domain, is_inverse, shift, &values);
        for output in ORDERS {
            let expected = arranged(&expected, log_size, output);
            for input in ORDERS {
                let transform = transform.ordered(input, output);
                let mut found = arranged(&values, log_size, input);
                ntt.apply_to_slice(transform, &mut found).unwrap();
                assert!(
                    found == expected,
                    "{batch} of 2^{log_size}, {transform:?}, {tuning:?}"
                );
            }
        }
    }
}

fn check_numerator<F: Scalar>(devices: &Devices, domain: &Domain<F>, tuning: Tuning) {
    let device = &devices.open().unwrap()[0];
    let size = domain.size();
    let mut values = inputs::<F>(3 * size);
    let queue = Queue::new(device).unwrap();
    let mut on_device = Vector::upload(&queue, &values).unwrap();
    let mut found = Vector::unwritten(&queue, size).unwrap();
    let numerator = QuotientNumerator::on(device, domain, tuning).unwrap();
    numerator
        .enqueue(&queue, &mut on_device, &mut found)
        .unwrap();
    queue.synchronize().unwrap();

    (0..size).for_each(|i| values[2 * size + i] = values[i] * values[size + i]);
    let coefficients = reference(domain, true, F::ONE, &values);
    let values = reference(domain, false, domain.shift(), &coefficients);
    let expected = (0..size).map(|i| values[i] * values[size + i] - values[2 * size + i]);
    let found = found.to_vec().unwrap();
    assert!(expected.eq(found), "2^{}, {tuning:?}", domain.log_size());
}

/// Every log size to `most`, with arkworks' root alone and with another in a batch.
fn check_sizes<F: Scalar>(devices: &Devices, tuning: Tuning, most: u32) {
    let log_sizes = (0..=most).filter(|&k| !small_only() || [0, 3, most.min(11)].contains(&k));
    for log_size in log_sizes {
        let domain = Domain::<F>::new(log_size).unwrap();
        check_transforms(devices, &domain, tuning, 1);
        let other = domain.with_root(domain.root().pow([3])).unwrap();
        let other = other.with_shift(F::rand(&mut rng(1))).unwrap();
        if log_size <= 12 {
            check_transforms(devices, &other, tuning, 3);
        }
        check_numerator(devices, &other, tuning);
    }
}

fn check_field<F: Scalar>(devices: &Devices) {
    check_sizes::<F>(devices, Tuning::default(), 11);
}

fn check_bn254(devices: &Devices) {
    let most = if is_real_gpu(devices) { 16 } else { 14 };
    check_sizes::<Fr>(devices, Tuning::default(), most);
}

/// Small work-groups give many passes at small sizes, with odd and even numbers of stages.
fn check_small_groups(devices: &Devices) {
    for (max_group, log_columns) in [(1, 0), (1, 1), (8, 0), (8, 2), (8, 4)] {
        let info = GpuInfo {
            max_group,
            ..GpuInfo::reference()
        };
        let tuning = Tuning {
            log_columns,
            log_run: log_columns,
            log_whole_table: 4,
            ..Tuning::default()
        };
        let most = if small_only() { 6 } else { 11 };
        check_sizes::<Fr>(devices, tuning.fitted(&info, &FieldSpec::of::<Fr>()), most);
    }
}

fn check_vectors(devices: &Devices) {
    let domain = Domain::<Fr>::new(5).unwrap();
    let ntt = Ntt::new(devices, &domain).unwrap();
    let values = random_values(64, &mut rng(2));
    let expected = reference(&domain, false, Fr::ONE, &values);
    std::thread::scope(|scope| {
        for home in [cpu(), accelerator()] {
            let mut vector = Vector::new(&home, &values).unwrap();
            let ntt = &ntt;
            let values = &values;
            let expected = &expected;
            scope.spawn(move || {
                ntt.apply(Transform::FORWARD, &mut vector).unwrap();
                assert_eq!(&vector.to_vec().unwrap(), expected);
                ntt.apply(Transform::INVERSE, &mut vector).unwrap();
                assert_eq!(&vector.to_vec().unwrap(), values);
            });
        }
    });
}

fn check_wrong_lengths(devices: &Devices) {
    let device = &devices.open().unwrap()[0];
    let domain = Domain::new(3).unwrap();
    let ntt = Ntt::new(devices, &domain).unwrap();
    for len in [0, 1, 4, 7, 9, 12] {
        let mut values = vec![Fr::ONE; len];
        let on_slice = ntt.apply_to_slice(Transform::FORWARD, &mut values);
        assert_eq!(values, vec![Fr::ONE; len]);
        for result in [on_slice, ntt.apply(Transform::INVERSE, &mut values.into())] {
            assert!(matches!(
                result,
                Err(Error::NotWholeTransforms { size: 8, .. })
            ));
        }
    }
    let numerator = QuotientNumerator::on(device, &domain, Tuning::default()).unwrap();
    let queue = Queue::new(device).unwrap();
    let vector = |len| Vector::unwritten(&queue, len).unwrap();
    for (values, output) in [(16, 8), (24, 7), (32, 8)] {
        let result = numerator.enqueue(&queue, &mut vector(values), &mut vector(output));
        assert!(matches!(result, Err(Error::WrongLength { .. })));
    }
}

on_each_backend! {
    bn254 => check_bn254;
    bls12_381 => check_field::<ark_bls12_381::Fr>;
    four_limbs => check_field::<FourLimbs>;
    six_limbs => check_field::<SixLimbs>;
    twelve_limbs => check_field::<ark_bls12_377::Fq>;
    twenty_four_limbs => check_field::<ark_mnt4_753::Fr>;
    small_groups => check_small_groups;
    vectors => check_vectors;
    wrong_lengths => check_wrong_lengths;
}

#[test]
fn bad_domains_are_refused() {
    for log_size in [29, 64, u32::MAX] {
        let result = Domain::<Fr>::new(log_size);
        assert!(matches!(
            result,
            Err(Error::DomainTooLarge { most: 28, .. })
        ));
    }
    let root = |log_size| Domain::<Fr>::new(log_size).unwrap().root();
    for (log_size, root) in [
        (0, root(1)),
        (1, root(0)),
        (4, root(3)),
        (4, root(5)),
        (4, Fr::ZERO),
    ] {
        let result = Domain::new(log_size).unwrap().with_root(root);
        assert!(matches!(result, Err(Error::WrongRoot { .. })));
    }
    let result = Domain::new(4).unwrap().with_shift(Fr::ZERO);
    assert!(matches!(result, Err(Error::ZeroShift)));
}

#[test]
fn queues_and_vectors_of_other_devices_are_refused() {
    let homes = [cpu(), accelerator(), accelerator_name().parse().unwrap()];
    let queues = homes
        .each_ref()
        .map(|home| Queue::new(&home.open().unwrap()[0]).unwrap());
    for owner in 0..2 {
        let ntt = Ntt::new(&homes[owner], &Domain::new(1).unwrap()).unwrap();
        for (queue, vector) in (0..9).map(|i| (i / 3, i % 3)) {
            let mut values = Vector::new(&homes[vector], &[Fr::ONE; 2]).unwrap();
            let result = ntt.enqueue(&queues[queue], Transform::FORWARD, &mut values);
            if queue == owner && vector == owner {
                result.unwrap()
            } else {
                assert!(matches!(result, Err(Error::WrongDevice)))
            }
        }
    }
}

#[test]
fn resident_bytes_are_the_peak() {
    let tuning = Tuning {
        log_whole_table: 8,
        ..Tuning::default()
    };
    let fresh = || accelerator_name().parse::<Devices>().unwrap();
    for log_size in [8, 13] {
        let domain = Domain::<Fr>::new(log_size).unwrap();
        let devices = fresh();
        Ntt::new(&devices, &domain).unwrap();
        assert_eq!(
            devices.memory_use().peak,
            Ntt::<Fr>::resident_bytes(log_size)
        );
        let devices = fresh();
        QuotientNumerator::on(&devices.open().unwrap()[0], &domain, tuning).unwrap();
        let planned = QuotientNumerator::<Fr>::resident_bytes(log_size, tuning);
        assert_eq!(devices.memory_use().peak, planned);
    }
}

/// The smallest size at which full tiles take three passes.
#[test]
fn three_passes() {
    let devices = accelerator();
    let domain = Domain::<Fr>::new(if small_only() { 4 } else { 20 }).unwrap();
    let ntt = Ntt::new(&devices, &domain).unwrap();
    let values = inputs(domain.size());
    let mut found = values.clone();
    ntt.apply_to_slice(Transform::FORWARD, &mut found).unwrap();
    assert!(found == reference(&domain, false, Fr::ONE, &values));
    let inverse = Transform::INVERSE.ordered(Order::BitReversed, Order::Natural);
    let mut found = arranged(&found, domain.log_size(), Order::BitReversed);
    ntt.apply_to_slice(inverse, &mut found).unwrap();
    assert!(found == values);
}
