//! Two products that share a Montgomery reduction, on the CPU.
//!
//! This is the interleaved sum of products of Longa, "Efficient algorithms for large prime
//! characteristic fields and their application to bilinear pairings" (ePrint 2022/367), section 3.

use ark_ff::{BigInt, Fp, MontBackend, MontConfig};

type Field<C, const N: usize> = Fp<MontBackend<C, N>, N>;

/// `a b + c d` in 3 N^2 multiplications, where two products take 4 N^2, or `None` if the modulus has
/// no spare bit. arkworks's `sum_of_products` is no quicker than two products.
///
/// Each step sets t = (t + a b_i + c d_i + m p) / 2^64. With p < R / 2 the last t is below
/// (2 p^2 + R p) / R < 2 p, so it fits N limbs and one subtraction reduces it.
#[inline]
pub(crate) fn dot<C: MontConfig<N>, const N: usize>(
    [a, c]: [Field<C, N>; 2],
    [b, d]: [Field<C, N>; 2],
) -> Option<Field<C, N>> {
    if !C::MODULUS_HAS_SPARE_BIT {
        return None;
    }
    let p = C::MODULUS.0;
    let mut t = [0u64; N];
    let mut top = 0u64;
    for i in 0..N {
        let mut carries = [0u64; 3];
        let mut m = 0;
        for j in 0..N {
            let mut limb = t[j];
            (limb, carries[0]) = a.0.0[j].carrying_mul_add(b.0.0[i], limb, carries[0]);
            (limb, carries[1]) = c.0.0[j].carrying_mul_add(d.0.0[i], limb, carries[1]);
            if j == 0 {
                m = limb.wrapping_mul(C::INV);
            }
            (limb, carries[2]) = m.carrying_mul_add(p[j], limb, carries[2]);
            if j > 0 {
                t[j - 1] = limb;
            }
        }
        let high = (carries.iter()).fold(u128::from(top), |sum, carry| {
            sum.wrapping_add((*carry).into())
        });
        t[N - 1] = high as u64;
        top = (high >> 64) as u64;
    }

    let mut reduced = t;
    let mut borrow = false;
    for (limb, p) in reduced.iter_mut().zip(p) {
        (*limb, borrow) = limb.borrowing_sub(p, borrow);
    }
    // The comparison is a coin toss, which a branch would often lose.
    let limbs = std::array::from_fn(|j| std::hint::select_unpredictable(borrow, t[j], reduced[j]));
    Some(Fp::new_unchecked(BigInt(limbs)))
}
