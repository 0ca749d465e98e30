// Points on y^2 = x^3 + a x + b. The formulas are named as in the Explicit-Formulas Database of
// Bernstein and Lange, with costs in field products (M) and squarings (S), and every function is
// right for the identity, for P + P and for P - P.

// The identity is (0, 0).
typedef struct {
  fe x, y;
} affine;

// The point (x / zz, y / zzz), where zz^3 = zzz^2. The identity is any with zz = 0, such as
// cleared memory.
typedef struct {
  fe x, y, zz, zzz;
} xyzz;

INLINE affine affine_identity(void) {
  affine r = {fe_zero(), fe_zero()};
  return r;
}

INLINE xyzz xyzz_identity(void) {
  xyzz r = {fe_zero(), fe_zero(), fe_zero(), fe_zero()};
  return r;
}

INLINE bool affine_is_identity(affine p) { return fe_is_zero(p.x) & fe_is_zero(p.y); }
INLINE bool xyzz_is_identity(xyzz p) { return fe_is_zero(p.zz); }

INLINE xyzz xyzz_from_affine(affine p) {
  fe z = fe_select(affine_is_identity(p), fe_zero(), fe_one());
  xyzz r = {p.x, p.y, z, z};
  return r;
}

// With i = 1 / zzz, 1 / zz = (zz i)^2. The identity comes out as (0, 0), since the inverse of 0 is 0.
INLINE affine xyzz_to_affine(xyzz p) {
  fe i = fe_inverse(p.zzz);
  affine r = {fe_mul_called(p.x, fe_sqr_called(fe_mul_called(p.zz, i))), fe_mul_called(p.y, i)};
  return r;
}

// 3 x^2 + a zz^2, the numerator of the tangent's slope.
INLINE fe tangent_rise(fe x, fe zz) {
  fe xx = fe_sqr_called(x), rise = fe_add(fe_twice(xx), xx);
#if !A_IS_ZERO
  fe a = COEFFICIENT_A;
  rise = fe_add(rise, fe_mul_called(a, fe_sqr_called(zz)));
#endif
  return rise;
}

// dbl-2008-s-1: 6M + 3S where a = 0. Its products are calls, since additions carry it as a rare case.
HOT xyzz xyzz_double(xyzz p) {
  fe m = tangent_rise(p.x, p.zz);
  fe u = fe_twice(p.y), v = fe_sqr_called(u), w = fe_mul_called(u, v);
  p.zz = fe_mul_called(v, p.zz);
  p.zzz = fe_mul_called(w, p.zzz);
  p.y = fe_mul_called(w, p.y);
  fe s = fe_mul_called(p.x, v);
  p.x = fe_sub(fe_sqr_called(m), fe_twice(s));
  p.y = fe_sub(fe_mul_called(m, fe_sub(s, p.x)), p.y);
  return p;
}

// Adds to p the point with the same zz and zzz whose coordinates are (p.x + run, p.y + rise):
// 6M + 2S, two of the products sharing a reduction and three a factor. Neither point is the identity.
INLINE xyzz xyzz_add_offset(xyzz p, fe run, fe rise) {
  if (fe_is_zero(run)) return fe_is_zero(rise) ? xyzz_double(p) : xyzz_identity();
  fe_factor pp = fe_square_as_factor(run);
  fe ppp = fe_mul_by(run, pp);
  p.zz = fe_mul_by(p.zz, pp);
  fe q = fe_mul_by(p.x, pp);
  p.zzz = fe_mul(p.zzz, ppp);
  p.x = fe_sub(fe_sub(fe_sqr(rise), ppp), fe_twice(q));
  p.y = fe_cross(rise, fe_sub(q, p.x), p.y, ppp);
  return p;
}

// madd-2008-s: 8M + 2S.
HOT xyzz xyzz_add_affine(xyzz p, affine q) {
  if (affine_is_identity(q)) return p;
  if (xyzz_is_identity(p)) return xyzz_from_affine(q);
  fe run = fe_sub(fe_mul(q.x, p.zz), p.x), rise = fe_sub(fe_mul(q.y, p.zzz), p.y);
  return xyzz_add_offset(p, run, rise);
}

// Adds *q to *p in place by add-2008-s: 12M + 2S. Coordinates are loaded as they are needed, which
// saves registers, and makes adding the identity cost one load.
HOT void xyzz_add_in_place(GLOBAL xyzz *p, const GLOBAL xyzz *q) {
  fe q_zz = q->zz;
  if (fe_is_zero(q_zz)) return;
  fe p_zz = p->zz;
  if (fe_is_zero(p_zz)) {
    *p = *q;
    return;
  }
  xyzz scaled;
  fe_factor factor = fe_factor_of(q_zz);
  scaled.x = fe_mul_by(p->x, factor);
  scaled.zz = fe_mul_by(p_zz, factor);
  fe run = fe_sub(fe_mul(q->x, p_zz), scaled.x), p_zzz = p->zzz;
  factor = fe_factor_of(q->zzz);
  scaled.y = fe_mul_by(p->y, factor);
  scaled.zzz = fe_mul_by(p_zzz, factor);
  fe rise = fe_sub(fe_mul(q->y, p_zzz), scaled.y);
  *p = xyzz_add_offset(scaled, run, rise);
}
