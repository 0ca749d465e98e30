// Sorts the entries by bucket, moving indices and never points. It is a counting sort in two passes:
//
//   count_bins, scan, place_in_bins         by the high bits of the bucket's number
//   count_buckets, scan, place_in_buckets   by the low bits, a tile of one bin at a time
//
// A bin is cut into tiles however long it is, so one hot bucket spreads over the whole device.
// Placing counts the counts back down, which leaves them cleared for the next sort.

#define STAGED (HELD * GROUP)

INLINE void clear_counters(IN_SHARED u32 *counters, u32 keys) {
  for (u32 key = thread_in_group(); key < keys; key += GROUP) counters[key] = 0;
  group_barrier();
}

INLINE void add_counters(GLOBAL u32 *counts, IN_SHARED const u32 *counters, u32 keys) {
  for (u32 key = thread_in_group(); key < keys; key += GROUP) {
    if (counters[key] != 0) fetch_add(counts + key, counters[key]);
  }
}

// Scattered writes are what a sort pays for, so a work-group first gathers the entries of each key
// in shared memory, and neighbouring threads then write to neighbouring places.
typedef struct {
  keyed_entry entries[STAGED];
  u32 counters[COUNTERS];
  unsigned short starts[COUNTERS];
  u32 length;
} stage;

// Stages the HELD entries of every thread by the key (bucket - first) >> shift, which is below
// `keys`. Afterwards staged entry i belongs at counters[key] + i of the list that `offsets` divides.
INLINE void stage_by_key(IN_SHARED stage *s, const keyed_entry *held, u32 first, u32 shift, u32 keys,
                         GLOBAL u32 *RESTRICT counts, const GLOBAL u32 *RESTRICT offsets) {
  u32 t = thread_in_group(), rank[HELD];
  if (t == 0) s->length = 0;
  clear_counters(s->counters, keys);
  UNROLL for (u32 k = 0; k < HELD; k++) {
    if (held[k].bucket != NOTHING) rank[k] = fetch_add(s->counters + ((held[k].bucket - first) >> shift), 1u);
  }
  group_barrier();

  // The keys' runs may lie in any order, so they need no scan.
  u32 own = 0;
  for (u32 key = t; key < keys; key += GROUP) own += s->counters[key];
  u32 start = fetch_add(&s->length, own);
  for (u32 key = t; key < keys; key += GROUP) {
    u32 count = s->counters[key];
    if (count == 0) continue;
    s->starts[key] = start;
    start += count;
    s->counters[key] = offsets[key] + fetch_sub(counts + key, count) - start;
  }
  group_barrier();
  UNROLL for (u32 k = 0; k < HELD; k++) {
    if (held[k].bucket != NOTHING) s->entries[s->starts[(held[k].bucket - first) >> shift] + rank[k]] = held[k];
  }
  group_barrier();
}

typedef struct {
  u32 bins;
  u32 bin_bits;  // log2 of the buckets in a bin
} binning;

KERNEL count_bins(CHUNK_PARAMETERS, binning b, GLOBAL u32 *counts) {
  SHARED u32 counters[COUNTERS];
  clear_counters(counters, b.bins);
  for (u32 first = group_index() * GROUP; first < r.terms * r.vectors; first += thread_count()) {
    digits d = digits_of(CHUNK, first + thread_in_group());
    while (has_digits(&d)) {
      u32 bucket = next_digit(&d, r).bucket;
      if (bucket != NOTHING) fetch_add(counters + (bucket >> b.bin_bits), 1u);
    }
    // Inside the loop, so that threads with short scalars do not run ahead out of step.
    group_barrier();
  }
  add_counters(counts, counters, b.bins);
}

INLINE void place_held_in_bins(IN_SHARED stage *s, const keyed_entry *held, binning b, GLOBAL u32 *counts,
                               const GLOBAL u32 *starts, GLOBAL keyed_entry *RESTRICT binned) {
  stage_by_key(s, held, 0, b.bin_bits, b.bins, counts, starts);
  for (u32 i = thread_in_group(); i < s->length; i += GROUP) {
    keyed_entry e = s->entries[i];
    binned[s->counters[e.bucket >> b.bin_bits] + i] = e;
  }
}

