// Adds the sorted terms into their buckets, with an equal segment for every thread whatever the
// buckets' lengths. The thread in whose segment a bucket starts writes that bucket. A thread that
// starts inside a bucket leaves its part of it as a carry, for merge.cl.
//
// Under ADDS_PAIRS it also does the last round of pairs, and adds each sum while it is in registers.
// That round's scattered reads then hide behind the arithmetic of both additions.

// `rounds` of pairs have each halved the offsets. With `resume`, the buckets hold earlier chunks.
KERNEL accumulate(const GLOBAL fe *coordinates, const GLOBAL u32 *entries, u32 y_offset, const GLOBAL u32 *RESTRICT offsets,
                  u32 bucket_count, u32 rounds, u32 resume, GLOBAL xyzz *buckets, GLOBAL xyzz *carries,
                  GLOBAL u32 *carry_buckets, GLOBAL fe *RESTRICT kept) {
  term_list list = {coordinates, entries, y_offset};
  u32 terms = offsets[bucket_count] >> rounds, segment = (terms + thread_count() - 1) / thread_count();
  u32 position = thread_index() * segment, end = min(position + segment, terms);
  carry_buckets[thread_index()] = NOTHING;
  if (position >= end) return;

#if ADDS_PAIRS
  // The batch is made from the end, so that it comes apart in the order of the buckets.
  kept += thread_index();
  fq inverse = invert_runs(list, end - 1, -1, end - position, kept);
  pair_entries next = entries_of(list, position);
#else
  u32 entry = entry_at(list, position);
#endif
  u32 bucket = find_bucket(offsets, rounds, position, 0, bucket_count), bucket_end = offsets[bucket + 1] >> rounds;
  GLOBAL xyzz *target = buckets + bucket;
  xyzz sum = xyzz_identity();
  if (offsets[bucket] >> rounds < position) {
    carry_buckets[thread_index()] = bucket;
    target = carries + thread_index();
  } else if (resume) {
    sum = *target;
  }

  // One flat loop, so that threads whose buckets end at different times stay in step.
  NO_UNROLL for (; position < end; position++) {
#if ADDS_PAIRS
    affine p, q;
    p.x = load_x(list, next.first), q.x = load_x(list, next.second);
    fe own = kept[(end - 1 - position) * thread_count()];
    p.y = load_y(list, next.first), q.y = load_y(list, next.second);
    next = entries_of(list, min(position + 1, end - 1));
    affine point = add_last_pair(p, q, own, &inverse);
#else
    affine point = {load_x(list, entry), load_y(list, entry)};
    entry = entry_at(list, min(position + 1, end - 1));
#endif
    if (position == bucket_end) {
      *target = sum;
      bucket = next_bucket(offsets, rounds, position, bucket, bucket_count);
      bucket_end = offsets[bucket + 1] >> rounds;
      target = buckets + bucket;
      sum = xyzz_identity();
      if (resume) sum = *target;
    }
    sum = xyzz_add_affine(sum, point);
  }
  *target = sum;
}
