//! Groth16 proofs from inputs, through the library.

use ark_bn254::{Bn254, Fr};
use proofmill::Devices;
use proofmill::formats::ZkeyFile;
use proofmill::groth16::{FullProof, FullProveError, Prover, Verifier};
use proofmill::msm::Options;
use proofmill::witness::{Generator, Inputs, Limits};
use rayon::ThreadPoolBuilder;

use super::circuit::BUSES;

const CUBE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../examples/cube");

#[test]
fn inputs_are_proved_singly_and_in_order_and_bad_ones_fail_alone() {
    let key = ZkeyFile::open(format!("{CUBE}/circuit.zkey")).unwrap();
    let key = key.parse::<Bn254>().unwrap();
    let prover = Prover::new(&Devices::cpu(), &key, &Options::default()).unwrap();
    let generator = Generator::open(format!("{CUBE}/circuit.wasm"), Limits::default()).unwrap();
    let check = |x: u64, proved: &FullProof<Bn254>| {
        assert_eq!(proved.public, [x * x * x + x + 5, 5].map(Fr::from));
        let verifier = Verifier::new(&key.verifying_key);
        verifier.verify(&proved.public, &proved.proof).unwrap();
    };
    let inputs = Vec::from_iter((0..10).map(|x| {
        let signal = if x == 4 { "y" } else { "x" };
        let text = format!(r#"{{"{signal}": {x}, "offset": 5}}"#);
        Inputs::from_bytes(&format!("job {x}"), text.as_bytes()).unwrap()
    }));
    check(2, &prover.full_prove(&generator, &inputs[2]).unwrap());

    let batch = || prover.full_prove_batch(&generator, &inputs);
    let in_pool = |threads| ThreadPoolBuilder::new().num_threads(threads).build();
    let [alone, among] = [1, 5].map(|threads| in_pool(threads).unwrap().install(batch));
    for outcomes in [batch(), alone, among] {
        assert_eq!(outcomes.len(), inputs.len());
        for (x, outcome) in (0..).zip(outcomes) {
            match outcome {
                Err(FullProveError::Witness(error)) if x == 4 => assert_eq!(error.file, "job 4"),
                outcome => check(x, &outcome.unwrap()),
            }
        }
    }
    assert!(prover.full_prove_batch(&generator, &[]).is_empty());

    let misfit = prover.full_prove(&BUSES.generator, &inputs[0]).unwrap_err();
    assert!(misfit.to_string().contains("has 5 wires"), "{misfit}");
}
