// Many multiples of one point G, a byte of the scalar at a time: table[256 k + d] = d 256^k G.

KERNEL multiply_fixed_base(const GLOBAL affine *table, const GLOBAL fr *scalars, u32 count, GLOBAL affine *products) {
  u32 i = thread_index();
  if (i >= count) return;
  fr rest = fr_to_plain(scalars[i]);
  xyzz sum = xyzz_identity();
  NO_UNROLL for (; !fr_is_zero(rest); table += 256) {
    sum = xyzz_add_affine(sum, table[rest.limb[0] & 255]);
    UNROLL for (int k = 0; k < fr_limbs; k++) {
      rest.limb[k] = shift_right(rest.limb[k], k + 1 < fr_limbs ? rest.limb[k + 1] : 0, 8);
    }
  }
  products[i] = xyzz_to_affine(sum);
}
