// BLAKE3's compression function, as in section 2.2 of its specification: O'Connor, Aumasson, Neves
// and Wilcox-O'Hearn, "BLAKE3: one function, fast everywhere" (2020).

#define BLOCK_BYTES 64u
#define CHUNK_BYTES 1024u

#define CHUNK_START 1u
#define CHUNK_END 2u
#define PARENT 4u
#define ROOT 8u
#define KEYED_HASH 16u

// A hash, a key or a chaining value.
typedef struct ALIGNED(16) {
  u32 word[8];
} digest;

typedef struct {
  u32 word[16];
} block;

INLINE digest initial_value(void) {
  digest value = {{0x6a09e667u, 0xbb67ae85u, 0x3c6ef372u, 0xa54ff53au,
                   0x510e527fu, 0x9b05688cu, 0x1f83d9abu, 0x5be0cd19u}};
  return value;
}

INLINE u32 rotate_right(u32 word, u32 bits) { return word >> bits | word << (32 - bits); }

// MIX is the specification's function G on four words of the state v. Each half takes in one word
// of the message m.
#define HALF_MIX(a, b, c, d, input, first, second) \
  v[a] += v[b] + input;                            \
  v[d] = rotate_right(v[d] ^ v[a], first);         \
  v[c] += v[d];                                    \
  v[b] = rotate_right(v[b] ^ v[c], second);

#define MIX(a, b, c, d, pair)                    \
  HALF_MIX(a, b, c, d, m.word[2 * pair], 16, 12) \
  HALF_MIX(a, b, c, d, m.word[2 * pair + 1], 8, 7)

// The permutation of the message between rounds. Once the rounds are unrolled, this only renames
// registers.
INLINE block permuted(block m) {
  block next = {{m.word[2], m.word[6], m.word[3], m.word[10], m.word[7], m.word[0], m.word[4], m.word[13],
                 m.word[1], m.word[11], m.word[12], m.word[5], m.word[9], m.word[14], m.word[15], m.word[8]}};
  return next;
}

// The next chaining value. `bytes` of the block count, and the rest must be zero.
HOT digest compress(digest chain, block m, u32 chunk, u32 bytes, u32 flags) {
  digest initial = initial_value();
  u32 v[16];
  UNROLL for (int i = 0; i < 8; i++) v[i] = chain.word[i];
  UNROLL for (int i = 0; i < 4; i++) v[8 + i] = initial.word[i];
  v[12] = chunk;
  v[13] = 0;
  v[14] = bytes;
  v[15] = flags;
  UNROLL for (int i = 0; i < 7; i++) {
    MIX(0, 4, 8, 12, 0) MIX(1, 5, 9, 13, 1) MIX(2, 6, 10, 14, 2) MIX(3, 7, 11, 15, 3)
    MIX(0, 5, 10, 15, 4) MIX(1, 6, 11, 12, 5) MIX(2, 7, 8, 13, 6) MIX(3, 4, 9, 14, 7)
    m = permuted(m);
  }
  UNROLL for (int i = 0; i < 8; i++) chain.word[i] = v[i] ^ v[8 + i];
  return chain;
}

// Compresses the one block that holds `left` and then `right`.
INLINE digest compress_pair(digest key, digest left, digest right, u32 flags) {
  block m;
  UNROLL for (int i = 0; i < 8; i++) {
    m.word[i] = left.word[i];
    m.word[8 + i] = right.word[i];
  }
  return compress(key, m, 0, BLOCK_BYTES, flags);
}
