// WLC's accumulation (section 3.3, Algorithm 4).
//
// Thread t takes an equal segment of the sorted list, and writes its part of bucket b to place t +
// b of a buffer. No two parts meet there, and a bucket's are neighbours. With `snapped`, both ends
// of a segment move up to a bucket's edge, so that it has only whole buckets.

typedef struct {
  const GLOBAL affine *RESTRICT table;
  const GLOBAL u32 *RESTRICT entries;
  u32 level_points, table_points;
} source;

// The entry's point, or the last stored level's with the doublings that it lacks.
INLINE const GLOBAL affine *stored_point(source s, u32 entry, u32 *lacking) {
  u32 index = entry & ~NEGATIVE;
  *lacking = DIGITS_ODD && index >= s.table_points ? (index - s.table_points) / s.level_points + 1 : 0;
  return s.table + (index - *lacking * s.level_points);
}

INLINE affine load_point(source s, u32 position, u32 *lacking) {
  u32 entry = s.entries[position];
  affine p = *stored_point(s, entry, lacking);
  p.y = fe_select(entry & NEGATIVE, fe_neg(p.y), p.y);
  return p;
}

// Starts to fetch an entry's point, so that scattered points take no longer than neighbours.
INLINE void prefetch_point(source s, u32 position) {
#if HAS_PTX && ADD_UNIFORM
  u32 lacking;
  const GLOBAL char *bytes = (const GLOBAL char *)stored_point(s, s.entries[position], &lacking);
  UNROLL for (u32 sector = 0; sector < sizeof(affine); sector += 32) {
    asm volatile("prefetch.global.L2 [%0];" : : "l"(bytes + sector));
  }
#endif
}

// `take` adds some of the entries from `position` up to `end`, and returns how many.
#if ADD_HOMOGENEOUS

typedef homogeneous partial;
#define empty_partial() homogeneous_from_affine(affine_identity())
#define xyzz_of_partial xyzz_from_homogeneous

INLINE u32 take(partial *sum, source s, u32 position, u32 end) {
  u32 lacking;
  affine p = load_point(s, position, &lacking), q = affine_identity();
  if (position + 1 < end) q = load_point(s, position + 1, &lacking);
  *sum = homogeneous_add(*sum, add_affine_pair(p, q));
  return min(end - position, 2u);
}

#else

typedef xyzz partial;
#define empty_partial xyzz_identity
#define xyzz_of_partial(sum) (sum)

INLINE u32 take(partial *sum, source s, u32 position, u32 end) {
  u32 lacking;
  xyzz point = xyzz_from_affine(load_point(s, position, &lacking));
#if ADD_UNIFORM
  // Only a zero digit lies beyond a full table.
  *sum = uniform_add(*sum, point, true, lacking == 0);
#else
  NO_UNROLL for (u32 i = 0; i < lacking; i++) point = xyzz_double(point);
  *sum = xyzz_add(*sum, point, lacking == 0);
#endif
  return 1;
}

#endif

INLINE u32 next_edge(const GLOBAL u32 *offsets, u32 bucket_count, u32 position) {
  return position == 0 ? 0 : offsets[find_bucket(offsets, 0, position - 1, 0, bucket_count) + 1];
}

KERNEL fill_buffer(const GLOBAL affine *table, u32 level_points, u32 table_points, const GLOBAL u32 *entries,
                   const GLOBAL u32 *RESTRICT offsets, u32 bucket_count, u32 snapped, GLOBAL xyzz *RESTRICT buffer,
                   GLOBAL u32 *RESTRICT first_buckets) {
  source s = {table, entries, level_points, table_points};
  u32 t = thread_index(), terms = offsets[bucket_count], segment = (terms + thread_count() - 1) / thread_count();
  u32 position = min(t * segment, terms), end = min(position + segment, terms);
  if (snapped) position = next_edge(offsets, bucket_count, position), end = next_edge(offsets, bucket_count, end);
  first_buckets[t] = NOTHING;
  if (position == end) return;

  u32 bucket = find_bucket(offsets, 0, position, 0, bucket_count), part_end = min(offsets[bucket + 1], end);
  first_buckets[t] = bucket;
  partial sum = empty_partial();
  // One flat loop, so that threads whose buckets end at different times stay in step.
  NO_UNROLL while (position < end) {
    if (position == part_end) {
      buffer[t + bucket] = xyzz_of_partial(sum);
      bucket = next_bucket(offsets, 0, position, bucket, bucket_count);
      part_end = min(offsets[bucket + 1], end);
      sum = empty_partial();
    }
    prefetch_point(s, min(position + 1, end - 1));
    position += take(&sum, s, position, part_end);
  }
  buffer[t + bucket] = xyzz_of_partial(sum);
}
