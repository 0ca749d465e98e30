// cuZK's view of the digits (section 3.2): a sparse matrix with a row for each thread and a column
// for each bucket, whose elements are point indices. It is filled in ELL form, packed into CSR, and
// transposed by the two passes of ../sort.cl, the first of which then reads the CSR list.

// Element k of row t lies at k rows + t, so that neighbouring threads write to neighbouring places.
KERNEL fill_ell(CHUNK_PARAMETERS, u32 rows, GLOBAL keyed_entry *RESTRICT ell, GLOBAL u32 *RESTRICT row_lengths) {
  u32 row = thread_index(), length = 0;
  if (row >= rows) return;
  for (u32 i = row; i < r.terms * r.vectors; i += rows) {
    digits d = digits_of(CHUNK, i);
    while (has_digits(&d)) {
      keyed_entry e = next_digit(&d, r);
      if (e.bucket != NOTHING) ell[length++ * rows + row] = e;
    }
  }
  row_lengths[row] = length;
}

KERNEL pack_csr(const GLOBAL keyed_entry *RESTRICT ell, const GLOBAL u32 *RESTRICT row_starts, u32 rows,
                GLOBAL keyed_entry *RESTRICT csr) {
  u32 row = thread_index();
  if (row >= rows) return;
  u32 start = row_starts[row], length = row_starts[row + 1] - start;
  for (u32 k = 0; k < length; k++) csr[start + k] = ell[k * rows + row];
}

KERNEL count_columns(const GLOBAL keyed_entry *csr, const GLOBAL u32 *row_starts, u32 rows, binning b, GLOBAL u32 *counts) {
  SHARED u32 counters[COUNTERS];
  clear_counters(counters, b.bins);
  for (u32 i = thread_index(); i < row_starts[rows]; i += thread_count()) fetch_add(counters + (csr[i].bucket >> b.bin_bits), 1u);
  group_barrier();
  add_counters(counts, counters, b.bins);
}

KERNEL place_columns(const GLOBAL keyed_entry *csr, const GLOBAL u32 *row_starts, u32 rows, binning b, GLOBAL u32 *counts,
                     const GLOBAL u32 *starts, GLOBAL keyed_entry *RESTRICT binned) {
  SHARED stage s;
  keyed_entry held[HELD];
  load_held(held, csr, group_index() * STAGED + thread_in_group(), row_starts[rows]);
  place_held_in_bins(&s, held, b, counts, starts, binned);
}
