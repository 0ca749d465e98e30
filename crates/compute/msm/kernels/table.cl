// Extends level 0 of a table: point i of level l is 2^(stride l) times point i of level 0.

KERNEL fill_table(GLOBAL affine *table, u32 level_points, u32 levels, u32 stride, u32 first, u32 end) {
  u32 i = first + thread_index();
  if (i >= end) return;
  xyzz point = xyzz_from_affine(table[i]);
  NO_UNROLL for (u32 level = 1; level < levels; level++) {
    NO_UNROLL for (u32 bit = 0; bit < stride; bit++) point = xyzz_double(point);
    table[level * level_points + i] = xyzz_to_affine(point);
  }
}
