// The tree over the leaves' hashes. Node 1 is the root, and node i has the children 2 i and 2 i + 1.

// Hashes the level of `width` nodes, and then all the levels above that depend on one work-group only.
KERNEL merkle_levels(GLOBAL digest* nodes, u32 width) {
  digest key = {{NODE_KEY}};
  NO_UNROLL for (u32 share = width < GROUP ? width : GROUP; share > 0; share /= 2, width /= 2) {
    u32 node = width + group_index() * share + thread_in_group();
    if (thread_in_group() < share)
      nodes[node] = compress_pair(key, nodes[2 * node], nodes[2 * node + 1], KEYED_HASH | CHUNK_START | CHUNK_END | ROOT);
    group_barrier();
  }
}

// Collects the nodes whose numbers are in `wanted`, so that one download fetches them all.
KERNEL merkle_gather(GLOBAL digest* RESTRICT output, GLOBAL const digest* RESTRICT nodes,
                     GLOBAL const u32* RESTRICT wanted, u32 count) {
  if (thread_index() < count) output[thread_index()] = nodes[wanted[thread_index()]];
}
