//! `groth16 setup` against snarkjs's, byte for byte.

use std::fs::File;
use std::os::unix::fs::FileExt;

use proofmill_testkit::accelerator_name;

use crate::folder::{EXPORT, Folder, Outcome, PROGRAM, PROVE, VERIFY};
use crate::sections::{HEADING_BYTES, Sections};

const SET_UP: &str = "groth16 setup circuit.r1cs pot.ptau ours.zkey";

/// Writes `pot.ptau`. The benchmark also checks its own key against the ceremony's secrets.
fn throwaway(folder: &Folder, power: u32) {
    let line = format!("bench setup --r1cs circuit.r1cs --power {power} --save pot.ptau");
    let outcome = folder.run(&format!("{line} --runs 1 --device cpu"));
    outcome.succeeds().prints(&["results checked", "setup"]);
}

#[track_caller]
fn agrees(folder: &Folder, devices: &[&str]) -> Outcome {
    let theirs = folder.snarkjs("groth16 setup circuit.r1cs pot.ptau theirs.zkey");
    let hash = theirs.stdout.lines().filter(|line| line.starts_with('\t'));
    let hash: Vec<_> = hash.map(str::trim).collect();
    assert_eq!(hash.len(), 4);
    let outcomes = devices.iter().map(|device| {
        folder.write("ours.zkey", "");
        let outcome = folder.run(&format!("{SET_UP} --device {device}"));
        let outcome = outcome.succeeds().logs(&hash);
        assert!(
            folder.read("ours.zkey") == folder.read("theirs.zkey"),
            "{device}"
        );
        outcome
    });
    outcomes.reduce(|_, last| last).unwrap()
}

/// Adds unused wires and empty constraints to the cube, which makes a large key of few sums.
fn pad_cube(folder: &Folder, wires: u32, constraints: u32) {
    let mut circuit = Sections::of(&folder.read("circuit.r1cs"));
    circuit
        .get(2)
        .extend(vec![0; 12 * (constraints as usize - 2)]);
    circuit.get(3).resize(8 * wires as usize, 0);
    circuit.get(1)[36..40].copy_from_slice(&wires.to_le_bytes());
    folder.write("circuit.r1cs", circuit.with_number(1, 60, constraints));
}

#[test]
fn snarkjs_carries_on_from_our_key() {
    let folder = Folder::cube();
    folder.snarkjs("powersoftau new bn128 4 fresh.ptau");
    folder.snarkjs("powersoftau prepare phase2 fresh.ptau pot.ptau");
    agrees(&folder, &["cpu", &accelerator_name()]).logs(&["tau have had no contribution"]);

    folder.snarkjs("powersoftau contribute fresh.ptau contributed.ptau -e=test");
    folder.snarkjs("powersoftau prepare phase2 contributed.ptau pot.ptau");
    assert!(!agrees(&folder, &["cpu"]).stderr.contains("warning"));

    folder.snarkjs("zkey contribute ours.zkey circuit.zkey -e=test");
    folder
        .snarkjs("zkey verify circuit.r1cs pot.ptau circuit.zkey")
        .prints(&["ZKey Ok!"]);
    folder.run(EXPORT).succeeds();
    folder.proves("");
    folder.snarkjs(VERIFY);
}

#[test]
fn keys_of_every_shape_are_those_of_snarkjs() {
    for (name, curve, power) in [
        ("long_rows", "bn128", 9),
        ("bits", "bls12381", 10),
        ("linear", "bn128", 4),
        ("no_private", "bls12381", 3),
        ("no_public", "bn128", 2),
    ] {
        let folder = Folder::compiled(name, curve);
        throwaway(&folder, power);
        agrees(&folder, &["cpu", &accelerator_name()]);
    }
}

fn agrees_at_size(curve: &str, log_size: u32, power: u32) {
    let folder = Folder::compiled("cube", curve);
    pad_cube(&folder, 5, (1 << log_size) - 3);
    throwaway(&folder, power);
    agrees(&folder, &["cpu"]);
}

/// From 2^15 rows up, snarkjs hashes one point too many. A ceremony of just that size lacks it.
#[test]
fn the_circuit_hash_has_the_quirks_of_snarkjs() {
    agrees_at_size("bn128", 15, 15);
}

#[test]
fn the_circuit_hash_has_those_quirks_only_where_snarkjs_does() {
    agrees_at_size("bn128", 14, 14);
    agrees_at_size("bn128", 15, 16);
    agrees_at_size("bls12381", 15, 15);
}

#[test]
fn the_throwaway_ceremony_is_prepared_as_snarkjs_would_prepare_it() {
    let folder = Folder::cube();
    throwaway(&folder, 3);
    let mut unprepared = Sections::of(&folder.read("pot.ptau"));
    unprepared.list.retain(|(id, _)| *id < 12);
    folder.write("unprepared.ptau", unprepared.bytes());
    folder.snarkjs("powersoftau prepare phase2 unprepared.ptau theirs.ptau");
    assert!(folder.read("pot.ptau") == folder.read("theirs.ptau"));
}

