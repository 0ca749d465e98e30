//! The library's ceremony, from files to files, when a device miscalculates.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use proofmill::Devices;
use proofmill::ceremony::{Ceremony, Check, Contributor};
use proofmill_device::{DevicesExt, Faults};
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
    let constraints = constraints.parse::<ark_bn254::Bn254>().unwrap();
    let ptau = proofmill::formats::PtauFile::open(&prepared).unwrap();
    let first = proofmill::groth16::setup::<ark_bn254::Bn254>(&cpu(), &constraints, &ptau, &|_| ());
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
