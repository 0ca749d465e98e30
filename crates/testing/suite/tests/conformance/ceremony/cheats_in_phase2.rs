//! A transcript for each check of phase 2, as for phase 1.

use ark_bls12_381::Bls12_381;
use ark_serialize::CanonicalSerialize;
use proofmill_ceremony::phase2::{self, Verified};
use proofmill_ceremony::{Check, Error, Job, Result};
use proofmill_formats::{CurveId, PointFault};
use proofmill_testkit::cpu;

use super::cases::*;
use super::cheats_in_phase1::{FILES, G1, G2, SIZE};

/// Where α starts in the header.
const HEADER_POINTS: usize = 4 + 48 + 4 + 32 + 12;
/// A record of our beacon: points, a hash, two counts, the exponent and the value.
const RECORD_BYTES: usize = 5 * SIZE + 64 + 8 + 2 + 5;

fn verify_from(first: &[u8], powers: &[u8], key: &[u8]) -> Result<Verified> {
    let devices = cpu();
    let job = Job {
        chunk: 2,
        ..Job::new(&devices)
    };
    phase2::verify_from_key(&job, &source(first), &ptau(powers), &source(key))
}

fn verify(key: &[u8]) -> Result<Verified> {
    verify_from(&FILES.first_key, &FILES.powers, key)
}

fn in_header(at: usize, change: Change) -> Vec<u8> {
    changed(&FILES.key, 2, HEADER_POINTS + at * SIZE, change)
}

fn in_record(index: usize, offset: usize, change: Change) -> Vec<u8> {
    changed(
        &FILES.key,
        10,
        64 + 4 + index * RECORD_BYTES + offset,
        change,
    )
}

#[test]
fn honest_keys_pass() {
    assert_eq!(verify(&FILES.key).unwrap().contributions.len(), 2);
    assert_eq!(verify(&FILES.first_key).unwrap().contributions, []);
    // It has no private wire.
    let bare = first_key::<Bls12_381>(&FILES.powers, 2);
    let key = output(|out| phase2::contribute(&Job::new(&cpu()), &source(&bare), &party(), out));
    assert_eq!(
        verify_from(&bare, &FILES.prepared, &key)
            .unwrap()
            .contributions
            .len(),
        1
    );
    let not_first = verify_from(&FILES.key, &FILES.powers, &FILES.key);
    assert!(matches!(not_first, Err(Error::Unfit { .. })));
}

#[test]
fn all_but_delta_is_as_in_the_first_key() {
    for (cheat, part) in [
        (first_key::<Bls12_381>(&FILES.prepared, 5), "size"),
        (in_header(0, shift::<G1>), "alpha in G1"),
        (in_header(1, shift::<G1>), "beta in G1"),
        (in_header(2, shift::<G2>), "beta in G2"),
        (in_header(4, shift::<G2>), "gamma in G2"),
        (
            changed(&FILES.key, 3, SIZE, shift::<G1>),
            "list of IC points",
        ),
        (changed(&FILES.key, 4, 4 + 12, flip), "list of coefficients"),
        (
            changed(&FILES.key, 5, 3 * SIZE, shift::<G1>),
            "list of A points",
        ),
        (
            changed(&FILES.key, 6, 3 * SIZE, shift::<G1>),
            "list of B1 points",
        ),
        (
            changed(&FILES.key, 7, 6 * SIZE, shift::<G2>),
            "list of B2 points",
        ),
        (changed(&FILES.first_key, 10, 0, flip), "circuit hash"),
    ] {
        assert_fails(verify(&cheat), Check::Differs(part));
    }
}

