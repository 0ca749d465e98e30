//! The library's ceremony, from files to files, when a device miscalculates or memory is short.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ark_bn254::{Bn254, Fr};
use proofmill::Devices;
use proofmill::ceremony::{Ceremony, Check, Contributor};
use proofmill_device::{Device, DevicesExt, Faults};
use proofmill_formats::mapping::Scratch;
use proofmill_formats::{PreparedPtauExt, PtauFile, R1cs};
use proofmill_groth16::{InitialZkey, Setup};
use proofmill_testkit::{accelerator_name, cpu};

const CUBE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../examples/cube");

/// Exchanges the first two points of G2, or two pairs of G1, and counts how often.
#[derive(Default)]
struct Swapper(AtomicUsize);

impl Faults for Swapper {
    fn after_download(&self, bytes: &mut [u8]) {
        if let Some(points) = bytes.get_mut(..256) {
            points.rotate_left(128);
            self.0.fetch_add(1, Ordering::Relaxed);
        }
    }
}

fn faulty(names: &str) -> (Arc<Swapper>, Devices) {
    let swapper = Arc::new(Swapper::default());
    let devices = names.parse::<Devices>().unwrap().in_turn();
    (swapper.clone(), devices.with_faults(swapper))
}

#[test]
fn a_faulty_device_s_contribution_is_never_written_and_the_next_device_s_is() {
    let folder = tempfile::tempdir().unwrap();
    let [fresh, new] = ["fresh.ptau", "new.ptau"].map(|name| folder.path().join(name));
    let on_cpu = Ceremony::new(&cpu());
    on_cpu.new_ptau("BN254", 3, &fresh).unwrap();
    let error = on_cpu.verify_ptau(&fresh).unwrap_err();
    assert_eq!(
        (error.file(), error.failed_check()),
        (fresh.to_str(), Some(&Check::NoContribution))
    );

    let who = Contributor::new("Ada", b"");
    let contribute =
        |names: &str| Ceremony::new(&faulty(names).1).contribute_to_ptau(&fresh, &new, &who);
    let error = contribute(&accelerator_name()).unwrap_err();
    assert!(
        error.file().is_none() && error.to_string().contains("was not written"),
        "{error}"
    );
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    let made = contribute(&format!("{},cpu", accelerator_name())).unwrap();
    assert_eq!(on_cpu.verify_ptau(&new).unwrap().contributions, [made]);
}

#[test]
fn a_sound_key_is_not_blamed_for_a_faulty_device() {
    let folder = tempfile::tempdir().unwrap();
    let [fresh, new, prepared, key] = ["0", "1", "2", "key"].map(|name| folder.path().join(name));
    let circuit = format!("{CUBE}/circuit.r1cs");
    let on_cpu = Ceremony::new(&cpu());
    on_cpu.new_ptau("bn128", 3, &fresh).unwrap();
    on_cpu
        .contribute_to_ptau(fresh, &new, &Contributor::new("", b""))
        .unwrap();
    on_cpu.prepare_ptau(new, &prepared).unwrap();
    let constraints = proofmill::formats::R1csFile::open(&circuit).unwrap();
    let constraints = constraints.parse::<Bn254>().unwrap();
    let ptau = PtauFile::open(&prepared).unwrap();
    let first = proofmill::groth16::setup::<Bn254>(&cpu(), &constraints, &ptau, &|_| ());
    first
        .unwrap()
        .write(&mut std::fs::File::create(&key).unwrap())
        .unwrap();

    let (swapper, devices) = faulty(&accelerator_name());
    Ceremony::new(&devices)
        .verify_zkey(circuit, prepared, key)
        .unwrap();
    assert!(swapper.0.load(Ordering::Relaxed) > 0);
}

/// Takes all the memory that scratch lists may have, without touching it.
fn fill_scratch_memory() -> Vec<Scratch> {
    let is_in_file = |scratch: &Scratch| {
        let start = format!("{:x}-", scratch.as_ptr().addr());
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
        (maps.lines()).any(|line| line.starts_with(&start) && line.ends_with("(deleted)"))
    };
    let mut held = Vec::new();
    for size in [1 << 24, 1 << 18, 1 << 12, 1 << 7] {
        let lists = std::iter::repeat_with(|| Scratch::new(size));
        held.extend(lists.take_while(|it| !is_in_file(it)).take(100));
    }
    assert!(held.iter().map(|it| it.len()).sum::<usize>() < 1 << 30);
    held
}

#[test]
fn a_first_key_is_the_same_in_batches_of_any_size_and_outside_memory() {
    let folder = tempfile::tempdir().unwrap();
    let [fresh, new, prepared] = ["0", "1", "2"].map(|name| folder.path().join(name));
    let devices = cpu();
    let on_cpu = Ceremony::new(&devices);
    on_cpu.new_ptau("bn128", 5, &fresh).unwrap();
    let who = Contributor::new("", b"");
    on_cpu.contribute_to_ptau(fresh, &new, &who).unwrap();
    on_cpu.prepare_ptau(&new, &prepared).unwrap();
    let [new, prepared] = [new, prepared].map(|path| PtauFile::open(path).unwrap());

    // Wires at the ends of words and of tasks, in many rows each, and some with no term or with zeros.
    let wires = [0, 1, 63, 64, 4095, 4096, 4097, 8191, 12_300];
    let side = |seed: usize| {
        let weight = |at: usize| Fr::from(at as u64 % 5) - Fr::from(2);
        let term = |at: usize| (wires[(at + seed / 7) % 9], weight(at));
        Vec::from_iter((seed..seed + seed % 4).map(term))
    };
    let rows = Vec::from_iter((0..28).map(|row| [0, 1, 2].map(|at| side(3 * row + at))));
    let circuit = R1cs::new(12_301, 2, &rows).unwrap();
    let bytes = |key: InitialZkey<Bn254>| {
        let mut bytes = Vec::new();
        key.write(&mut bytes).unwrap();
        bytes
    };
    let whole = |ptau| bytes(proofmill::groth16::setup(&devices, &circuit, ptau, &|_| ()).unwrap());
    let expected = whole(&prepared);
    for terms in [1, 7, 50] {
        let setup = Setup::in_batches_of(terms, &circuit, prepared.prepared(5).unwrap());
        let points = setup.sum(&Device::Cpu, &|_| ()).unwrap();
        assert!(bytes(setup.finish(points)) == expected, "{terms}");
    }
    let _held = fill_scratch_memory();
    assert!(whole(&prepared) == expected && whole(&new) == expected);
}

#[test]
fn scratch_is_in_memory_where_there_is_no_temporary_folder() {
    const MISSING: &str = "/missing";
    if std::env::temp_dir() == std::path::Path::new(MISSING) {
        let mut scratch = Scratch::new(1 << 30);
        scratch[(1 << 30) - 1] = 7;
        return assert_eq!(scratch[(1 << 30) - 2..], [0, 7]);
    }
    let mut again = std::process::Command::new(std::env::current_exe().unwrap());
    again
        .arg("scratch_is_in_memory_where")
        .env("TMPDIR", MISSING);
    let report = String::from_utf8(again.output().unwrap().stdout).unwrap();
    assert!(report.contains("ok. 1 passed"), "{report}");
}
