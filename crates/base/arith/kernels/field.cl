// A prime field in Montgomery form, with R = 2^(32 LIMBS). F(add) is FIELD's name joined to `_add`.
// Every function takes and returns values in [0, p). The modulus may fill its top limb.
//
//   zero one r_squared modulus half_modulus      constants, from the host
//   add sub mul sqr dot to_plain                 PTX from the host, or the C below
//   neg twice select is_zero equal exceeds       below
//   mul_called                                   the product as a call, for cold code
//   inverse                                      inverse.cl

INLINE FIELD F(select)(bool condition, FIELD if_true, FIELD if_false) {
  UNROLL for (int i = 0; i < LIMBS; i++) if_false.limb[i] = condition ? if_true.limb[i] : if_false.limb[i];
  return if_false;
}

INLINE bool F(is_zero)(FIELD a) {
  u32 any = 0;
  UNROLL for (int i = 0; i < LIMBS; i++) any |= a.limb[i];
  return any == 0;
}

INLINE bool F(equal)(FIELD a, FIELD b) {
  u32 any = 0;
  UNROLL for (int i = 0; i < LIMBS; i++) any |= a.limb[i] ^ b.limb[i];
  return any == 0;
}

// Whether a > b as integers.
INLINE bool F(exceeds)(FIELD a, FIELD b) {
  bool greater = false;
  UNROLL for (int i = 0; i < LIMBS; i++) greater = a.limb[i] > b.limb[i] || (a.limb[i] == b.limb[i] && greater);
  return greater;
}

#if !HAS_PTX

// (top R + a) mod p, for a value below 2p.
INLINE FIELD F(reduce_once)(FIELD a, u32 top) {
  FIELD p = F(modulus)(), difference;
  i64 carry = 0;
  UNROLL for (int i = 0; i < LIMBS; i++) {
    carry += (i64)a.limb[i] - p.limb[i];
    difference.limb[i] = (u32)carry;
    carry >>= 32;
  }
  return F(select)(carry + top < 0, a, difference);
}

HOT FIELD F(add)(FIELD a, FIELD b) {
  u64 carry = 0;
  UNROLL for (int i = 0; i < LIMBS; i++) {
    carry += (u64)a.limb[i] + b.limb[i];
    a.limb[i] = (u32)carry;
    carry >>= 32;
  }
  return F(reduce_once)(a, (u32)carry);
}

HOT FIELD F(sub)(FIELD a, FIELD b) {
  FIELD p = F(modulus)();
  i64 borrow = 0;
  UNROLL for (int i = 0; i < LIMBS; i++) {
    borrow += (i64)a.limb[i] - b.limb[i];
    a.limb[i] = (u32)borrow;
    borrow >>= 32;
  }
  u64 carry = 0;
  UNROLL for (int i = 0; i < LIMBS; i++) {
    carry += (u64)a.limb[i] + (p.limb[i] & (u32)borrow);
    a.limb[i] = (u32)carry;
    carry >>= 32;
  }
  return a;
}

// a b / R. Each step sets t = (t + a b_i + m p) / 2^32, which keeps t below 2p. The word m makes
// the division exact. This is the finely integrated operand scanning (FIOS) of Koc, Acar and
// Kaliski, "Analyzing and comparing Montgomery multiplication algorithms" (1996).
HOT FIELD F(mul)(FIELD a, FIELD b) {
  FIELD p = F(modulus)(), t = F(zero)();
  u32 top = 0;
  UNROLL for (int i = 0; i < LIMBS; i++) {
    u64 product = (u64)a.limb[0] * b.limb[i] + t.limb[0];
    u32 m = (u32)product * NEGATED_INVERSE;
    u64 reduction = (u64)m * p.limb[0] + (u32)product;
    UNROLL for (int j = 1; j < LIMBS; j++) {
      product = (u64)a.limb[j] * b.limb[i] + t.limb[j] + (product >> 32);
      reduction = (u64)m * p.limb[j] + (u32)product + (reduction >> 32);
      t.limb[j - 1] = (u32)reduction;
    }
    u64 high = (product >> 32) + (reduction >> 32) + top;
    t.limb[LIMBS - 1] = (u32)high;
    top = (u32)(high >> 32);
  }
  return F(reduce_once)(t, top);
}

INLINE FIELD F(sqr)(FIELD a) { return F(mul)(a, a); }

// a b + c d.
INLINE FIELD F(dot)(FIELD a, FIELD b, FIELD c, FIELD d) { return F(add)(F(mul)(a, b), F(mul)(c, d)); }

// a / R, which leaves Montgomery form and gives the integer that a stands for.
INLINE FIELD F(to_plain)(FIELD a) {
  FIELD unit = F(zero)();
  unit.limb[0] = 1;
  return F(mul)(a, unit);
}

#endif

INLINE FIELD F(neg)(FIELD a) { return F(sub)(F(zero)(), a); }
INLINE FIELD F(twice)(FIELD a) { return F(add)(a, a); }
CALLED FIELD F(mul_called)(FIELD a, FIELD b) { return F(mul)(a, b); }
