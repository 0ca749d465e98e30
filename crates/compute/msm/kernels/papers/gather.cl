// WLC's aggregation (section 3.3, Algorithm 5).
//
// Adds the parts that buffer.cl wrote to their buckets. Bucket b's lie at t + b, for every thread t
// from that of its first entry to that of its last.

INLINE u32 segment_length(const GLOBAL u32 *offsets, u32 bucket_count, u32 threads) {
  return max((offsets[bucket_count] + threads - 1) / threads, 1u);
}

// One round of a logarithmic merge (section 5), which leaves each bucket whole in its first part. A
// thread joins two runs of `span` segments, and does one addition whether or not a bucket lies
// across the seam.
KERNEL merge_segments(GLOBAL xyzz *buffer, const GLOBAL u32 *offsets, u32 bucket_count, const GLOBAL u32 *first_buckets,
                      u32 threads, u32 span) {
  if (thread_index() >= (threads + span - 1) / (2 * span)) return;
  u32 seam = (2 * thread_index() + 1) * span, bucket = first_buckets[seam];
  if (bucket == NOTHING) return;
  u32 first = max(offsets[bucket] / segment_length(offsets, bucket_count, threads), seam - span);
  add_to(buffer + first + bucket, buffer + seam + bucket, first < seam);
}

// With `whole`, a bucket has only its first part. An empty one looks at a place that may hold anything.
KERNEL gather_buckets(const GLOBAL xyzz *buffer, const GLOBAL u32 *offsets, u32 bucket_count, u32 threads, u32 whole,
                      GLOBAL xyzz *buckets) {
  u32 bucket = thread_index();
  if (bucket >= bucket_count) return;
  u32 begin = offsets[bucket], end = offsets[bucket + 1], segment = segment_length(offsets, bucket_count, threads);
  u32 t = begin / segment;
  NO_UNROLL do add_to(buckets + bucket, buffer + t + bucket, begin < end);
  while (!whole && ++t * segment < end);
}
