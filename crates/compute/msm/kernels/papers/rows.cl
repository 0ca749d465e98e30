// cuZK's CSR-Balanced accumulation (section 4.1).
//
// A bucket is a row of the transposed matrix. Rows are sorted into classes of like length, and each
// class gets whole warps in proportion to its elements: a thread takes several short rows, or a
// part of a long one. Later parts are carries for ../merge.cl.
//
// `classes` holds, for each class: its rows, its first row in `order`, its first thread, and the
// rows placed so far. It starts cleared.

#define CLASSES 256
#define ROWS(class) classes[class]
#define FIRST_ROW(class) classes[CLASSES + (class)]
#define FIRST_THREAD(class) classes[2 * CLASSES + (class)]
#define PLACED(class) classes[3 * CLASSES + (class)]
// Only speed depends on this being the width of a warp.
#define WARP 32

// Lengths below 16 are their own class, and longer ones go by their top four bits, so the rows of a
// class differ by less than an eighth. Class 0, the empty rows, gets no threads.
INLINE u32 class_of(u32 length) {
  u32 shift = 28 - leading_zeros(length | 8);
  return 8 * shift + (length >> shift);
}

typedef struct {
  u32 parts, rows;  // threads for each row, and rows for each thread; one of them is 1
} sharing;

INLINE sharing sharing_of(u32 kind, u32 elements, u32 threads) {
  u32 longest = kind < 16 ? max(kind, 1u) : ((kind % 8 + 9) << min(kind / 8 - 1, 27u)) - 1;
  u32 target = max((elements + threads - 1) / threads, 1u);
  sharing s = {(longest - 1) / target + 1, max(target / longest, 1u)};
  return s;
}

// Counts the rows of each class or, with `place`, lists them by class.
KERNEL classify_rows(const GLOBAL u32 *offsets, u32 rows, u32 place, GLOBAL u32 *classes, GLOBAL u32 *order) {
  SHARED u32 counters[CLASSES];
  for (u32 kind = thread_in_group(); kind < CLASSES; kind += GROUP) counters[kind] = 0;
  group_barrier();
  u32 row = thread_index(), own = row < rows ? class_of(offsets[row + 1] - offsets[row]) : 0;
  u32 rank = own != 0 ? fetch_add(counters + own, 1u) : 0;
  group_barrier();
  for (u32 kind = thread_in_group(); kind < CLASSES; kind += GROUP) {
    if (counters[kind] != 0) counters[kind] = fetch_add(place ? &PLACED(kind) : &ROWS(kind), counters[kind]);
  }
  group_barrier();
  if (place && own != 0) order[FIRST_ROW(own) + counters[own] + rank] = row;
}

// Rounding gives a class at most 2.25 times its share of `threads`, and one more warp.
KERNEL share_threads(const GLOBAL u32 *offsets, u32 rows, u32 threads, GLOBAL u32 *classes) {
  if (thread_index() != 0) return;
  u32 first_row = 0, first_thread = 0;
  for (u32 kind = 0; kind < CLASSES; kind++) {
    FIRST_ROW(kind) = first_row;
    FIRST_THREAD(kind) = first_thread;
    sharing s = sharing_of(kind, offsets[rows], threads);
    first_row += ROWS(kind);
    first_thread += ((ROWS(kind) * s.parts + s.rows - 1) / s.rows + WARP - 1) / WARP * WARP;
  }
}

KERNEL accumulate_rows(const GLOBAL fe *coordinates, const GLOBAL u32 *entries, const GLOBAL u32 *RESTRICT offsets, u32 rows,
                       u32 threads, const GLOBAL u32 *RESTRICT classes, const GLOBAL u32 *RESTRICT order, u32 resume,
                       GLOBAL xyzz *buckets, GLOBAL xyzz *carries, GLOBAL u32 *carry_buckets) {
  term_list list = {coordinates, entries, 0};
  u32 kind = 0;
  for (u32 step = CLASSES / 2; step > 0; step >>= 1) {
    if (FIRST_THREAD(kind + step) <= thread_index()) kind += step;
  }
  sharing s = sharing_of(kind, offsets[rows], threads);
  u32 own = thread_index() - FIRST_THREAD(kind), part = own % s.parts;
  u32 next = own / s.parts * s.rows, beyond = min(next + s.rows, ROWS(kind));
  carry_buckets[thread_index()] = NOTHING;
  if (own / s.parts >= (ROWS(kind) + s.rows - 1) / s.rows) return;

  u32 position = 0, end = 0;
  GLOBAL xyzz *target = carries + thread_index();
  xyzz sum = xyzz_identity();
  NO_UNROLL for (;; position++) {
    if (position >= end) {
      *target = sum;
      if (next == beyond) break;
      u32 row = order[FIRST_ROW(kind) + next++], portion = (offsets[row + 1] - offsets[row] + s.parts - 1) / s.parts;
      position = offsets[row] + part * portion;
      end = min(position + portion, offsets[row + 1]);
      if (part == 0) target = buckets + row;
      else carry_buckets[thread_index()] = row;
      sum = xyzz_identity();
      if (resume && part == 0) sum = *target;
    }
    u32 entry = position < end ? entries[position] : NOTHING;
    affine point = {load_x(list, entry), load_y(list, entry)};
    sum = xyzz_add_affine(sum, point);
  }
}
