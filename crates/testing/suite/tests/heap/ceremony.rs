//! No copy of a contributor's secret outlives the contribution.

use ark_bn254::{Fr, G1Affine};
use ark_ec::AffineRepr;
use ark_ff::{BigInt, Field, PrimeField};
use proofmill_ceremony::phase1::{self, Ptau};
use proofmill_ceremony::{Contributor, Job};
use proofmill_device::{DevicesExt, Error};
use proofmill_formats::{CurveId, Source};
use proofmill_msm::pointwise::{Progression, scale};
use proofmill_testkit::{accelerator, cpu};
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha20Rng;
use sha2::{Digest, Sha256};

use crate::TURN;
use crate::search::{blocks_found, idle_buffers, stop_watching, watch_for};

/// The τ that the beacon 07 gives at the exponent 10. A party's secrets take the same path once they are drawn.
fn tau() -> Fr {
    let seed = (1..1 << 10).fold(Sha256::digest([7]), |seed, _| Sha256::digest(seed));
    let mut random = ChaCha20Rng::from_seed(std::array::from_fn(|index| seed[index ^ 3]));
    let draws = std::iter::repeat_with(|| {
        let mut limbs = [(); 4].map(|()| random.next_u64().rotate_left(32));
        limbs[3] &= u64::MAX >> 2;
        BigInt(limbs)
    });
    Fr::new_unchecked({ draws }.find(|limbs| *limbs < Fr::MODULUS).unwrap())
}

#[test]
fn the_heap_gets_back_no_block_with_a_contributor_s_secret() {
    let _alone = TURN.lock();
    let open = |file: Vec<u8>| Ptau::open(&Source::new("ptau", file)).unwrap();
    let mut fresh = Vec::new();
    phase1::create(&Job::new(&cpu()), CurveId::Bn254, 2, &mut fresh).unwrap();
    let fresh = open(fresh);
    let who = Contributor::beacon("", "07", 10).unwrap();
    for devices in [cpu(), accelerator()] {
        for power in [1, 2] {
            let mut new = Vec::new();
            watch_for(&tau().pow([power]));
            phase1::contribute(&Job::new(&devices), &fresh, &who, &mut new).unwrap();
            assert_eq!(blocks_found(), 0, "{devices:?}");
            stop_watching();
            let record = &open(new).records::<ark_bn254::Bn254>().unwrap()[0];
            assert_eq!(record.anchors.tau_g1, G1Affine::generator() * tau());
        }
    }
}

#[test]
fn the_device_keeps_no_digit_of_a_secret() {
    const POINTS: usize = 64;
    let _alone = TURN.lock();
    let devices = accelerator();
    let device = &devices.open().unwrap()[0];
    devices.erase();
    let terms = Progression {
        first: &tau(),
        ratio: &tau(),
        start: 0,
    };
    // The identity stays all zeros, so nothing but digits could be anything else.
    scale(device, &mut [G1Affine::zero(); POINTS], terms, &|_| {
        Ok::<_, Error>(())
    })
    .unwrap();
    let contents = idle_buffers(device.gpu().unwrap(), 40 * POINTS);
    assert!(!contents.is_empty() && contents.iter().all(|byte| *byte == 0));
}
