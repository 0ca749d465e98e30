// Rounds of batch.cl's additions, counted from 1, each of which writes the sum of every pair. Until a
// sum is known, its x holds what the batch keeps for that pair.

// Adds the pairs from `i` up to `end`, in steps of GROUP.
INLINE void add_every_pair(term_list list, u32 i, u32 end, GLOBAL fe *sums, u32 sums_y_offset) {
  u32 count = (end - 1 - i) / GROUP + 1;
  fq inverse = invert_runs(list, i, count, sums);

  i += (count - 1) * GROUP;
  pair_entries next = entries_of(list, i);
  NO_UNROLL for (; count > 0; count--, i -= GROUP) {
    affine p, q;
    p.x = load_x(list, next.first), q.x = load_x(list, next.second);
    fe kept = sums[i];
    p.y = load_y(list, next.first), q.y = load_y(list, next.second);
    if (count > 1) next = entries_of(list, i - GROUP);
    p = add_last_pair(p, q, kept, &inverse);
    sums[i] = p.x;
    sums[sums_y_offset + i] = p.y;
  }
}

// Where a work-group's share of `pairs` pairs starts. The shares shrink evenly from 1 + taper / 256
// times the mean to 1 - taper / 256 times.
INLINE u32 share_start(u32 pairs, u32 group, u32 taper) {
  u64 rows = (pairs + GROUP - 1) / GROUP, groups = group_count();
  u64 weight = 256 * (u64)group + taper * (groups - group) * group / groups;
  return min((u32)(weight * rows / (256 * groups)) * GROUP, pairs);
}

// The first round waits for its scattered reads, and the second for its multiplier. So a work-group
// does both over its share, and the two overlap between work-groups. Any other round is a launch of
// its own, since it overwrites the sums of the round before the last.
KERNEL add_pairs(const GLOBAL fe *table, const GLOBAL u32 *entries, const GLOBAL u32 *offsets, u32 buckets,
                 u32 first_round, u32 last_round, u32 taper, GLOBAL fe *odd_sums, GLOBAL fe *even_sums,
                 u32 most_entries) {
  u32 pairs = offsets[buckets] >> last_round;
  u32 start = share_start(pairs, group_index(), taper), end = share_start(pairs, group_index() + 1, taper);
  NO_UNROLL for (u32 round = first_round; round <= last_round; round++) {
    term_list list = {table, entries, 0};
    if (round > 1) list.coordinates = round & 1 ? even_sums : odd_sums, list.y_offset = most_entries >> (round - 1);
    u32 own = (start << (last_round - round)) + thread_in_group(), own_end = end << (last_round - round);
    if (own < own_end) add_every_pair(list, own, own_end, round & 1 ? odd_sums : even_sums, most_entries >> round);
    group_barrier();
  }
}
