//! Devices that are small, or that fail.

use ark_bn254::Bn254;
use proofmill::device::Error::OutOfMemory;
use proofmill::msm::Options;
use proofmill::plonk::{Error, Prover, ZkeyFile};
use proofmill_testkit::{accelerator, accelerator_name, is_real_gpu};

use crate::groth16::cases::unshared;
use crate::groth16::saboteur::{ALL, Saboteur, flip_bits};
use crate::plonk::cases::{VARIANTS, assert_proves, dense, prover, section, to_bytes};

#[test]
fn a_budget_at_the_floor_proves_and_one_below_it_is_told_the_floor() {
    let with_budget = |bytes| unshared(&accelerator_name()).with_memory(bytes);
    for variant in VARIANTS {
        let (key, witness) = dense(variant, if is_real_gpu(&accelerator()) { 18 } else { 9 });
        let need = |budget| match Prover::new(&with_budget(budget), &key, &Options::default()) {
            Err(Error::Device(OutOfMemory { needed, .. })) => needed,
            _ => panic!("{budget} bytes were enough"),
        };
        let floor = need(1000);
        assert_eq!(need(floor - 1), floor);
        let devices = with_budget(floor);
        assert_proves(&prover(&devices, &key), &witness);
        assert!(devices.memory_use().peak <= floor);
    }
}

#[test]
fn a_device_that_errs_is_left_or_blamed_and_never_believed() {
    for variant in VARIANTS {
        let (key, witness) = dense(variant, 4);
        let faults: [fn(&Saboteur); 2] = [
            |saboteur| saboteur.fail_launches(ALL),
            |saboteur| saboteur.corrupt_downloads(ALL, flip_bits),
        ];
        for fault in faults {
            let (saboteur, devices) = Saboteur::on_first_device();
            let with_standby = prover(&devices, &key);
            fault(&saboteur);
            assert_proves(&with_standby, &witness);
            assert!(with_standby.devices().starts_with("cpu"));

            let (saboteur, devices) = Saboteur::on_named_device();
            let alone = prover(&devices, &key);
            fault(&saboteur);
            assert!(matches!(alone.prove(&witness), Err(Error::Device(_))));
        }
    }
}

#[test]
fn a_changed_coefficient_is_refused_with_the_key() {
    for variant in VARIANTS {
        let clean = to_bytes(&dense(variant, 4).0);
        for polynomial in 7..=12 {
            let mut bytes = clean.clone();
            let at = section(&bytes, polynomial);
            bytes[at + 32] ^= 1;
            let file = ZkeyFile::from_bytes("key", bytes.into()).unwrap();
            let message = file.parse::<Bn254>().err().unwrap().to_string();
            assert!(message.contains("do not give its values"), "{message}");
        }
    }
}

#[test]
fn a_damaged_key_is_blamed_and_the_device_is_kept() {
    for (variant, powers) in VARIANTS.into_iter().zip([14, 16]) {
        let (key, witness) = dense(variant, 4);
        let mut bytes = to_bytes(&key);
        let at = section(&bytes, powers);
        bytes[at + 64..at + 192].rotate_left(64);
        let key = ZkeyFile::from_bytes("key", bytes.into())
            .unwrap()
            .parse::<Bn254>()
            .unwrap();
        let prover = prover(&Saboteur::on_first_device().1, &key);
        assert!(matches!(prover.prove(&witness), Err(Error::DamagedKey)));
        assert!(!prover.devices().starts_with("cpu"));
    }
}
