//! Every kind of lanes against big integers, with operands at the edges of each lazy range.

use num_bigint::{BigUint, RandBigInt};
use rand::SeedableRng;
use rand::rngs::StdRng;

use super::*;

/// BN254's two fields, BLS12-381's two, and the largest prime of each size that the lanes take.
fn fields() -> Vec<FieldSpec> {
    let hex = |text: &str| BigUint::parse_bytes(text.as_bytes(), 16).unwrap();
    let below = |bits: usize, gap: u32| (BigUint::from(1u8) << bits) - gap;
    let primes = [
        hex("30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47"),
        hex("30644e72e131a029b85045b68181585d2833e84879b9709143e1f593f0000001"),
        hex("73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001"),
        hex(
            "1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bf6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaab",
        ),
        below(254, 245),
        below(255, 19),
        below(383, 31),
    ];
    let field = |p: BigUint| FieldSpec::new(p.clone(), 2 * p.to_u64_digits().len());
    primes.map(field).into()
}

fn values(p: &BigUint) -> Vec<BigUint> {
    let mut rng = StdRng::seed_from_u64(1);
    let one = BigUint::from(1u8);
    let mut values = vec![BigUint::ZERO, one.clone(), p - 1u8, p - 2u8, p >> 1];
    for bit in [52, 62, 64, 104, 192, 208, p.bits() - 1] {
        values.extend([&one << bit, (&one << bit) - 1u8, p - (&one << bit)]);
    }
    values.extend((0..14).map(|_| rng.gen_biguint_below(p)));
    values
}

fn bytes_of(value: &BigUint, size: usize) -> Vec<u8> {
    let mut bytes = value.to_bytes_le();
    bytes.resize(size, 0);
    bytes
}

struct Check<'a>(&'a BigUint);

impl WithLanes for Check<'_> {
    type Output = ();

    fn with<L: Lanes>(self, lanes: L) {
        let p = self.0;
        let values = values(self.0);
        for a in values.chunks_exact(L::WIDTH) {
            for b in values.windows(L::WIDTH) {
                check(&lanes, p, a, b);
            }
        }
    }
}

fn check<L: Lanes>(lanes: &L, p: &BigUint, a: &[BigUint], b: &[BigUint]) {
    let load = |values: &[BigUint]| {
        let rows: Vec<_> = values
            .iter()
            .map(|value| bytes_of(value, L::BYTES))
            .collect();
        lanes.load(|lane| &rows[lane])
    };
    // The same residue, raised to below `bound` p where the lanes are lazy.
    let raised =
        |value, bound: usize| (1..bound).fold(value, |x, _| lanes.sub::<1>(x, lanes.zero()));
    let expect = |found, formula: &dyn Fn(&BigUint, &BigUint) -> BigUint| {
        let mut bytes = vec![0; L::WIDTH * L::BYTES];
        lanes.store(lanes.reduce::<1>(found), &mut bytes, |lane| lane * L::BYTES);
        for ((found, a), b) in bytes.chunks(L::BYTES).zip(a).zip(b) {
            assert_eq!(
                BigUint::from_bytes_le(found),
                formula(a, b) % p,
                "{a:x}, {b:x}"
            );
        }
    };
    let radix = BigUint::from(1u8) << (8 * L::BYTES + L::EXTRA_BITS);
    let over_radix = &radix.modinv(p).unwrap();
    let half_extra = L::EXTRA_BITS / 2;
    let x = load(a);
    let y = load(b);

    expect(lanes.add(x, y), &|a, b| a + b);
    expect(lanes.sub::<1>(x, y), &|a, b| a + p - b);
    expect(lanes.reduce::<2>(raised(x, 4)), &|a, _| a.clone());
    let wide = lanes.sub::<8>(raised(x, 8), raised(y, 8));
    expect(
        lanes.reduce::<2>(lanes.reduce::<4>(lanes.reduce::<8>(wide))),
        &|a, b| a + p - b,
    );
    for (first, second) in [(1, 1), (32, 1), (1, 32), (4, 8)] {
        expect(lanes.mul(raised(x, first), raised(y, second)), &|a, b| {
            a * b * over_radix
        });
    }
    for uses in [1, 2] {
        let product = lanes.mul_by(&lanes.factor(x, uses), raised(y, 32));
        expect(product, &|a, b| a * b * over_radix);
    }
    let x2 = raised(x, 2);
    let y2 = raised(y, 2);
    expect(lanes.mul(x2, lanes.scale_up(y2)), &|a, b| {
        (a * b * over_radix) << half_extra
    });
    expect(lanes.norm([x2, y2]), &|a, b| (a * a + b * b) * over_radix);
    for (factor, shift) in [(raised(y, 8), 0), (lanes.scale_up(y2), half_extra)] {
        let [real, imaginary] = lanes.mul_complex([x2, y2], [factor, factor]);
        expect(real, &|a, b| ((a + p - b) * b * over_radix) << shift);
        expect(imaginary, &|a, b| ((a + b) * b * over_radix) << shift);
    }
    let splat = lanes.splat(&bytes_of(&a[0], L::BYTES));
    expect(splat, &|_, _| a[0].clone());
    let equal = lanes.equal(x, y);
    expect(lanes.select(equal, splat, y), &|x, y| {
        if x == y { &a[0] } else { y }.clone()
    });
}

#[test]
fn lanes_agree_with_big_integers_at_the_edges_of_their_ranges() {
    for instructions in Instructions::available().filter(|set| *set != Instructions::Portable) {
        println!("checking {}", instructions.name());
        for field in fields() {
            let check = || Check(field.modulus());
            with_short_lanes(instructions, &field, check())
                .or_else(|| with_long_lanes(instructions, &field, check()))
                .unwrap();
        }
    }
}

#[test]
fn a_modulus_with_no_spare_bit_has_no_lanes() {
    let field = FieldSpec::new((BigUint::from(1u8) << 256) - 189u8, 8);
    let check = Check(field.modulus());
    assert!(with_short_lanes(Instructions::EmulatedIfma, &field, check).is_none());
}

#[test]
fn inverses_agree_with_big_integers() {
    let mut rng = StdRng::seed_from_u64(2);
    for field in fields() {
        let p = field.modulus();
        let inverter = Inverter::new(&field);
        let random = (0..500).map(|_| rng.gen_biguint(8 * field.bytes() as u64));
        for value in values(p).into_iter().chain(random) {
            let mut bytes = bytes_of(&value, field.bytes());
            inverter.invert(&mut bytes);
            assert_eq!(
                BigUint::from_bytes_le(&bytes),
                value.modinv(p).unwrap_or_default()
            );
        }
    }
}
