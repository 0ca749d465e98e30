//! A verifying key as a Solidity contract, which is `verifier.sol` with the key filled in.
//!
//! The key is stored word by word. A constant of type `bytes` would be shorter, but through solc's IR
//! copying it costs 350 gas more.

use ark_ec::short_weierstrass::Affine;
use ark_ff::{Field, PrimeField};
use num_bigint::BigUint;
use proofmill_arith::{Curve, PairingCurve};

use crate::proof::VerifyingKey;

const TEMPLATE: &str = include_str!("verifier.sol");
/// How the template's loop over the signals starts, and what follows it.
const LOOP: [&str; 2] = ["// Sum X,", "// Put the proof"];
const INDENT: &str = "\n            ";
const WORD_BYTES: usize = 32;

/// The source of a contract with the ABI of snarkjs's. `key` must be on BN254, which is the curve of
/// the precompiles that it calls.
pub fn solidity_verifier<E: PairingCurve>(key: &VerifyingKey<E>) -> String {
    let place_of_ic = |index: usize| 0x240 + 2 * WORD_BYTES * index;
    let mut stores = [
        store(0x040, "IC[0], which becomes X", key.ic[0]),
        store(0x080, "-gamma", -key.gamma_g2),
        store(0x100, "alpha", key.alpha_g1),
        store(0x140, "-beta", -key.beta_g2),
        store(0x200, "-delta", -key.delta_g2),
    ]
    .concat();
    for (index, point) in key.ic.iter().enumerate().skip(1) {
        stores += &store(place_of_ic(index), &format!("IC[{index}]"), *point);
    }

    let mut text = TEMPLATE.to_owned();
    let count = key.public();
    if count == 0 {
        let [start, end] = LOOP.map(|mark| TEMPLATE.find(mark).expect("the template has it"));
        text.replace_range(start..end, "");
        // Solidity has no array of length zero. One of any length takes the calldata's `[]`.
        text = text.replace("[__COUNT__]", "[]");
    }
    text.replace("__COUNT__", &count.to_string())
        .replace("__BYTES__", &format!("{:#x}", count * WORD_BYTES))
        .replace("__END__", &format!("{:#x}", place_of_ic(count + 1)))
        .replace(&format!("{INDENT}__KEY__()"), &stores)
}

/// The lines that put `point` at `offset`. The identity is zeros, as the precompiles take it.
fn store<C: Curve>(mut offset: usize, name: &str, point: Affine<C>) -> String {
    let mut lines = format!("{INDENT}// {name}");
    for coordinate in [point.x, point.y] {
        let parts: Vec<_> = coordinate.to_base_prime_field_elements().collect();
        for part in parts.iter().rev() {
            let word: BigUint = part.into_bigint().into();
            lines += &format!("{INDENT}mstore(add(key, {offset:#05x}), {word:#066x})");
            offset += WORD_BYTES;
        }
    }
    lines
}
