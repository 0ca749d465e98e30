//! Many clients at once.

use ark_bn254::Bn254;
use proofmill::formats::{ProofFile, PublicFile, VerifyingKeyFile};
use proofmill::groth16::Verifier;

use crate::serve::client::{WTNS, cube_signals, cube_witness};
use crate::serve::process::Process;

const CLIENTS: u64 = 64;
/// A reader ignores what follows a `.wtns`. This much makes a body that is never freed show.
const PADDING: usize = 256 << 10;

#[test]
fn each_of_64_clients_gets_its_own_answers_and_memory_stays_flat() {
    let service = Process::cube("");
    let key = VerifyingKeyFile::open(service.folder.path("verification_key.json")).unwrap();
    let verifier = Verifier::new(&key.parse::<Bn254>().unwrap());

    let request = |x: u64| {
        let mut witness = cube_witness(x, x.is_multiple_of(20).into());
        witness.resize(PADDING, 0);
        let prove = |body| service.post("cube/prove", WTNS, body);
        match x % 20 {
            0 => prove(&witness[..]).refuses(422, "not satisfy"),
            1 => prove(&witness[1..]).refuses(400, "is not a witness"),
            2..=5 => service.cancel(&service.submit("cube", &witness)),
            _ => {
                let proved = prove(&witness[..]).json(200);
                assert_eq!(proved["publicSignals"], cube_signals(x));
                let text = |name: &str| proved[name].to_string().into();
                let proof = ProofFile::from_bytes("proof", text("proof")).unwrap();
                let public = PublicFile::from_bytes("public", text("publicSignals")).unwrap();
                let public = public.parse::<Bn254>(2).unwrap();
                verifier.verify(&public, &proof.parse().unwrap()).unwrap();
            }
        }
    };
    let memory_after = |each: u64| {
        std::thread::scope(|scope| {
            for client in 0..CLIENTS {
                scope.spawn(move || (0..each).for_each(|turn| request(client * each + turn)));
            }
        });
        service.await_unfinished(0);
        service.resident_bytes()
    };
    // The second run sends 320 MiB, of which 96 MiB is for jobs that fail or are cancelled.
    let warm = memory_after(5);
    let last = memory_after(20);
    assert!(last < warm + (40 << 20), "from {warm} to {last} bytes");
    assert_eq!(service.metric("buffered_bytes", ""), 0.0);
    assert_eq!(service.metric("kept_jobs", ""), 0.0);
}