#[test]
fn every_point_is_in_its_group() {
    for (id, name, size, leave) in [
        (5, "A", SIZE, leave_subgroup::<G1> as Change),
        (6, "B1", SIZE, leave_subgroup::<G1>),
        (7, "B2", 2 * SIZE, leave_subgroup::<G2>),
        (8, "C", SIZE, leave_subgroup::<G1>),
        (9, "H", SIZE, leave_subgroup::<G1>),
    ] {
        // So would a setup make them from false powers of tau.
        let first = changed(
            &FILES.first_key,
            id,
            size,
            if id < 8 { leave } else { |_| () },
        );
        let point = Check::Point(
            format!("point 1 of section {id} ({name} points)"),
            PointFault::OffSubgroup,
        );
        assert_fails(
            verify_from(&first, &FILES.powers, &changed(&FILES.key, id, size, leave)),
            point,
        );
    }
    let point = Check::Point("a point of contribution 1".into(), PointFault::OffSubgroup);
    for at in 0..3 {
        assert_fails(
            verify(&in_record(0, at * SIZE, leave_subgroup::<G1>)),
            point.clone(),
        );
    }
    assert_fails(verify(&in_record(0, 3 * SIZE, leave_subgroup::<G2>)), point);
    assert_fails(verify(&in_record(0, 0, erase::<G1>)), Check::Identity(1));
}

#[test]
fn the_records_lead_to_delta() {
    for (cheat, check) in [
        (in_record(1, 5 * SIZE, flip), Check::Transcript(2)),
        (
            in_record(1, 3 * SIZE, shift::<G2>),
            Check::Knowledge(2, "delta"),
        ),
        (in_record(1, 0, shift::<G1>), Check::Step(2, "delta")),
        (in_record(0, RECORD_BYTES - 1, flip), Check::Beacon(1)),
        (in_header(6, shift::<G1>), Check::LastRecord("delta in G1")),
        (in_header(7, shift::<G2>), Check::LastRecord("delta in G2")),
    ] {
        assert_fails(verify(&cheat), check);
    }
    let endless = verify(&in_record(1, RECORD_BYTES - 6, |bytes| bytes[0] = 33));
    assert!(matches!(
        endless,
        Err(Error::SlowBeacon {
            exponent: 33,
            limit: 32
        })
    ));
}

/// Such a δ would have the right ratio, and would drop C from the verifier's equation.
#[test]
fn delta_is_not_zero() {
    let zero = changed(
        &in_header(6, erase::<G1>),
        2,
        HEADER_POINTS + 7 * SIZE,
        erase::<G2>,
    );
    assert_says(verify(&zero), "delta in G1 is the identity");
    let sent = output(|out| phase2::export_bellman(&Job::new(&cpu()), &source(&FILES.key), out));
    let (key, sent) = (source(&zero), source(&sent));
    let imported = phase2::import_bellman(&Job::new(&cpu()), &key, &sent, "", &mut Vec::new());
    assert_says(imported, "delta in G1 is the identity");
}

#[test]
fn the_quotients_are_over_delta() {
    for (id, name, last) in [(8, "C", 1), (9, "H", 3)] {
        let cheat = changed(&FILES.key, id, last * SIZE, shift::<G1>);
        assert_fails(verify(&cheat), Check::Quotients(name));
        assert_fails(
            verify(&changed(&cheat, id, 0, shift_back::<G1>)),
            Check::Quotients(name),
        );
    }
    assert_fails(
        verify_from(&FILES.first_key, &FILES.fresh, &FILES.key),
        Check::Quotients("H"),
    );
}

#[test]
fn nobody_contributes_to_points_outside_the_group() {
    let contribute =
        |key: &[u8]| phase2::contribute(&Job::new(&cpu()), &source(key), &party(), &mut Vec::new());
    let point = Check::Point(
        "point 2 of section 9 (H points)".into(),
        PointFault::OffSubgroup,
    );
    assert_fails(
        contribute(&changed(&FILES.key, 9, 2 * SIZE, leave_subgroup::<G1>)),
        point,
    );
    assert_fails(
        contribute(&in_header(7, shift::<G2>)),
        Check::LastRecord("delta in G2"),
    );
}

