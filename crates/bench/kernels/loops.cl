// Hand-written kernels to compare with the loops in src/loops, over the field `fe`.

// The line through (0, low) and (1, high), at r.
INLINE fe between(fe low, fe high, fe r) { return fe_add(low, fe_mul(r, fe_sub(high, low))); }

// The sums of a b c at 0, 2 and 3.
typedef struct {
  fe at[3];
} sums;

INLINE sums add_sums(sums a, sums b) {
  UNROLL for (int k = 0; k < 3; k++) a.at[k] = fe_add(a.at[k], b.at[k]);
  return a;
}

// Adds up the work-group's sums in a tree, and writes the result to its place in `totals`.
INLINE void total_group(IN_SHARED sums *slots, sums own, GLOBAL sums *totals) {
  NO_UNROLL for (u32 left = GROUP / 2; left != 0; left >>= 1) {
    if (thread_in_group() >= left && thread_in_group() < 2 * left) slots[thread_in_group()] = own;
    group_barrier();
    if (thread_in_group() < left) own = add_sums(own, slots[thread_in_group() + left]);
  }
  if (thread_in_group() == 0) totals[group_index()] = own;
}

// Folds two entries of a table of 4 `quarter`, and returns the line through them at 0, 2 and 3.
INLINE sums fold_pair(const GLOBAL fe *RESTRICT table, GLOBAL fe *RESTRICT folded, u32 quarter, fe r) {
  fe low = between(table[0], table[2 * quarter], r), high = between(table[quarter], table[3 * quarter], r);
  folded[0] = low;
  folded[quarter] = high;
  fe step = fe_sub(high, low), at_two = fe_add(high, step);
  sums line = {{low, at_two, fe_add(at_two, step)}};
  return line;
}

// One sumcheck round over three tables that lie end to end. Each work-group leaves one partial sum.
KERNEL cubic_round(const GLOBAL fe *RESTRICT tables, GLOBAL fe *RESTRICT folded, u32 quarter, fe r,
                   GLOBAL sums *RESTRICT totals) {
  SHARED sums slots[GROUP];
  sums own = {{fe_zero(), fe_zero(), fe_zero()}};
  NO_UNROLL for (u32 j = thread_index(); j < quarter; j += thread_count()) {
    sums product = fold_pair(tables + j, folded + j, quarter, r);
    UNROLL for (u32 t = 1; t < 3; t++) {
      sums line = fold_pair(tables + 4 * quarter * t + j, folded + 2 * quarter * t + j, quarter, r);
      UNROLL for (int k = 0; k < 3; k++) product.at[k] = fe_mul(product.at[k], line.at[k]);
    }
    own = add_sums(own, product);
  }
  total_group(slots, own, totals);
}

// One work-group adds up the `count` partial sums.
KERNEL finish_round(const GLOBAL sums *RESTRICT partial, u32 count, GLOBAL sums *RESTRICT totals) {
  SHARED sums slots[GROUP];
  sums own = {{fe_zero(), fe_zero(), fe_zero()}};
  NO_UNROLL for (u32 i = thread_in_group(); i < count; i += GROUP) own = add_sums(own, partial[i]);
  total_group(slots, own, totals);
}

// A thread for each column. The number of rows is even, and two of them share a reduction.
KERNEL combine_rows(const GLOBAL fe *RESTRICT matrix, const GLOBAL fe *RESTRICT weights, u32 rows, u32 columns,
                    GLOBAL fe *RESTRICT combined) {
  if (thread_index() >= columns) return;
  const GLOBAL fe *entry = matrix + thread_index();
  fe sum = fe_zero();
  NO_UNROLL for (u32 row = 0; row < rows; row += 2, entry += 2 * columns) {
    sum = fe_add(sum, fe_dot(weights[row], entry[0], weights[row + 1], entry[columns]));
  }
  combined[thread_index()] = sum;
}
