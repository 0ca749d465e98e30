//! A proof as the arguments of snarkjs's Solidity verifier.

use ark_ff::{Field, PrimeField};
use num_bigint::BigUint;

use proofmill_formats::SnarkjsCurve;

use crate::proof::Proof;

impl<E: SnarkjsCurve> Proof<E> {
    /// The line that `snarkjs zkey export soliditycalldata` prints for this proof and its signals.
    pub fn to_solidity_calldata(&self, public: &[E::ScalarField]) -> String {
        let [a, c] =
            [self.a, self.c].map(|point| format!("{}, {}", words(point.x), words(point.y)));
        let b_x = words(self.b.x);
        let b_y = words(self.b.y);
        let mut line = format!("[{a}],[[{b_x}],[{b_y}]],[{c}],[");
        for (index, signal) in public.iter().enumerate() {
            line.extend([if index > 0 { "," } else { "" }, &words(*signal)]);
        }
        line + "]"
    }
}

/// Ethereum's pairing takes c1 before c0.
fn words<F: Field>(element: F) -> String {
    let word = |part: F::BasePrimeField| {
        let integer: BigUint = part.into_bigint().into();
        format!("\"0x{integer:064x}\"")
    };
    let mut words: Vec<_> = element.to_base_prime_field_elements().map(word).collect();
    words.reverse();
    words.join(", ")
}
