// What a recoding works with. Each defines digits_of, has_digits and next_digit over these types.

// An entry with its bucket, which is NOTHING for a zero digit.
typedef struct ALIGNED(8) {
  u32 bucket, entry;
} keyed_entry;

// What is left of one scalar.
typedef struct {
  fr rest;
  u32 carry;
  u32 entry;  // the point at this level, with the scalar's sign
  u32 vector_bucket, window_bucket;
  u32 level_bits;  // the bits of this level that are still to come
} digits;
