//! Compares every method with a sum over the entries, on every back end.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ark_bn254::Fr;
use ark_ff::{AdditiveGroup, Field};
use proofmill_arith::VectorExt;
use proofmill_arith::{Scalar, Vector};
use proofmill_device::DevicesExt;
use proofmill_device::{Devices, Queue};
use proofmill_poly::sparse::CsrExt;
use proofmill_poly::sparse::MatrixExt;
use proofmill_poly::sparse::{Csr, Entry, Error, Matrix, Method};
use proofmill_testkit::{
    SixLimbs, accelerator, accelerator_name, awkward_values, cpu, lengths, on_each_backend,
    random_values, rng, small_only,
};
use rand::Rng;
use rand::seq::SliceRandom;

const COLUMNS: usize = 97;
const METHODS: [Option<Method>; 4] = [
    None,
    Some(Method::Scalar),
    Some(Method::Vector),
    Some(Method::Balanced),
];

type Entries<F> = Vec<(u32, u32, F)>;

/// Rows of these lengths in order, with many repeated places and coefficients.
fn entries<F: Scalar>(row_lengths: &[usize]) -> Entries<F> {
    let rng = &mut rng(row_lengths.len() as u64);
    let mut coefficients = random_values(4, rng);
    coefficients.extend([F::ZERO, F::ONE, -F::ONE, F::ONE, -F::ONE]);
    let rows = (0..)
        .zip(row_lengths)
        .flat_map(|(row, &len)| std::iter::repeat_n(row, len));
    rows.map(|row| {
        (
            row,
            rng.gen_range(0..COLUMNS as u32),
            *coefficients.choose(rng).unwrap(),
        )
    })
    .collect()
}

/// The products with three vectors must fill their place in a longer one, and touch nothing else.
fn check_product<F: Scalar>(
    devices: &Devices,
    csr: Csr<F>,
    entries: &Entries<F>,
    methods: &[Option<Method>],
) {
    let device = &devices.open().unwrap()[0];
    let csr = Arc::new(csr);
    let offset = 3;
    let count = 3;
    let input = random_values::<F>(count * csr.columns(), &mut rng(1));
    let before = vec![F::GENERATOR; count * csr.rows() + 5];
    let mut expected = before.clone();
    for vector in 0..count {
        let input = &input[vector * csr.columns()..];
        let product = &mut expected[offset + vector * csr.rows()..][..csr.rows()];
        product.fill(F::ZERO);
        for &(row, column, coefficient) in entries {
            product[row as usize] += coefficient * input[column as usize];
        }
    }
    let queue = Queue::new(device).unwrap();
    let input = Vector::upload(&queue, &input).unwrap();
    for &method in methods {
        let matrix = Matrix::on(device, csr.clone(), method).unwrap();
        let mut output = Vector::upload(&queue, &before).unwrap();
        matrix
            .enqueue(&queue, &input, count, &mut output, offset)
            .unwrap();
        queue.synchronize().unwrap();
        let is_right = output.to_vec().unwrap() == expected;
        assert!(
            is_right,
            "{method:?}, {} rows, {} entries",
            csr.rows(),
            csr.entries()
        );
    }
}

fn check_rows<F: Scalar>(devices: &Devices, row_lengths: &[usize]) {
    let entries = entries::<F>(row_lengths);
    let csr = Csr::new(row_lengths.len(), COLUMNS, &entries).unwrap();
    check_product(devices, csr, &entries, &METHODS);
}

fn check_row_counts(devices: &Devices) {
    let rng = &mut rng(2);
    for rows in lengths(devices) {
        let most = if rows % 4 == 1 && rows < 300 { 200 } else { 12 };
        let row_lengths: Vec<_> = (0..rows).map(|_| rng.gen_range(0..most)).collect();
        check_rows::<Fr>(devices, &row_lengths);
    }
}

/// Every length across the edges of short rows and of pieces, then teams of every size.
fn check_row_lengths<F: Scalar>(devices: &Devices) {
    let step = if small_only() { 32 } else { 1 };
    check_rows::<F>(devices, &(0..260).step_by(step).collect::<Vec<_>>());
    for log_len in 3..=10 {
        check_rows::<F>(
            devices,
            &[(1 << log_len) + 1, 1 << log_len, (1 << log_len) - 1],
        );
    }
}

fn check_one_long_row(devices: &Devices) {
    let mut row_lengths = vec![2; 1000];
    row_lengths[500] = if small_only() { 17_000 } else { 1_000_000 };
    let entries = entries::<Fr>(&row_lengths);
    check_product(
        devices,
        Csr::new(1000, COLUMNS, &entries).unwrap(),
        &entries,
        &[None],
    );
}

fn check_empty(devices: &Devices) {
    for (rows, columns) in [(0, 0), (0, 5), (5, 0), (300, 5)] {
        let csr = Csr::<Fr>::new(rows, columns, &[]).unwrap();
        check_product(devices, csr, &Vec::new(), &METHODS);
    }
}

/// More distinct coefficients than are remembered, in rising, falling and random order of rows.
fn check_orders(devices: &Devices) {
    let rng = &mut rng(3);
    let rows = if small_only() { 100 } else { 30_000 };
    let mut entries = entries::<Fr>(&(0..rows).map(|row| row % 7).collect::<Vec<_>>());
    let mut coefficients = awkward_values(100, rng);
    coefficients.extend(random_values::<Fr>(entries.len(), rng));
    (entries.iter_mut().zip(coefficients)).for_each(|(entry, value)| entry.2 = value);
    for order in 0..3 {
        match order {
            0 => {}
            1 => entries.reverse(),
            _ => entries.shuffle(rng),
        }
        check_product(
            devices,
            Csr::new(2 * rows, COLUMNS, &entries).unwrap(),
            &entries,
            &[None],
        );
    }
}

