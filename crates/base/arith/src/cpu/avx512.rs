//! The operations of [`Words`] as AVX-512 instructions.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use proofmill_device::Instructions;

use super::Mask;
use super::words::{LANES, Words};

/// One exists only on a processor with AVX-512 F and IFMA.
#[derive(Clone, Copy)]
pub(super) struct Avx512(());

impl Avx512 {
    pub fn new() -> Option<Self> {
        Instructions::Ifma.is_available().then_some(Self(()))
    }
}

/// Defines methods that touch nothing but registers.
macro_rules! in_registers {
    ($(fn $name:ident($($argument:ident: $kind:ty),*) -> $result:ty $body:block)*) => {$(
        #[inline(always)]
        fn $name(self, $($argument: $kind),*) -> $result {
            // SAFETY: `self` shows that the processor has the instructions.
            unsafe { $body }
        }
    )*};
}

impl Avx512 {
    in_registers! {
        // Transposes the 4 x 4 words in the low halves of the vectors, and those in the high halves.
        fn transpose(rows: [__m512i; 4]) -> [__m512i; 4] {
            let low = _mm512_setr_epi64(0, 1, 8, 9, 4, 5, 12, 13);
            let high = _mm512_setr_epi64(2, 3, 10, 11, 6, 7, 14, 15);
            let even = [_mm512_unpacklo_epi64(rows[0], rows[1]), _mm512_unpacklo_epi64(rows[2], rows[3])];
            let odd = [_mm512_unpackhi_epi64(rows[0], rows[1]), _mm512_unpackhi_epi64(rows[2], rows[3])];
            [
                _mm512_permutex2var_epi64(even[0], low, even[1]),
                _mm512_permutex2var_epi64(odd[0], low, odd[1]),
                _mm512_permutex2var_epi64(even[0], high, even[1]),
                _mm512_permutex2var_epi64(odd[0], high, odd[1]),
            ]
        }
    }
}

impl Words for Avx512 {
    type Vector = __m512i;

    #[inline(always)]
    fn run<T>(self, work: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx512f,avx512ifma")]
        fn enabled<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: `self` shows that the processor has the instructions.
        unsafe { enabled(work) }
    }

    #[inline(always)]
    fn step<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }

    #[inline(always)]
    fn gather(self, rows: [&[u8; 32]; LANES]) -> [__m512i; 4] {
        let mut pairs = [self.splat(0); 4];
        for (lane, pair) in pairs.iter_mut().enumerate() {
            // SAFETY: `self` shows that the processor has the instructions, and each unaligned load
            // reads the 32 bytes of one row.
            *pair = unsafe {
                let low = _mm256_loadu_si256(rows[lane].as_ptr().cast());
                let high = _mm256_loadu_si256(rows[lane + 4].as_ptr().cast());
                _mm512_inserti64x4::<1>(_mm512_castsi256_si512(low), high)
            };
        }
        self.transpose(pairs)
    }

    #[inline(always)]
    fn scatter(self, words: [__m512i; 4], bytes: &mut [u8], offsets: [usize; LANES]) {
        for (lane, &pair) in self.transpose(words).iter().enumerate() {
            // SAFETY: `self` shows that the processor has the instructions, and each unaligned store
            // writes a slice of 32 bytes.
            unsafe {
                let low = bytes[offsets[lane]..][..32].as_mut_ptr();
                _mm256_storeu_si256(low.cast(), _mm512_castsi512_si256(pair));
                let high = bytes[offsets[lane + 4]..][..32].as_mut_ptr();
                _mm256_storeu_si256(high.cast(), _mm512_extracti64x4_epi64::<1>(pair));
            }
        }
    }

    in_registers! {
        fn splat(word: u64) -> __m512i { _mm512_set1_epi64(word as i64) }
        fn add(a: __m512i, b: __m512i) -> __m512i { _mm512_add_epi64(a, b) }
        fn sub(a: __m512i, b: __m512i) -> __m512i { _mm512_sub_epi64(a, b) }
        fn and(a: __m512i, b: __m512i) -> __m512i { _mm512_and_si512(a, b) }
        fn or(a: __m512i, b: __m512i) -> __m512i { _mm512_or_si512(a, b) }
        fn shift_left(a: __m512i, bits: usize) -> __m512i { _mm512_sllv_epi64(a, _mm512_set1_epi64(bits as i64)) }
        fn shift_right(a: __m512i, bits: usize) -> __m512i { _mm512_srlv_epi64(a, _mm512_set1_epi64(bits as i64)) }
        fn carry(a: __m512i) -> __m512i { _mm512_srai_epi64::<52>(a) }
        fn add_low(sum: __m512i, a: __m512i, b: __m512i) -> __m512i { _mm512_madd52lo_epu64(sum, a, b) }
        fn add_high(sum: __m512i, a: __m512i, b: __m512i) -> __m512i { _mm512_madd52hi_epu64(sum, a, b) }
        fn equal(a: __m512i, b: __m512i) -> Mask { _mm512_cmpeq_epi64_mask(a, b) }
        fn is_negative(a: __m512i) -> Mask { _mm512_cmplt_epi64_mask(a, _mm512_setzero_si512()) }
        fn select(mask: Mask, set: __m512i, clear: __m512i) -> __m512i { _mm512_mask_blend_epi64(mask, clear, set) }
        fn permute(pair: [__m512i; 2], sources: [u8; LANES]) -> __m512i {
            let sources = _mm512_cvtepu8_epi64(_mm_cvtsi64_si128(i64::from_le_bytes(sources)));
            _mm512_permutex2var_epi64(pair[0], sources, pair[1])
        }
    }
}
