//! Reducers: fused, user-defined and batched.

use ark_bn254::Fr;
use ark_ff::{AdditiveGroup, Field};
use proofmill_arith::Vector;
use proofmill_device::Devices;
use proofmill_loops::{batch, helpers, parallel};
use proofmill_testkit::on_each_backend;

use super::{lengths, loops, seeded};

helpers! {
    /// Products in Fr[x] / (x^2 - 5).
    fn times(a: [Fr; 2], b: [Fr; 2]) -> [Fr; 2] {
        [a[0] * b[0] + Fr::from(5) * a[1] * b[1], a[0] * b[1] + a[1] * b[0]]
    }
}

fn fused(devices: &Devices) {
    let on = loops(devices);
    for len in lengths(devices) {
        let (values, a) = seeded(len, 3);
        let modulus = 1000 + len as u32;
        let unit = [Fr::ONE, Fr::ZERO];
        let totals = parallel!(
            on,
            squares = Sum,
            product = Product,
            greatest = Reduce(0u32, |a, b| a.max(b)),
            residue = Reduce(0, |a, b| (a + b) % modulus),
            extension = Reduce(unit, times),
            for i in 0..a.len() {
                squares += a[i] * a[i];
                if i % 3 == 0 {
                    product *= a[i];
                }
                greatest += (i as u32).reverse_bits();
                for k in 0..i % 3 {
                    residue += k as u32 + 1;
                }
                extension += [a[i], Fr::from(i as u64)];
            }
        );
        let terms = values.iter().zip(0u64..).map(|(a, i)| [*a, Fr::from(i)]);
        let expected = (
            values.iter().map(Fr::square).sum::<Fr>(),
            values.iter().step_by(3).product::<Fr>(),
            (0..len as u32).map(u32::reverse_bits).max().unwrap_or(0),
            (0..len).map(|i| [0, 1, 3][i % 3]).sum::<u32>() % modulus,
            terms.fold(unit, times),
        );
        assert_eq!(totals.unwrap().wait().unwrap(), expected, "length {len}");
    }
}

fn batched(devices: &Devices) {
    let on = loops(devices);
    for (rows, width) in [(0, 5), (3, 0), (1, 1), (12, 33), (3, 5000), (700, 9)] {
        let (values, a) = seeded((rows + 1) * width, 4);
        let mut doubled: Vector<Fr> = on.zeros(values.len()).unwrap();
        let totals = batch!(
            on,
            sum = Sum,
            count = Sum,
            for (row, j) in (1..rows + 1, 0..width) {
                doubled[row * width + j] = a[row * width + j].double();
                sum += a[row * width + j];
                count += row;
            }
        );
        let expected: Vec<(Fr, usize)> = (1..=rows)
            .map(|row| (values[row * width..][..width].iter().sum(), row * width))
            .collect();
        assert_eq!(totals.unwrap().wait().unwrap(), expected);
        let doubles = values[width..].iter().map(Fr::double);
        assert!(
            doubled.to_vec().unwrap()[width..]
                .iter()
                .copied()
                .eq(doubles)
        );
    }
}

on_each_backend! {
    reducers_of_several_types_share_a_loop => fused;
    a_batch_has_totals_for_each_row => batched;
}
