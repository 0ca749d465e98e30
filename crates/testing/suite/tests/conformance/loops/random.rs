//! Seeded random bodies, each against the same text as a plain `for` loop.

use ark_bn254::Fr;
use ark_ff::{AdditiveGroup, Field, Zero};
use proofmill_arith::Vector;
use proofmill_device::Devices;
use proofmill_loop_bodies::for_random_bodies;
use proofmill_loops::{helpers, parallel};
use proofmill_testkit::{awkward_values, on_each_backend, rng};
use rand::Rng;

use super::loops;

helpers! {
    fn blend(a: Fr, b: Fr, choice: u32) -> Fr {
        if choice & 1 == 0 { a * b + Fr::ONE } else { a - b }
    }
}

fn select<T>(condition: bool, then: T, otherwise: T) -> T {
    if condition { then } else { otherwise }
}

#[allow(unused, clippy::all, reason = "the bodies are random")]
fn agree(devices: &Devices) {
    let on = loops(devices);
    macro_rules! check {
        ($seed:literal, $i:ident, $sum:ident, $fields:ident, $words:ident, $weights:ident,
         $challenge:ident, $salt:ident, $n:ident, $out_fields:ident, $out_words:ident, $body:block) => {{
            let mut rng = rng($seed);
            let $n = 700 + $seed as usize % 100;
            let $fields: Vec<Fr> = awkward_values($n, &mut rng);
            let mut word = |_| [0, 1, u32::MAX, 1 << 31, rng.r#gen(), rng.r#gen()][rng.gen_range(0..6)];
            let $words: Vec<u32> = (0..$n).map(&mut word).collect();
            let $salt: u32 = rng.r#gen();
            let $challenge: Fr = rng.r#gen();
            let $weights: [Fr; 3] = rng.r#gen();
            let mut $out_fields = vec![Fr::ONE; $n];
            let mut $out_words = vec![5u32; 2 * $n];

            let found = {
                let $fields = Vector::from($fields.clone());
                let $words = Vector::from($words.clone());
                let mut $out_fields = Vector::from($out_fields.clone());
                let mut $out_words = Vector::from($out_words.clone());
                let sum = parallel!(on, $sum = Sum, for $i in 0..$n $body).unwrap();
                (sum.wait().unwrap(), $out_fields.to_vec().unwrap(), $out_words.to_vec().unwrap())
            };
            let mut $sum = Fr::ZERO;
            for $i in 0..$n $body
            assert!(found == ($sum, $out_fields, $out_words), "seed {}: {}", $seed, stringify!($body));
        }};
    }
    for_random_bodies!(check, 10);
}

on_each_backend! {
    random_bodies_agree => agree;
}
