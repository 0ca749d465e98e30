// The papers' digits, in place of those of ../recode.cl. For a window of w bits:
//
//   DIGITS_UNSIGNED  A digit d in [1, 2^w) goes to bucket d - 1 (cuZK, section 3.2).
//   DIGITS_ODD       The signed digit o 2^h, with o odd, goes to bucket (o - 1) / 2, with the point
//                    of level h, which is 2^h times the base (WLC, section 3.1).
//
// Under ADD_UNIFORM a zero digit makes an entry too, of level w, whose sum is computed and not kept
// (WLC, section 5). There is one level then, and a scalar is used up when level_bits reaches 0.

// Term i, which has no digits if it lies past the end or its base was dropped.
INLINE digits digits_of(CHUNK_PARAMETERS, u32 i) {
  digits d = {fr_zero(), 0, 0, 0, 0, ADD_UNIFORM ? 0 : r.stride};
  if (i >= r.terms * r.vectors) return d;
  u32 vector = r.vectors > 1 ? i / r.terms : 0;
  fr scalar = scalars[r.first_scalar + i + vector * r.vector_gap];
  if (!ADD_UNIFORM && fr_is_zero(scalar)) return d;
  u32 point = point_of(CHUNK, i - vector * r.terms);
  if (point == NOTHING) return d;

  scalar = fr_to_plain(scalar);
  bool negated = !DIGITS_UNSIGNED && fr_exceeds(scalar, fr_half_modulus());
  d.rest = fr_select(negated, fr_neg(scalar), scalar);
  d.entry = point | (negated ? NEGATIVE : 0);
  d.window_bucket = d.vector_bucket = vector * r.sets << r.set_bits;
  d.level_bits = r.stride;
  return d;
}

INLINE bool has_digits(const digits *d) { return ADD_UNIFORM ? d->level_bits != 0 : d->carry != 0 || !fr_is_zero(d->rest); }

// The lowest digit that is left. Past the last, every digit is zero.
INLINE keyed_entry next_digit(digits *d, recoding r) {
  u32 width = min(r.window, d->level_bits), radix = 1u << width;
  u32 digit = (d->rest.limb[0] & (radix - 1)) + d->carry;
  UNROLL for (int k = 0; k < fr_limbs; k++) {
    d->rest.limb[k] = shift_right(d->rest.limb[k], k + 1 < fr_limbs ? d->rest.limb[k + 1] : 0, width);
  }
  d->carry = !DIGITS_UNSIGNED && digit > radix / 2;
  if (d->carry) digit = radix - digit;
  keyed_entry e = {d->window_bucket + digit - 1, d->entry ^ (d->carry ? NEGATIVE : 0)};
#if DIGITS_ODD
  u32 marked = digit | 1u << r.window, twos = 31 - leading_zeros(marked & -marked);
  // Zeros spread over the buckets as other digits do.
  e.bucket = d->window_bucket + (digit != 0 ? digit >> twos >> 1 : d->entry * 0x9e3779b9u >> 1 >> (31 - r.set_bits));
  e.entry += twos * r.level_points;
#endif
  if (ADD_UNIFORM ? width == 0 : digit == 0) e.bucket = NOTHING;

  d->window_bucket += 1u << r.set_bits;
  d->level_bits -= width;
  if (!ADD_UNIFORM && d->level_bits == 0) {
    d->window_bucket = d->vector_bucket;
    d->level_bits = r.stride;
    d->entry += r.level_points;
  }
  return e;
}
