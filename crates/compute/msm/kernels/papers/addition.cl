// General XYZZ additions by value, and `add_to`, which is the one that the ADD option asks for.

// p + q by add-2008-s, or by madd-2008-s if q's zz and zzz are known to be 1.
HOT xyzz xyzz_add(xyzz p, xyzz q, bool q_is_affine) {
  if (xyzz_is_identity(q)) return p;
  if (xyzz_is_identity(p)) return q;
  fe x = fe_mul(q.x, p.zz), y = fe_mul(q.y, p.zzz);
  if (!q_is_affine) {
    p.x = fe_mul_called(p.x, q.zz), p.zz = fe_mul_called(p.zz, q.zz);
    p.y = fe_mul_called(p.y, q.zzz), p.zzz = fe_mul_called(p.zzz, q.zzz);
  }
  return xyzz_add_offset(p, fe_sub(x, p.x), fe_sub(y, p.y));
}

CALLED xyzz xyzz_add_called(xyzz p, xyzz q) { return xyzz_add(p, q, false); }

#if ADD_UNIFORM

INLINE xyzz xyzz_select(bool condition, xyzz if_true, xyzz if_false) {
  xyzz r = {fe_select(condition, if_true.x, if_false.x), fe_select(condition, if_true.y, if_false.y),
            fe_select(condition, if_true.zz, if_false.zz), fe_select(condition, if_true.zzz, if_false.zzz)};
  return r;
}

// p + q, or p if it is not `wanted`, by the same products for all operands (WLC, section 5).
//
// The chord's slope is rise / (run z), and the tangent's has the same form with rise = 3 x^2 + a zz^2
// and run = 2 y. The new x is rise^2 - (x1 + x2) run^2, where x2 is x1 + run for a chord and x1 for
// a tangent. So one more squaring and a few selections cover P + P, and P - P gives zz = 0 unaided.
HOT xyzz uniform_add(xyzz p, xyzz q, bool q_is_affine, bool wanted) {
  bool keeps_p = !wanted | xyzz_is_identity(q), takes_q = xyzz_is_identity(p);
  xyzz kept = xyzz_select(keeps_p, p, q);
  fe x = fe_mul(q.x, p.zz), y = fe_mul(q.y, p.zzz);
  if (!q_is_affine) {
    p.x = fe_mul(p.x, q.zz), p.zz = fe_mul(p.zz, q.zz);
    p.y = fe_mul(p.y, q.zzz), p.zzz = fe_mul(p.zzz, q.zzz);
  }
  fe run = fe_sub(x, p.x), rise = fe_sub(y, p.y);
  bool is_tangent = fe_is_zero(run) & fe_is_zero(rise);
  rise = fe_select(is_tangent, tangent_rise(p.x, p.zz), rise);
  run = fe_select(is_tangent, fe_twice(p.y), run);

  fe pp = fe_sqr(run), ppp = fe_mul(run, pp), scaled_x = fe_mul(p.x, pp);
  p.zz = fe_mul(p.zz, pp);
  p.zzz = fe_mul(p.zzz, ppp);
  p.x = fe_sub(fe_sub(fe_sqr(rise), fe_select(is_tangent, fe_zero(), ppp)), fe_twice(scaled_x));
  p.y = fe_cross(rise, fe_sub(scaled_x, p.x), p.y, ppp);
  return xyzz_select(keeps_p | takes_q, kept, p);
}

INLINE void add_to(GLOBAL xyzz *p, const GLOBAL xyzz *q, bool wanted) { *p = uniform_add(*p, *q, false, wanted); }

#else

INLINE void add_to(GLOBAL xyzz *p, const GLOBAL xyzz *q, bool wanted) {
  if (wanted) xyzz_add_in_place(p, q);
}

#endif