#[test]
fn nobody_contributes_to_a_false_history() {
    let contribute =
        |key: &[u8]| phase2::contribute(&Job::new(&cpu()), &source(key), &party(), &mut Vec::new());
    assert_fails(
        contribute(&in_record(1, 0, shift::<G1>)),
        Check::Step(2, "delta"),
    );
    let doubled = |file: &[u8]| {
        let file = changed(file, 2, HEADER_POINTS + 6 * SIZE, shift::<G1>);
        changed(&file, 2, HEADER_POINTS + 7 * SIZE, shift::<G2>)
    };
    assert_fails(
        contribute(&doubled(&FILES.key)),
        Check::LastRecord("delta in G1"),
    );
    let unrecorded = contribute(&doubled(&FILES.first_key));
    assert!(matches!(unrecorded, Err(Error::Unfit { .. })));
}

#[test]
fn nothing_follows_the_records() {
    let uncounted = changed(&FILES.key, 10, 64, |count| count[0] = 1);
    assert_says(verify(&uncounted), "goes on after its last contribution");
}

#[test]
fn nobody_contributes_to_false_parameters_of_bellman_s() {
    let devices = cpu();
    let job = Job::new(&devices);
    let sent = output(|out| phase2::export_bellman(&job, &source(&FILES.key), out));
    let contribute = |params: &[u8]| {
        let (params, out) = (source(params), &mut Vec::new());
        phase2::contribute_to_bellman(&job, CurveId::Bls12_381, &params, &party(), out)
    };
    assert_says(
        contribute(&[&sent[..], &[0]].concat()),
        "is not a key in bellman's form",
    );
    let (mut in_g1, mut in_g2) = (sent.clone(), sent.clone());
    let (outside_g1, outside_g2) = (outside_points::<G1>().next(), outside_points::<G2>().next());
    (outside_g1
        .unwrap()
        .serialize_uncompressed(&mut in_g1[6 * SIZE..]))
    .unwrap();
    (outside_g2
        .unwrap()
        .serialize_uncompressed(&mut in_g2[7 * SIZE..]))
    .unwrap();
    for (cheat, name) in [(in_g1, "delta in G1"), (in_g2, "delta in G2")] {
        let point = Check::Point(format!("point 0 of {name}"), PointFault::OffSubgroup);
        assert_fails(contribute(&cheat), point);
    }
}

#[test]
fn bellman_s_contributions_are_verified_before_they_are_imported() {
    let devices = cpu();
    let job = Job::new(&devices);
    let export = |key: &[u8]| output(|out| phase2::export_bellman(&job, &source(key), out));
    let sent = export(&FILES.key);
    let back = output(|out| {
        phase2::contribute_to_bellman(&job, CurveId::Bls12_381, &source(&sent), &party(), out)
    });
    let import = |params: &[u8]| {
        let mut new = Vec::new();
        phase2::import_bellman(&job, &source(&FILES.key), &source(params), "", &mut new)
            .map(|_| new)
    };
    assert_eq!(
        verify(&import(&back).unwrap()).unwrap().contributions.len(),
        3
    );

    let h = 9 * SIZE + 4 + 2 * SIZE + 4;
    let l = h + 3 * SIZE + 4;
    let record = 5 * SIZE + 64;
    let last = back.len() - record;
    let mut other_circuit = back.clone();
    flip(&mut other_circuit[last - 2 * record - 4 - 64..]);
    let mut shorter = back.clone();
    shorter.drain(l..l + SIZE);
    shorter[l - 1] -= 1;
    let mut old_delta = back.clone();
    old_delta[last..][..SIZE].copy_from_slice(&sent[6 * SIZE..][..SIZE]);
    for (cheat, check) in [
        (export(&FILES.first_key), Check::OtherHistory),
        (other_circuit, Check::OtherHistory),
        (shorter, Check::Differs("size")),
        (old_delta, Check::Step(3, "delta")),
        (swapped(&back, l, SIZE), Check::Quotients("L")),
        (swapped(&back, h, SIZE), Check::Quotients("H")),
    ] {
        assert_fails(import(&cheat), check);
    }
}
