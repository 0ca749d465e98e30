// The terms of one chunk, as every first stage reads them.

typedef struct {
  u32 terms;          // in each scalar vector
  u32 vectors;        // scalar vectors
  u32 first_scalar;
  u32 vector_gap;     // scalars to skip between one vector and the next
  u32 first_base;
  u32 has_indices;    // whether term i belongs to base indices[i] rather than first_base + i
  u32 has_slots;      // whether base j is point slots[j] of the table rather than point j
  u32 level_points;   // points in one level of the table
  u32 stride;         // scalar bits that one level covers
  u32 window;
  u32 sets;           // windows in one level, each with its own buckets
  u32 set_bits;       // log2 of the buckets in a set
} recoding;

// The first parameters of such a stage's kernels.
#define CHUNK_PARAMETERS \
  const GLOBAL fr *RESTRICT scalars, const GLOBAL u32 *RESTRICT indices, const GLOBAL u32 *RESTRICT slots, recoding r
#define CHUNK scalars, indices, slots, r

// The point of term i of a vector, or NOTHING if its base was dropped.
INLINE u32 point_of(CHUNK_PARAMETERS, u32 i) {
  u32 base = r.has_indices ? indices[i] : r.first_base + i;
  return r.has_slots ? slots[base] : base;
}
