//! A transcript for each check of phase 1. Each must fail that very check, so no check can go unmissed.
//!
//! The curve is BLS12-381, where both groups have a cofactor.

use std::sync::LazyLock;

use ark_bls12_381::Bls12_381;
use proofmill_ceremony::phase1::{self, Verified};
use proofmill_ceremony::{Check, Error, Job, Result};
use proofmill_formats::{CurveId, PointFault};
use proofmill_testkit::cpu;

use super::cases::*;

pub type G1 = ark_bls12_381::g1::Config;
pub type G2 = ark_bls12_381::g2::Config;
/// The size of a point of G1. One of G2 has twice that.
pub const SIZE: usize = 96;
pub static FILES: LazyLock<Files> = LazyLock::new(|| Files::new::<Bls12_381>(&Job::new(&cpu())));

/// Each list's section and name, a change that stays in its group and one that leaves it, and its points' size.
const LISTS: [(u8, &str, Change, Change, usize); 5] = [
    (2, "tau in G1", shift::<G1>, leave_subgroup::<G1>, SIZE),
    (3, "tau in G2", shift::<G2>, leave_subgroup::<G2>, 2 * SIZE),
    (4, "alpha in G1", shift::<G1>, leave_subgroup::<G1>, SIZE),
    (5, "beta in G1", shift::<G1>, leave_subgroup::<G1>, SIZE),
    (6, "beta in G2", shift::<G2>, leave_subgroup::<G2>, 2 * SIZE),
];
/// Where a record's anchors start, in points of G1. Its proofs follow at 7 in G1 and at 13 in G2.
const ANCHORS: [usize; 5] = [0, 1, 3, 4, 5];
/// A record of our beacon: points, two hashes, two counts, the exponent and the value.
const RECORD_BYTES: usize = 19 * SIZE + 216 + 64 + 8 + 2 + 5;

/// In chunks, so that some faults lie in later ones.
fn verify(file: &[u8]) -> Result<Verified> {
    let devices = cpu();
    phase1::verify(
        &Job {
            chunk: 4,
            ..Job::new(&devices)
        },
        &ptau(file),
    )
}

fn in_record(index: usize, offset: usize, change: Change) -> Vec<u8> {
    changed(&FILES.powers, 7, 4 + index * RECORD_BYTES + offset, change)
}

/// No hash covers the points of this one.
fn truncated(file: &[u8]) -> Vec<u8> {
    output(|out| phase1::truncate(&Job::new(&cpu()), &ptau(file), POWER - 1, out))
}

#[test]
fn honest_files_pass_and_one_without_a_contribution_does_not() {
    for (file, is_prepared) in [(&FILES.powers, false), (&FILES.prepared, true)] {
        for verified in [verify(file).unwrap(), verify(&truncated(file)).unwrap()] {
            assert_eq!(
                (verified.contributions.len(), verified.is_prepared),
                (2, is_prepared)
            );
        }
    }
    assert_fails(verify(&FILES.fresh), Check::NoContribution);
}

#[test]
fn a_record_s_points_are_in_their_groups_and_not_the_identity() {
    let in_g1 =
        [0, 3, 4, 7, 8, 9, 10, 11, 12].map(|at| (at, [leave_subgroup::<G1>, erase::<G1>, flip]));
    let in_g2 = [1, 5, 13, 15, 17].map(|at| (at, [leave_subgroup::<G2>, erase::<G2>, flip]));
    let point = |fault| Check::Point("a point of contribution 1".into(), fault);
    for (at, changes) in in_g1.into_iter().chain(in_g2) {
        let checks = [
            point(PointFault::OffSubgroup),
            Check::Identity(1),
            point(PointFault::OffCurve),
        ];
        // The second record fails too, and later.
        for (change, check) in changes
            .into_iter()
            .zip(checks)
            .take(if at < 2 { 3 } else { 1 })
        {
            assert_fails(verify(&in_record(0, at * SIZE, change)), check);
        }
    }
}

