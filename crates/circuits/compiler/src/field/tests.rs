//! Each operator against its definition in circom's manual, on `BigUint`.

use num_bigint::{BigInt, BigUint};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use super::integer::{self, to_biguint};
use super::{Field, Operator, Wide};

const PRIMES: [&str; 2] = [
    "21888242871839275222246405745257275088548364400416034343698204186575808495617",
    "52435875175126190479447740508185965837690552500527637822603658699938581184513",
];

fn wide(value: &BigUint) -> Wide {
    let limbs = value.to_u64_digits();
    std::array::from_fn(|limb| limbs.get(limb).copied().unwrap_or(0))
}

fn fields() -> impl Iterator<Item = (BigUint, Field)> {
    let primes = PRIMES.into_iter().map(|prime| prime.parse().unwrap());
    primes.map(|p: BigUint| (p.clone(), Field::new(wide(&p))))
}

/// Values around 0, p / 2 and the powers of two, their negatives, and some of every length.
fn samples(p: &BigUint) -> Vec<BigUint> {
    let mut rng = StdRng::seed_from_u64(17);
    let mut values = Vec::from([0u32, 1, 2, 3, 63, 64, 253, 254, 255, 256].map(BigUint::from));
    for bits in [31, 32, 63, 64, 127, 128, 192, 253] {
        let power = BigUint::from(1u8) << bits;
        values.extend([&power - 1u8, power]);
    }
    values.push(p >> 1);
    values.extend((0..12).map(|_| (to_biguint(&rng.r#gen()) % p) >> rng.gen_range(0..250)));
    let negatives = Vec::from_iter(values.iter().map(|value| (p - value) % p));
    values.extend(negatives);
    values
}

fn signed(value: &BigUint, p: &BigUint) -> BigInt {
    BigInt::from(value.clone())
        - if *value > p >> 1 {
            p.clone().into()
        } else {
            BigInt::ZERO
        }
}

fn defined(operator: Operator, a: &BigUint, b: &BigUint, p: &BigUint) -> BigUint {
    let mask = (BigUint::from(1u8) << p.bits()) - 1u8;
    let shift_left = |bits: BigInt| match i16::try_from(bits) {
        Ok(bits @ 0..) => (a << bits) & &mask,
        Ok(bits) => a >> bits.unsigned_abs(),
        Err(_) => BigUint::ZERO,
    };
    let zero = &BigUint::ZERO;
    let value = match operator {
        Operator::Add => a + b,
        Operator::Subtract => a + p - b,
        Operator::Multiply => a * b,
        Operator::Divide => a * b.modinv(p).unwrap_or_default(),
        Operator::Power => a.modpow(b, p),
        Operator::Quotient | Operator::Remainder if b == zero => BigUint::ZERO,
        Operator::Quotient => a / b,
        Operator::Remainder => a % b,
        Operator::ShiftLeft => shift_left(signed(b, p)),
        Operator::ShiftRight => shift_left(-signed(b, p)),
        Operator::BitAnd => a & b,
        Operator::BitOr => a | b,
        Operator::BitXor => a ^ b,
        Operator::Equal => (a == b).into(),
        Operator::NotEqual => (a != b).into(),
        Operator::Less => (signed(a, p) < signed(b, p)).into(),
        Operator::LessOrEqual => (signed(a, p) <= signed(b, p)).into(),
        Operator::And => (a != zero && b != zero).into(),
        Operator::Or => (a != zero || b != zero).into(),
        Operator::Negate => p - a,
        Operator::Not => (a == zero).into(),
        Operator::Complement => a ^ &mask,
    };
    value % p
}

#[test]
fn every_operator_is_as_circom_defines_it() {
    use Operator::*;
    let operators = [
        Add,
        Subtract,
        Multiply,
        Divide,
        Power,
        Quotient,
        Remainder,
        ShiftLeft,
        ShiftRight,
        BitAnd,
        BitOr,
        BitXor,
        Equal,
        NotEqual,
        Less,
        LessOrEqual,
        And,
        Or,
        Negate,
        Not,
        Complement,
    ];
    for (p, field) in fields() {
        let samples = samples(&p);
        for operator in operators {
            let is_slow = matches!(operator, Divide | Power);
            for a in samples.iter().step_by(if is_slow { 7 } else { 1 }) {
                for b in &samples {
                    let found = to_biguint(&field.apply(operator, &wide(a), &wide(b)));
                    assert_eq!(
                        found,
                        defined(operator, a, b, &p),
                        "{operator:?} of {a} and {b}"
                    );
                }
            }
        }
    }
}

#[test]
fn the_longest_dot_of_the_largest_values_is_reduced() {
    for (p, field) in fields() {
        let largest = wide(&(&p - 1u8));
        let terms = vec![&largest; field.longest_dot];
        let found = match terms[..] {
            [a] => field.dot([a], [a]),
            _ => field.dot([&largest; 4], [&largest; 4]),
        };
        assert!(integer::is_less(&found, &field.modulus));
        assert_eq!(
            field.times_r(&found, 1),
            integer::from_limb(terms.len() as u64)
        );
        assert_eq!(field.portable_dot(&terms, &terms, 4), found);
    }
}

#[test]
fn a_word_of_either_sign_is_scaled_into_montgomery_form() {
    for (_, field) in fields() {
        for word in [0, 1, -1, 7 << 40, i64::MAX, -i64::MAX, i64::MIN] {
            let plain = field.widen(word);
            assert_eq!(field.over_r(&field.scale(&field.word_factor, word)), plain);
            assert_eq!(field.to_word(&plain), (word != i64::MIN).then_some(word));
        }
    }
}
