// `fe`, the field of a point's coordinates: fq itself, or fq[u] / (u^2 - NON_RESIDUE).
//
//   zero one add sub neg neg_if twice select is_zero equal
//   low_word          zero if the element is, and seldom otherwise
//   mul sqr cross     inlined or called, as INLINE_PRODUCTS says; cross(a, b, c, d) = a b - c d
//   factor factor_of mul_by   for several products by one factor, which is prepared where that pays
//   mul_called sqr_called inverse
//   norm, divide_by   a / b = divide_by(a, b, 1 / norm(b)). The norm lies in fq, so a batch of
//                     inversions in the extension shares its work in the cheaper field. The last
//                     argument may be loose, and so may the quotient.

#if DEGREE == 1

typedef fq fe;

#define fe_zero fq_zero
#define fe_one fq_one
#define fe_add fq_add
#define fe_sub fq_sub
#define fe_neg_if fq_neg_if
#define fe_select fq_select
#define fe_is_zero fq_is_zero
#define fe_equal fq_equal
#define fe_mul_inlined fq_mul
#define fe_sqr_inlined fq_sqr

INLINE u32 fe_low_word(fe a) { return a.limb[0]; }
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
INLINE fe fe_neg_if(fe a, u32 flag) { return fe_of(fq_neg_if(a.c0, flag), fq_neg_if(a.c1, flag)); }
INLINE u32 fe_low_word(fe a) { return a.c0.limb[0]; }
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
  fq wrapped = SMALL_NON_RESIDUE == -1 ? fq_flip(a.c1) : times_non_residue(a.c1);
  return fe_of(fq_dot(a.c0, b.c0, wrapped, b.c1), fq_dot(a.c0, b.c1, a.c1, b.c0));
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

INLINE fq fe_norm(fe a) {
  return SMALL_NON_RESIDUE == -1 ? fq_squares(a.c0, a.c1) : fq_dot(a.c0, a.c0, fq_flip(times_non_residue(a.c1)), a.c1);
}

INLINE fe fe_inverse_by(fe a, fq inverse_norm) {
  fq_factor factor = fq_factor_of(inverse_norm);
  return fe_of(fq_mul_by(a.c0, factor), fq_mul_by(fq_flip(a.c1), factor));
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

#if DEGREE == 1 && SHARE_REDUCTIONS
typedef fq_factor fe_factor;
#define fe_square_as_factor(b) fq_factor_of(fq_sqr_loose(b))
#define fe_factor_of fq_factor_of
#define fe_mul_by fq_mul_by
#else
typedef fe fe_factor;
#define fe_square_as_factor fe_sqr
#define fe_factor_of(b) (b)
#define fe_mul_by fe_mul
#endif

INLINE fe fe_divide_by(fe a, fe b, fq inverse_norm) {
#if DEGREE == 1 && INLINE_PRODUCTS
  return fq_mul_loose(a, inverse_norm);
#else
  return fe_mul(a, fe_inverse_by(b, inverse_norm));
#endif
}

INLINE fe fe_cross(fe a, fe b, fe c, fe d) {
#if DEGREE == 1 && SHARE_REDUCTIONS
  return fq_dot(a, b, fq_flip(c), d);
#else
  return fe_sub(fe_mul(a, b), fe_mul(c, d));
#endif
}