#[test]
fn a_record_proves_its_secrets_and_follows_the_one_before() {
    for (index, secret) in ["tau", "alpha", "beta"].into_iter().enumerate() {
        let cheat = in_record(0, (13 + 2 * index) * SIZE, shift::<G2>);
        assert_fails(verify(&cheat), Check::Knowledge(1, secret));
    }
    for ((_, name, shift, ..), at) in LISTS.into_iter().zip(ANCHORS) {
        assert_fails(
            verify(&in_record(1, at * SIZE, shift)),
            Check::Step(2, name),
        );
    }
    // A proof holds only for the challenge that it answered.
    assert_fails(
        verify(&in_record(0, 19 * SIZE + 216, flip)),
        Check::Knowledge(2, "tau"),
    );
}

#[test]
fn a_beacon_is_computed_again_unless_that_is_past_the_limit() {
    assert_fails(
        verify(&in_record(0, RECORD_BYTES - 1, flip)),
        Check::Beacon(1),
    );
    assert_fails(
        verify(&in_record(1, RECORD_BYTES - 6, flip)),
        Check::Beacon(2),
    );
    let endless = verify(&in_record(1, RECORD_BYTES - 6, |bytes| bytes[0] = 63));
    assert!(matches!(
        endless,
        Err(Error::SlowBeacon {
            exponent: 63,
            limit: 32
        })
    ));
}

#[test]
fn the_lists_are_the_ones_that_the_records_lead_to() {
    let file = truncated(&FILES.powers);
    for (id, name, shift, leave, size) in LISTS {
        let anchor = if id < 4 { size } else { 0 };
        assert_fails(
            verify(&changed(&file, id, anchor, shift)),
            Check::LastRecord(name),
        );
        if id < 4 {
            assert_fails(
                verify(&changed(&file, id, 0, shift)),
                Check::Generator(name),
            );
        }
        if id == 6 {
            continue;
        }
        let last = if id == 2 { 6 } else { 3 };
        for index in 2..=last {
            assert_fails(
                verify(&changed(&file, id, index * size, shift)),
                Check::Powers(name),
            );
        }
        let point = |fault| Check::Point(format!("point {last} of {name}"), fault);
        let at_last = |change| verify(&changed(&file, id, last * size, change));
        assert_fails(at_last(leave), point(PointFault::OffSubgroup));
        assert_fails(at_last(flip), point(PointFault::OffCurve));
        assert_fails(
            at_last(|bytes| bytes[..48].fill(0xff)),
            point(PointFault::Coordinate),
        );
    }
    // These cancel if the weights repeat from chunk to chunk.
    let cheat = changed(
        &changed(&FILES.powers, 2, 10 * SIZE, shift::<G1>),
        2,
        14 * SIZE,
        shift_back::<G1>,
    );
    assert_fails(verify(&cheat), Check::Powers("tau in G1"));
}

#[test]
fn the_shortest_lists_are_verified_too() {
    let file = output(|out| phase1::truncate(&Job::new(&cpu()), &ptau(&FILES.powers), 1, out));
    verify(&file).unwrap();
    for (id, index, name) in [
        (2, 2, "tau in G1"),
        (4, 1, "alpha in G1"),
        (5, 1, "beta in G1"),
    ] {
        let cheat = changed(&file, id, index * SIZE, shift::<G1>);
        assert_fails(verify(&cheat), Check::Powers(name));
    }
}

#[test]
fn the_last_record_has_the_hash_of_the_points() {
    // The response's chaining words, and the next challenge.
    for offset in [128, 216] {
        assert_fails(
            verify(&in_record(1, 19 * SIZE + offset, flip)),
            Check::NextChallenge,
        );
    }
    let cheat = ptau(&in_record(1, 19 * SIZE + 216, flip));
    assert_fails(
        phase1::export_challenge(&Job::new(&cpu()), &cheat, &mut Vec::new()),
        Check::NextChallenge,
    );
}

#[test]
fn every_lagrange_basis_fits_the_powers() {
    let file = truncated(&FILES.prepared);
    for (id, name, shift, leave, size) in &LISTS[..4] {
        // One member of each size.
        for index in [0, 2, 6, 14].into_iter().take(if *id == 2 { 4 } else { 3 }) {
            assert_fails(
                verify(&changed(&file, id + 10, index * size, *shift)),
                Check::Bases(name),
            );
        }
        let point = Check::Point(
            format!("point 5 of the Lagrange bases for {name}"),
            PointFault::OffSubgroup,
        );
        assert_fails(verify(&changed(&file, id + 10, 5 * size, *leave)), point);
    }
    // This keeps the basis's sum.
    let cheat = changed(
        &changed(&file, 12, 3 * SIZE, shift::<G1>),
        12,
        4 * SIZE,
        shift_back::<G1>,
    );
    assert_fails(verify(&cheat), Check::Bases("tau in G1"));
}

