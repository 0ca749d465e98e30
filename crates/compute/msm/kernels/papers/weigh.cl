// The papers' ways to weigh a set of 2^set_bits buckets, which end in a plain sum of its points.

// cuZK's Algorithm 4 (section 3.2).
//
// A thread's running sum over its 2^range_bits buckets gives their total M and their sum S with
// weights from 1. It leaves S + f M in the first, where f is that bucket's number.
KERNEL weigh_ranges(GLOBAL xyzz *buckets, u32 set_bits, u32 range_bits, u32 ranges) {
  if (thread_index() >= ranges) return;
  GLOBAL xyzz *own = buckets + (thread_index() << range_bits);
  u32 first = (thread_index() << range_bits) & ((1u << set_bits) - 1);
  xyzz total = xyzz_identity(), weighed = xyzz_identity();
  NO_UNROLL for (u32 left = 1u << range_bits; left > 0; left--) {
    total = xyzz_add_called(total, own[left - 1]);
    weighed = xyzz_add_called(weighed, total);
  }
  NO_UNROLL for (; first != 0; first >>= 1) {
    if (first & 1) weighed = xyzz_add_called(weighed, total);
    total = xyzz_double(total);
  }
  *own = weighed;
}

// One of WLC's layers (section 3.4): every bucket in the lower half of a block of 2^(layer + 1)
// gains the first of the upper half. After set_bits layers, each is the sum of itself and all those
// above it.
KERNEL add_suffixes(GLOBAL xyzz *buckets, u32 layer, u32 additions) {
  u32 i = thread_index();
  if (i >= additions) return;
  GLOBAL xyzz *block = buckets + (i >> layer << (layer + 1));
  add_to(block + (i & ((1u << layer) - 1)), block + (1u << layer), true);
}

// One level of a plain sum over the points of each set that are 2^step_bits apart. It folds those
// from 2^half_bits on onto those below.
KERNEL fold_sets(GLOBAL xyzz *buckets, u32 set_bits, u32 step_bits, u32 half_bits, u32 additions) {
  u32 i = thread_index(), count_bits = half_bits - step_bits;
  if (i >= additions) return;
  GLOBAL xyzz *low = buckets + (i >> count_bits << set_bits) + ((i & ((1u << count_bits) - 1)) << step_bits);
  add_to(low, low + (1u << half_bits), true);
}

// Moves the first bucket of every set out, to `place` among that set's `points` results.
KERNEL take_firsts(GLOBAL xyzz *buckets, u32 set_bits, u32 sets, u32 points, u32 place, GLOBAL xyzz *sums) {
  u32 set = thread_index();
  if (set >= sets) return;
  sums[set * points + place] = buckets[set << set_bits];
  buckets[set << set_bits] = xyzz_identity();
}

// The last doublings, as `Partial` in src/sums.rs does them on the host, for one vector a thread.
KERNEL join_sets(const GLOBAL xyzz *sums, u32 vectors, u32 sets, u32 window, u32 points, u32 first_weight, GLOBAL xyzz *totals) {
  if (thread_index() >= vectors) return;
  xyzz total = xyzz_identity();
  u32 bit = 0;
  NO_UNROLL for (u32 left = sets * points; left > 0; left--) {
    u32 place = (left - 1) % points, next_bit = (left - 1) / points * window + (place == 0 ? 0 : place - 1 + first_weight);
    NO_UNROLL for (; bit > next_bit; bit--) total = xyzz_double(total);
    bit = next_bit;
    total = xyzz_add_called(total, sums[thread_index() * sets * points + left - 1]);
  }
  totals[thread_index()] = total;
}
