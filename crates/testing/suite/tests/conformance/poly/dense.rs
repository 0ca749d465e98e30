//! Evaluation, division and inversion, against ark-poly and ark-ff.

use ark_bn254::Fr;
use ark_ff::{AdditiveGroup, Field, UniformRand, batch_inversion};
use ark_poly::univariate::{DensePolynomial, SparsePolynomial};
use ark_poly::{DenseUVPolynomial, Polynomial};
use proofmill::loops::{Error, Loops};
use proofmill::polynomial::{divide, evaluate, invert, powers};
use proofmill::{Devices, Vector};
use proofmill_testkit::{on_each_backend, rng};

/// Around the ends of chunks, of their chunks, and of blocks.
const LENGTHS: [usize; 12] = [0, 1, 2, 15, 16, 17, 48, 255, 257, 1024, 1025, 4100];

fn values(len: usize) -> Vec<Fr> {
    let mut rng = rng(len as u64);
    Vec::from_iter((0..len).map(|_| Fr::rand(&mut rng)))
}

fn check_values(devices: &Devices) {
    let on = Loops::new(devices).unwrap();
    for len in LENGTHS {
        let polynomial = DensePolynomial::from_coefficients_vec(values(len));
        let vector = on.upload(&polynomial).unwrap();
        for point in [Fr::ZERO, values(3)[0]] {
            assert_eq!(
                evaluate(&on, &vector, point).unwrap(),
                polynomial.evaluate(&point)
            );
            let expected = Vec::from_iter((0..len as u64).map(|i| point.pow([i])));
            assert_eq!(powers(&on, point, len).unwrap().to_vec().unwrap(), expected);
        }
    }
}

fn check_quotients(devices: &Devices) {
    let on = Loops::new(devices).unwrap();
    let constant = values(3)[0];
    for (len, degree) in LENGTHS
        .into_iter()
        .flat_map(|len| [1, 3, 8, 1024].map(|k| (len, k)))
    {
        let mut all = values(len + 5);
        let mut vector = Vector::from(all.clone());
        divide(&on, &mut vector, 2..2 + len, degree, constant).unwrap();

        let dividend = DensePolynomial::from_coefficients_slice(&all[2..2 + len]);
        let divisor =
            SparsePolynomial::from_coefficients_vec(vec![(0, -constant), (degree, Fr::ONE)]);
        let quotient = DensePolynomial::from_coefficients_vec(vector.read(2..2 + len).unwrap());
        let remainder = &dividend - &quotient.naive_mul(&divisor.into());
        assert!(remainder.len() <= degree, "{len} by {degree}");
        all.splice(2..2 + len, vector.read(2..2 + len).unwrap());
        assert_eq!(vector.to_vec().unwrap(), all);
    }
    let outside = divide(&on, &mut Vector::from(values(3)), 1..4, 1, constant);
    assert!(matches!(outside, Err(Error::OutsideVector { len: 3, .. })));
}

fn check_inverses(devices: &Devices) {
    let on = Loops::new(devices).unwrap();
    for len in LENGTHS {
        let mut expected = values(len);
        // Some zeros, and one whole chunk of them.
        for (i, value) in expected.iter_mut().enumerate() {
            *value *= Fr::from(i % 7 != 1 && i / 16 != 2);
        }
        let mut vector = Vector::from(expected.clone());
        invert(&on, &mut vector).unwrap();
        batch_inversion(&mut expected);
        assert_eq!(vector.to_vec().unwrap(), expected);
    }
}

on_each_backend! {
    values_and_powers => check_values;
    quotients => check_quotients;
    inverses => check_inverses;
}
