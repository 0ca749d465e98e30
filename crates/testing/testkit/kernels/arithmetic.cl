// Applies each function of the arithmetic library to pairs of inputs.

KERNEL field_operations(const GLOBAL fe *left, const GLOBAL fe *right, GLOBAL fe *results, u32 count) {
  u32 i = thread_index();
  if (i >= count) return;
  fe a = left[i], b = right[i];
  results += 8 * i;
  results[0] = fe_add(a, b);
  results[1] = fe_sub(a, b);
  results[2] = fe_neg(a);
  results[3] = fe_mul(a, b);
  results[4] = fe_sqr(a);
  results[5] = fe_cross(a, b, fe_twice(b), b);
  results[6] = fe_inverse(a);
  results[7] = fe_mul_by(a, fe_factor_of(b));
}

// Doubling first gives the points a zz other than one.
KERNEL point_operations(const GLOBAL affine *left, const GLOBAL affine *right, GLOBAL xyzz *scratch,
                        GLOBAL affine *results, u32 count) {
  u32 i = thread_index();
  if (i >= count) return;
  scratch += 3 * i;
  NO_UNROLL for (u32 k = 0; k < 2; k++) scratch[k] = xyzz_double(xyzz_from_affine(k == 0 ? left[i] : right[i]));
  scratch[2] = xyzz_add_affine(scratch[0], right[i]);
  xyzz_add_in_place(scratch + 1, scratch);
  NO_UNROLL for (u32 k = 0; k < 3; k++) results[3 * i + k] = xyzz_to_affine(scratch[k]);
}
