// Recodes scalars into signed digits and sorts the entries by bucket, moving indices and never
// points. It is a counting sort in two passes, each with its counters in shared memory:
//
//   count_bins, scan, place_in_bins         by the high bits of the bucket's number
//   count_buckets, scan, place_in_buckets   by the low bits, a tile of one bin at a time
//
// A bin is cut into tiles however long it is, so one hot bucket spreads over the whole device.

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
  u32 bin_bits;       // log2 of the buckets in a bin
  u32 bins;
} recoding;

typedef struct ALIGNED(8) {
  u32 bucket, entry;
} binned_entry;

// Counts this work-group's digits by bin. With `place`, the counters are cursors into `binned`.
//
// A scalar above r / 2 is negated first, so a small negative value has as few digits as a small
// positive one and the top bit is free for the last carry. Digits lie in (-2^(w-1), 2^(w-1)] for
// a window of w bits; the last window of a level may be narrower than the rest.
INLINE void visit_digits(const GLOBAL fr *RESTRICT scalars, const GLOBAL u32 *RESTRICT indices,
                         const GLOBAL u32 *RESTRICT slots, recoding r, IN_SHARED u32 *counters, bool place,
                         GLOBAL binned_entry *RESTRICT binned) {
  for (u32 i = thread_index(); i < r.terms * r.vectors; i += thread_count()) {
    fr rest = scalars[r.first_scalar + i];
    if (fr_is_zero(rest)) continue;
    u32 vector = r.vectors > 1 ? i / r.terms : 0;
    u32 point = r.has_indices ? indices[i] : r.first_base + i - vector * r.terms;
    if (r.has_slots) point = slots[point];
    if (point == NOTHING) continue;

    rest = fr_to_plain(rest);
    bool negated = fr_exceeds(rest, fr_half_modulus());
    rest = fr_select(negated, fr_neg(rest), rest);
    u32 first_bucket = vector * r.vector_buckets, level_bits = r.stride;
    bool carry = false;
    while (carry || !fr_is_zero(rest)) {
      u32 width = min(r.window, level_bits), radix = 1u << width;
      u32 digit = (rest.limb[0] & (radix - 1)) + carry;
      UNROLL for (int k = 0; k < fr_limbs; k++) {
        rest.limb[k] = shift_right(rest.limb[k], k + 1 < fr_limbs ? rest.limb[k + 1] : 0, width);
      }
      carry = digit > radix / 2;
      if (carry) digit = radix - digit;
      if (digit != 0) {
        binned_entry e = {first_bucket + digit - 1, point | (negated != carry ? NEGATIVE : 0)};
        u32 position = fetch_add(counters + (e.bucket >> r.bin_bits), 1u);
        if (place) binned[position] = e;
      }
      first_bucket += 1u << (r.window - 1);
      level_bits -= width;
      if (level_bits == 0) {
        first_bucket = vector * r.vector_buckets;
        level_bits = r.stride;
        point += r.level_points;
      }
    }
  }
}

// counts[bin * work-groups + work-group], so that one scan gives every work-group its own range
// of every bin.
KERNEL count_bins(const GLOBAL fr *scalars, const GLOBAL u32 *indices, const GLOBAL u32 *slots, recoding r,
                  GLOBAL u32 *counts) {
  SHARED u32 counters[COUNTERS];
  for (u32 bin = thread_in_group(); bin < r.bins; bin += GROUP) counters[bin] = 0;
  group_barrier();
  visit_digits(scalars, indices, slots, r, counters, false, 0);
  group_barrier();
  for (u32 bin = thread_in_group(); bin < r.bins; bin += GROUP) counts[bin * group_count() + group_index()] = counters[bin];
}

KERNEL place_in_bins(const GLOBAL fr *scalars, const GLOBAL u32 *indices, const GLOBAL u32 *slots, recoding r,
                     const GLOBAL u32 *starts, GLOBAL binned_entry *binned) {
  SHARED u32 cursors[COUNTERS];
  for (u32 bin = thread_in_group(); bin < r.bins; bin += GROUP) cursors[bin] = starts[bin * group_count() + group_index()];
  group_barrier();
  visit_digits(scalars, indices, slots, r, cursors, true, binned);
}

typedef struct {
  u32 bins, bin_bits;
  u32 recoders;  // work-groups of the first pass
  u32 tile_bits;
} tiling;

typedef struct {
  u32 first_bucket, begin, end;
} tile;

