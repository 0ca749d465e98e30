// Matrix times vector over the field `fe`, in compressed sparse rows. src/sparse/csr.rs gives the
// layout, and src/sparse/plan.rs chooses among the kernels, after section 4.2 of the cuZK paper.
// The host defines MINUS_ONE, FIRST_IN_TABLE and TO_PARTIALS.

typedef struct ALIGNED(8) {
  u32 column;
  u32 code;
} term;

// A range of terms whose sum goes to row `target`, or to a partial sum if that has TO_PARTIALS set.
typedef struct {
  u32 start;
  u32 end;
  u32 target;
} span;

// Several vectors lie end to end, and take the work-groups in turn.
typedef struct {
  u32 vectors;
  u32 columns, rows, partials;  // the length of one in each buffer
  u32 offset;                   // where the first starts in the output
} batch;

#define OPERANDS                                                                                       \
  const GLOBAL term *RESTRICT terms, const GLOBAL fe *RESTRICT table, const GLOBAL fe *RESTRICT input, \
      GLOBAL fe *RESTRICT output, batch b

INLINE u32 vector_of(batch b) { return group_index() % b.vectors; }
INLINE u32 group_in_vector(batch b) { return group_index() / b.vectors; }
INLINE u32 first_input(batch b) { return vector_of(b) * b.columns; }
INLINE u32 first_output(batch b) { return b.offset + vector_of(b) * b.rows; }

// The sum of every `step`-th term from `start` up to `end`.
INLINE fe sum_terms(const GLOBAL term *terms, const GLOBAL fe *table, const GLOBAL fe *input, u32 start, u32 end,
                    u32 step) {
  fe sum = fe_zero();
  NO_UNROLL for (u32 i = start; i < end; i += step) {
    term t = terms[i];
    fe x = input[t.column];
    if (t.code >= FIRST_IN_TABLE) {
      fe coefficient = table[t.code - FIRST_IN_TABLE];
      x = fe_limbs <= 12 ? fe_mul(x, coefficient) : fe_mul_called(x, coefficient);
    }
    if (t.code == MINUS_ONE) x = fe_neg(x);
    sum = fe_add(sum, x);
  }
  return sum;
}

// A team is 2^log_team neighbouring threads, at most a work-group.
INLINE u32 team_index(batch b, u32 log_team) { return (group_in_vector(b) * GROUP + thread_in_group()) >> log_team; }
INLINE u32 member_index(u32 log_team) { return thread_in_group() & ((1u << log_team) - 1); }

// Gives member 0 the sum over its team. Every thread of the work-group must call it, and only once:
// each slot is written by its own thread in one step and read by one other after that barrier.
INLINE fe sum_team(IN_SHARED fe *slots, fe sum, u32 log_team) {
  u32 member = member_index(log_team);
  NO_UNROLL for (u32 left = 1u << log_team >> 1; left != 0; left >>= 1) {
    if (member >= left && member < 2 * left) slots[thread_in_group()] = sum;
    group_barrier();
    if (member < left) sum = fe_add(sum, slots[thread_in_group() + left]);
  }
  return sum;
}

// A thread for each row. Rows of more than `longest` terms are left to another kernel.
KERNEL sparse_scalar(OPERANDS, const GLOBAL u32 *RESTRICT row_starts, u32 longest) {
  u32 row = team_index(b, 0);
  if (row >= b.rows) return;
  u32 start = row_starts[row], end = row_starts[row + 1];
  if (end - start <= longest) output[first_output(b) + row] = sum_terms(terms, table, input + first_input(b), start, end, 1);
}

// A team for each row.
KERNEL sparse_vector(OPERANDS, const GLOBAL u32 *RESTRICT row_starts, u32 log_team) {
  SHARED fe slots[GROUP];
  u32 row = team_index(b, log_team), member = member_index(log_team), start = 0, end = 0;
  if (row < b.rows) {
    start = row_starts[row];
    end = row_starts[row + 1];
  }
  fe sum = sum_terms(terms, table, input + first_input(b), start + member, end, 1u << log_team);
  sum = sum_team(slots, sum, log_team);
  if (row < b.rows && member == 0) output[first_output(b) + row] = sum;
}

// A team for each piece of a long row.
KERNEL sparse_balanced(OPERANDS, const GLOBAL span *RESTRICT pieces, u32 count, u32 log_team,
                       GLOBAL fe *RESTRICT partials) {
  SHARED fe slots[GROUP];
  u32 team = team_index(b, log_team), member = member_index(log_team);
  span piece = {0, 0, 0};
  if (team < count) piece = pieces[team];
  fe sum = sum_terms(terms, table, input + first_input(b), piece.start + member, piece.end, 1u << log_team);
  sum = sum_team(slots, sum, log_team);
  if (team >= count || member != 0) return;
  if (piece.target & TO_PARTIALS) {
    partials[vector_of(b) * b.partials + (piece.target ^ TO_PARTIALS)] = sum;
  } else {
    output[first_output(b) + piece.target] = sum;
  }
}

// A work-group for each row that was cut. Its span is a range of partial sums.
KERNEL sparse_join(const GLOBAL fe *RESTRICT partials, const GLOBAL span *RESTRICT cut_rows,
                   GLOBAL fe *RESTRICT output, batch b) {
  SHARED fe slots[GROUP];
  span row = cut_rows[group_in_vector(b)];
  partials += vector_of(b) * b.partials;
  fe sum = fe_zero();
  NO_UNROLL for (u32 i = row.start + thread_in_group(); i < row.end; i += GROUP) sum = fe_add(sum, partials[i]);
  sum = sum_team(slots, sum, 31 - leading_zeros(GROUP));
  if (thread_in_group() == 0) output[first_output(b) + row.target] = sum;
}
