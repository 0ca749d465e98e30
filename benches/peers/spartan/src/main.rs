//! Prints a table of the `spartan` crate's SNARK and of Shockwave, on synthetic circuits of one shape.

use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use ark_bn254::Fr;
use libspartan::{Instance, SNARK, SNARKGens};
use merlin::Transcript;
use proofmill_device::Devices;
use proofmill_shockwave::{PreparedCircuit, synthetic, verify};

const USAGE: &str = "usage: versus-spartan LOG_SIZE [DEVICE...]";
/// As many as Shockwave's synthetic circuit has.
const PUBLIC: usize = 10;

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    let result = work();
    (result, start.elapsed().as_secs_f64() * 1e3)
}

fn print_row(prover: &str, [index, prove, verify]: [f64; 3], proof_bytes: usize) {
    println!("| {prover} | {index:.0} | {prove:.1} | {verify:.1} | {proof_bytes} |");
}

fn spartan(log_size: u32) -> Result<()> {
    let size = 1 << log_size;
    let (circuit, private, public) = Instance::produce_synthetic_r1cs(size, size, PUBLIC);
    let generators = SNARKGens::new(size, size, PUBLIC, size);
    let transcript = || Transcript::new(b"versus-spartan");
    let ((key, index), index_ms) = timed(|| SNARK::encode(&circuit, &generators));
    let (proof, prove_ms) = timed(|| {
        let transcript = &mut transcript();
        SNARK::prove(
            &circuit,
            &key,
            &index,
            private,
            &public,
            &generators,
            transcript,
        )
    });
    let (verdict, verify_ms) =
        timed(|| proof.verify(&key, &public, &mut transcript(), &generators));
    verdict.map_err(|error| anyhow!("spartan refused its own proof: {error:?}"))?;
    let proof_bytes = bincode::serialize(&proof)?.len();
    print_row("spartan 0.9", [index_ms, prove_ms, verify_ms], proof_bytes);
    Ok(())
}

fn shockwave(log_size: u32, devices: &Devices) -> Result<()> {
    let (circuit, witness) = synthetic::<Fr>(log_size)?;
    // A first index and proof compile the kernels, and a second proof finds its memory pooled.
    PreparedCircuit::new(devices, &circuit)?.prove(&witness)?;
    let (prover, index_ms) = timed(|| PreparedCircuit::new(devices, &circuit));
    let prover = prover?;
    prover.prove(&witness)?;
    let (proof, prove_ms) = timed(|| prover.prove_unverified(&witness));
    let proof = proof?;
    let (verdict, verify_ms) = timed(|| verify(prover.key(), &witness[1..=PUBLIC], &proof));
    verdict?;
    let name = format!("Shockwave on {}", devices.start()?);
    print_row(
        &name,
        [index_ms, prove_ms, verify_ms],
        proof.as_bytes().len(),
    );
    Ok(())
}

fn main() -> Result<()> {
    let mut words = std::env::args().skip(1);
    let log_size = words.next().and_then(|word| word.parse().ok());
    let log_size = (log_size.filter(|size| (4..=26).contains(size))).context(USAGE)?;
    let devices = words
        .map(|word| word.parse())
        .collect::<Result<Vec<Devices>, _>>()?;

    println!("2^{log_size} constraints; proofs verified\n");
    println!("| Prover | Index ms | Prove ms | Verify ms | Proof bytes |\n|---|--:|--:|--:|--:|");
    (devices.into_iter()).try_for_each(|devices| shockwave(log_size, &devices))?;
    spartan(log_size)
}
