// Accumulation with no sort, as in the OpenCL thesis (section 5.2.2) and the DBC paper (section 4.2).
// Each thread adds its result to a place of its own, and the places of a set are summed in a tree.

// Bits [first, first + width) of a plain scalar.
INLINE u32 bits_of(fr scalar, u32 first, u32 width) {
  u32 low = 0, high = 0;
  UNROLL for (u32 k = 0; k < fr_limbs; k++) {
    if (k == first / 32) low = scalar.limb[k];
    if (k == first / 32 + 1) high = scalar.limb[k];
  }
  return shift_right(low, high, first % 32) & ((1u << width) - 1);
}

#if ACCUMULATE_SCAN

// The sum of digit times point, for one window of every 2^set_bits-th term, through the thread's own buckets.
INLINE xyzz sum_window(CHUNK_PARAMETERS, const GLOBAL affine *table, GLOBAL xyzz *all_buckets, u32 segment, u32 window) {
#if WINDOW == 1
  xyzz buckets[1];
#else
  // A private array would interleave the threads' words, and they each want another bucket.
  GLOBAL xyzz *buckets = all_buckets + thread_index() * ((1 << WINDOW) - 1);
#endif
  NO_UNROLL for (u32 b = 0; b < (1 << WINDOW) - 1; b++) buckets[b] = xyzz_identity();
  NO_UNROLL for (u32 i = segment; i < r.terms; i += 1u << r.set_bits) {
    u32 digit = bits_of(fr_to_plain(scalars[r.first_scalar + i]), window * WINDOW, WINDOW), point = point_of(CHUNK, i);
    u32 b = WINDOW == 1 ? 0 : digit - 1;
    if (digit != 0 && point != NOTHING) buckets[b] = xyzz_add_affine(buckets[b], table[point]);
  }
  xyzz total = xyzz_identity(), weighed = xyzz_identity();
  NO_UNROLL for (u32 b = (1 << WINDOW) - 1; b > 0; b--) {
    total = xyzz_add_called(total, buckets[b - 1]);
    weighed = xyzz_add_called(weighed, total);
  }
  return weighed;
}

#if JOINS_LOCALLY

// low + 2^(windows WINDOW) high.
CALLED xyzz join_windows(xyzz low, xyzz high, u32 windows) {
  NO_UNROLL for (u32 bit = 0; bit < windows * WINDOW; bit++) high = xyzz_double(high);
  return xyzz_add_called(low, high);
}

// A work-group takes one segment, and its threads the windows in order: one each, if they are enough.
// It then joins them in a tree through local memory, in which half the threads fall idle at each level.
KERNEL scan_and_join(CHUNK_PARAMETERS, const GLOBAL affine *table, GLOBAL xyzz *all_buckets, GLOBAL xyzz *places) {
  SHARED xyzz handed[(GROUP + 1) / 2];
  u32 t = thread_in_group(), each = ((r.stride + WINDOW - 1) / WINDOW + GROUP - 1) / GROUP;
  xyzz sum = xyzz_identity();
  NO_UNROLL for (u32 left = each; left > 0; left--) {
    sum = join_windows(sum_window(CHUNK, table, all_buckets, group_index(), t * each + left - 1), sum, 1);
  }
  NO_UNROLL for (u32 distance = 1; distance < GROUP; distance <<= 1) {
    u32 role = t & (2 * distance - 1);
    if (role == distance) handed[t / 2] = sum;
    group_barrier();
    if (role == 0) sum = join_windows(sum, handed[(t + distance) / 2], distance * each);
    group_barrier();
  }
  if (t == 0) places[group_index()] = xyzz_add_called(places[group_index()], sum);
}

#else

// A thread takes one window of a segment. The threads of one segment are neighbours, so they read each
// term together.
KERNEL scan_segments(CHUNK_PARAMETERS, const GLOBAL affine *table, GLOBAL xyzz *all_buckets, GLOBAL xyzz *places) {
  u32 set = thread_index() % r.sets, segment = thread_index() / r.sets;
  if (segment >> r.set_bits != 0) return;
  GLOBAL xyzz *place = places + (set << r.set_bits) + segment;
  *place = xyzz_add_called(*place, sum_window(CHUNK, table, all_buckets, segment, set));
}

#endif

#else

#if ACCUMULATE_BINARY

INLINE xyzz multiply(affine p, fr scalar, u32 bits) {
  xyzz sum = xyzz_identity();
  NO_UNROLL for (u32 left = bits; left > 0; left--) {
    sum = xyzz_double(sum);
    if (bits_of(scalar, left - 1, 1)) sum = xyzz_add_affine(sum, p);
  }
  return sum;
}

#elif ACCUMULATE_WINDOW

INLINE xyzz multiply(affine p, fr scalar, u32 bits) {
  xyzz multiples[16], sum = xyzz_identity();
  multiples[0] = sum;
  NO_UNROLL for (u32 digit = 1; digit < 16; digit++) multiples[digit] = xyzz_add_affine(multiples[digit - 1], p);
  NO_UNROLL for (u32 left = (bits + 3) / 4; left > 0; left--) {
    NO_UNROLL for (u32 bit = 0; bit < 4; bit++) sum = xyzz_double(sum);
    sum = xyzz_add(sum, multiples[bits_of(scalar, 4 * (left - 1), 4)], false);
  }
  return sum;
}

#else
#define multiply multiply_by_chain
#endif

// Lists the terms that are not zero, in any order, so that no thread below has one that is.
KERNEL list_terms(CHUNK_PARAMETERS, GLOBAL u32 *count, GLOBAL u32 *list) {
  u32 i = thread_index();
  if (i < r.terms && !fr_is_zero(scalars[r.first_scalar + i]) && point_of(CHUNK, i) != NOTHING) list[fetch_add(count, 1u)] = i;
}

KERNEL MULTIPLY_TERMS(CHUNK_PARAMETERS, const GLOBAL u32 *count, const GLOBAL u32 *list, const GLOBAL affine *table,
                      GLOBAL xyzz *places) {
  if (thread_index() >= *count) return;
  u32 i = list[thread_index()];
  xyzz product = multiply(table[point_of(CHUNK, i)], fr_to_plain(scalars[r.first_scalar + i]), r.stride);
  places[thread_index()] = xyzz_add_called(places[thread_index()], product);
}

#endif
