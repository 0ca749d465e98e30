// Arithmetic with next to no memory traffic. Thread i starts from input i % INPUTS.

KERNEL multiply(const GLOBAL affine *inputs, GLOBAL fe *results) {
  fe a = inputs[thread_index() % INPUTS].x, b = inputs[thread_index() % INPUTS].y;
  NO_UNROLL for (u32 step = 0; step < PRODUCTS / 2; step++) {
    a = fe_mul(a, b);
    b = fe_mul(b, a);
  }
  results[thread_index()] = b;
}

// The inputs go round, and the first addition is to the identity.
KERNEL add(const GLOBAL affine *inputs, GLOBAL xyzz *results) {
  xyzz sum = xyzz_identity();
  NO_UNROLL for (u32 step = 0; step <= ADDITIONS; step++) sum = xyzz_add_affine(sum, inputs[(thread_index() + step) % INPUTS]);
  results[thread_index()] = sum;
}
