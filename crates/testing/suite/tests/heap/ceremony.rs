//! No copy of a contributor's secret outlives the contribution.

use ark_bn254::{Bn254, Fr, G1Affine};
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{BigInt, Field, PrimeField};
use proofmill_arith::as_bytes;
use proofmill_ceremony::phase1::{self, Ptau};
use proofmill_ceremony::{Contributor, Job, phase2};
use proofmill_device::{DevicesExt, Error};
use proofmill_engine::typed::groth16::setup;
use proofmill_formats::{CurveId, PtauFile, R1cs, Source};
use proofmill_msm::pointwise::{Progression, scale};
use proofmill_testkit::{accelerator, cpu};
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha20Rng;
use sha2::{Digest, Sha256};

use crate::TURN;
use crate::search::{blocks_found, idle_buffers, stop_watching, watch_for};

/// The secrets that the beacon 07 gives at the exponent 10: τ, α and β, or δ. A party's take the same path once
/// they are drawn.
fn secrets() -> [Fr; 3] {
    let seed = (1..1 << 10).fold(Sha256::digest([7]), |seed, _| Sha256::digest(seed));
    let mut random = ChaCha20Rng::from_seed(std::array::from_fn(|index| seed[index ^ 3]));
    let draws = std::iter::repeat_with(|| {
        let mut limbs = [(); 4].map(|()| random.next_u64().rotate_left(32));
        limbs[3] &= u64::MAX >> 2;
        BigInt(limbs)
    });
    let mut draws = draws.filter(|limbs| *limbs < Fr::MODULUS);
    [(); 3].map(|()| Fr::new_unchecked(draws.next().unwrap()))
}

#[test]
fn the_heap_gets_back_no_block_with_a_contributor_s_secret() {
    let _alone = TURN.lock();
    let open = |file: Vec<u8>| Ptau::open(&Source::new("ptau", file)).unwrap();
    let mut fresh = Vec::new();
    phase1::create(&Job::new(&cpu()), CurveId::Bn254, 2, &mut fresh).unwrap();
    let fresh = open(fresh);
    let who = Contributor::beacon("", "07", 10).unwrap();
    let [tau, alpha, beta] = secrets();
    for devices in [cpu(), accelerator()] {
        for secret in [tau, tau * tau, alpha, beta * tau] {
            let mut new = Vec::new();
            watch_for(&secret);
            phase1::contribute(&Job::new(&devices), &fresh, &who, &mut new).unwrap();
            assert_eq!(blocks_found(), 0, "{devices:?}");
            stop_watching();
            let record = &open(new).records::<Bn254>().unwrap()[0];
            let found = [
                record.anchors.tau_g1,
                record.anchors.alpha_g1,
                record.anchors.beta_g1,
            ];
            assert_eq!(
                found,
                secrets().map(|it| (G1Affine::generator() * it).into_affine())
            );
        }
    }
}

#[test]
fn the_heap_gets_back_no_block_with_delta_or_its_inverse() {
    let _alone = TURN.lock();
    let mut powers = Vec::new();
    phase1::create(&Job::new(&cpu()), CurveId::Bn254, 2, &mut powers).unwrap();
    let powers = PtauFile::from_bytes("ptau", powers.into()).unwrap();
    let circuit = R1cs::new(3, 1, &[[2, 2, 1].map(|wire| vec![(wire, Fr::ONE)])]).unwrap();
    let mut first = Vec::new();
    let key = setup::<Bn254>(&cpu(), &circuit, &powers, &|_| ()).unwrap();
    key.write(&mut first).unwrap();
    let first = Source::new("key", first);
    let who = Contributor::beacon("", "07", 10).unwrap();
    let delta = secrets()[0];
    for devices in [cpu(), accelerator()] {
        for secret in [delta, Fr::ONE / delta] {
            let mut new = Vec::new();
            watch_for(&secret);
            phase2::contribute(&Job::new(&devices), &first, &who, &mut new).unwrap();
            assert_eq!(blocks_found(), 0, "{devices:?}");
            stop_watching();
            let point = [(G1Affine::generator() * delta).into_affine()];
            assert!(new.windows(64).any(|bytes| bytes == as_bytes(&point)));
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
        first: &secrets()[1],
        ratio: &secrets()[0],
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