// A thread takes one scalar, HELD digits at a time.
KERNEL place_in_bins(CHUNK_PARAMETERS, binning b, GLOBAL u32 *counts, const GLOBAL u32 *starts, GLOBAL keyed_entry *RESTRICT binned) {
  SHARED stage s;
  SHARED u32 turns_wanted;
  if (thread_in_group() == 0) turns_wanted = 0;
  digits d = digits_of(CHUNK, thread_index());
  group_barrier();
  for (u32 turn = 1;; turn++) {
    if (has_digits(&d)) turns_wanted = turn;
    group_barrier();
    if (turns_wanted != turn) break;
    keyed_entry held[HELD];
    UNROLL for (u32 k = 0; k < HELD; k++) held[k] = next_digit(&d, r);
    place_held_in_bins(&s, held, b, counts, starts, binned);
  }
}

typedef struct {
  u32 first_bucket, begin, end;
} tile;

// Bin b, which starts at s, takes the work-groups from b + s / `length` on. That gives it at least
// one, and enough for tiles of at most `length` entries. Spare work-groups get an empty tile.
INLINE tile find_tile(const GLOBAL u32 *RESTRICT starts, binning b, u32 length, IN_SHARED tile *found) {
  if (thread_in_group() == 0) found->begin = found->end = found->first_bucket = 0;
  group_barrier();
  for (u32 bin = thread_in_group(); bin < b.bins; bin += GROUP) {
    u32 begin = starts[bin], end = starts[bin + 1];
    u32 tiles = 1 + end / length - begin / length, own = group_index() - bin - begin / length;
    if (own >= tiles) continue;
    u32 portion = (end - begin + tiles - 1) / tiles;
    found->first_bucket = bin << b.bin_bits;
    found->begin = min(begin + own * portion, end);
    found->end = min(begin + (own + 1) * portion, end);
  }
  group_barrier();
  return *found;
}

// The counters that a tile uses. With more buckets in a bin than counters, a tile has too few
// entries of each for shared memory to help, and goes straight to the device's.
INLINE u32 keys_of(tile own, binning b) { return own.begin < own.end && 1u << b.bin_bits <= COUNTERS ? 1u << b.bin_bits : 0; }

INLINE void load_held(keyed_entry *held, const GLOBAL keyed_entry *RESTRICT binned, u32 first, u32 end) {
  UNROLL for (u32 k = 0; k < HELD; k++) {
    held[k].bucket = NOTHING;
    if (first + k * GROUP < end) held[k] = binned[first + k * GROUP];
  }
}

KERNEL count_buckets(const GLOBAL keyed_entry *binned, const GLOBAL u32 *starts, binning b, GLOBAL u32 *counts) {
  SHARED u32 counters[COUNTERS];
  SHARED tile found;
  tile own = find_tile(starts, b, COUNTED_STAGES * STAGED, &found);
  u32 keys = keys_of(own, b);
  clear_counters(counters, keys);
  for (u32 first = own.begin + thread_in_group(); first < own.end; first += STAGED) {
    keyed_entry held[HELD];
    load_held(held, binned, first, own.end);
    UNROLL for (u32 k = 0; k < HELD; k++) {
      if (held[k].bucket == NOTHING) continue;
      if (keys != 0) fetch_add(counters + (held[k].bucket - own.first_bucket), 1u);
      else fetch_add(counts + held[k].bucket, 1u);
    }
  }
  group_barrier();
  add_counters(counts + own.first_bucket, counters, keys);
}

KERNEL place_in_buckets(const GLOBAL keyed_entry *binned, const GLOBAL u32 *starts, binning b, GLOBAL u32 *counts,
                        const GLOBAL u32 *offsets, GLOBAL u32 *RESTRICT entries) {
  SHARED stage s;
  SHARED tile found;
  tile own = find_tile(starts, b, STAGED, &found);
  u32 keys = keys_of(own, b);
  keyed_entry held[HELD];
  load_held(held, binned, own.begin + thread_in_group(), own.end);
  if (keys == 0) {
    UNROLL for (u32 k = 0; k < HELD; k++) {
      u32 bucket = held[k].bucket;
      if (bucket != NOTHING) entries[offsets[bucket] + fetch_sub(counts + bucket, 1u) - 1] = held[k].entry;
      held[k].bucket = NOTHING;
    }
  }
  stage_by_key(&s, held, own.first_bucket, 0, keys, counts + own.first_bucket, offsets + own.first_bucket);
  for (u32 i = thread_in_group(); i < s.length; i += GROUP) {
    keyed_entry e = s.entries[i];
    entries[s.counters[e.bucket - own.first_bucket] + i] = e.entry;
  }
}
