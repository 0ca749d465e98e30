// Recodes scalars into signed digits, each of which makes one entry of the list that sort.cl sorts.
//
// For a window of w bits, digits lie in (-2^(w-1), 2^(w-1)], and d goes to bucket |d| - 1. A scalar
// above r / 2 is negated first, so a small negative value has as few digits as a small positive one,
// and the top bit is free for the last carry. The last window of a level may be narrower than the rest.

// Term i, which has no digits if it lies past the end or its base was dropped.
INLINE digits digits_of(CHUNK_PARAMETERS, u32 i) {
  digits d = {fr_zero(), 0, 0, 0, 0, r.stride};
  if (i >= r.terms * r.vectors) return d;
  u32 vector = r.vectors > 1 ? i / r.terms : 0;
  fr scalar = scalars[r.first_scalar + i + vector * r.vector_gap];
  if (fr_is_zero(scalar)) return d;
  u32 point = point_of(CHUNK, i - vector * r.terms);
  if (point == NOTHING) return d;

  scalar = fr_to_plain(scalar);
  bool negated = fr_exceeds(scalar, fr_half_modulus());
  d.rest = fr_select(negated, fr_neg(scalar), scalar);
  d.entry = point | (negated ? NEGATIVE : 0);
  d.window_bucket = d.vector_bucket = vector * r.sets << r.set_bits;
  d.level_bits = r.stride;
  return d;
}

INLINE bool has_digits(const digits *d) { return d->carry != 0 || !fr_is_zero(d->rest); }

// The lowest digit that is left. Past the last, every digit is zero.
INLINE keyed_entry next_digit(digits *d, recoding r) {
  u32 width = min(r.window, d->level_bits), radix = 1u << width;
  u32 digit = (d->rest.limb[0] & (radix - 1)) + d->carry;
  UNROLL for (int k = 0; k < fr_limbs; k++) {
    d->rest.limb[k] = shift_right(d->rest.limb[k], k + 1 < fr_limbs ? d->rest.limb[k + 1] : 0, width);
  }
  d->carry = digit > radix / 2;
  if (d->carry) digit = radix - digit;
  keyed_entry e = {d->window_bucket + digit - 1, d->entry ^ (d->carry ? NEGATIVE : 0)};
  if (digit == 0) e.bucket = NOTHING;

  d->window_bucket += 1u << r.set_bits;
  d->level_bits -= width;
  if (d->level_bits == 0) {
    d->window_bucket = d->vector_bucket;
    d->level_bits = r.stride;
    d->entry += r.level_points;
  }
  return e;
}
