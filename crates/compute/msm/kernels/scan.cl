// Exclusive prefix sums of counts, each first rounded up to a multiple of padding + 1, a power of
// two. Every work-group has a span of the counts, and there are at most GROUP work-groups.

// The sum of `value` over the threads before this one. `partial[GROUP - 1]` is left as the total.
// This is the scan of Hillis and Steele, "Data parallel algorithms" (1986).
INLINE u32 sum_before(u32 value, IN_SHARED u32 *partial) {
  u32 t = thread_in_group(), sum = value;
  for (u32 distance = 1; distance <= GROUP; distance <<= 1) {
    group_barrier();
    partial[t] = sum;
    group_barrier();
    if (t >= distance) sum += partial[t - distance];
  }
  return sum - value;
}

KERNEL sum_spans(const GLOBAL u32 *counts, u32 length, u32 span, u32 padding, GLOBAL u32 *span_sums) {
  SHARED u32 partial[GROUP];
  u32 begin = group_index() * span, end = min(begin + span, length), sum = 0;
  for (u32 i = begin + thread_in_group(); i < end; i += GROUP) sum += (counts[i] + padding) & ~padding;
  sum += sum_before(sum, partial);
  if (thread_in_group() == GROUP - 1) span_sums[group_index()] = sum;
}

// Writes length + 1 offsets, and NOTHING into `entries` wherever rounding leaves a gap. `span` is
// a multiple of GROUP, and a thread takes span / GROUP neighbouring counts.
KERNEL scan_spans(const GLOBAL u32 *RESTRICT counts, u32 length, u32 span, u32 padding, const GLOBAL u32 *span_sums,
                  GLOBAL u32 *RESTRICT offsets, GLOBAL u32 *RESTRICT entries) {
  SHARED u32 partial[GROUP];
  u32 t = thread_in_group(), portion = span / GROUP;
  sum_before(t < group_index() ? span_sums[t] : 0, partial);
  u32 offset = partial[GROUP - 1];

  u32 begin = group_index() * span + t * portion, end = min(begin + portion, length), sum = 0;
  for (u32 i = begin; i < end; i++) sum += (counts[i] + padding) & ~padding;
  offset += sum_before(sum, partial);
  for (u32 i = begin; i < end; i++) {
    offsets[i] = offset;
    for (offset += counts[i]; offset & padding; offset++) entries[offset] = NOTHING;
    if (i + 1 == length) offsets[length] = offset;
  }
}
