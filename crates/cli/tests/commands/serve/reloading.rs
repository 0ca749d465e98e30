//! Changes to the folder under a running service.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::fs::symlink;
use std::sync::LazyLock;

use proofmill_testkit::assert_snarkjs_verifies;
use serde_json::{Value, json};

use crate::folder::{EXPORT, Folder, Outcome};
use crate::serve::client::{Client, JSON, WTNS, cube_signals, cube_witness, until};
use crate::serve::process::{COUNTING, Process, counting_to, with_generator, with_keys};
use crate::serve::rig::{AMPLE, Mode, Rig, gpu_alone};

/// A key's file, and its verification key.
struct Version {
    zkey: Vec<u8>,
    verification_key: Value,
}

impl Version {
    fn of(folder: &Folder) -> Self {
        Self {
            zkey: folder.read("circuit.zkey"),
            verification_key: folder.json("verification_key.json"),
        }
    }

    #[track_caller]
    fn await_served(&self, client: &Client) {
        until(|| served_key(client) == self.verification_key);
    }
}

static FIRST: LazyLock<Version> = LazyLock::new(|| Version::of(&Folder::cube()));
/// Another key for the cube.
static SECOND: LazyLock<Version> = LazyLock::new(|| {
    let folder = Folder::cube();
    folder.remove("circuit.zkey");
    let setup = "groth16 dev-setup circuit.r1cs circuit.zkey --device cpu";
    folder.run(setup).succeeds();
    folder.run(EXPORT).succeeds();
    Version::of(&folder)
});

fn served_key(client: &Client) -> Value {
    client.get("/v1/circuits/cube/verification-key").json(200)
}

fn listing(client: &Client, name: &str) -> Value {
    let circuits = client.get("/v1/circuits").json(200);
    let mut circuits = circuits.as_array().unwrap().iter();
    let found = circuits.find(|circuit| circuit["name"] == name);
    found.cloned().unwrap_or_default()
}

#[track_caller]
fn await_reload_error(client: &Client, phrase: &str) {
    let error = || listing(client, "cube")["reloadError"].to_string();
    until(|| error().contains(phrase));
    assert!(error().starts_with("\"cube."), "{}", error());
}

fn is_valid(client: &Client, proved: &Value) -> bool {
    let verdict = client.post("cube/verify", JSON, proved.to_string());
    verdict.json(200)["valid"] == true
}

#[test]
fn a_key_is_taken_up_however_it_is_replaced_and_the_old_one_is_freed() {
    let service = Process::cube("");
    let folder = &service.folder;
    folder.write("keys/cube.zkey", &FIRST.zkey);
    service.await_line(&["Serving \"cube\""]);
    let mut proved = service.proves_cube("cube/prove", 3);
    assert_eq!(service.metric("key_loads_total", ""), 1.0);

    let in_place = |bytes: &[u8]| folder.write("keys/cube.zkey", bytes);
    let rename = |from, to| fs::rename(folder.path(from), folder.path(to)).unwrap();
    let by_renaming = |bytes: &[u8]| {
        folder.write("keys/.new", bytes);
        rename("keys/.new", "keys/cube.zkey");
    };
    let with_the_old_time = |bytes: &[u8]| {
        let file = File::open(folder.path("keys/cube.zkey")).unwrap();
        let modified = file.metadata().unwrap().modified().unwrap();
        in_place(bytes);
        file.set_modified(modified).unwrap();
    };
    // Kubernetes links each file through `..data`, and swaps that link.
    let swap_data = |bytes: &[u8]| {
        let version = format!("..{}", folder.path("keys").read_dir().unwrap().count());
        folder.create_folder(&format!("keys/{version}"));
        folder.write(&format!("keys/{version}/cube.zkey"), bytes);
        symlink(version, folder.path("keys/..new")).unwrap();
        rename("keys/..new", "keys/..data");
    };
    let by_a_link = |bytes: &[u8]| {
        swap_data(bytes);
        folder.remove("keys/cube.zkey");
        symlink("..data/cube.zkey", folder.path("keys/cube.zkey")).unwrap();
    };
    type Replace<'a> = &'a dyn Fn(&[u8]);
    let ways: [Replace; 5] = [
        &in_place,
        &by_renaming,
        &with_the_old_time,
        &by_a_link,
        &swap_data,
    ];
    for (replace, version) in ways.iter().zip([&SECOND, &FIRST].iter().cycle()) {
        replace(&version.zkey);
        service.proves_cube("cube/prove", 3);
        version.await_served(&service);
        assert!(!is_valid(&service, &proved));
        proved = service.proves_cube("cube/prove", 3);
        assert!(is_valid(&service, &proved));
    }
    let [public, proof] = ["publicSignals", "proof"].map(|name| proved[name].to_string());
    assert_snarkjs_verifies(&SECOND.verification_key.to_string(), &public, &proof);
    until(|| service.private_copies() == 1);
}

