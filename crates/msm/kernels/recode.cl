// Recodes scalars into signed digits, each of which makes one entry of the list that sort.cl sorts.
//
// A scalar above r / 2 is negated first, so a small negative value has as few digits as a small
// positive one and the top bit is free for the last carry. Digits lie in (-2^(w-1), 2^(w-1)] for
// a window of w bits; the last window of a level may be narrower than the rest.

typedef struct {
  u32 terms;          // in each scalar vector
  u32 vectors;        // scalar vectors, end to end
  u32 first_scalar;
  u32 first_base;
  u32 has_indices;    // whether term i belongs to base indices[i] rather than first_base + i
  u32 has_slots;      // whether base j is point slots[j] of the table rather than point j
  u32 level_points;   // points in one level of the table
  u32 stride;         // scalar bits that one level covers
  u32 window;
  u32 vector_buckets;
} recoding;

// An entry with its bucket, which is NOTHING for a zero digit.
typedef struct ALIGNED(8) {
  u32 bucket, entry;
} keyed_entry;

// What is left of one scalar.
typedef struct {
  fr rest;
  u32 carry;
  u32 entry;  // the point at this level, with the scalar's sign
  u32 vector_bucket, window_bucket, level_bits;
} digits;

// Term i, which has no digits if it lies past the end or its base was dropped.
INLINE digits digits_of(const GLOBAL fr *RESTRICT scalars, const GLOBAL u32 *RESTRICT indices,
                        const GLOBAL u32 *RESTRICT slots, recoding r, u32 i) {
  digits d = {fr_zero(), 0, 0, 0, 0, r.stride};
  if (i >= r.terms * r.vectors) return d;
  fr scalar = scalars[r.first_scalar + i];
  if (fr_is_zero(scalar)) return d;
  u32 vector = r.vectors > 1 ? i / r.terms : 0;
  u32 point = r.has_indices ? indices[i] : r.first_base + i - vector * r.terms;
  if (r.has_slots) point = slots[point];
  if (point == NOTHING) return d;

  scalar = fr_to_plain(scalar);
  bool negated = fr_exceeds(scalar, fr_half_modulus());
  d.rest = fr_select(negated, fr_neg(scalar), scalar);
  d.entry = point | (negated ? NEGATIVE : 0);
  d.window_bucket = d.vector_bucket = vector * r.vector_buckets;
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
  keyed_entry e = {digit != 0 ? d->window_bucket + digit - 1 : NOTHING, d->entry ^ (d->carry ? NEGATIVE : 0)};

  d->window_bucket += 1u << (r.window - 1);
  d->level_bits -= width;
  if (d->level_bits == 0) {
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
