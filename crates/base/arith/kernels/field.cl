// A prime field in Montgomery form, with R = 2^(32 LIMBS). F(add) is FIELD's name joined to `_add`.
// Values are in [0, p), and the modulus may fill its top limb. A function whose name ends in `_loose`
// may skip its last subtraction, and so give a value below 2p, which only a factor of `mul`, `sqr` or
// `mul_by` may be. What `flip_if` gives may be p, which a factor of `dot` may be too.
//
//   zero one r_squared modulus half_modulus      constants, from the host
//   add sub flip_if mul sqr dot squares to_plain PTX from the host, or the C below
//   over_h mul_halves                            likewise, for the next line
//   factor factor_of mul_by                      a factor prepared for several products
//   neg neg_if twice select is_zero equal exceeds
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

// top R + a, less p unless that would be negative.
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

// a^2 + b^2.
INLINE FIELD F(squares)(FIELD a, FIELD b) { return F(dot)(a, a, b, b); }

// -a if the top bit of `flag` is set, and otherwise a.
INLINE FIELD F(flip_if)(FIELD a, u32 flag) { return F(select)(flag >> 31, F(sub)(F(zero)(), a), a); }

// a / R, which leaves Montgomery form and gives the integer that a stands for.
INLINE FIELD F(to_plain)(FIELD a) {
  FIELD unit = F(zero)();
  unit.limb[0] = 1;
  return F(mul)(a, unit);
}

// a / H, where H^2 = R.
HOT FIELD F(over_h)(FIELD a) {
  FIELD p = F(modulus)();
  UNROLL for (int i = 0; i < LIMBS / 2; i++) {
    u32 m = a.limb[0] * NEGATED_INVERSE;
    u64 sum = (u64)m * p.limb[0] + a.limb[0];
    UNROLL for (int j = 1; j < LIMBS; j++) {
      sum = (u64)m * p.limb[j] + a.limb[j] + (sum >> 32);
      a.limb[j - 1] = (u32)sum;
    }
    a.limb[LIMBS - 1] = (u32)(sum >> 32);
  }
  return a;
}

// (low divided + high whole) / H, where a = low + high H. Each step keeps t below 3p.
HOT FIELD F(mul_halves)(FIELD a, FIELD whole, FIELD divided) {
  FIELD p = F(modulus)(), t = F(zero)();
  u32 top = 0;
  UNROLL for (int i = 0; i < LIMBS / 2; i++) {
    u64 low = 0, high = 0, reduction = 0;
    u32 m = 0;
    UNROLL for (int j = 0; j < LIMBS; j++) {
      low = (u64)divided.limb[j] * a.limb[i] + t.limb[j] + (low >> 32);
      high = (u64)whole.limb[j] * a.limb[LIMBS / 2 + i] + (u32)low + (high >> 32);
      if (j == 0) m = (u32)high * NEGATED_INVERSE;
      reduction = (u64)m * p.limb[j] + (u32)high + (reduction >> 32);
      if (j > 0) t.limb[j - 1] = (u32)reduction;
    }
    u64 rest = (low >> 32) + (high >> 32) + (reduction >> 32) + top;
    t.limb[LIMBS - 1] = (u32)rest;
    top = (u32)(rest >> 32);
  }
  // Subtracting p borrows from `top` exactly when it raises the other limbs.
  FIELD less = F(reduce_once)(t, top);
  return F(reduce_once)(less, top - F(exceeds)(less, t));
}

INLINE FIELD F(mul_loose)(FIELD a, FIELD b) { return F(mul)(a, b); }
INLINE FIELD F(sqr_loose)(FIELD a) { return F(sqr)(a); }
INLINE FIELD F(mul_halves_loose)(FIELD a, FIELD whole, FIELD divided) { return F(mul_halves)(a, whole, divided); }

#endif

// Preparing a factor costs a quarter of a product, and each product by it then costs three quarters.
typedef struct {
  FIELD whole, divided;
} F(factor);

INLINE F(factor) F(factor_of)(FIELD b) {
  F(factor) factor = {b, F(over_h)(b)};
  return factor;
}

INLINE FIELD F(mul_by)(FIELD a, F(factor) b) { return F(mul_halves)(a, b.whole, b.divided); }
INLINE FIELD F(mul_by_loose)(FIELD a, F(factor) b) { return F(mul_halves_loose)(a, b.whole, b.divided); }

// As `flip_if`, but zero stays zero.
INLINE FIELD F(neg_if)(FIELD a, u32 flag) { return F(flip_if)(a, F(is_zero)(a) ? 0 : flag); }
INLINE FIELD F(flip)(FIELD a) { return F(flip_if)(a, 1u << 31); }
INLINE FIELD F(neg)(FIELD a) { return F(sub)(F(zero)(), a); }
INLINE FIELD F(twice)(FIELD a) { return F(add)(a, a); }
CALLED FIELD F(mul_called)(FIELD a, FIELD b) { return F(mul)(a, b); }
