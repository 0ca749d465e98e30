//! Loops against plain Rust over arkworks, on the CPU and on the device under test.

mod bodies;
mod cuda_text;
mod memory;
mod mistakes;
mod points;
mod random;
mod reducers;
mod scans;
mod tasks;

use ark_bn254::Fr;
use proofmill_arith::Vector;
use proofmill_device::Devices;
use proofmill_loops::Loops;
use proofmill_testkit::{is_real_gpu, random_values, rng, small_only};

fn loops(devices: &Devices) -> Loops {
    Loops::new(devices).unwrap()
}

/// The same seeded values as a reference and as a vector.
fn seeded(len: usize, seed: u64) -> (Vec<Fr>, Vector<Fr>) {
    let values = random_values(len, &mut rng(seed));
    (values.clone(), values.into())
}

/// Lengths around a work-group, a chunk of a scan, and the point where the CPU takes more threads.
fn lengths(devices: &Devices) -> Vec<usize> {
    let mut lengths = vec![0, 1, 2, 31, 32, 33, 257];
    if !small_only() {
        lengths.extend([127, 128, 1023, 1024, 1025, 1057, 40_001]);
    }
    if is_real_gpu(devices) {
        lengths.push((1 << 20) + 77);
    }
    lengths
}
