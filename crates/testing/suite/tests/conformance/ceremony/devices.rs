//! Whole commands on each back end: in chunks, watched, stopped, and on a device that miscalculates.

use std::io;
use std::sync::{Arc, LazyLock};

use ark_bn254::Bn254;
use parking_lot::Mutex;
use proofmill_ceremony::{Check, Draft, Error, Job, Result, phase1, phase2};
use proofmill_device::{Devices, DevicesExt, Faults};
use proofmill_formats::CurveId;
use proofmill_testkit::{accelerator_name, cpu, on_each_backend};

use super::cases::*;
use super::cheats_in_phase1 as in_bls;

static FILES: LazyLock<Files> = LazyLock::new(|| Files::new::<Bn254>(&Job::new(&cpu())));

type Command = Box<dyn Fn(&Job<'_>, &mut dyn Draft) -> Result<()>>;

/// Every command that multiplies points.
fn commands() -> Vec<Command> {
    let devices = cpu();
    let job = Job::new(&devices);
    let challenge = source(&output(|out| {
        phase1::export_challenge(&job, &ptau(&FILES.powers), out)
    }));
    let params = source(&output(|out| {
        phase2::export_bellman(&job, &source(&FILES.key), out)
    }));
    let sent = params.clone();
    vec![
        Box::new(|job, out| {
            phase1::contribute(job, &ptau(&FILES.powers), &beacon(), out).map(drop)
        }),
        Box::new(move |job, out| {
            phase1::contribute_to_challenge(job, CurveId::Bn254, &challenge, &beacon(), out)
                .map(drop)
        }),
        Box::new(|job, out| phase1::prepare(job, &ptau(&FILES.powers), out)),
        Box::new(|job, out| phase2::contribute(job, &source(&FILES.key), &beacon(), out).map(drop)),
        Box::new(|job, out| phase2::export_bellman(job, &source(&FILES.key), out)),
        Box::new(move |job, out| {
            phase2::contribute_to_bellman(job, CurveId::Bn254, &sent, &beacon(), out).map(drop)
        }),
        Box::new(move |job, out| {
            phase2::import_bellman(job, &source(&FILES.key), &params, "", out).map(drop)
        }),
    ]
}

fn chunks_change_nothing(devices: &Devices) {
    let job = Job {
        chunk: 4,
        ..Job::new(devices)
    };
    for (index, command) in commands().iter().enumerate() {
        let expected = output(|out| command(&Job::new(&cpu()), out));
        assert!(
            output(|out| command(&job, out)) == expected,
            "command {index}"
        );
    }
    phase1::verify(&job, &ptau(&FILES.prepared)).unwrap();
    phase2::verify_from_key(
        &job,
        &source(&FILES.first_key),
        &ptau(&FILES.powers),
        &source(&FILES.key),
    )
    .unwrap();
}

on_each_backend! {
    in_chunks => chunks_change_nothing;
}

/// Exchanges the last two points of G1, or the last of G2 with the one before.
struct Swapper(usize);

impl Faults for Swapper {
    fn after_download(&self, bytes: &mut [u8]) {
        if let Some(start) = bytes.len().checked_sub(2 * self.0) {
            bytes[start..].rotate_left(self.0);
        }
    }
}

#[test]
fn what_a_faulty_device_makes_is_refused() {
    // Half points leave the curve. Whole ones stay in the group, and only the random sums notice.
    for size in [32, 64, 128] {
        let devices = accelerator_name()
            .parse::<Devices>()
            .unwrap()
            .with_faults(Arc::new(Swapper(size)));
        // Only the first three have lists in G2.
        for (index, command) in
            commands()
                .iter()
                .enumerate()
                .take(if size == 128 { 3 } else { usize::MAX })
        {
            let outcome = command(&Job::new(&devices), &mut Vec::new());
            assert!(
                matches!(outcome, Err(Error::Device(_))),
                "command {index}: {outcome:?}"
            );
        }
    }
}

/// Moves the last point of G1 out of its subgroup, where no pairing would notice, in downloads of so many points.
struct Leaver(usize);

impl Faults for Leaver {
    fn after_download(&self, bytes: &mut [u8]) {
        if bytes.len() == self.0 * in_bls::SIZE {
            leave_subgroup::<in_bls::G1>(&mut bytes[(self.0 - 1) * in_bls::SIZE..]);
        }
    }
}

#[test]
fn a_result_outside_its_subgroup_is_refused() {
    let faulty = |points| {
        let devices: Devices = accelerator_name().parse().unwrap();
        devices.with_faults(Arc::new(Leaver(points)))
    };
    let (powers, key) = (ptau(&in_bls::FILES.powers), source(&in_bls::FILES.key));
    // The powers of τ in G1, and the points of H.
    let (in_phase1, in_phase2) = (faulty((2 << POWER) - 1), faulty(4));
    for outcome in [
        phase1::contribute(&Job::new(&in_phase1), &powers, &party(), &mut Vec::new()),
        phase2::contribute(&Job::new(&in_phase2), &key, &party(), &mut Vec::new()),
    ] {
        assert!(matches!(outcome, Err(Error::Device(_))), "{outcome:?}");
    }
}

struct Dead;

impl Faults for Dead {
    fn after_download(&self, bytes: &mut [u8]) {
        bytes.fill(0);
    }
}

/// Its products and its sums are all the identity, which would agree with each other.
#[test]
fn a_device_that_gives_zeros_makes_nothing_and_passes_nothing() {
    let devices: Devices = accelerator_name().parse().unwrap();
    let devices = devices.with_faults(Arc::new(Dead));
    let job = Job {
        chunk: 4,
        ..Job::new(&devices)
    };
    for (index, command) in commands().iter().enumerate() {
        assert!(command(&job, &mut Vec::new()).is_err(), "command {index}");
    }
    let cheat = source(&changed(&FILES.key, 8, 0, shift::<ark_bn254::g1::Config>));
    let (first, powers) = (source(&FILES.first_key), ptau(&FILES.powers));
    let verdict = phase2::verify_from_key(&job, &first, &powers, &cheat);
    assert_fails(verdict, Check::Quotients("C"));
}

#[test]
fn progress_reaches_the_end_and_can_stop_a_command() {
    let devices = cpu();
    for (index, command) in commands().iter().enumerate() {
        let most = Mutex::new(0f64);
        let note = |done: f64| {
            let mut most = most.lock();
            *most = most.max(done);
            Ok(())
        };
        output(|out| {
            command(
                &Job {
                    progress: &note,
                    ..Job::new(&devices)
                },
                out,
            )
        });
        assert!((0.7..=1.0).contains(&most.into_inner()), "command {index}");
        let stop = |done: f64| {
            if done < 0.3 {
                Ok(())
            } else {
                Err(io::Error::other("stop"))
            }
        };
        let outcome = command(
            &Job {
                progress: &stop,
                ..Job::new(&devices)
            },
            &mut Vec::new(),
        );
        assert!(matches!(outcome, Err(Error::Write(_))), "command {index}");
    }
}

#[test]
fn a_party_s_secrets_are_new_each_time_whatever_its_entropy() {
    let who = party();
    let contribute =
        || output(|out| phase2::contribute(&Job::new(&cpu()), &source(&FILES.key), &who, out));
    assert!(contribute() != contribute());
}
