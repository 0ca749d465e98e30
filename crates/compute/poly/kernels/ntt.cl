// The kernels of the transform, over butterflies.cl.

// When a pass multiplies its elements by their factors.
#define SCALE_BEFORE 1
#define SCALE_AFTER 2

// The two parts of a table of powers, as src/ntt/powers.rs lays it out.
typedef struct {
  u32 log_low;
  u32 log_high;
} table_shape;

INLINE fe times_power(fe x, const GLOBAL fe *powers, table_shape shape, u32 position) {
  x = times(x, powers[low_bits(position, shape.log_low)]);
  if (shape.log_high != 0) x = times(x, powers[(1u << shape.log_low) + (position >> shape.log_low)]);
  return x;
}

// Multiplies each of the thread's four elements by its power from the table. Rotating the elements
// lets them stay in registers while the loop stays rolled.
INLINE void scale(fe *x, const GLOBAL fe *powers, table_shape shape, pass p, u32 round, bool is_natural) {
  NO_UNROLL for (u32 i = 0; i < 4; i++) {
    u32 index = index_of(p, round, i);
    fe scaled = times_power(x[0], powers, shape, is_natural ? reversed(index, p.log_size) : low_bits(index, p.log_size));
    x[0] = x[1];
    x[1] = x[2];
    x[2] = x[3];
    x[3] = scaled;
  }
}

// A pass on the way from natural to bit-reversed order. The last one can restore natural order as it
// writes, unless `target` is `values`.
KERNEL ntt_split(const GLOBAL fe *values, GLOBAL fe *target, const GLOBAL fe_factor *RESTRICT twiddles, pass p,
                 u32 inverse, const GLOBAL fe *RESTRICT powers, table_shape shape, u32 scaling) {
  SHARED wide_word tile[WIDE_WORDS * TILE];
  fe x[4];
  u32 top = round_count(p) - 1;
  load(x, values, p, top);
  if (scaling == SCALE_BEFORE) scale(x, powers, shape, p, top, true);
  split(x, tile, twiddles, p, inverse);
  if (scaling == SCALE_AFTER) scale(x, powers, shape, p, 0, false);
  store(x, target, p, 0);
}

// A pass on the way from bit-reversed to natural order.
KERNEL ntt_merge(const GLOBAL fe *values, GLOBAL fe *target, const GLOBAL fe_factor *RESTRICT twiddles, pass p,
                 u32 inverse, const GLOBAL fe *RESTRICT powers, table_shape shape, u32 scaling) {
  SHARED wide_word tile[WIDE_WORDS * TILE];
  fe x[4];
  u32 top = round_count(p) - 1;
  p.reversed_rows = 0;
  load(x, values, p, 0);
  if (scaling == SCALE_BEFORE) scale(x, powers, shape, p, 0, false);
  merge(x, tile, twiddles, p, inverse);
  if (scaling == SCALE_AFTER) scale(x, powers, shape, p, top, true);
  store(x, target, p, top);
}

// The last pass of an inverse transform and the first of a forward one, which have the same tiles.
KERNEL ntt_turn(GLOBAL fe *RESTRICT values, const GLOBAL fe_factor *RESTRICT twiddles, pass p,
                const GLOBAL fe *RESTRICT powers, table_shape shape) {
  SHARED wide_word tile[WIDE_WORDS * TILE];
  fe x[4];
  u32 top = round_count(p) - 1;
  p.reversed_rows = 0;
  load(x, values, p, top);
  split(x, tile, twiddles, p, true);
  scale(x, powers, shape, p, 0, false);
  merge(x, tile, twiddles, p, false);
  store(x, values, p, top);
}

// Swaps each element with the one at its reversed index. Read an index as (row, middle, column),
// with `log_run` bits at each end. Neighbouring threads share a middle, so they swap one square with
// another, and touch runs of 2^log_run elements in both.
KERNEL ntt_reverse(GLOBAL fe *values, u32 count, u32 log_size, u32 log_run) {
  u32 thread = thread_index(), log_middle = log_size - 2 * log_run;
  if (thread >= count) return;
  u32 column = low_bits(thread, log_run), row = reversed(thread >> log_run, log_run);
  u32 middle = low_bits(thread >> 2 * log_run, log_middle), other_middle = reversed(middle, log_middle);
  u32 here = (row << log_middle | middle) << log_run | column, there = reversed(here, log_size);
  if (middle == other_middle ? here >= there : middle > other_middle) return;
  values += thread >> log_size << log_size;
  fe a = values[here], b = values[there];
  values[here] = b;
  values[there] = a;
}

// Writes out every power of a table in two parts, each perhaps as a prepared factor.
KERNEL ntt_expand(GLOBAL fe *RESTRICT whole, const GLOBAL fe *RESTRICT powers, table_shape shape, u32 as_factors) {
  u32 i = thread_index();
  if (i >> (shape.log_low + shape.log_high) != 0) return;
  fe power = powers[low_bits(i, shape.log_low)];
  if (shape.log_high != 0) power = times(power, powers[(1u << shape.log_low) + (i >> shape.log_low)]);
  if (as_factors) ((GLOBAL fe_factor *)whole)[i] = fe_factor_of(power);
  else whole[i] = power;
}

// Sets c[i] = a[i] b[i], where `values` holds the vectors a, b and c end to end.
KERNEL ntt_product(GLOBAL fe *values, u32 size) {
  u32 i = thread_index();
  if (i < size) values[2 * size + i] = times(values[i], values[size + i]);
}

// Writes a[i] b[i] - c[i], the numerator of Groth16's quotient, from the same three vectors.
KERNEL ntt_numerator(GLOBAL fe *RESTRICT numerator, const GLOBAL fe *RESTRICT values, u32 size) {
  u32 i = thread_index();
  if (i < size) numerator[i] = fe_sub(times(values[i], values[size + i]), values[2 * size + i]);
}
