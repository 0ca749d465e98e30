// Adds the sorted terms into their buckets, with an equal segment for every thread whatever the
// buckets' lengths. The thread in whose segment a bucket starts writes that bucket. A thread that
// starts inside a bucket leaves its part of it as a carry, for merge.cl.

// `rounds` of pairs have each halved the offsets. With `resume`, the buckets hold earlier chunks.
KERNEL accumulate(const GLOBAL fe *coordinates, const GLOBAL u32 *entries, u32 y_offset, const GLOBAL u32 *RESTRICT offsets,
                  u32 bucket_count, u32 rounds, u32 resume, GLOBAL xyzz *buckets, GLOBAL xyzz *carries,
                  GLOBAL u32 *carry_buckets) {
  term_list list = {coordinates, entries, y_offset};
  u32 terms = offsets[bucket_count] >> rounds, segment = (terms + thread_count() - 1) / thread_count();
  u32 position = thread_index() * segment, end = min(position + segment, terms);
  carry_buckets[thread_index()] = NOTHING;
  if (position >= end) return;

  u32 bucket = find_bucket(offsets, rounds, position, 0, bucket_count);
  u32 bucket_end = offsets[bucket + 1] >> rounds, entry = entry_at(list, position);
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
    affine point = {load_x(list, entry), load_y(list, entry)};
    entry = entry_at(list, min(position + 1, end - 1));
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
