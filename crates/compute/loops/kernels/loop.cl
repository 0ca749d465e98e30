// The kernels of one loop. The text before this one defines:
//   NAME                   the first kernel's name
//   PARAMETERS, ARGUMENTS  the ranges, the fault flags if CHECKED, and the operands
//   iteration              the body, for the iteration `step` of `row`
// and if REDUCES:
//   totals                 a value for each reducer, so that all of them share one tree
//   identity, combine

#if !REDUCES

KERNEL NAME(u32 width, PARAMETERS) {
  if (thread_index() < width) iteration(0, thread_index(), ARGUMENTS);
}

#else

// Writes the totals of the work-group to its record. Each slot is written once, by its own thread,
// and read by one other after that step's barrier.
INLINE void total_group(IN_SHARED totals *slots, totals own, GLOBAL totals *records, PARAMETERS) {
  u32 member = thread_in_group();
  NO_UNROLL for (u32 left = GROUP / 2; left != 0; left >>= 1) {
    if (member >= left && member < 2 * left) slots[member] = own;
    group_barrier();
    if (member < left) own = combine(own, slots[member + left], ARGUMENTS);
  }
  if (member == 0) records[group_index()] = own;
}

// Each row has `parts` work-groups, whose threads stride through its `width` iterations together.
KERNEL NAME(u32 width, u32 parts, GLOBAL totals *RESTRICT records, PARAMETERS) {
  SHARED totals slots[GROUP];
  u32 row = group_index() / parts, first = group_index() % parts * GROUP + thread_in_group();
  totals own = identity(ARGUMENTS);
  NO_UNROLL for (u64 step = first; step < width; step += parts * GROUP) {
    own = iteration(own, row, (u32)step, ARGUMENTS);
  }
  total_group(slots, own, records, ARGUMENTS);
}

// A work-group for each row combines the records of its parts.
KERNEL finish_totals(u32 parts, const GLOBAL totals *RESTRICT partial, GLOBAL totals *RESTRICT records, PARAMETERS) {
  SHARED totals slots[GROUP];
  totals own = identity(ARGUMENTS);
  NO_UNROLL for (u32 part = thread_in_group(); part < parts; part += GROUP) {
    own = combine(own, partial[group_index() * parts + part], ARGUMENTS);
  }
  total_group(slots, own, records, ARGUMENTS);
}

#endif
