// All that differs between CUDA and OpenCL 1.2. Every program starts with this text, after these
// definitions from the host:
//   GROUP     threads in a work-group, a power of two
//   RESIDENT  work-groups that should fit on one multiprocessor, which caps the registers
//   HAS_PTX   1 where inline PTX is accepted
//   IS_CPU    1 on a processor, where compile time matters more than unrolling and inlining
//
// Kernels never rely on the width of a warp, nor on progress between work-groups.

#ifdef __CUDACC__

typedef unsigned int u32;
typedef int i32;
typedef unsigned long long u64;
typedef long long i64;

#define KERNEL extern "C" __global__ __launch_bounds__(GROUP, RESIDENT) void
#define INLINE static __device__ __forceinline__
#define CALLED static __device__ __noinline__
#define GLOBAL
#define SHARED __shared__
#define IN_SHARED
#define RESTRICT __restrict__

#define thread_in_group() (threadIdx.x)
#define group_index() (blockIdx.x)
#define group_count() (gridDim.x)
#define group_barrier() __syncthreads()
#define fetch_add(counter, amount) atomicAdd(counter, amount)
#define fetch_sub(counter, amount) atomicSub(counter, amount)
#define leading_zeros(word) __clz(word)
#define reverse_bits(word) __brev(word)
// The low word of (high:low) >> shift, for a shift below 32.
#define shift_right(low, high, shift) __funnelshift_r(low, high, shift)

#else

typedef uint u32;
typedef int i32;
typedef ulong u64;
typedef long i64;

#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define INLINE static inline __attribute__((always_inline))
#define CALLED static __attribute__((noinline))
#define GLOBAL __global
#define SHARED __local
#define IN_SHARED __local
#define RESTRICT restrict

#define thread_in_group() ((u32)get_local_id(0))
#define group_index() ((u32)get_group_id(0))
#define group_count() ((u32)get_num_groups(0))
#define group_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define fetch_add(counter, amount) atomic_add(counter, amount)
#define fetch_sub(counter, amount) atomic_sub(counter, amount)
#define leading_zeros(word) clz(word)
#define shift_right(low, high, shift) ((u32)(upsample((u32)(high), (u32)(low)) >> (shift)))

INLINE u32 reverse_bits(u32 word) {
#if HAS_PTX
  asm("brev.b32 %0, %0;" : "+r"(word));
  return word;
#else
  word = (word & 0x55555555u) << 1 | (word >> 1 & 0x55555555u);
  word = (word & 0x33333333u) << 2 | (word >> 2 & 0x33333333u);
  word = (word & 0x0f0f0f0fu) << 4 | (word >> 4 & 0x0f0f0f0fu);
  word = (word & 0x00ff00ffu) << 8 | (word >> 8 & 0x00ff00ffu);
  return word << 16 | word >> 16;
#endif
}

#endif

#define thread_index() (group_index() * GROUP + thread_in_group())
#define thread_count() (group_count() * GROUP)
#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#define NO_UNROLL _Pragma("unroll 1")

// HOT marks a long function: inlined on a GPU, called on a processor.
#if IS_CPU
#define UNROLL
#define HOT CALLED
#else
#define UNROLL _Pragma("unroll")
#define HOT INLINE
#endif

// 16 bytes, the widest load or store.
typedef struct ALIGNED(16) {
  u32 word[4];
} wide_word;
