//! A ceremony's file of any kind: verified, contributed to, or imported.
#![no_main]

use std::sync::LazyLock;

use proofmill_ceremony::phase1::{self, Ptau};
use proofmill_ceremony::phase2::{self, History};
use proofmill_ceremony::{Contributor, Job};
use proofmill_device::Devices;
use proofmill_formats::{CurveId, Source};
use proofmill_fuzz::{Outcome, is_sampled, on_curve};
use proofmill_groth16::zkey_sections::CONTRIBUTIONS;
use proofmill_groth16::{ZkeyFile, ZkeyFileExt};

const KEY: &[u8] = include_bytes!("../../examples/cube/circuit.zkey");
static CPU: LazyLock<Devices> = LazyLock::new(Devices::cpu);

fn read(bytes: &[u8]) -> Outcome {
    let source = Source::new("input", bytes.to_vec());
    let job = Job {
        beacon_limit: 10,
        ..Job::new(&CPU)
    };
    let who = Contributor::beacon("", "01", 10)?;
    let out = &mut Vec::new();
    if bytes.starts_with(b"ptau") {
        let ptau = Ptau::open(&source)?;
        on_curve!(ptau.curve(), E => ptau.records::<E>()?.iter().for_each(|record| _ = record.response_hash()));
        phase1::truncate(&job, &ptau, 1, out)?;
        // The first challenge of a large ceremony rightly takes long, however small the file.
        if is_sampled(bytes) && ptau.ceremony_power() < 10 {
            _ = phase1::verify(&job, &ptau);
            phase1::contribute(&job, &ptau, &who, &mut Vec::new())?;
        }
    } else if bytes.starts_with(b"zkey") {
        let file = ZkeyFile::from_bytes("input", source.bytes.clone())?;
        on_curve!(file.curve(), E => History::<E>::read(file.section(CONTRIBUTIONS)?)?.write(out)?);
        if is_sampled(bytes) {
            phase2::contribute(&job, &source, &who, out)?;
        }
    } else {
        // These have no header, and their lengths rule out all readers but one.
        let mut fresh = Vec::new();
        phase1::create(&job, CurveId::Bn254, 1, &mut fresh)?;
        let fresh = Ptau::open(&Source::new("fresh", fresh))?;
        _ = phase1::import_response(&job, &fresh, &source, "", true, out);
        _ = phase1::contribute_to_challenge(&job, CurveId::Bn254, &source, &who, out);
        phase2::import_bellman(&job, &Source::new("cube", KEY), &source, "", out)?;
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| proofmill_fuzz::run(read, bytes));