#[test]
fn a_damaged_file_never_displaces_a_working_circuit() {
    let service = Process::start(with_generator(), "");
    let folder = &service.folder;
    let still_works = |phrase| {
        await_reload_error(&service, phrase);
        assert_eq!(served_key(&service), FIRST.verification_key);
        (service.post("cube/prove", JSON, folder.read("input.json"))).json(200);
        assert_eq!(service.metric("reload_failed", "cube"), 1.0);
    };
    // A key ends with its list H and then its contributions, of which this one has none.
    let whole = &SECOND.zkey;
    let end_of_points = whole.len() - (12 + 64 + 4);
    let mut flipped = whole.clone();
    flipped[end_of_points - 40] ^= 1;
    let mut with_a_hole = whole.clone();
    with_a_hole[end_of_points - 4 * 64..end_of_points].fill(0);
    for (bytes, phrase) in [
        (&[][..], "is empty"),
        (&flipped, "is not on the curve"),
        (&with_a_hole, "has zeros"),
        (&whole[..1000], "is cut short"),
    ] {
        folder.write("keys/cube.zkey", bytes);
        still_works(phrase);
    }

    // The key is completed, but its generator is now half written.
    let wasm = folder.read("keys/cube.wasm");
    folder.write("keys/cube.wasm", &wasm[..wasm.len() / 2]);
    let key = File::options()
        .append(true)
        .open(folder.path("keys/cube.zkey"));
    key.unwrap().write_all(&whole[1000..]).unwrap();
    still_works("cube.wasm");
    folder.remove("keys/cube.wasm");
    Outcome::of(&mut folder.tool("mkfifo", "keys/cube.wasm")).succeeds();
    still_works("not a regular file");

    folder.remove("keys/cube.wasm");
    folder.write("keys/cube.wasm", wasm);
    SECOND.await_served(&service);
    assert_eq!(listing(&service, "cube")["reloadError"], Value::Null);
    assert_eq!(service.log().matches("is cut short").count(), 1);
}

#[test]
fn a_key_its_generator_and_its_names_may_arrive_one_after_another() {
    let service = Process::start(with_generator(), "");
    let folder = &service.folder;
    let other = Folder::compiled("no_public", "bn128");
    (other.run("groth16 dev-setup circuit.r1cs circuit.zkey --device cpu")).succeeds();
    let prove = |inputs: &[u8]| service.post("cube/prove", JSON, inputs);

    folder.write("keys/cube.zkey", other.read("circuit.zkey"));
    await_reload_error(&service, "cube.wasm: has 5 values");
    prove(&folder.read("input.json")).json(200);
    folder.write("keys/cube.wasm", other.read("circuit_js/circuit.wasm"));
    until(|| listing(&service, "cube")["publicSignals"] == 0);
    let proved = prove(&other.read("input.json")).json(200);
    assert_eq!(proved["publicSignals"], json!([]));

    let [wasm, symbols] = &*COUNTING;
    folder.write("keys/cube.wasm", wasm);
    await_reload_error(&service, "cube.wasm: has 5 values");
    prove(&other.read("input.json")).json(200);
    folder.write("keys/cube.zkey", &FIRST.zkey);
    FIRST.await_served(&service);
    prove(counting_to(3).as_bytes()).json(200);

    let incomplete = br#"{"offset": 5}"#;
    prove(incomplete).refuses(422, "a signal of 1 value");
    folder.write("keys/cube.sym", symbols);
    until(|| prove(incomplete).text.contains("theSecretCubeRoot"));
}

#[test]
fn circuits_come_and_go_and_an_accepted_job_outlives_its_files() {
    let service = Process::start(with_generator(), "");
    let folder = &service.folder;
    let witness = cube_witness(3, 0);
    service.proves_cube("bare/prove", 3);
    let mut upload = service.begin_upload("bare", witness.len());
    service.await_unfinished(1);

    folder.remove("keys/bare.zkey");
    folder.remove("keys/cube.wasm");
    folder.write("keys/new.zkey", &SECOND.zkey);
    until(|| listing(&service, "new")["residentOn"] == json!(["cpu"]));
    service.proves_cube("new/prove", 3);
    until(|| listing(&service, "cube")["takesInputs"] == false);
    until(|| listing(&service, "bare").is_null());
    (service.post("bare/prove", WTNS, &witness)).refuses(404, "no such circuit");

    upload.write_all(&witness).unwrap();
    let mut answer = String::new();
    upload.read_to_string(&mut answer).unwrap();
    let proved = serde_json::from_str(answer.split_once("\r\n\r\n").unwrap().1).unwrap();
    assert!(is_valid(&service, &proved));
    until(|| !service.get("/metrics").text.contains("bare"));
    until(|| service.private_copies() == 2);

    fs::rename(folder.path("keys"), folder.path("elsewhere")).unwrap();
    service.await_line(&["keys: cannot be listed"]);
    service.proves_cube("cube/prove", 3);
}

#[test]
fn jobs_finish_under_the_key_that_accepted_them_and_then_it_leaves_the_device() {
    let folder = with_keys(&["cube"]);
    let rig = Rig::start(&folder, gpu_alone(AMPLE));
    let memory = || rig.metric("device_memory_bytes", "");
    rig.set(Mode::Holding);
    // Some are running and some are queued.
    let submit = |x| rig.submit("cube", &cube_witness(x, 0));
    let jobs: Vec<_> = (0..14).map(submit).collect();
    until(|| rig.get(&jobs[0]).json(200)["status"] == "running");
    folder.write("keys/cube.zkey", &SECOND.zkey);
    SECOND.await_served(&rig);
    rig.release();
    let results = Vec::from_iter(jobs.iter().map(|job| rig.outcome(job)["result"].clone()));
    assert!(!results.iter().any(|proved| is_valid(&rig, proved)));
    assert!(is_valid(&rig, &rig.proves_cube("cube/prove", 3)));

    folder.write("keys/cube.zkey", &FIRST.zkey);
    FIRST.await_served(&rig);
    for (x, proved) in (0..).zip(&results) {
        assert_eq!(proved["publicSignals"], cube_signals(x));
        assert!(is_valid(&rig, proved));
    }
    until(|| rig.resident() == ["cube"]);
    // Working memory stays with the device, so the measure is whether one more reload adds any.
    let with_one_key = memory();
    folder.write("keys/cube.zkey", &SECOND.zkey);
    SECOND.await_served(&rig);
    until(|| rig.resident() == ["cube"]);
    until(|| memory() <= with_one_key);
    assert_eq!(rig.metric("key_evictions_total", ""), 0.0);
}
