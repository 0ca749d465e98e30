//! One addition of a batch.
//!
//! A batch works on two lists of points: a pool, whose points it replaces by their sums, and a
//! source, which it only reads. Index 0 of the pool holds no point, and may be overwritten.

/// A flag of [`Addition::tag`]: the operand is in the pool, and not in the source.
pub(crate) const IN_POOL: u32 = 1 << 31;
/// A flag of [`Addition::tag`] that the adder sets: the result is the identity.
pub(crate) const VANISHED: u32 = 1 << 30;

/// Adds a point to one in the pool, or subtracts it. Neither is the identity.
#[derive(Clone, Copy)]
pub(crate) struct Addition {
    /// Twice the index in the pool. The lowest bit is the caller's.
    pub target: u32,
    /// Twice the index of the other point, plus one to subtract it.
    pub operand: u32,
    /// The flags above. The lower bits are the caller's.
    pub tag: u32,
}

impl Addition {
    /// Adds point `operand` of the source to point `target` of the pool.
    pub fn from_source(target: usize, operand: usize) -> Self {
        Self {
            target: 2 * target as u32,
            operand: 2 * operand as u32,
            tag: 0,
        }
    }

    /// Adds point `operand` of the pool to its point `target`.
    pub fn within_pool(target: usize, operand: usize) -> Self {
        Self {
            tag: IN_POOL,
            ..Self::from_source(target, operand)
        }
    }

    /// The index in the pool of the point that is replaced by the result.
    #[inline(always)]
    pub fn target(&self) -> usize {
        (self.target >> 1) as usize
    }

    /// The other point's index.
    #[inline(always)]
    pub fn operand(&self) -> usize {
        (self.operand >> 1) as usize
    }

    /// The list that holds the other point.
    #[inline(always)]
    pub fn operand_list<'a>(&self, source: &'a [u8], pool: &'a [u8]) -> &'a [u8] {
        std::hint::select_unpredictable(self.tag & IN_POOL != 0, pool, source)
    }

    #[inline(always)]
    pub fn subtracts(&self) -> bool {
        self.operand & 1 != 0
    }
}

/// Whether these are the bytes of the identity, which is stored as (0, 0).
#[inline(always)]
pub(crate) fn is_identity(point: &[u8]) -> bool {
    point.as_chunks().0.iter().all(|word| *word == [0; 8])
}
