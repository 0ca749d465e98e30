// The stages of one pass, over a tile of 4 GROUP elements of the field `fe`. The host defines
// LOG_TILE. src/ntt/mod.rs gives the mathematics and the references.
//
// A pass pairs elements along bits [first_bit, first_bit + stages) of their index. A place in the
// tile is, from its lowest bit up: `log_columns` of the index's lowest bits, the paired bits, and as
// many of the bits above those as are needed to fill the tile.
//
// Each thread keeps in registers the four elements whose places differ in bits b and b + 1, and
// does those two stages. Between such rounds the threads trade elements through shared memory.

#define TILE (4 * GROUP)
#define WIDE_WORDS ((fe_limbs + 3) / 4)

typedef struct {
  u32 count;  // elements in the whole batch
  u32 log_size;
  u32 first_bit;
  u32 stages;
  u32 log_columns;
  u32 reversed_rows;  // bits, for ntt_split alone
} pass;

// Wide products are called, to bound the size of the code and the time to compile it.
INLINE fe times(fe a, fe b) { return fe_limbs <= 12 ? fe_mul(a, b) : fe_mul_called(a, b); }

INLINE u32 low_bits(u32 word, u32 bits) { return word & ((1u << bits) - 1); }

// The low `bits` bits of a word in reverse order, for `bits` below 32.
INLINE u32 reversed(u32 word, u32 bits) { return reverse_bits(word) >> 1 >> (31 - bits); }

INLINE u32 round_count(pass p) { return (p.stages + 1) / 2; }

// The bit b of a round. With an odd number of stages the top round does only one, and its spare bit
// lies below that stage if the tile has none above.
INLINE u32 round_bit(pass p, u32 round) {
  u32 bit = p.log_columns + 2 * round;
  return bit < LOG_TILE - 2 ? bit : LOG_TILE - 2;
}
INLINE bool has_lower_stage(pass p, u32 round) { return round_bit(p, round) == p.log_columns + 2 * round; }
INLINE bool has_upper_stage(pass p, u32 round) { return round_bit(p, round) + 1 < p.log_columns + p.stages; }

// The place in the tile of this thread's element i.
INLINE u32 place_of(pass p, u32 round, u32 i) {
  u32 bit = round_bit(p, round), thread = thread_in_group();
  return (thread >> bit << 2 | i) << bit | low_bits(thread, bit);
}

// The index in the batch of this thread's element i. Neighbouring work-groups take neighbouring
// columns. Rows are taken with the `reversed_rows` bits above the paired ones reversed.
INLINE u32 index_of(pass p, u32 round, u32 i) {
  u32 place = place_of(p, round, i), gap = p.first_bit - p.log_columns;
  u32 row = group_index() >> gap << (LOG_TILE - p.log_columns) | place >> p.log_columns;
  u32 above = low_bits(row >> p.stages, p.reversed_rows);
  row ^= (above ^ reversed(above, p.reversed_rows)) << p.stages;
  return row << p.first_bit | low_bits(group_index(), gap) << p.log_columns | low_bits(place, p.log_columns);
}

// Only a batch of transforms smaller than a tile can end inside one.
INLINE void load(fe *x, const GLOBAL fe *values, pass p, u32 round) {
  UNROLL for (u32 i = 0; i < 4; i++) {
    u32 index = index_of(p, round, i);
    x[i] = fe_zero();
    if (index < p.count) x[i] = values[index];
  }
}

// A tile whose rows are reversed goes to reversed indices, where its rows are neighbours.
INLINE void store(const fe *x, GLOBAL fe *values, pass p, u32 round) {
  UNROLL for (u32 i = 0; i < 4; i++) {
    u32 index = index_of(p, round, i);
    u32 bits = p.reversed_rows == 0 ? 0 : p.log_size;
    if (index < p.count) values[index >> bits << bits | reversed(index, bits)] = x[i];
  }
}

// The slot of a place in shared memory, chosen to avoid bank conflicts. Eight threads move 16 bytes
// each at full speed if their slots differ modulo 8. Their places differ in three of the low five
// bits, and folding bits 3 and 4 in like this separates them for every b.
INLINE u32 slot_of(u32 place) {
  u32 above = place >> 3 & 3;
  return place ^ above ^ above << 1;
}

