// Square roots of coordinates, a thread for each. What a non-square gives is meaningless.
//
// With p - 1 = 2^s t for an odd t, and a non-residue n that is u^2 in an extension, `constants` holds
// these at the starts of as many coordinates. The exponent is a plain integer.
#define HALF constants[0]
#define RESIDUE_FLIP constants[DEGREE]         // n
#define FLIP_POWER constants[2 * DEGREE]       // n^((t - 1) / 2)
#define UNITY constants[3 * DEGREE]            // n^t, whose order is 2^s
#define EXPONENT constants[4 * DEGREE].limb    // (t - 1) / 2

typedef struct {
  fq value;
  u32 is_square;
} inverse_root;

// 1 / sqrt(a) if a is a square, and otherwise 1 / sqrt(n a), by Tonelli and Shanks. Each round keeps
// r^2 a = b and lowers the order of b. For s = 1 there is none.
CALLED inverse_root inverse_root_of(fq a, GLOBAL const fq *constants, u32 exponent_bits, u32 s) {
  fq r = fq_one();
  NO_UNROLL for (u32 bit = exponent_bits; bit-- > 0;) {
    r = fq_sqr(r);
    if (EXPONENT[bit / 32] >> bit % 32 & 1) r = fq_mul(r, a);
  }
  fq b = fq_mul_called(fq_mul_called(r, r), a), z = UNITY, symbol = b;
  NO_UNROLL for (u32 i = 1; i < s; i++) symbol = fq_mul_called(symbol, symbol);
  bool is_square = fq_equal(symbol, fq_one());
  if (!is_square) {
    r = fq_mul_called(r, FLIP_POWER);
    b = fq_mul_called(b, z);
  }
  // z has the order 2^order, and b a lower one, unless a is zero.
  NO_UNROLL for (u32 order = s; order > 1;) {
    u32 k = 0;
    NO_UNROLL for (fq power = b; k < order && !fq_equal(power, fq_one()); k++) power = fq_mul_called(power, power);
    if (k == 0 || k == order) break;
    NO_UNROLL for (; order > k + 1; order--) z = fq_mul_called(z, z);
    r = fq_mul_called(r, z);
    z = fq_mul_called(z, z);
    b = fq_mul_called(b, z);
    order = k;
  }
  inverse_root result = {r, is_square};
  return result;
}

KERNEL square_roots(GLOBAL fe *values, GLOBAL const fq *constants, u32 exponent_bits, u32 s, u32 first, u32 end) {
  u32 i = first + thread_index();
  if (i >= end) return;
  fe a = values[i];
  if (fe_is_zero(a)) return;
  fq norm = fe_norm(a);
  fq root = fq_mul_called(norm, inverse_root_of(norm, constants, exponent_bits, s).value);
#if DEGREE == 1
  values[i] = root;
#else
  // For the root c0 + c1 u, one of c0^2 and n c1^2 is d = (a0 + sqrt(norm)) / 2, and 2 c0 c1 = a1.
  // Either sign of that root will do, unless it makes d zero.
  fq d = fq_mul_called(fq_add(a.c0, root), HALF);
  d = fq_select(fq_is_zero(d), a.c0, d);
  inverse_root r = inverse_root_of(d, constants, exponent_bits, s);
  fq known = fq_mul_called(d, r.value), other = fq_mul_called(fq_mul_called(a.c1, HALF), r.value);
  values[i] = fe_select(r.is_square, fe_of(known, other), fe_of(fq_mul_called(other, RESIDUE_FLIP), known));
#endif
}
