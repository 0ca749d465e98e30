// Sums of runs of terms. A run is cut into pieces of a few terms, with a thread for each.

typedef struct {
  u32 first_term;
  // How many pieces of its run come before it.
  u32 rank;
} piece;

// Straus's method in binary: the terms of a piece share their doublings. Wider digits would save
// little, since a warp waits for any of its threads that adds. `pieces` has one entry beyond `count`.
KERNEL sum_pieces(const GLOBAL piece *pieces, u32 count, const GLOBAL affine *points, const GLOBAL u32 *magnitudes,
                  GLOBAL xyzz *sums) {
  u32 i = thread_index();
  if (i >= count) return;
  u32 first = pieces[i].first_term, beyond = pieces[i + 1].first_term, bits = 0;
  NO_UNROLL for (u32 word = 0; word < WORDS; word++) {
    u32 any = 0;
    NO_UNROLL for (u32 term = first; term < beyond; term++) any |= magnitudes[term * WORDS + word];
    if (any != 0) bits = 32 * (word + 1) - leading_zeros(any);
  }
  xyzz sum = xyzz_identity();
  NO_UNROLL while (bits-- > 0) {
    NO_UNROLL for (u32 term = first; term < beyond; term++) {
      if (magnitudes[term * WORDS + bits / 32] >> (bits % 32) & 1) sum = xyzz_add_affine(sum, points[term]);
    }
    if (bits > 0) sum = xyzz_double(sum);
  }
  sums[i] = sum;
}

// One level of a tree: a piece whose rank is a multiple of FAN_IN * stride takes in those of its run
// that lie 1 to FAN_IN - 1 strides after it.
KERNEL merge_pieces(const GLOBAL piece *pieces, u32 count, u32 stride, GLOBAL xyzz *sums) {
  u32 i = thread_index();
  if (i >= count || pieces[i].rank % (FAN_IN * stride) != 0) return;
  NO_UNROLL for (u32 step = stride; step < FAN_IN * stride; step += stride) {
    if (i + step >= count || pieces[i + step].rank != pieces[i].rank + step) return;
    xyzz_add_in_place(sums + i, sums + i + step);
  }
}

KERNEL finish_runs(const GLOBAL u32 *first_pieces, u32 runs, const GLOBAL xyzz *sums, GLOBAL affine *results) {
  u32 i = thread_index();
  if (i < runs) results[i] = xyzz_to_affine(sums[first_pieces[i]]);
}