#[test]
fn nobody_contributes_to_false_lists_or_prepares_them() {
    let devices = cpu();
    let job = Job::new(&devices);
    let contribute = |file: &[u8]| phase1::contribute(&job, &ptau(file), &party(), &mut Vec::new());
    let outside = changed(&FILES.powers, 4, 2 * SIZE, leave_subgroup::<G1>);
    let point = Check::Point("point 2 of alpha in G1".into(), PointFault::OffSubgroup);
    assert_fails(contribute(&outside), point.clone());
    assert_fails(
        phase1::prepare(&job, &ptau(&outside), &mut Vec::new()),
        point,
    );
    assert_fails(
        contribute(&changed(&FILES.powers, 5, 0, shift::<G1>)),
        Check::LastRecord("beta in G1"),
    );
    assert_fails(
        contribute(&changed(&FILES.powers, 5, SIZE, shift::<G1>)),
        Check::Powers("beta in G1"),
    );
    let point = Check::Point("a point of contribution 1".into(), PointFault::OffCurve);
    assert_fails(contribute(&in_record(0, 7 * SIZE, flip)), point);
}

#[test]
fn the_header_s_powers_and_the_count_of_records_are_possible() {
    const POWERS: usize = 4 + 48;
    for (offset, change) in [
        (POWERS, (|power| power[0] = 0) as Change),
        (POWERS, |power| power[0] += 1),
        (POWERS + 4, |power| power[0] = 200),
    ] {
        let file = source(&changed(&FILES.powers, 1, offset, change));
        assert_says(phase1::Ptau::open(&file), "from a ceremony of power");
    }
    let uncounted = changed(&FILES.powers, 7, 0, |count| count[0] = 1);
    assert_says(verify(&uncounted), "goes on after its last contribution");
}

/// BN254 has no root of unity of order 2^29.
#[test]
fn bases_that_the_field_has_no_roots_for_are_refused() {
    let devices = cpu();
    let job = Job::new(&devices);
    let small = output(|out| phase1::create(&job, CurveId::Bn254, 1, out));
    let claimed = changed(&small, 1, 4 + 32, |powers| {
        (powers[0], powers[4]) = (28, 28)
    });
    let prepared = phase1::prepare(&job, &ptau(&claimed), &mut Vec::new());
    assert_says(prepared, "end at power 27");
}

#[test]
fn a_response_is_verified_before_it_is_imported() {
    let devices = cpu();
    let job = Job::new(&devices);
    let old = ptau(&FILES.powers);
    let challenge = output(|out| phase1::export_challenge(&job, &old, out));
    let respond = |challenge: &[u8], out: &mut dyn proofmill_ceremony::Draft| {
        phase1::contribute_to_challenge(&job, CurveId::Bls12_381, &source(challenge), &party(), out)
    };
    let response = output(|out| respond(&challenge, out));
    let import = |old: &phase1::Ptau, response: &[u8], keeps_points| {
        let mut new = Vec::new();
        phase1::import_response(&job, old, &source(response), "", keeps_points, &mut new)
            .map(|_| new)
    };
    assert_eq!(
        verify(&import(&old, &response, true).unwrap())
            .unwrap()
            .contributions
            .len(),
        3
    );
    for keeps_points in [true, false] {
        assert_fails(
            import(&ptau(&FILES.fresh), &response, keeps_points),
            Check::OtherHistory,
        );
        let cheat = swapped(&response, response.len() - 4 * SIZE, 2 * SIZE);
        assert_fails(
            import(&old, &cheat, keeps_points),
            Check::Knowledge(3, "alpha"),
        );
        let cheat = swapped(&response, 64 + SIZE, SIZE / 2);
        assert_fails(
            import(&old, &cheat, keeps_points),
            Check::Powers("tau in G1"),
        );
    }
    let false_challenge = swapped(&challenge, 64 + 2 * SIZE, SIZE);
    assert_fails(
        respond(&false_challenge, &mut Vec::new()),
        Check::Powers("tau in G1"),
    );
}