fn check_interleaved(devices: &Devices) {
    let rows = if small_only() { 100 } else { 10_000 };
    let all = entries::<Fr>(&vec![5; rows]);
    let conversions = AtomicUsize::new(0);
    let matrix_of = |index: usize| usize::from(index % 5 > 2);
    let source = |index: usize| Entry {
        matrix: matrix_of(index),
        row: all[index].0,
        column: all[index].1,
        raw: all[index].2.double(),
    };
    let convert = |raw: Fr| {
        conversions.fetch_add(1, Ordering::Relaxed);
        raw / Fr::from(2)
    };
    let matrices: [_; 3] = Csr::build(rows, COLUMNS, all.len(), source, convert).unwrap();
    assert!(conversions.into_inner() < 100);
    for (matrix, csr) in matrices.into_iter().enumerate() {
        let own = (0..all.len()).filter(|&index| matrix_of(index) == matrix);
        check_product(
            devices,
            csr,
            &own.map(|index| all[index]).collect(),
            &[None],
        );
    }
}

fn check_vectors(devices: &Devices) {
    let csr = Csr::new(2, 3, &[(1, 2, Fr::from(4))]).unwrap();
    let matrix = Matrix::new(devices, csr).unwrap();
    let queue = Queue::new(&devices.open().unwrap()[0]).unwrap();
    let ones = |devices: &Devices, len| Vector::new(devices, &vec![Fr::ONE; len]).unwrap();
    for len in [0, 2, 4] {
        let result = matrix.multiply(&mut ones(devices, len));
        assert!(matches!(result, Err(Error::WrongLength { columns: 3, .. })));
    }
    for (len, offset) in [(1, 0), (2, 1), (2, usize::MAX)] {
        let result = matrix.enqueue(
            &queue,
            &ones(devices, 3),
            1,
            &mut ones(devices, len),
            offset,
        );
        assert!(matches!(result, Err(Error::OutputTooShort { rows: 2, .. })));
    }
    let elsewhere: Devices = accelerator_name().parse().unwrap();
    for (input, output) in [(devices, &elsewhere), (&elsewhere, devices)] {
        let result = matrix.enqueue(&queue, &ones(input, 3), 1, &mut ones(output, 2), 0);
        assert!(matches!(result, Err(Error::WrongDevice)));
    }
    for home in [cpu(), accelerator(), elsewhere] {
        let product = matrix.multiply(&mut ones(&home, 3)).unwrap();
        assert_eq!(product.to_vec().unwrap(), [Fr::ZERO, Fr::from(4)]);
    }
}

on_each_backend! {
    row_counts => check_row_counts;
    bn254 => check_row_lengths::<Fr>;
    bls12_381 => check_row_lengths::<ark_bls12_381::Fr>;
    six_limbs => check_row_lengths::<SixLimbs>;
    twenty_four_limbs => check_row_lengths::<ark_mnt4_753::Fr>;
    one_long_row => check_one_long_row;
    empty => check_empty;
    orders => check_orders;
    interleaved => check_interleaved;
    vectors => check_vectors;
}

#[test]
fn entries_outside_the_matrix_are_refused() {
    for (matrix, row, column, problem) in [
        (2, 0, 0, "matrix 2 of only 2"),
        (0, 4, 0, "row 4 of only 4"),
        (1, 3, 5, "column 5 of only 5"),
    ] {
        let source = |index: usize| {
            let (matrix, row, column) = if index < 20_000 {
                (0, 0, 0)
            } else {
                (matrix, row, column)
            };
            Entry {
                matrix,
                row,
                column,
                raw: 1u8,
            }
        };
        let error = Csr::build::<2, _>(4, 5, 50_000, source, Fr::from)
            .err()
            .unwrap();
        assert_eq!(error.to_string(), format!("entry 20000 has {problem}"));
    }
    for (rows, columns) in [(1 << 31, 1), (1, usize::MAX)] {
        assert!(matches!(
            Csr::<Fr>::new(rows, columns, &[]),
            Err(Error::TooLarge { .. })
        ));
    }
}

#[test]
fn planned_bytes_cover_what_is_taken() {
    for len in [9, 129] {
        let devices: Devices = accelerator_name().parse().unwrap();
        let csr = Csr::new(100, COLUMNS, &entries::<Fr>(&[len; 100])).unwrap();
        let resident = Matrix::<Fr>::resident_bytes(100, csr.entries(), csr.table_len());
        let scratch = Matrix::<Fr>::scratch_bytes(csr.entries());
        let device = &devices.open().unwrap()[0];
        let matrix = Matrix::on(device, csr.into(), Some(Method::Balanced)).unwrap();
        assert!(devices.memory_use().peak <= resident);

        let queue = Queue::new(device).unwrap();
        let input = Vector::upload(&queue, &[Fr::ONE; COLUMNS]).unwrap();
        let mut output = Vector::unwritten(&queue, 100).unwrap();
        let before = devices.memory_use().held;
        matrix.enqueue(&queue, &input, 1, &mut output, 0).unwrap();
        assert!(devices.memory_use().held <= before + scratch);
    }
}
