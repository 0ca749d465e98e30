// Inversion by Bernstein and Yang's division steps, in variable time. It costs about 30 products
// where Fermat's theorem costs 300 or more, which lets every thread of a batched affine addition
// afford its own.
//
// Start from f = p, g = x, d = 0, e = R^2. Each step keeps f odd, halves g, and preserves
// d x = f R^2 and e x = g R^2 (mod p). When g reaches 0, f is +-1, so +-d = R^2 / x: the inverse in
// Montgomery form. Thirty steps depend only on the low 30 bits of f and g, so they are run on
// single words and applied to the long numbers as one matrix.
//
// See Bernstein and Yang, "Fast constant-time gcd computation and modular inversion" (CHES 2019).

#define LOW_30 0x3fffffff

// A signed integer in base 2^30. Limbs are in [0, 2^30), but for the top one, which has the sign.
typedef struct {
  i32 limb[SIGNED_LIMBS];
} F(signed);

INLINE F(signed) F(to_signed)(FIELD a) {
  F(signed) r;
  UNROLL for (int i = 0; i < SIGNED_LIMBS; i++) {
    int word = 30 * i / 32;
    u32 low = word < LIMBS ? a.limb[word] : 0, high = word + 1 < LIMBS ? a.limb[word + 1] : 0;
    r.limb[i] = shift_right(low, high, 30 * i % 32) & LOW_30;
  }
  return r;
}

// Returns to 32-bit limbs, for a value in [0, p).
INLINE FIELD F(from_signed)(F(signed) a) {
  FIELD r;
  UNROLL for (int i = 0; i < LIMBS; i++) {
    // The shift is even and at most 28, so two limbs always cover a word.
    int limb = 32 * i / 30, shift = 32 * i % 30;
    r.limb[i] = (u32)a.limb[limb] >> shift | (u32)a.limb[limb + 1] << (30 - shift);
  }
  return r;
}

// (u a + v b + m p) / 2^30, where the division is exact and |u| + |v| <= 2^30.
INLINE F(signed) F(combine)(i32 u, F(signed) a, i32 v, F(signed) b, i32 m) {
  F(signed) p = F(to_signed)(F(modulus)()), r;
  i64 sum = 0;
  UNROLL for (int i = 0; i < SIGNED_LIMBS; i++) {
    sum += (i64)u * a.limb[i] + (i64)v * b.limb[i] + (i64)m * p.limb[i];
    if (i > 0) r.limb[i - 1] = (i32)sum & LOW_30;
    sum >>= 30;
  }
  r.limb[SIGNED_LIMBS - 1] = (i32)sum;
  return r;
}

// (u a + v b) / 2^30 mod p. With m in [-2^29, 2^29), the magnitude grows by at most p / 2.
INLINE F(signed) F(combine_mod_p)(i32 u, F(signed) a, i32 v, F(signed) b) {
  u32 m = ((u32)u * (u32)a.limb[0] + (u32)v * (u32)b.limb[0]) * NEGATED_INVERSE;
  return F(combine)(u, a, v, b, (i32)(m << 2) >> 2);
}

// sign a + multiple p, where both factors are -1, 0 or 1.
INLINE F(signed) F(offset)(i32 sign, F(signed) a, i32 multiple) {
  F(signed) p = F(to_signed)(F(modulus)());
  i32 carry = 0;
  UNROLL for (int i = 0; i < SIGNED_LIMBS; i++) {
    carry += sign * a.limb[i] + multiple * p.limb[i];
    a.limb[i] = i + 1 < SIGNED_LIMBS ? carry & LOW_30 : carry;
    carry >>= 30;
  }
  return a;
}

// 1 / x, and 0 for 0.
CALLED FIELD F(inverse)(FIELD x) {
  F(signed) f = F(to_signed)(F(modulus)()), g = F(to_signed)(x);
  F(signed) d = F(to_signed)(F(zero)()), e = F(to_signed)(F(r_squared)());
  // Twice the paper's delta, started at one half. About 2.1 steps a bit are needed on average, and
  // under 2.4 at worst.
  i32 delta = 1;
  NO_UNROLL for (int round = 0; round < BITS / 10 + 3; round++) {
    i32 any = 0;
    UNROLL for (int i = 0; i < SIGNED_LIMBS; i++) any |= g.limb[i];
    if (any == 0) break;

    // After k steps, 2^k (f, g) = (u f + v g, q f + r g) in terms of the old f and g.
    u32 low_f = f.limb[0], low_g = g.limb[0], u = 1, v = 0, q = 0, r = 1;
    UNROLL for (int step = 0; step < 30; step++) {
      bool odd = low_g & 1, swap = odd && delta > 0;
      u32 sign = swap ? -1 : odd ? 1 : 0;
      u32 next_g = low_g + sign * low_f, next_q = q + sign * u, next_r = r + sign * v;
      low_f = swap ? low_g : low_f;
      u = (swap ? q : u) << 1;
      v = (swap ? r : v) << 1;
      delta = (swap ? -delta : delta) + 2;
      low_g = next_g >> 1;
      q = next_q;
      r = next_r;
    }

    F(signed) next_f = F(combine)(u, f, v, g, 0), next_d = F(combine_mod_p)(u, d, v, e);
    g = F(combine)(q, f, r, g, 0);
    e = F(combine_mod_p)(q, d, r, e);
    f = next_f;
    d = next_d;
  }

  // Give d the sign of f, and then bring it into [0, p).
  d = F(offset)(f.limb[SIGNED_LIMBS - 1] < 0 ? -1 : 1, d, 0);
  NO_UNROLL while (d.limb[SIGNED_LIMBS - 1] >= 0) d = F(offset)(1, d, -1);
  NO_UNROLL while (d.limb[SIGNED_LIMBS - 1] < 0) d = F(offset)(1, d, 1);
  return F(from_signed)(d);
}

#undef LOW_30
