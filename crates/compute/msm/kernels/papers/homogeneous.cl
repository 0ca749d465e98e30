// WLC's additions of two points at a time (section 3.2), in homogeneous coordinates.
//
// Points (x : y : z) that stand for (x / z, y / z), with the identity at z = 0. The host defines
// THRICE_B, and SMALL_THRICE_B as the same if that is an integer below 256, and otherwise as 0.

typedef struct {
  fe x, y, z;
} homogeneous;

INLINE homogeneous homogeneous_from_affine(affine p) {
  bool is_identity = affine_is_identity(p);
  homogeneous r = {p.x, fe_select(is_identity, fe_one(), p.y), fe_select(is_identity, fe_zero(), fe_one())};
  return r;
}

INLINE xyzz xyzz_from_homogeneous(homogeneous p) {
  fe zz = fe_sqr_called(p.z);
  xyzz r = {fe_mul_called(p.x, p.z), fe_mul_called(p.y, zz), zz, fe_mul_called(zz, p.z)};
  return r;
}

// mmadd-1998-cmo: 5M + 2S. Equal points take the tangent's slope; opposite ones give z = 0.
HOT homogeneous add_affine_pair(affine p, affine q) {
  if (affine_is_identity(q)) return homogeneous_from_affine(p);
  if (affine_is_identity(p)) return homogeneous_from_affine(q);
  fe run = fe_sub(q.x, p.x), rise = fe_sub(q.y, p.y);
  bool is_tangent = fe_is_zero(run) & fe_is_zero(rise);
  if (is_tangent) run = fe_twice(p.y), rise = tangent_rise(p.x, fe_one());
  fe vv = fe_sqr(run), vvv = fe_mul(run, vv), scaled_x = fe_mul(p.x, vv);
  fe a = fe_sub(fe_sub(fe_sqr(rise), fe_select(is_tangent, fe_zero(), vvv)), fe_twice(scaled_x));
  homogeneous r = {fe_mul(run, a), fe_cross(rise, fe_sub(scaled_x, a), p.y, vvv), vvv};
  return r;
}

INLINE fe times_thrice_b(fe x) {
#if SMALL_THRICE_B == 0
  fe factor = THRICE_B;
  return fe_mul_called(x, factor);
#else
  fe r = x;
  UNROLL for (int bit = 6; bit >= 0; bit--) {
    if (SMALL_THRICE_B >> bit < 2) continue;
    r = fe_twice(r);
    if (SMALL_THRICE_B >> bit & 1) r = fe_add(r, x);
  }
  return r;
#endif
}

// a1 b2 + a2 b1, given a1 a2 and b1 b2.
INLINE fe mixed_terms(fe a1, fe b1, fe a2, fe b2, fe aa, fe bb) {
  return fe_sub(fe_mul(fe_add(a1, b1), fe_add(a2, b2)), fe_add(aa, bb));
}

// add-2015-rcb: 12M, with three pairs of products sharing a reduction. It has no exceptional case
// among points of odd order.
HOT homogeneous homogeneous_add(homogeneous p, homogeneous q) {
  fe xx = fe_mul(p.x, q.x), yy = fe_mul(p.y, q.y), zz = fe_mul(p.z, q.z);
  fe xy = mixed_terms(p.x, p.y, q.x, q.y, xx, yy), xz = mixed_terms(p.x, p.z, q.x, q.z, xx, zz);
  fe yz = mixed_terms(p.y, p.z, q.y, q.z, yy, zz);
  fe u = times_thrice_b(zz), v = fe_add(fe_twice(xx), xx), w = times_thrice_b(xz);
#if !A_IS_ZERO
  fe a = COEFFICIENT_A, azz = fe_mul_called(a, zz);
  u = fe_add(u, fe_mul_called(a, xz));
  v = fe_add(v, azz);
  w = fe_add(w, fe_mul_called(a, fe_sub(xx, azz)));
#endif
  fe minus = fe_sub(yy, u), plus = fe_add(yy, u);
  homogeneous r = {fe_cross(xy, minus, yz, w), fe_cross(plus, minus, fe_neg(v), w), fe_cross(yz, plus, fe_neg(xy), v)};
  return r;
}
