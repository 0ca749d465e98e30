// An entry of the sorted list: a point's index in its table, with the top bit set to subtract it.
// NOTHING pads a bucket, and also marks a dropped base and a thread with no carry.

#define NEGATIVE 0x80000000u
#define NOTHING 0xffffffffu

// The bucket that holds `position`: the last one, from `bucket` on, that starts at or before it.
// `rounds` of pairs have each halved the offsets.
INLINE u32 find_bucket(const GLOBAL u32 *offsets, u32 rounds, u32 position, u32 bucket, u32 beyond) {
  while (beyond - bucket > 1) {
    u32 middle = (bucket + beyond) / 2;
    if (offsets[middle] >> rounds <= position) bucket = middle;
    else beyond = middle;
  }
  return bucket;
}

// Like find_bucket, where `bucket` ends at `position`. The answer is then the next bucket, unless
// that is empty.
INLINE u32 next_bucket(const GLOBAL u32 *offsets, u32 rounds, u32 position, u32 bucket, u32 beyond) {
  return offsets[bucket + 2] >> rounds > position ? bucket + 1 : find_bucket(offsets, rounds, position, bucket + 1, beyond);
}