#[test]
fn an_unfit_ceremony_is_refused_before_a_device_is_opened() {
    let folder = Folder::cube();
    throwaway(&folder, 3);
    let whole = folder.read("pot.ptau");
    let refuses = |ptau: &[u8], phrases: &[&str]| {
        folder.write("pot.ptau", ptau);
        let outcome = folder.refuses(&format!("{SET_UP} --device cuda:99"), 2, phrases);
        outcome.logs(&["error: pot.ptau: "]);
    };

    let sections = Sections::of(&whole);
    let mut end = HEADING_BYTES;
    for (id, contents) in &sections.list {
        end += HEADING_BYTES + contents.len();
        refuses(
            &whole[..end - 1],
            &["is cut short", &format!("section {id} (")],
        );
    }
    // A point that the setup reads in each section, and the size of one.
    let used = [
        (2, 14, 64),
        (4, 0, 64),
        (5, 0, 64),
        (6, 0, 128),
        (12, 7, 64),
        (12, 30, 64),
    ];
    for (id, index, size) in used
        .into_iter()
        .chain([(13, 14, 128), (14, 9, 64), (15, 14, 64)])
    {
        let place = format!("point {index} of section {id} (");
        let mut damaged = sections.clone();
        damaged.get(id)[index * size] ^= 1;
        refuses(&damaged.bytes(), &[&place, "is not on the curve"]);
        damaged.get(id)[index * size..][..size].fill(0);
        refuses(&damaged.bytes(), &[&place, "is the identity"]);
    }
    refuses(&folder.read("circuit.zkey"), &["is a proving key"]);

    pad_cube(&folder, 5, 6);
    refuses(&whole, &["has the power 3", "power 4 or more"]);
    folder.write(
        "circuit.r1cs",
        Folder::compiled("cube", "bls12381").read("circuit.r1cs"),
    );
    refuses(&whole, &["is for the curve bn128, but bls12381"]);
}

#[test]
fn sections_beyond_4_gib_are_read() {
    const HOLE: u64 = 5 << 30;
    let folder = Folder::cube();
    throwaway(&folder, 3);
    folder.run(SET_UP).succeeds();
    let expected = folder.read("ours.zkey");
    let mut ptau = folder.read("pot.ptau");

    // An unknown section goes first, and the file system stores none of it.
    ptau[8] += 1;
    let (start, sections) = ptau.split_at(HEADING_BYTES);
    let start = [start, &99u32.to_le_bytes(), &HOLE.to_le_bytes()].concat();
    let file = File::create(folder.path("pot.ptau")).unwrap();
    file.write_all_at(&start, 0).unwrap();
    file.write_all_at(sections, start.len() as u64 + HOLE)
        .unwrap();
    folder.write("ours.zkey", "");
    folder.run(SET_UP).succeeds();
    assert!(folder.read("ours.zkey") == expected);
}

/// The manual promises the key's size and a quarter more, beside working space.
#[test]
fn memory_stays_near_the_size_of_the_key() {
    let folder = Folder::cube();
    throwaway(&folder, 3);
    let wires = 1 << 19;
    pad_cube(&folder, wires, 2);
    let key_bytes = 5 * 64 * u64::from(wires);
    let limit = key_bytes * 5 / 4 + (64 << 20);
    let line = format!("--data={limit} {PROGRAM} {SET_UP} --device cpu");
    Outcome::of(folder.tool("prlimit", &line).env("RAYON_NUM_THREADS", "2")).succeeds();
    assert!(folder.path("ours.zkey").metadata().unwrap().len() > key_bytes);
}

/// The key has 160 MiB, and the limit leaves out only mapped files.
#[test]
fn proving_holds_the_witness_and_no_copy_of_the_key() {
    let folder = Folder::cube();
    let wires = 1u32 << 19;
    throwaway(&folder, 3);
    pad_cube(&folder, wires, 2);
    folder.remove("circuit.zkey");
    let set_up = "groth16 setup circuit.r1cs pot.ptau circuit.zkey --device cpu";
    folder.run(set_up).succeeds();
    folder.run(EXPORT).succeeds();
    let witness_bytes = 32 * wires as usize;
    let mut witness = Sections::of(&folder.read("witness.wtns"));
    witness.get(2).resize(witness_bytes, 0);
    folder.write("witness.wtns", witness.with_number(1, 36, wires));

    let limit = witness_bytes + (64 << 20);
    let line = format!("--data={limit} {PROGRAM} {PROVE} --device cpu --threads 2");
    folder.proves_by(&mut folder.tool("prlimit", &line));
}
