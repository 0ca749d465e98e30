// The sorted list of points that a stage adds up. Before any round of pairs it is the entries,
// which index a table of affine points. After one it is the round's sums themselves: all the x
// coordinates, and from `y_offset` on all the y coordinates.

typedef struct {
  const GLOBAL fe *coordinates;
  const GLOBAL u32 *RESTRICT entries;
  u32 y_offset;  // 0 for a table
} term_list;

INLINE u32 entry_at(term_list list, u32 position) { return list.y_offset == 0 ? list.entries[position] : position; }

INLINE const GLOBAL fe *x_address(term_list list, u32 entry) {
  return list.coordinates + (list.y_offset == 0 ? entry << 1 : entry);
}

INLINE fe load_x(term_list list, u32 entry) {
  fe x = fe_zero();
  if (entry != NOTHING) x = *x_address(list, entry);
  return x;
}

INLINE fe load_y(term_list list, u32 entry) {
  fe y = fe_zero();
  if (entry != NOTHING) y = x_address(list, entry)[max(list.y_offset, 1u)];
  return fe_neg_if(y, entry);
}