// Trades the elements of `from_round` for those of `to_round`. One barrier is enough, since a
// thread overwrites only the slots that it read last.
INLINE void exchange(fe *x, IN_SHARED wide_word *tile, pass p, u32 from_round, u32 to_round) {
  UNROLL for (u32 i = 0; i < 4; i++) {
    u32 slot = slot_of(place_of(p, from_round, i));
    UNROLL for (u32 q = 0; q < WIDE_WORDS; q++) {
      wide_word part;
      UNROLL for (u32 w = 0; w < 4; w++) part.word[w] = x[i].limb[(4 * q + w) % fe_limbs];
      tile[q * TILE + slot] = part;
    }
  }
  group_barrier();
  UNROLL for (u32 i = 0; i < 4; i++) {
    u32 slot = slot_of(place_of(p, to_round, i));
    UNROLL for (u32 q = 0; q < WIDE_WORDS; q++) {
      wide_word part = tile[q * TILE + slot];
      UNROLL for (u32 w = 0; w < 4; w++) x[i].limb[(4 * q + w) % fe_limbs] = part.word[w];
    }
  }
}

// The block, within its transform, of elements 2 pair and 2 pair + 1 in the lower stage of a round.
// In the upper stage all four elements are in half that block.
INLINE u32 block_of(pass p, u32 round, u32 pair) {
  u32 log_block = round_bit(p, round) + 1 + p.first_bit - p.log_columns;
  return low_bits(index_of(p, round, 2 * pair), p.log_size) >> log_block;
}

// The twiddle of a block other than the first, or minus its inverse.
INLINE fe_factor twiddle(const GLOBAL fe_factor *twiddles, u32 block, bool inverse) {
  return twiddles[inverse ? block ^ (0x7fffffffu >> leading_zeros(block)) : block];
}

INLINE fe times_twiddle(fe x, fe_factor z, bool inverse) {
  if (inverse) x = fe_neg(x);
  return fe_limbs <= 12 ? fe_mul_by(x, z) : fe_mul_called(x, z.whole);
}

// (a, b) becomes (a + b, a - b).
INLINE void sum_and_difference(fe *a, fe *b) {
  fe difference = fe_sub(*a, *b);
  *a = fe_add(*a, *b);
  *b = difference;
}

// The multiplications by twiddles in a round's upper stage and, below, in its lower stage. The
// twiddle of block 0 is 1, so it is skipped.
INLINE void twiddle_upper(fe *x, const GLOBAL fe_factor *twiddles, pass p, u32 round, bool inverse) {
  u32 block = block_of(p, round, 0) >> 1;
  if (block == 0) return;
  fe_factor z = twiddle(twiddles, block, inverse);
  x[2] = times_twiddle(x[2], z, inverse);
  x[3] = times_twiddle(x[3], z, inverse);
}

INLINE void twiddle_lower(fe *x, const GLOBAL fe_factor *twiddles, pass p, u32 round, bool inverse) {
  UNROLL for (u32 pair = 0; pair < 2; pair++) {
    u32 block = block_of(p, round, pair);
    if (block != 0) x[2 * pair + 1] = times_twiddle(x[2 * pair + 1], twiddle(twiddles, block, inverse), inverse);
  }
}

// Cooley-Tukey butterflies, in which (a, b) becomes (a + z b, a - z b) for a twiddle z. It takes
// the elements of the top round and leaves those of round 0.
INLINE void split(fe *x, IN_SHARED wide_word *tile, const GLOBAL fe_factor *twiddles, pass p, bool inverse) {
  NO_UNROLL for (u32 round = round_count(p) - 1;; round--) {
    if (has_upper_stage(p, round)) {
      twiddle_upper(x, twiddles, p, round, inverse);
      sum_and_difference(x, x + 2);
      sum_and_difference(x + 1, x + 3);
    }
    if (has_lower_stage(p, round)) {
      twiddle_lower(x, twiddles, p, round, inverse);
      sum_and_difference(x, x + 1);
      sum_and_difference(x + 2, x + 3);
    }
    if (round == 0) break;
    exchange(x, tile, p, round, round - 1);
  }
}

// Gentleman-Sande butterflies, in which (a, b) becomes (a + b, z (a - b)). It takes the elements of
// round 0 and leaves those of the top round. The loop counts down because NVRTC peels a round off
// one that counts up, which doubles its code.
INLINE void merge(fe *x, IN_SHARED wide_word *tile, const GLOBAL fe_factor *twiddles, pass p, bool inverse) {
  NO_UNROLL for (u32 left = round_count(p) - 1;; left--) {
    u32 round = round_count(p) - 1 - left;
    if (has_lower_stage(p, round)) {
      sum_and_difference(x, x + 1);
      sum_and_difference(x + 2, x + 3);
      twiddle_lower(x, twiddles, p, round, inverse);
    }
    if (has_upper_stage(p, round)) {
      sum_and_difference(x, x + 2);
      sum_and_difference(x + 1, x + 3);
      twiddle_upper(x, twiddles, p, round, inverse);
    }
    if (left == 0) break;
    exchange(x, tile, p, round, round + 1);
  }
}