// Bin b, which starts at s, takes the work-groups from b + (s >> tile_bits) on. That gives it at
// least one, and enough for tiles of at most 2^tile_bits entries. Spare work-groups get an empty tile.
INLINE tile find_tile(const GLOBAL u32 *starts, tiling t) {
  tile none = {0, 0, 0};
  if (group_index() >= t.bins + (starts[t.bins * t.recoders] >> t.tile_bits)) return none;
  u32 bin = 0;
  for (u32 step = 1u << (31 - leading_zeros(t.bins)); step > 0; step >>= 1) {
    u32 later = bin + step;
    if (later < t.bins && later + (starts[later * t.recoders] >> t.tile_bits) <= group_index()) bin = later;
  }
  u32 begin = starts[bin * t.recoders], end = starts[(bin + 1) * t.recoders];
  u32 tiles = 1 + (end >> t.tile_bits) - (begin >> t.tile_bits), length = (end - begin + tiles - 1) / tiles;
  begin += (group_index() - bin - (begin >> t.tile_bits)) * length;
  tile found = {bin << t.bin_bits, min(begin, end), min(begin + length, end)};
  return found;
}

// Counts a tile by bucket. An empty tile still meets the barriers, and touches no counter.
INLINE void count_tile(const GLOBAL binned_entry *RESTRICT binned, tile own, u32 buckets, IN_SHARED u32 *counters) {
  for (u32 b = thread_in_group(); b < buckets; b += GROUP) counters[b] = 0;
  group_barrier();
  for (u32 first = own.begin + thread_in_group(); first < own.end; first += IN_FLIGHT * GROUP) {
    u32 bucket[IN_FLIGHT];
    UNROLL for (u32 k = 0; k < IN_FLIGHT; k++) bucket[k] = first + k * GROUP < own.end ? binned[first + k * GROUP].bucket : NOTHING;
    UNROLL for (u32 k = 0; k < IN_FLIGHT; k++) {
      if (bucket[k] != NOTHING) fetch_add(counters + (bucket[k] - own.first_bucket), 1u);
    }
  }
  group_barrier();
}

// Adds to `counts`, which starts cleared.
KERNEL count_buckets(const GLOBAL binned_entry *binned, const GLOBAL u32 *starts, tiling t, GLOBAL u32 *counts) {
  SHARED u32 counters[COUNTERS];
  tile own = find_tile(starts, t);
  u32 buckets = own.begin < own.end ? 1u << t.bin_bits : 0;
  count_tile(binned, own, buckets, counters);
  for (u32 b = thread_in_group(); b < buckets; b += GROUP) {
    if (counters[b] != 0) fetch_add(counts + own.first_bucket + b, counters[b]);
  }
}

// Tiles claim their places by counting `counts` back down, which leaves it cleared.
KERNEL place_in_buckets(const GLOBAL binned_entry *RESTRICT binned, const GLOBAL u32 *starts, tiling t, GLOBAL u32 *counts,
                        const GLOBAL u32 *RESTRICT offsets, GLOBAL u32 *RESTRICT entries) {
  SHARED u32 cursors[COUNTERS];
  tile own = find_tile(starts, t);
  u32 buckets = own.begin < own.end ? 1u << t.bin_bits : 0;
  count_tile(binned, own, buckets, cursors);
  for (u32 b = thread_in_group(); b < buckets; b += GROUP) {
    u32 count = cursors[b], bucket = own.first_bucket + b;
    if (count != 0) cursors[b] = offsets[bucket] + fetch_sub(counts + bucket, count) - count;
  }
  group_barrier();
  for (u32 first = own.begin + thread_in_group(); first < own.end; first += IN_FLIGHT * GROUP) {
    binned_entry e[IN_FLIGHT];
    UNROLL for (u32 k = 0; k < IN_FLIGHT; k++) e[k] = binned[min(first + k * GROUP, own.end - 1)];
    UNROLL for (u32 k = 0; k < IN_FLIGHT; k++) {
      if (first + k * GROUP < own.end) entries[fetch_add(cursors + (e[k].bucket - own.first_bucket), 1u)] = e[k].entry;
    }
  }
}

// Picks scalars for the planner to look at, as `sample_position` does on the host.
KERNEL sample_scalars(const GLOBAL fr *scalars, u32 first, u32 terms, GLOBAL fr *samples, u32 count) {
  u32 i = thread_index();
  if (i < count) samples[i] = scalars[first + (u32)((u64)(i * 0x9e3779b9u) * terms >> 32)];
}
