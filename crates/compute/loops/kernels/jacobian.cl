// The point (x / z^2, y / z^3), as arkworks holds it. The identity is any with z = 0. Formulas are
// named as in the Explicit-Formulas Database, with costs in field products (M) and squarings (S).
// They are right for the identity, P + P and P - P.
typedef struct {
  fe x, y, z;
} jacobian;

INLINE bool jacobian_is_zero(jacobian p) { return fe_is_zero(p.z); }

INLINE jacobian jacobian_from_affine(affine p) {
  jacobian r = {p.x, p.y, fe_select(affine_is_identity(p), fe_zero(), fe_one())};
  return r;
}

// The identity comes out as (0, 0), since the inverse of 0 is 0.
CALLED affine jacobian_to_affine(jacobian p) {
  fe i = fe_inverse(p.z), ii = fe_sqr(i);
  affine r = {fe_mul(p.x, ii), fe_mul(p.y, fe_mul(ii, i))};
  return r;
}

INLINE affine affine_neg(affine p) {
  p.y = fe_neg(p.y);
  return p;
}

INLINE jacobian jacobian_neg(jacobian p) {
  p.y = fe_neg(p.y);
  return p;
}

// dbl-1998-cmo-2: 3M + 4S where a = 0.
CALLED jacobian jacobian_twice(jacobian p) {
  fe m = tangent_rise(p.x, A_IS_ZERO ? p.z : fe_sqr(p.z));
  fe yy2 = fe_twice(fe_sqr(p.y)), s = fe_twice(fe_mul(p.x, yy2));
  p.z = fe_twice(fe_mul(p.y, p.z));
  p.x = fe_sub(fe_sqr(m), fe_twice(s));
  p.y = fe_sub(fe_mul(m, fe_sub(s, p.x)), fe_twice(fe_sqr(yy2)));
  return p;
}

// Adds to p the point (x, y) with the same z: 5M + 2S. Neither is the identity.
INLINE jacobian jacobian_add_same_z(jacobian p, fe x, fe y) {
  fe run = fe_sub(x, p.x), rise = fe_sub(y, p.y);
  if (fe_is_zero(run) && fe_is_zero(rise)) return jacobian_twice(p);
  fe hh = fe_sqr(run), hhh = fe_mul(run, hh), v = fe_mul(p.x, hh);
  p.z = fe_mul(p.z, run);
  p.x = fe_sub(fe_sub(fe_sqr(rise), hhh), fe_twice(v));
  p.y = fe_cross(rise, fe_sub(v, p.x), p.y, hhh);
  return p;
}

// madd-2004-hmv: 8M + 3S.
CALLED jacobian jacobian_add_affine(jacobian p, affine q) {
  if (affine_is_identity(q)) return p;
  if (jacobian_is_zero(p)) return jacobian_from_affine(q);
  fe zz = fe_sqr(p.z);
  return jacobian_add_same_z(p, fe_mul(q.x, zz), fe_mul(q.y, fe_mul(zz, p.z)));
}

// add-1998-cmo-2: 12M + 4S.
CALLED jacobian jacobian_add(jacobian p, jacobian q) {
  if (jacobian_is_zero(q)) return p;
  if (jacobian_is_zero(p)) return q;
  fe p_zz = fe_sqr(p.z), q_zz = fe_sqr(q.z);
  jacobian scaled = {fe_mul(p.x, q_zz), fe_mul(p.y, fe_mul(q_zz, q.z)), fe_mul(p.z, q.z)};
  return jacobian_add_same_z(scaled, fe_mul(q.x, p_zz), fe_mul(q.y, fe_mul(p_zz, p.z)));
}

INLINE jacobian jacobian_sub(jacobian p, jacobian q) { return jacobian_add(p, jacobian_neg(q)); }
INLINE jacobian jacobian_sub_affine(jacobian p, affine q) { return jacobian_add_affine(p, affine_neg(q)); }
INLINE bool jacobian_equal(jacobian p, jacobian q) { return jacobian_is_zero(jacobian_sub(p, q)); }
INLINE bool affine_equal(affine p, affine q) { return fe_equal(p.x, q.x) & fe_equal(p.y, q.y); }

// p times the integer in `words`, by doubling and adding in variable time.
CALLED jacobian jacobian_times(jacobian p, const u32 *words, int bits) {
  jacobian r = {fe_zero(), fe_zero(), fe_zero()};
  NO_UNROLL for (int bit = bits - 1; bit >= 0; bit--) {
    r = jacobian_twice(r);
    if (words[bit / 32] >> bit % 32 & 1) r = jacobian_add(r, p);
  }
  return r;
}

