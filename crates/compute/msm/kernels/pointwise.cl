// Each point times a scalar of its own, by the method of src/pointwise/mod.rs. The host defines WINDOWS.
//
// A scalar is two halves of five words, and four bits of the value v stand for the digit 2v - 15.

#define ENTRIES 8
#define IS_ONE 0x80000000u

// (x / z^2, y / z^3), or the identity if z is zero.
typedef struct {
  fe x, y, z;
} jacobian;

INLINE jacobian lifted(affine p) {
  jacobian r = {p.x, p.y, fe_one()};
  return r;
}

INLINE jacobian jacobian_select(bool condition, jacobian a, jacobian b) {
  jacobian r = {fe_select(condition, a.x, b.x), fe_select(condition, a.y, b.y), fe_select(condition, a.z, b.z)};
  return r;
}

// (x f^2, y f^3).
INLINE affine rescaled(affine p, fe factor) {
  fe square = fe_sqr_called(factor);
  affine r = {fe_mul_called(p.x, square), fe_mul_called(p.y, fe_mul_called(square, factor))};
  return r;
}

// 3M + 4S.
HOT jacobian doubled(jacobian p) {
  fe xx = fe_sqr(p.x), slope = fe_add(fe_twice(xx), xx), twice_yy = fe_twice(fe_sqr(p.y));
  p.z = fe_twice(fe_mul(p.y, p.z));
  fe old_x = fe_twice(fe_mul(p.x, twice_yy));
  p.x = fe_sub(fe_sqr(slope), fe_twice(old_x));
  p.y = fe_sub(fe_mul(slope, fe_sub(old_x, p.x)), fe_twice(fe_sqr(twice_yy)));
  return p;
}

CALLED jacobian doubled_called(jacobian p) { return doubled(p); }

// 8M + 3S. It is right for equal points and the identity only with `takes_any`.
HOT jacobian added(jacobian p, affine q, bool takes_any) {
  fe zz = fe_sqr(p.z);
  fe run = fe_sub(fe_mul(q.x, zz), p.x), rise = fe_sub(fe_mul(q.y, fe_mul(zz, p.z)), p.y);
  bool was_identity = fe_is_zero(p.z), was_equal = fe_is_zero(run) & fe_is_zero(rise);
  p.z = fe_mul(p.z, run);
  fe square = fe_sqr(run), cube = fe_mul(run, square), old_x = fe_mul(p.x, square);
  p.x = fe_sub(fe_sub(fe_sqr(rise), cube), fe_twice(old_x));
  p.y = fe_cross(rise, fe_sub(old_x, p.x), p.y, cube);
  if (takes_any) p = jacobian_select(was_identity, lifted(q), jacobian_select(was_equal, doubled_called(lifted(q)), p));
  return p;
}

// Fills `table` with the odd multiples of p, and returns the z that they share.
CALLED fe tabulate(affine p, affine *table) {
  jacobian twice = doubled_called(lifted(p));
  affine step = {twice.x, twice.y};
  fe runs[ENTRIES];
  runs[0] = twice.z;
  table[0] = rescaled(p, twice.z);
  NO_UNROLL for (int entry = 1; entry < ENTRIES; entry++) {
    fe run = fe_sub(table[entry - 1].x, step.x), rise = fe_sub(table[entry - 1].y, step.y);
    fe square = fe_sqr_called(run), cube = fe_mul_called(run, square);
    step.x = fe_mul_called(step.x, square);
    step.y = fe_mul_called(step.y, cube);
    fe x = fe_sub(fe_sub(fe_sqr_called(rise), cube), fe_twice(step.x));
    table[entry].x = x;
    table[entry].y = fe_sub(fe_mul_called(rise, fe_sub(step.x, x)), step.y);
    runs[entry] = run;
  }
  fe ratio = runs[ENTRIES - 1];
  NO_UNROLL for (int entry = ENTRIES - 2; entry >= 0; entry--) {
    table[entry] = rescaled(table[entry], ratio);
    ratio = fe_mul_called(ratio, runs[entry]);
  }
  return ratio;
}

// a where `mask` is all ones, and b where it is zero. A compiler might load only what a condition selects.
INLINE fq fq_blend(u32 mask, fq a, fq b) {
  UNROLL for (int i = 0; i < fq_limbs; i++) b.limb[i] ^= (a.limb[i] ^ b.limb[i]) & mask;
  return b;
}

