//! Runs the routines in an interpreter against big-integer arithmetic.

use num_bigint::{BigUint, RandBigInt};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use super::montgomery;
use super::routine::{Operation, Routine, Word};
use crate::FieldSpec;

fn run(routine: &Routine, inputs: &[u32], flag_word: u32) -> BigUint {
    let mut registers = vec![0u32; routine.registers];
    // The flag, and whether a subtraction set it: PTX does not mix the two kinds.
    let mut flag: Option<(bool, bool)> = None;
    let value = |registers: &[u32], word| match word {
        Word::Constant(value) => value,
        Word::Input(index) => inputs[index],
        Word::Flag => flag_word,
        Word::Register(index) => registers[index],
    };
    for instruction in &routine.instructions {
        let get = |word| i128::from(value(&registers, word));
        let is_sub = matches!(instruction.operation, Operation::Sub(..));
        let mut carry = 0;
        if instruction.carry_in {
            let (set, by_sub) = flag.take().expect("a carry is used once, after it is made");
            assert_eq!(by_sub, is_sub);
            carry = i128::from(set);
        }
        let exact = match instruction.operation {
            Operation::Add(a, b) => get(a) + get(b) + carry,
            Operation::Sub(a, b) => get(a) - get(b) - carry,
            Operation::MadLow(a, b, c) => get(a) * get(b) % (1 << 32) + get(c) + carry,
            Operation::MadHigh(a, b, c) => ((get(a) * get(b)) >> 32) + get(c) + carry,
            Operation::MulLow(a, b) | Operation::MulWide(a, b) => get(a) * get(b),
            Operation::Doubled { low, high } => get(high) << 1 | get(low) >> 31,
            Operation::Select {
                test,
                negative,
                otherwise,
            } => get(if get(test) >> 31 == 1 {
                negative
            } else {
                otherwise
            }),
        };
        let skipped = (instruction.condition).filter(|condition| get(condition.test) >> 31 == 0);
        let exact = skipped.map_or(exact, |condition| get(condition.otherwise));
        registers[instruction.target] = exact as u32;
        if matches!(instruction.operation, Operation::MulWide(..)) {
            registers[instruction.target + 1] = (exact >> 32) as u32;
        }
        if instruction.carry_out {
            assert!(
                flag.replace((exact >> 32 != 0, is_sub)).is_none(),
                "a carry was dropped"
            );
        }
    }
    assert_eq!(routine.result.len(), routine.limbs);
    BigUint::new(
        routine
            .result
            .iter()
            .map(|word| value(&registers, *word))
            .collect(),
    )
}

/// A number below `limit`, mostly of words that provoke carries.
fn awkward(rng: &mut StdRng, limit: &BigUint) -> BigUint {
    let words = limit.bits().div_ceil(32);
    match rng.gen_range(0..5) {
        0 => rng.gen_biguint_below(limit),
        1 => limit - rng.gen_range(1..3u8),
        2 => rng.gen_range(0..2u8).into(),
        _ => {
            let mut words: Vec<u32> = (0..words)
                .map(|_| [0, 1, 1 << 31, u32::MAX, u32::MAX][rng.gen_range(0..5)])
                .collect();
            let top = words.last_mut().unwrap();
            *top = (*top).min(
                limit
                    .iter_u32_digits()
                    .next_back()
                    .unwrap()
                    .saturating_sub(1),
            );
            BigUint::new(words)
        }
    }
}

#[test]
fn routines_agree_with_big_integers_for_any_odd_modulus() {
    let mut rng = StdRng::seed_from_u64(1);
    for limbs in [2, 4, 8, 10, 12, 18, 24] {
        for spare_bits in [0, 1, 2, 3, 15, 33, 55] {
            let top = BigUint::from(1u8) << (32 * limbs - spare_bits);
            let random = rng.gen_biguint_range(&(&top >> 1), &top) | BigUint::from(1u8);
            for p in [&top - 1u8, (&top >> 1) + 1u8, random] {
                check(&FieldSpec::new(p, limbs), &mut rng);
            }
        }
    }
}

fn check(field: &FieldSpec, rng: &mut StdRng) {
    use montgomery::{product_by_factor, sum_of_products, sum_of_squares};
    let p = field.modulus();
    let h = BigUint::from(1u8) << (16 * field.limbs());
    let over_h = h.modinv(p).unwrap();
    let over_r = over_h.pow(2);
    let reduced = &montgomery::reduced(field);
    let loose = &montgomery::loose(field);
    let quotient = &montgomery::largest_quotient(field);

    // The largest of each argument and of the result, the flag, and the result modulo p.
    type Expected<'a> = &'a dyn Fn(&[BigUint]) -> BigUint;
    let mut case =
        |routine: Routine, inputs: &[&BigUint], most: &BigUint, flag, expected: Expected| {
            for _ in 0..150 {
                let x: Vec<_> = inputs
                    .iter()
                    .map(|most| awkward(rng, &(*most + 1u8)))
                    .collect();
                let words: Vec<_> = x.iter().flat_map(|x| field.words(x)).collect();
                let found = run(&routine, &words, flag);
                assert!(
                    found <= *most && found % p == expected(&x) % p,
                    "modulo {p:x} on {x:x?}"
                );
            }
        };
    case(montgomery::add(field), &[reduced; 2], reduced, 0, &|x| {
        &x[0] + &x[1]
    });
    case(montgomery::sub(field), &[reduced; 2], reduced, 0, &|x| {
        &x[0] + p - &x[1]
    });
    case(montgomery::flip_if(field), &[reduced], reduced, 1, &|x| {
        x[0].clone()
    });
    case(montgomery::flip_if(field), &[reduced], p, 1 << 31, &|x| {
        p - &x[0]
    });
    case(montgomery::to_plain(field), &[reduced], reduced, 0, &|x| {
        &x[0] * &over_r
    });
    case(montgomery::over_h(field), &[loose], quotient, 0, &|x| {
        &x[0] * &over_h
    });
    let dot = |x: &[BigUint]| (&x[0] * &x[1] + &x[2] * &x[3]) * &over_r;
    case(
        sum_of_products(field, 2, reduced.clone()),
        &[p; 4],
        reduced,
        0,
        &dot,
    );
    let squares = |x: &[BigUint]| x.iter().map(|x| x * x).sum::<BigUint>() * &over_r;
    case(
        sum_of_squares(field, 2, reduced.clone()),
        &[p; 2],
        reduced,
        0,
        &squares,
    );
    for most in [reduced, loose] {
        let product = |x: &[BigUint]| &x[0] * &x[1] * &over_r;
        case(
            sum_of_products(field, 1, most.clone()),
            &[loose; 2],
            most,
            0,
            &product,
        );
        case(
            sum_of_squares(field, 1, most.clone()),
            &[loose],
            most,
            0,
            &squares,
        );
        let halves = |x: &[BigUint]| (&x[0] % &h * &x[2] + &x[0] / &h * &x[1]) * &over_h;
        case(
            product_by_factor(field, most.clone()),
            &[loose, loose, quotient],
            most,
            0,
            &halves,
        );
    }
}
