// Weighs each set of buckets: the sum of (b + 1) X[b], in as many steps as b has bits.
//
// That sum is T + the sum of 2^j S_j, where T is the total and S_j adds the buckets whose number
// has bit j set. A block of 2^k buckets keeps its T at offset 0 and its S_j at offset 2^j. Joining
// two blocks takes k + 1 independent additions, and the new S_k is the right block's T, which is
// already in place. Over all levels that is two additions a bucket, the same as a running sum.

// Does the levels from `level` up to `end_level`. A work-group takes 2^span_bits of the `count` buckets,
// which is a whole number of the last level's blocks.
KERNEL join_blocks(GLOBAL xyzz *buckets, u32 count, u32 span_bits, u32 level, u32 end_level) {
  u32 first = group_index() << span_bits, span = min(count - first, 1u << span_bits);
  NO_UNROLL for (; level < end_level; level++) {
    NO_UNROLL for (u32 i = thread_in_group(); i < (span >> (level + 1)) * (level + 1); i += GROUP) {
      u32 block = i / (level + 1), sum = i % (level + 1);
      GLOBAL xyzz *left = buckets + first + (block << (level + 1)) + (1u << sum >> 1);
      xyzz_add_in_place(left, left + (1u << level));
    }
    group_barrier();
  }
}

// Collects T, S_0, S_1, ... of every set; the host does the doublings.
KERNEL collect_sums(const GLOBAL xyzz *buckets, u32 set_bits, u32 count, GLOBAL xyzz *sums) {
  u32 i = thread_index();
  if (i < count) sums[i] = buckets[(i / (set_bits + 1) << set_bits) + (1u << i % (set_bits + 1) >> 1)];
}

// Collects each set's whole sum, with the doublings done here: from the top S down, then T.
KERNEL fold_sums(GLOBAL xyzz *buckets, u32 set_bits, u32 count, GLOBAL xyzz *sums) {
  u32 i = thread_index();
  if (i >= count) return;
  GLOBAL xyzz *set = buckets + (i << set_bits), *top = set + (1u << set_bits >> 1);
  NO_UNROLL for (u32 left = set_bits; left > 0; left--) {
    if (left > 1) *top = xyzz_double(*top);
    xyzz_add_in_place(top, set + (1u << left >> 2));
  }
  sums[i] = *top;
}
