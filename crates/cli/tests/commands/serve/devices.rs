//! Which job runs where and when, which keys stay, and what a failed device costs.

use proofmill_device::DevicesExt;
use proofmill_engine::{Key, Options, Source};
use std::io::Write;

use serde_json::json;

use crate::folder::Folder;
use crate::serve::client::{WTNS, cube_signals, cube_witness, until};
use crate::serve::process::with_keys;
use crate::serve::rig::{AMPLE, Mode, Rig, gpu, gpu_alone, gpu_and_cpu};

/// Memory is short with less than this free, so it holds one key.
const TIGHT: usize = 16 << 20;
/// Runs of one small key that are on a device at once.
const CONCURRENCY: usize = 4;

/// The jobs of the cube that are on a device, or that wait there to share its launches.
fn places(folder: &Folder, name: &str) -> usize {
    let key = Key::open(Source::open(folder.path(format!("keys/{name}.zkey"))).unwrap());
    let prover = key.unwrap().load(&gpu_alone(AMPLE), &Options::default());
    prover.unwrap().concurrency() * 3 / 2
}

/// `small` and `large`, with a witness for the latter.
fn two_sizes() -> (Folder, Vec<u8>) {
    let folder = with_keys(&["small"]);
    let dense = Folder::dense("bn254", 5);
    folder.write("keys/large.zkey", dense.read("circuit.zkey"));
    (folder, dense.read("witness.wtns"))
}

#[test]
fn neither_circuit_waits_for_the_other_s_queue_or_running_jobs() {
    let (folder, large) = two_sizes();
    let small = cube_witness(3, 0);
    let rig = Rig::start(&folder, gpu_alone(AMPLE));
    let circuits = [("large", &large), ("small", &small)];
    for [(busy, queued), (other, witness)] in [circuits, [circuits[1], circuits[0]]] {
        let count = places(&folder, busy) + 4;
        rig.set(Mode::Holding);
        let jobs: Vec<_> = (0..count).map(|_| rig.submit(busy, queued)).collect();
        rig.await_held(CONCURRENCY);
        rig.set(Mode::Sound);
        rig.post(&format!("{other}/prove"), WTNS, witness).json(200);
        assert_eq!(rig.metric("unfinished_jobs", busy), jobs.len() as f64);

        jobs.iter().for_each(|job| rig.cancel(job));
        rig.release();
        rig.await_unfinished(0);
    }
}

#[test]
fn cancelling_or_disconnecting_frees_a_job_and_it_never_runs() {
    let folder = with_keys(&["cube"]);
    let (witness, places) = (cube_witness(3, 0), places(&folder, "cube"));
    let rig = Rig::start(&folder, gpu_alone(AMPLE));
    rig.set(Mode::Holding);
    let running: Vec<_> = (0..places).map(|_| rig.submit("cube", &witness)).collect();
    for job in &running {
        until(|| rig.get(job).json(200)["status"] == "running");
    }
    let queued = rig.submit("cube", &witness);
    assert_eq!(rig.get(&queued).json(200)["status"], "queued");
    let mut waiting = rig.begin_upload("cube", witness.len());
    waiting.write_all(&witness).unwrap();
    rig.await_unfinished(places + 2);

    rig.cancel(&queued);
    rig.await_unfinished(places + 1);
    drop(waiting);
    rig.await_unfinished(places);
    // One that has begun keeps its memory until the device is done with it.
    rig.cancel(&running[0]);
    assert_eq!(rig.metric("unfinished_jobs", ""), places as f64);

    rig.release();
    rig.await_unfinished(0);
    assert_eq!(rig.outcome(&running[1])["status"], "done");
    assert_eq!(rig.metric("device_jobs_total", ""), places as f64);
    assert_eq!(rig.metric("buffered_bytes", ""), 0.0);

    // Failed and cancelled jobs leave nothing on the device.
    let memory_after_one_of_each = || {
        (rig.post("cube/prove", WTNS, cube_witness(3, 1))).refuses(422, "not satisfy");
        rig.cancel(&rig.submit("cube", &witness));
        rig.await_unfinished(0);
        rig.metric("device_memory_bytes", "")
    };
    let warm = memory_after_one_of_each();
    assert!(warm > 0.0);
    assert!(memory_after_one_of_each() <= warm);
}

#[test]
fn waiting_jobs_share_their_launches_and_a_bad_one_fails_alone() {
    const JOBS: u64 = 36;
    let folder = with_keys(&["cube"]);
    let rig = Rig::start(&folder, gpu_alone(AMPLE));
    let before = rig.launches();
    rig.proves_cube("cube/prove", 3);
    let alone = rig.launches() - before;

    for bad in [None, Some(20)] {
        let before = rig.launches();
        rig.set(Mode::Holding);
        let submit = |x| rig.submit("cube", &cube_witness(x, (Some(x) == bad).into()));
        let jobs: Vec<_> = (0..JOBS).map(submit).collect();
        for job in &jobs {
            until(|| rig.get(job).json(200)["status"] == "running");
        }
        rig.release();
        for (x, job) in (0..).zip(&jobs) {
            let outcome = rig.outcome(job);
            match Some(x) == bad {
                true => assert_eq!(outcome["status"], "failed"),
                false => assert_eq!(outcome["result"]["publicSignals"], cube_signals(x)),
            }
        }
        assert!(rig.launches() - before < JOBS as usize * alone * 3 / 4);
    }
}

