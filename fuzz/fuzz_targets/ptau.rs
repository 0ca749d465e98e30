//! A ceremony: its powers as KZG reads them, its bases for each domain, and a setup.
#![no_main]

use ark_bn254::Bn254;
use proofmill_device::Devices;
use proofmill_engine::typed::groth16::setup;
use proofmill_formats::{PreparedPtauExt, PtauFile};
use proofmill_fuzz::{Outcome, cube, is_sampled, on_curve};

fn read(bytes: &[u8]) -> Outcome {
    let file = PtauFile::from_bytes("input", bytes.to_vec().into())?;
    // The last byte picks the sizes, some of them past what the file has.
    let choice = bytes[bytes.len() - 1];
    on_curve!(file.curve(), E => {
        _ = file.parse::<E>(usize::from(choice / 8));
        _ = file.prepared::<E>(u32::from(choice % 8));
    });
    if is_sampled(bytes) {
        let key = setup::<Bn254>(&Devices::cpu(), &cube(), &file, &|_| ())?;
        key.write(&mut std::io::sink())?;
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| proofmill_fuzz::run(read, bytes));
