// What a loop's body needs beyond C and the arithmetic libraries.

// HOLDS tells whether an access or a division may go ahead. If not, it sets the flag of the fault;
// all threads store the same value there. Without CHECKED the host has proved that every condition
// holds.
#if CHECKED
#define FLAGS_PARAMETER , GLOBAL u32 *flags
#define FLAGS_ARGUMENT , flags
#define HOLDS(condition, fault) ((condition) || (flags[fault] = 1) == 0)
#else
#define FLAGS_PARAMETER
#define FLAGS_ARGUMENT
#define HOLDS(condition, fault) true
#endif

INLINE u32 u32_rotate_right(u32 a, u32 amount) { return shift_right(a, a, amount & 31); }
INLINE u64 u64_rotate_right(u64 a, u32 amount) { return a >> (amount & 63) | a << (-amount & 63); }

INLINE u32 u32_reverse_bits(u32 a) { return reverse_bits(a); }
INLINE u64 u64_reverse_bits(u64 a) { return (u64)reverse_bits((u32)a) << 32 | reverse_bits((u32)(a >> 32)); }

INLINE u32 u32_leading_zeros(u32 a) { return leading_zeros(a); }
INLINE u32 u64_leading_zeros(u64 a) { return a >> 32 ? leading_zeros((u32)(a >> 32)) : 32 + leading_zeros((u32)a); }

