// Batched affine addition of the pairs of a list: pair i is terms 2i and 2i + 1. The sort pads every
// bucket to a multiple of 2^rounds terms, so a pair never straddles two buckets.
//
// A thread shares one inversion among its pairs by Montgomery's trick, for 5M + 1S a pair where XYZZ
// takes 8M + 2S. Every pair joins the batch, with its run x2 - x1 unless that is zero.

// What joins the batch in place of a run of zero: the tangent's run, if there is one.
INLINE fe tangent_run(fe y) { return fe_is_zero(y) ? fe_one() : fe_twice(y); }

typedef struct {
  u32 first, second;
} pair_entries;

INLINE pair_entries entries_of(term_list list, u32 pair) {
  pair_entries e = {entry_at(list, 2 * pair), entry_at(list, 2 * pair + 1)};
  return e;
}

// The inverse of the product of the runs' norms, over `count` pairs from `pair` on in steps of GROUP.
// For pair i, `kept[i]` gets the product of the earlier norms, which is loose, and in an extension
// field its own norm.
INLINE fq invert_runs(term_list list, u32 pair, u32 count, GLOBAL fe *kept) {
  // One product a pair cannot hide two dependent loads, so both run ahead of it.
  fq product = fq_one();
  kept += pair;
  pair_entries e = entries_of(list, pair);
  if (count > 1) pair += GROUP;
  pair_entries next = entries_of(list, pair);
  fe x1 = load_x(list, e.first), x2 = load_x(list, e.second);
  NO_UNROLL for (; count > 0; count--, kept += GROUP) {
    fe run = fe_sub(x2, x1);
    if (fe_low_word(run) == 0 && fe_is_zero(run)) run = tangent_run(load_y(list, e.first));
    e = next;
    x1 = load_x(list, e.first), x2 = load_x(list, e.second);
    if (count > 2) pair += GROUP;
    next = entries_of(list, pair);

    fq norm = fe_norm(run);
#if DEGREE == 1
    *kept = product;
#else
    *kept = fe_of(product, norm);
#endif
    product = fq_mul_loose(product, norm);
  }
  return fq_inverse(fq_mul_called(product, fq_one()));
}

// p + q, for the last pair that `inverse` still covers, which then covers only those before it.
INLINE affine add_last_pair(affine p, affine q, fe kept, fq *inverse) {
  fe run = fe_sub(q.x, p.x), rise = fe_sub(q.y, p.y);
  bool is_settled = false;
  if ((fe_low_word(p.x) == 0) | (fe_low_word(q.x) == 0) | (fe_low_word(run) == 0)) {
    bool has_no_run = fe_is_zero(run), takes_q = affine_is_identity(p), keeps_p = affine_is_identity(q);
    bool cancels = has_no_run & (!fe_is_zero(rise) | fe_is_zero(p.y));
    is_settled = takes_q | keeps_p | cancels;
    if (has_no_run) run = tangent_run(p.y);
    if (has_no_run & !is_settled) rise = tangent_rise(p.x, fe_one());
    if (is_settled & !keeps_p) p = takes_q ? q : affine_identity();
  }
#if DEGREE == 1
  fq earlier = kept, norm = run;
#else
  fq earlier = kept.c0, norm = kept.c1;
#endif
  fq_factor factor = fq_factor_of(*inverse);
  fq inverse_norm = fq_mul_by_loose(earlier, factor);
  *inverse = fq_mul_by_loose(norm, factor);
  if (!is_settled) {
    fe slope = fe_divide_by(rise, run, inverse_norm);
    fe x = fe_sub(fe_sub(fe_sqr(slope), p.x), q.x);
    p.y = fe_sub(fe_mul(slope, fe_sub(p.x, x)), p.y);
    p.x = x;
  }
  return p;
}