#if DEGREE == 1
#define fe_blend fq_blend
#define fe_times fq_mul_called
#else
INLINE fe fe_blend(u32 mask, fe a, fe b) { return fe_of(fq_blend(mask, a.c0, b.c0), fq_blend(mask, a.c1, b.c1)); }
INLINE fe fe_times(fe a, fq factor) { return fe_of(fq_mul_called(a.c0, factor), fq_mul_called(a.c1, factor)); }
#endif

// The multiple for a digit. For a secret one, the whole table is read.
HOT affine look_up(const affine *table, u32 digit, bool is_secret) {
  u32 is_negative = (digit >> 3) - 1, wanted = (digit ^ is_negative) & 7;
  affine r = affine_identity();
  if (is_secret) {
    NO_UNROLL for (u32 entry = 0; entry < ENTRIES; entry++) {
      // Being volatile hides from the compiler that the mask is all or nothing.
      volatile u32 hidden = (u32)((i32)((entry ^ wanted) - 1) >> 31);
      u32 is_taken = hidden;
      r.x = fe_blend(is_taken, table[entry].x, r.x);
      r.y = fe_blend(is_taken, table[entry].y, r.y);
    }
  } else {
    r = table[wanted];
  }
  r.y = fe_blend(is_negative, fe_neg(r.y), r.y);
  return r;
}

// x^(p - 2), in the same steps for every x.
CALLED fq fermat_inverse(fq x) {
  fq two = fq_zero(), power = fq_one();
  two.limb[0] = 2;
  fq exponent = fq_neg(two);
  NO_UNROLL for (int bit = 32 * fq_limbs - 1; bit >= 0; bit--) {
    power = fq_mul_called(power, power);
    if (exponent.limb[bit / 32] >> bit % 32 & 1) power = fq_mul_called(power, x);
  }
  return power;
}

// The lower point of butterfly i, where its two points lie 2^log_distance apart.
INLINE u32 lower_point(u32 i, u32 log_distance) { return i + (i >> log_distance << log_distance); }

// Product i is that of point i, or of the upper point of butterfly i. 2^log_sharing of them share a scalar.
KERNEL multiply_points(fq beta, GLOBAL affine *points, const GLOBAL u32 *digits, u32 skip, u32 first, u32 end,
                       u32 log_sharing, u32 is_paired, u32 is_secret) {
  u32 i = first + thread_index();
  if (i >= end) return;
  digits += 10 * (i >> log_sharing);
  if (is_paired && (digits[9] & IS_ONE)) return;
  points += skip + (is_paired ? lower_point(i, log_sharing) + (1u << log_sharing) : i);

  affine table[ENTRIES];
  fe shared_z = tabulate(*points, table);
  jacobian sum = lifted(affine_identity());
  NO_UNROLL for (int turn = 2 * WINDOWS - 1; turn >= 0; turn--) {
    // Each window takes the first half, and then the one that GLV's map multiplies.
    int window = turn / 2, is_mapped = ~turn & 1;
    if (!is_mapped && window < WINDOWS - 1) {
      NO_UNROLL for (int bit = 0; bit < 4; bit++) sum = doubled(sum);
    }
    affine multiple = look_up(table, digits[5 * is_mapped + window / 8] >> window % 8 * 4 & 15, is_secret);
    if (is_mapped) multiple.x = fe_times(multiple.x, beta);
    if (turn == 2 * WINDOWS - 1) {
      sum = lifted(multiple);
    } else {
      sum = added(sum, multiple, window == 0);
    }
  }

  // The inverse of zero is zero, so the identity comes out as (0, 0).
  fe z = fe_mul_called(sum.z, shared_z);
  fq norm = fe_norm(z);
  affine unscaled = {sum.x, sum.y};
  *points = rescaled(unscaled, fe_inverse_by(z, is_secret ? fermat_inverse(norm) : fq_inverse(norm)));
}

// (a, b) -> (a + b, a - b).
KERNEL add_and_subtract(GLOBAL affine *points, u32 skip, u32 first, u32 end, u32 log_distance) {
  u32 i = first + thread_index();
  if (i >= end) return;
  points += skip + lower_point(i, log_distance);
  affine a = points[0], b = points[1u << log_distance];
  NO_UNROLL for (u32 side = 0; side < 2; side++) {
    points[side << log_distance] = xyzz_to_affine(xyzz_add_affine(xyzz_from_affine(a), b));
    b.y = fe_neg(b.y);
  }
}
