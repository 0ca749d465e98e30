// One round of batched affine addition: sum i is term 2i plus term 2i + 1. The sort pads every
// bucket to a multiple of 2^rounds terms, so a pair never straddles two buckets.
//
// A thread takes every thread_count()-th pair and shares one inversion among them by Montgomery's
// trick, for 5M + 1S a pair where XYZZ takes 8M + 2S. A pair with no slope (an identity, or
// opposite points) stays out of the batch, and equal points join it with the tangent's slope.

// Whether the x coordinates alone fail to prove that the chord exists.
INLINE bool needs_care(fe x1, fe x2, fe run) { return fe_is_zero(x1) | fe_is_zero(x2) | fe_is_zero(run); }

INLINE bool has_slope(affine p, affine q) {
  if (affine_is_identity(p) | affine_is_identity(q)) return false;
  return !fe_equal(p.x, q.x) || (fe_equal(p.y, q.y) && !fe_is_zero(p.y));
}

// `round` counts from 1. Until sum i is known, its x holds the product of the batch's earlier
// norms and, in an extension field, its own norm.
KERNEL add_pairs(const GLOBAL fe *coordinates, const GLOBAL u32 *entries, u32 y_offset, const GLOBAL u32 *offsets,
                 u32 buckets, u32 round, GLOBAL fe *RESTRICT sums, u32 sums_y_offset) {
  term_list list = {coordinates, entries, y_offset};
  u32 pairs = offsets[buckets] >> round, i = thread_index(), step = thread_count();
  if (i >= pairs) return;

  // One product a pair cannot hide two dependent loads, so both run ahead of it.
  fq product = fq_one();
  u32 first = entry_at(list, 2 * i), second = entry_at(list, 2 * i + 1);
  u32 ahead = i + step < pairs ? i + step : i;
  u32 next_first = entry_at(list, 2 * ahead), next_second = entry_at(list, 2 * ahead + 1);
  fe x1 = load_x(list, first), x2 = load_x(list, second);
  NO_UNROLL for (; i < pairs; i += step) {
    fe run = fe_sub(x2, x1);
    bool joins = true;
    if (needs_care(x1, x2, run)) {
      affine p = {x1, load_y(list, first)}, q = {x2, load_y(list, second)};
      joins = has_slope(p, q);
      if (fe_is_zero(run)) run = fe_twice(p.y);
    }
    first = next_first, second = next_second;
    x1 = load_x(list, first), x2 = load_x(list, second);
    if (ahead + step < pairs) ahead += step;
    next_first = entry_at(list, 2 * ahead), next_second = entry_at(list, 2 * ahead + 1);

    fq norm = fe_norm(run);
#if DEGREE == 1
    sums[i] = product;
#else
    sums[i] = fe_of(product, norm);
#endif
    product = fq_select(joins, fq_mul(product, norm), product);
  }

  fq inverse = fq_inverse(product);
  i -= step;
  next_first = entry_at(list, 2 * i), next_second = entry_at(list, 2 * i + 1);
  // Below zero, i wraps around to more than any count of pairs.
  NO_UNROLL for (; i < pairs; i -= step) {
    affine p, q;
    p.x = load_x(list, next_first), q.x = load_x(list, next_second);
    fe kept = sums[i];
    p.y = load_y(list, next_first), q.y = load_y(list, next_second);
    if (i >= step) next_first = entry_at(list, 2 * (i - step)), next_second = entry_at(list, 2 * (i - step) + 1);

    fe run = fe_sub(q.x, p.x), rise = fe_sub(q.y, p.y);
    bool joins = true;
    if (needs_care(p.x, q.x, run)) {
      joins = has_slope(p, q);
      if (!joins) {
        if (affine_is_identity(p)) p = q;
        else if (!affine_is_identity(q)) p = affine_identity();
      } else if (fe_is_zero(run)) {
        run = fe_twice(p.y);
        rise = tangent_rise(p.x, fe_one());
      }
    }
    if (joins) {
#if DEGREE == 1
      fq earlier = kept, norm = run;
#else
      fq earlier = kept.c0, norm = kept.c1;
#endif
      fq inverse_norm = fq_mul(inverse, earlier);
      inverse = fq_mul(inverse, norm);
      fe slope = fe_mul(rise, fe_inverse_by(run, inverse_norm));
      fe x = fe_sub(fe_sub(fe_sqr(slope), p.x), q.x);
      p.y = fe_sub(fe_mul(slope, fe_sub(p.x, x)), p.y);
      p.x = x;
    }
    sums[i] = p.x;
    sums[sums_y_offset + i] = p.y;
  }
}
