// Picks scalars for the planner to look at, as `sample_position` does on the host.
KERNEL sample_scalars(const GLOBAL fr *scalars, u32 first, u32 terms, GLOBAL fr *samples, u32 count) {
  u32 i = thread_index();
  if (i < count) samples[i] = scalars[first + (u32)((u64)(i * 0x9e3779b9u) * terms >> 32)];
}
