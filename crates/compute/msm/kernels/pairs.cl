// One round of batch.cl's additions, counted from 1, which writes the sum of every pair. A thread takes
// every thread_count()-th. Until a sum is known, its x holds what the batch keeps for that pair.

KERNEL add_pairs(const GLOBAL fe *coordinates, const GLOBAL u32 *entries, u32 y_offset, const GLOBAL u32 *offsets,
                 u32 buckets, u32 round, GLOBAL fe *RESTRICT sums, u32 sums_y_offset) {
  term_list list = {coordinates, entries, y_offset};
  u32 pairs = offsets[buckets] >> round, i = thread_index(), step = thread_count();
  if (i >= pairs) return;
  u32 count = (pairs - 1 - i) / step + 1;
  fq inverse = invert_runs(list, i, step, count, sums + i);

  i += (count - 1) * step;
  pair_entries next = entries_of(list, i);
  // Below zero, i wraps around to more than any count of pairs.
  NO_UNROLL for (; i < pairs; i -= step) {
    affine p, q;
    p.x = load_x(list, next.first), q.x = load_x(list, next.second);
    fe kept = sums[i];
    p.y = load_y(list, next.first), q.y = load_y(list, next.second);
    if (i >= step) next = entries_of(list, i - step);
    p = add_last_pair(p, q, kept, &inverse);
    sums[i] = p.x;
    sums[sums_y_offset + i] = p.y;
  }
}
