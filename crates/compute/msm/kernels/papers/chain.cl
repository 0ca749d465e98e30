// Multiplies a point by a double-base chain: a sum of terms +-2^a 3^b whose exponents never rise.
//
// The chain is the greedy one from the first leading term that fits (the DBC paper's 1-suboptimal
// chain, section 3.3).
//
// Its terms come out from the top down, as evaluation takes them, so none is stored. Terms are
// chosen by their logarithms and subtracted exactly: rounding can lengthen a chain, but never
// change its sum.

#define LOG2_3 1.5849625f
#define NUMBER_LIMBS (fr_limbs + 1)

// A leading term may be longer than the scalar.
typedef struct {
  u32 limb[NUMBER_LIMBS];
} number;

INLINE number times_small(number n, u32 factor) {
  u64 carry = 0;
  UNROLL for (int k = 0; k < NUMBER_LIMBS; k++) {
    carry += (u64)n.limb[k] * factor;
    n.limb[k] = (u32)carry;
    carry >>= 32;
  }
  return n;
}

INLINE number halved(number n) {
  UNROLL for (int k = 0; k < NUMBER_LIMBS; k++) n.limb[k] = shift_right(n.limb[k], k + 1 < NUMBER_LIMBS ? n.limb[k + 1] : 0, 1);
  return n;
}

// An exact division, from the bottom up by the inverse of 3 modulo 2^32.
INLINE number third_of(number n) {
  u32 owed = 0;
  UNROLL for (int k = 0; k < NUMBER_LIMBS; k++) {
    u32 quotient = (n.limb[k] - owed) * 0xaaaaaaabu;
    owed = (u32)(((u64)quotient * 3 + owed) >> 32);
    n.limb[k] = quotient;
  }
  return n;
}

// Sets n to |n - term|, and returns whether the term was the larger.
INLINE bool subtract_term(number *n, number term) {
  i64 borrow = 0;
  UNROLL for (int k = 0; k < NUMBER_LIMBS; k++) {
    borrow += (i64)n->limb[k] - term.limb[k];
    n->limb[k] = (u32)borrow;
    borrow >>= 32;
  }
  u64 carry = borrow & 1;
  UNROLL for (int k = 0; k < NUMBER_LIMBS; k++) {
    carry += n->limb[k] ^ (u32)borrow;
    n->limb[k] = (u32)carry;
    carry >>= 32;
  }
  return borrow != 0;
}

// To base 2, and -1 for zero.
INLINE float logarithm(number n) {
  float top = 0.5f;
  i32 shift = 0;
  UNROLL for (int k = 0; k < NUMBER_LIMBS; k++) {
    if (n.limb[k] != 0) top = (float)n.limb[k] + (k > 0 ? (float)n.limb[k - (k > 0)] / 4294967296.0f : 0.0f), shift = 32 * k;
  }
  return log2(top) + (float)shift;
}

typedef struct {
  i32 twos, threes;
} exponents;

// The term nearest to 2^target among those within `bound`.
INLINE exponents nearest_term(float target, exponents bound) {
  exponents best = {0, 0};
  float least = 2.0f;
  NO_UNROLL for (i32 threes = bound.threes; threes >= 0; threes--) {
    float rest = target - (float)threes * LOG2_3;
    i32 below = (i32)floor(rest);
    for (i32 above = 0; above < 2; above++) {
      i32 twos = max(0, min(below + above, bound.twos));
      float distance = fabs(exp2((float)twos - rest) - 1.0f);
      if (distance < least) least = distance, best.twos = twos, best.threes = threes;
    }
    if (below >= bound.twos) break;
  }
  return best;
}

// The cheapest chains have b near 72 for 256 bits. Going outwards from there, the first b is taken
// for which a term lies between 9 / (7 sqrt 2) and 16 sqrt 2 / 21 times the scalar, as one in four does.
INLINE exponents leading_term(float target) {
  i32 middle = (i32)(target * (72.0f / 256.0f) + 0.5f);
  NO_UNROLL for (i32 attempt = 0; attempt <= 2 * middle; attempt++) {
    i32 threes = middle + (attempt & 1 ? (attempt + 1) / 2 : -attempt / 2);
    float rest = target - (float)threes * LOG2_3, twos = floor(rest + 0.1077f);
    exponents found = {(i32)twos, threes};
    if (twos >= 0.0f && twos >= rest - 0.1374f) return found;
  }
  exponents any = {32 * fr_limbs, middle};
  return nearest_term(target, any);
}

// tpl-2007-bl, carried over to XYZZ: 9M + 5S where a = 0.
HOT xyzz xyzz_triple(xyzz p) {
  fe m = tangent_rise(p.x, p.zz), yy4 = fe_sqr_called(fe_twice(p.y)), t = fe_sqr_called(yy4);
  fe xyy4 = fe_mul_called(p.x, yy4), e = fe_sub(fe_add(fe_twice(xyy4), xyy4), fe_sqr_called(m));
  fe ee = fe_sqr_called(e), eee = fe_mul_called(e, ee), u = fe_sub(fe_twice(fe_mul_called(m, e)), t);
  // The formula scales x, y and z by 4, 8 and 2, which changes no point.
  xyzz r = {fe_sub(fe_mul_called(p.x, ee), fe_mul_called(yy4, u)),
            fe_mul_called(p.y, fe_sub(fe_mul_called(u, fe_sub(t, u)), eee)), fe_mul_called(p.zz, ee), fe_mul_called(p.zzz, eee)};
  return r;
}

// The scalar is not zero.
INLINE xyzz multiply_by_chain(affine p, fr scalar, u32 bits) {
  number rest, term;
  UNROLL for (int k = 0; k < NUMBER_LIMBS; k++) rest.limb[k] = k < fr_limbs ? scalar.limb[k % fr_limbs] : 0, term.limb[k] = k == 0;
  exponents at = leading_term(logarithm(rest));
  NO_UNROLL for (i32 i = 0; i < at.twos + at.threes; i++) term = times_small(term, i < at.twos ? 2 : 3);

  xyzz sum = xyzz_identity();
  NO_UNROLL for (bool is_done = false; !is_done;) {
    sum = xyzz_add_affine(sum, p);
    if (subtract_term(&rest, term)) p.y = fe_neg(p.y);
    float left = logarithm(rest);
    is_done = left < -0.5f;
    exponents next = {0, 0};
    if (!is_done) next = nearest_term(left, at);
    NO_UNROLL for (; at.twos > next.twos; at.twos--) sum = xyzz_double(sum), term = halved(term);
    NO_UNROLL for (; at.threes > next.threes; at.threes--) sum = xyzz_triple(sum), term = third_of(term);
  }
  return sum;
}
