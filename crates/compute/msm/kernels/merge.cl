// Adds the carries of accumulate.cl to their buckets. The carries of one bucket are neighbours, and
// one hot bucket may have them all, so each run is summed as a tree.
//
// A launch looks at every `spacing`-th carry. The work-group where a run starts adds its part to
// the bucket; any other leaves its part in its first place for the next launch, whose spacing is
// GROUP times larger.

KERNEL merge_carries(GLOBAL xyzz *carries, GLOBAL u32 *carry_buckets, u32 count, u32 spacing, GLOBAL xyzz *buckets) {
  SHARED u32 owners[GROUP];
  u32 t = thread_in_group(), i = thread_index();
  u32 bucket = i < count ? carry_buckets[i * spacing] : NOTHING;
  owners[t] = bucket;
  bool continues = t == 0 && i > 0 && carry_buckets[(i - 1) * spacing] == bucket;
  if (t == 0 && !continues) carry_buckets[i * spacing] = NOTHING;
  group_barrier();

  u32 start = t;
  for (u32 step = GROUP / 2; step > 0; step >>= 1) {
    if (start >= step && owners[start - step] == bucket) start -= step;
  }
  // The last turn adds to the bucket, which keeps one copy of the addition in the code.
  NO_UNROLL for (u32 distance = 1; distance <= GROUP; distance <<= 1) {
    bool last = distance == GROUP;
    bool has_partner = last ? !continues : t + distance < GROUP && owners[t + distance] == bucket;
    if (bucket != NOTHING && ((t - start) & (2 * distance - 1)) == 0 && has_partner) {
      GLOBAL xyzz *own = carries + i * spacing;
      xyzz_add_in_place(last ? buckets + bucket : own, last ? own : own + distance * spacing);
    }
    group_barrier();
  }
}
