// `fe`, the field of a point's coordinates: fq itself, or fq[u] / (u^2 - NON_RESIDUE).
//
//   zero one add sub neg twice select is_zero equal
//   mul sqr cross     inlined or called, as INLINE_PRODUCTS says; cross(a, b, c, d) = a b - c d
//   mul_called sqr_called inverse
//   norm, inverse_by  1 / a = inverse_by(a, 1 / norm(a)). The norm lies in fq, so a batch of
//                     inversions in the extension shares its work in the cheaper field.

#if DEGREE == 1

typedef fq fe;

#define fe_zero fq_zero
#define fe_one fq_one
#define fe_add fq_add
#define fe_sub fq_sub
#define fe_select fq_select
#define fe_is_zero fq_is_zero
#define fe_equal fq_equal
#define fe_mul_inlined fq_mul
#define fe_sqr_inlined fq_sqr

INLINE fq fe_norm(fe a) { return a; }
INLINE fe fe_inverse_by(fe a, fq inverse_norm) { return inverse_norm; }

#else

typedef struct {
  fq c0, c1;
} fe;

INLINE fe fe_of(fq c0, fq c1) {
  fe r = {c0, c1};
  return r;
}

INLINE fe fe_zero(void) { return fe_of(fq_zero(), fq_zero()); }
INLINE fe fe_one(void) { return fe_of(fq_one(), fq_zero()); }
INLINE fe fe_add(fe a, fe b) { return fe_of(fq_add(a.c0, b.c0), fq_add(a.c1, b.c1)); }
INLINE fe fe_sub(fe a, fe b) { return fe_of(fq_sub(a.c0, b.c0), fq_sub(a.c1, b.c1)); }
INLINE bool fe_is_zero(fe a) { return fq_is_zero(a.c0) & fq_is_zero(a.c1); }
INLINE bool fe_equal(fe a, fe b) { return fq_equal(a.c0, b.c0) & fq_equal(a.c1, b.c1); }

INLINE fe fe_select(bool condition, fe if_true, fe if_false) {
  return fe_of(fq_select(condition, if_true.c0, if_false.c0), fq_select(condition, if_true.c1, if_false.c1));
}

// a u^2. SMALL_NON_RESIDUE is u^2 as an integer if that is below 256 in magnitude, and otherwise 0.
INLINE fq times_non_residue(fq a) {
#if SMALL_NON_RESIDUE == 0
  fq non_residue = NON_RESIDUE;
  return fq_mul_called(a, non_residue);
#else
  const int magnitude = SMALL_NON_RESIDUE < 0 ? -SMALL_NON_RESIDUE : SMALL_NON_RESIDUE;
  fq r = a;
  UNROLL for (int bit = 6; bit >= 0; bit--) {
    if (magnitude >> bit < 2) continue;
    r = fq_twice(r);
    if (magnitude >> bit & 1) r = fq_add(r, a);
  }
  return SMALL_NON_RESIDUE < 0 ? fq_neg(r) : r;
#endif
}

// Two sums of products take as many multiplications as Karatsuba's three products, and fewer
// registers and additions.
INLINE fe fe_mul_inlined(fe a, fe b) {
  return fe_of(fq_dot(a.c0, b.c0, times_non_residue(a.c1), b.c1), fq_dot(a.c0, b.c1, a.c1, b.c0));
}

// c0^2 + u^2 c1^2 = (c0 + c1)(c0 + u^2 c1) - (1 + u^2) c0 c1.
INLINE fe fe_sqr_inlined(fe a) {
  fq mixed = fq_mul(a.c0, a.c1);
#if SMALL_NON_RESIDUE == -1
  fq c0 = fq_mul(fq_add(a.c0, a.c1), fq_sub(a.c0, a.c1));
#else
  fq c0 = fq_mul(fq_add(a.c0, a.c1), fq_add(a.c0, times_non_residue(a.c1)));
  c0 = fq_sub(c0, fq_add(mixed, times_non_residue(mixed)));
#endif
  return fe_of(c0, fq_twice(mixed));
}

INLINE fq fe_norm(fe a) { return fq_dot(a.c0, a.c0, fq_neg(times_non_residue(a.c1)), a.c1); }

INLINE fe fe_inverse_by(fe a, fq inverse_norm) {
  return fe_of(fq_mul(a.c0, inverse_norm), fq_neg(fq_mul(a.c1, inverse_norm)));
}

#endif

INLINE fe fe_neg(fe a) { return fe_sub(fe_zero(), a); }
INLINE fe fe_twice(fe a) { return fe_add(a, a); }
CALLED fe fe_mul_called(fe a, fe b) { return fe_mul_inlined(a, b); }
CALLED fe fe_sqr_called(fe a) { return fe_sqr_inlined(a); }
INLINE fe fe_inverse(fe a) { return fe_inverse_by(a, fq_inverse(fe_norm(a))); }

#if INLINE_PRODUCTS && !IS_CPU
#define fe_mul fe_mul_inlined
#define fe_sqr fe_sqr_inlined
#else
#define fe_mul fe_mul_called
#define fe_sqr fe_sqr_called
#endif

INLINE fe fe_cross(fe a, fe b, fe c, fe d) {
#if DEGREE == 1 && SHARE_REDUCTIONS
  return fq_dot(a, b, fq_neg(c), d);
#else
  return fe_sub(fe_mul(a, b), fe_mul(c, d));
#endif
}
