// Recodes scalars into digits, each of which makes one entry of the list that sort.cl sorts. For a
// window of w bits, and the option of DIGITS:
//
//   unsigned  A digit d in [1, 2^w) goes to bucket d - 1.
//   signed    Digits lie in (-2^(w-1), 2^(w-1)], and d goes to bucket |d| - 1. A scalar above r / 2
//             is negated first, so a small negative value has as few digits as a small positive one
//             and the top bit is free for the last carry.
//   odd       The signed digit o 2^h, with o odd, goes to bucket (o - 1) / 2, with the point of
//             level h, which is 2^h times the base.
//
// The last window of a level may be narrower than the rest. Under ADD_UNIFORM a zero digit makes an
// entry too, of level w, whose sum is computed and not kept.

// An entry with its bucket, which is NOTHING for a zero digit.
typedef struct ALIGNED(8) {
  u32 bucket, entry;
} keyed_entry;

// What is left of one scalar.
typedef struct {
  fr rest;
  u32 carry;
  u32 entry;  // the point at this level, with the scalar's sign
  u32 vector_bucket, window_bucket;
  u32 level_bits;  // 0 once a uniform scalar is used up
} digits;

// Term i, which has no digits if it lies past the end or its base was dropped.
INLINE digits digits_of(CHUNK_PARAMETERS, u32 i) {
  digits d = {fr_zero(), 0, 0, 0, 0, ADD_UNIFORM ? 0 : r.stride};
  if (i >= r.terms * r.vectors) return d;
  fr scalar = scalars[r.first_scalar + i];
  if (!ADD_UNIFORM && fr_is_zero(scalar)) return d;
  u32 vector = r.vectors > 1 ? i / r.terms : 0, point = point_of(CHUNK, i - vector * r.terms);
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

// Picks scalars for the planner to look at, as `sample_position` does on the host.
KERNEL sample_scalars(const GLOBAL fr *scalars, u32 first, u32 terms, GLOBAL fr *samples, u32 count) {
  u32 i = thread_index();
  if (i < count) samples[i] = scalars[first + (u32)((u64)(i * 0x9e3779b9u) * terms >> 32)];
}
