// The chunks of leaves that are made of items of ITEM_BYTES bytes: 1, or a multiple of 8.

// The first four fields of `Strides` in src/leaves.rs.
// Item i of a leaf is item `leaf * leaf_step + i * item_step` of the input.
typedef struct {
  u32 leaves, items, leaf_step, item_step;
} layout;

#if ITEM_BYTES == 1

// The block that starts at byte `start` of a leaf, with `bytes` bytes and then zeros. Such a leaf is
// one run of bytes, and the input has a spare word at its end.
INLINE block load_block(GLOBAL const u32* input, layout at, u32 leaf, u32 start, u32 bytes) {
  u64 first = (u64)leaf * at.leaf_step + start;
  GLOBAL const u32* words = input + first / 4;
  u32 shift = 8 * (u32)(first % 4);
  block m;
  UNROLL for (u32 i = 0; i < 16; i++) {
    u32 word = 4 * i < bytes ? shift_right(words[i], words[i + 1], shift) : 0;
    m.word[i] = bytes - 4 * i < 4 ? word & ((1u << 8 * (bytes - 4 * i)) - 1) : word;
  }
  return m;
}

#else

// The widest load that never straddles two items.
#define PIECE_BYTES (ITEM_BYTES % 16 ? 8 : 16)
#define PIECE_WORDS (PIECE_BYTES / 4)
#define ITEM_PIECES (ITEM_BYTES / PIECE_BYTES)
typedef struct ALIGNED(PIECE_BYTES) {
  u32 word[PIECE_WORDS];
} piece;

INLINE block load_block(GLOBAL const u32* input, layout at, u32 leaf, u32 start, u32 bytes) {
  block m;
  UNROLL for (u32 i = 0; i < BLOCK_BYTES / PIECE_BYTES; i++) {
    u32 number = start / PIECE_BYTES + i;
    u64 item = (u64)leaf * at.leaf_step + (u64)(number / ITEM_PIECES) * at.item_step;
    piece loaded = {{0}};
    if (i * PIECE_BYTES < bytes) loaded = ((GLOBAL const piece*)input)[item * ITEM_PIECES + number % ITEM_PIECES];
    UNROLL for (u32 j = 0; j < PIECE_WORDS; j++) m.word[i * PIECE_WORDS + j] = loaded.word[j];
  }
  return m;
}

#endif

// A thread for each chunk of each leaf, which writes output[offset + chunk * leaves + leaf]. That is
// the leaf's hash if it has one chunk. Neighbouring threads take neighbouring leaves, so that the
// columns of a matrix are read a row at a time.
KERNEL merkle_chunks(GLOBAL digest* RESTRICT output, u32 offset, GLOBAL const u32* RESTRICT input, layout at,
                     u32 chunks) {
  u32 chunk = thread_index() / at.leaves, leaf = thread_index() % at.leaves;
  if (chunk >= chunks) return;
  u32 start = chunk * CHUNK_BYTES, left = at.items * ITEM_BYTES - start;
  if (left > CHUNK_BYTES) left = CHUNK_BYTES;
  digest chain = initial_value();
  u32 flags = CHUNK_START;
  // An empty leaf still has one block.
  NO_UNROLL do {
    u32 bytes = left < BLOCK_BYTES ? left : BLOCK_BYTES;
    left -= bytes;
    if (left == 0) flags |= chunks == 1 ? CHUNK_END | ROOT : CHUNK_END;
    chain = compress(chain, load_block(input, at, leaf, start, bytes), chunk, bytes, flags);
    start += BLOCK_BYTES;
    flags = 0;
  } while (left > 0);
  output[offset + thread_index()] = chain;
}

// One level of BLAKE3's own tree, in place: the subtree that starts at chunk 2 j span takes in the one
// at (2 j + 1) span. A subtree with no partner waits for a later level, which leaves every left
// subtree full, as BLAKE3 requires. The last level writes the leaves' hashes to nodes[offset...].
KERNEL merkle_subtrees(GLOBAL digest* RESTRICT nodes, u32 offset, GLOBAL digest* RESTRICT chains, u32 leaves,
                       u32 chunks, u32 span) {
  u32 leaf = thread_index() % leaves;
  u64 chunk = (u64)(thread_index() / leaves) * 2 * span;
  if (chunk + span >= chunks) return;
  GLOBAL digest* left = chains + chunk * leaves + leaf;
  bool is_last = 2 * span >= chunks;
  digest joined = compress_pair(initial_value(), *left, left[(u64)span * leaves], is_last ? PARENT | ROOT : PARENT);
  *(is_last ? nodes + offset + leaf : left) = joined;
}