#[test]
fn jobs_spread_over_the_devices_unless_they_are_pinned() {
    let folder = with_keys(&["cube"]);
    let rig = Rig::start(&folder, gpu_and_cpu(AMPLE));
    let ran = || [&gpu(), "cpu"].map(|device| rig.metric("device_jobs_total", device));
    rig.set(Mode::Holding);
    let first = rig.submit("cube", &cube_witness(1, 0));
    rig.await_held(1);
    rig.proves_cube("cube/prove", 2);
    assert_eq!(ran(), [0.0, 1.0]);
    rig.release();
    assert_eq!(rig.outcome(&first)["status"], "done");

    rig.proves_cube("cube/prove?device=CPU", 3);
    assert_eq!(ran(), [1.0, 2.0]);
    rig.proves_cube(&format!("cube/prove?device={}", gpu()), 4);
    assert_eq!(ran(), [2.0, 2.0]);
}

#[test]
fn the_least_recently_used_key_leaves_when_memory_is_short() {
    let names = ["a", "b", "c", "d", "e", "f", "g", "h"];
    let folder = with_keys(&names);
    // What a key reserves depends on the device.
    let mut rigs = (19..30).map(|log| Rig::start(&folder, gpu_alone(TIGHT + (1 << log))));
    let rig = rigs.find(|rig| rig.resident().len() >= 3).unwrap();
    let mut by_age = rig.resident();
    let fitting = by_age.len();
    assert!(fitting < names.len(), "{by_age:?}");

    // A wrong witness moves no key, and counts as a use.
    (rig.post("a/prove", WTNS, cube_witness(3, 1))).refuses(422, "not satisfy");
    assert_eq!(rig.metric("key_loads_total", ""), fitting as f64);
    assert_eq!(rig.metric("key_evictions_total", ""), 0.0);
    by_age.rotate_left(1);

    for name in ["h", "b"] {
        rig.proves_cube(&format!("{name}/prove"), 3);
        by_age.push(name.into());
        let resident = rig.resident();
        by_age.drain(..by_age.len() - resident.len());
        assert!(
            by_age.iter().all(|one| resident.contains(one)),
            "{resident:?}"
        );
        assert!(resident.len() >= 2, "{resident:?}");
    }
    assert!(rig.metric("key_evictions_total", "") >= 2.0);
    assert_eq!(rig.get("/healthz").json(200)["status"], "ok");
}

#[test]
fn keys_that_take_turns_on_a_device_lose_no_job() {
    let names = ["a", "b", "c"];
    let folder = with_keys(&names);
    let rig = Rig::start(&folder, gpu_alone(TIGHT));
    assert_eq!(rig.resident(), ["a"]);
    let submit = |x: u64| rig.submit(names[x as usize % 3], &cube_witness(x, 0));
    let jobs: Vec<_> = (0..9).map(submit).collect();
    for (x, job) in (0..).zip(&jobs) {
        assert_eq!(rig.outcome(job)["result"]["publicSignals"], cube_signals(x));
    }
    assert!(rig.metric("device_memory_bytes", "") <= TIGHT as f64);
}

#[test]
fn a_shortage_of_memory_is_no_failure_of_the_device() {
    let folder = with_keys(&["a", "b"]);
    let rig = Rig::start(&folder, gpu_alone(AMPLE));
    rig.set(Mode::ShortOnce);
    rig.proves_cube("a/prove", 3);
    assert_eq!(rig.resident(), ["a"]);
    // Now there is no key to remove.
    rig.set(Mode::ShortOnce);
    rig.proves_cube("a/prove", 4);
    assert_eq!(rig.get("/healthz").json(200)["status"], "ok");

    let rig = Rig::start(&folder, gpu_and_cpu(1000));
    rig.proves_cube("a/prove", 3);
    let pinned = rig.post(
        &format!("a/prove?device={}", gpu()),
        WTNS,
        cube_witness(3, 0),
    );
    pinned.refuses(503, "too little memory");
    assert_eq!(rig.get("/healthz").json(200)["status"], "ok");
}

#[test]
fn a_failed_device_is_reported_and_its_jobs_move_on() {
    let folder = with_keys(&["cube"]);
    let places = places(&folder, "cube");
    for fault in [Mode::FailingLaunches, Mode::WrongAnswers] {
        let rig = Rig::start(&folder, gpu_and_cpu(AMPLE).in_turn());
        rig.set(Mode::Holding);
        let submit = |x| rig.submit("cube", &cube_witness(x, 0));
        let jobs: Vec<_> = (0..places as u64 + 4).map(submit).collect();
        rig.await_held(CONCURRENCY);
        assert_eq!(rig.get("/healthz").json(200)["devices"]["cpu"], "standby");
        assert_eq!(rig.metric("device_jobs_total", "cpu"), 0.0);

        rig.release_into(fault);
        for (x, job) in (0..).zip(&jobs) {
            let outcome = rig.outcome(job);
            assert_eq!(
                outcome["result"]["publicSignals"],
                cube_signals(x),
                "{outcome}"
            );
        }
        let health = json!({"status": "degraded", "devices": {gpu(): "failed", "cpu": "standby"}});
        assert_eq!(rig.get("/healthz").json(200), health);
        assert_eq!(rig.metric("device_up", ""), 1.0);

        rig.set(Mode::Sound);
        rig.proves_cube("cube/prove", 3);
        assert_eq!(rig.metric("device_jobs_total", &gpu()), 0.0);
        let pinned = format!("cube/prove?device={}", gpu());
        (rig.post(&pinned, WTNS, cube_witness(3, 0))).refuses(503, "has failed");
    }

    let rig = Rig::start(&folder, gpu_alone(AMPLE));
    rig.set(Mode::FailingLaunches);
    (rig.post("cube/prove", WTNS, cube_witness(3, 0))).refuses(503, "has failed");
    assert_eq!(rig.get("/healthz").json(503)["status"], "failed");
}
