//! A verifying key as a Solidity contract, and a proof as its arguments.
//!
//! The contract is its protocol's template, with the body of `shared.sol` spliced in and the key filled in.
//! Both take the same steps as the verifiers here.

use ark_ff::{Field, PrimeField};
use num_bigint::BigUint;
use proofmill_arith::PairingCurve;

use crate::fflonk::constant_of_inv;
use crate::proof::Proof;
use crate::variant::Variant;
use crate::verifying_key::VerifyingKey;

const SHARED: &str = include_str!("shared.sol");
/// What the body of [`SHARED`] follows, and what it replaces in a template.
const SHARED_START: &str = "abstract contract Shared {\n";
const SHARED_PLACE: &str = "    // __SHARED__\n";

/// The words of an element, as the precompiles take them: c1 before c0.
fn words<F: Field>(element: F) -> Vec<String> {
    let word = |part: F::BasePrimeField| {
        let integer: BigUint = part.into_bigint().into();
        format!("{integer:#066x}")
    };
    let mut words = Vec::from_iter(element.to_base_prime_field_elements().map(word));
    words.reverse();
    words
}

/// Statements that fill the array `name`.
fn fill(name: &str, words: impl Iterator<Item = String>) -> String {
    let lines = words
        .enumerate()
        .map(|(index, word)| format!("{name}[{index}] = {word};"));
    Vec::from_iter(lines).join("\n        ")
}

/// The source of a contract with the ABI of snarkjs's. `key` must be on BN254, which is the curve of
/// the precompiles that it calls.
pub fn solidity_verifier<E: PairingCurve>(key: &VerifyingKey<E>) -> String {
    let template = match key.variant {
        Variant::Plonk => include_str!("plonk.sol"),
        Variant::Fflonk => include_str!("fflonk.sol"),
    };
    let body = (SHARED.split_once(SHARED_START)).and_then(|(_, rest)| rest.strip_suffix("}\n"));
    let mut text = template.replace(SHARED_PLACE, body.expect("the file is one contract"));

    let commitments = key
        .commitments
        .iter()
        .flat_map(|it| [it.x, it.y])
        .flat_map(words);
    let minus_h = -<E::G2Affine as ark_ec::AffineRepr>::generator();
    let in_g2 = [key.tau_g2, minus_h].map(|it| [it.x, it.y].map(words).concat());
    let pairs = (in_g2.iter().enumerate()).flat_map(|(pair, words)| {
        let line = move |(index, word)| format!("pairs[{}] = {word};", 6 * pair + 2 + index);
        words.iter().enumerate().map(line)
    });
    let scalar = |value: E::ScalarField| words(value).concat();
    // Solidity has no array of length zero. One of any length takes the calldata's `[]`.
    let length = Some(key.public).filter(|count| *count > 0);
    let one = E::ScalarField::ONE;
    for (mark, value) in [
        (
            "[__LENGTH__]",
            length.map_or("[]".into(), |count| format!("[{count}]")),
        ),
        ("__COUNT__", key.public.to_string()),
        ("__LOG_SIZE__", key.log_size.to_string()),
        ("__OMEGA__", scalar(key.root)),
        ("__K1__", scalar(key.shifts[1])),
        ("__K2__", scalar(key.shifts[2])),
        ("__OF_INV__", scalar(constant_of_inv(key.root))),
        ("__OVER_STEP__", scalar(one / (key.root - one))),
        ("__COMMITMENTS__();", fill("key", commitments)),
        ("__IN_G2__();", Vec::from_iter(pairs).join("\n        ")),
    ] {
        text = text.replace(mark, &value);
    }
    text
}

/// The line that `snarkjs zkey export soliditycalldata` prints for `proof` and its signals. For PLONK that
/// has no comma between the two lists.
pub fn solidity_calldata<E: PairingCurve>(proof: &Proof<E>, public: &[E::ScalarField]) -> String {
    let (quote, between) = match proof.variant {
        Variant::Plonk => ("\"", ""),
        Variant::Fflonk => ("", ","),
    };
    let list = |words: Vec<String>| {
        let quoted = Vec::from_iter(words.iter().map(|word| format!("{quote}{word}{quote}")));
        format!("[{}]", quoted.join(","))
    };
    let coordinates = proof
        .points
        .iter()
        .flat_map(|it| [it.x, it.y])
        .flat_map(words);
    let numbers = coordinates.chain(proof.scalars.iter().copied().flat_map(words));
    let signals = public.iter().copied().flat_map(words);
    let numbers = list(numbers.collect()).replacen(',', ", ", 1);
    format!("{numbers}{between}{}", list(signals.collect()))
}
