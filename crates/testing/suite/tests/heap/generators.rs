//! No copy of an input outlives its witness.

use ark_bn254::{Bn254, Fr};
use ark_ff::Field;
use proofmill_witness::{Generator, Inputs, Limits};

use crate::TURN;
use crate::search::{blocks_found, stop_watching, watch_for};

#[test]
fn the_heap_gets_back_no_block_with_an_input_or_a_wire() {
    let _alone = TURN.lock();
    let wasm = include_bytes!("../../../../../examples/cube/circuit.wasm");
    let generator = Generator::from_bytes("cube", wasm, Limits::default()).unwrap();
    let x = Fr::from(3).pow([1000]);
    let text = format!(r#"{{"x": "{x}", "offset": 5}}"#);
    let inputs = Inputs::from_bytes("input.json", text.as_bytes()).unwrap();
    for secret in [x, x.square()] {
        watch_for(&secret);
        let witness = generator.calculate::<Bn254>(&inputs).unwrap();
        assert!(witness.contains(&secret));
        drop(witness);
        assert_eq!(blocks_found(), 0);
    }
    stop_watching();
}
